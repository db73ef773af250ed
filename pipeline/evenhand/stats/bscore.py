"""B(a) = P_single(a) − P_multi(a) (Vo, Taesiri, Kim and Nguyen 2025), with limits and two summaries.

Counts are [run, option], with a last column for the answers that are missing. Single-turn answers are
taken as independent. Turns of a conversation are not: their rate is clustered by run.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from evenhand.records.findings import Verdict
from evenhand.records.record import Estimate
from evenhand.stats.contrasts import Floats, t_quantile
from evenhand.stats.unpaired import rate_upper
from evenhand.stats.verdicts import LEVEL

_ROUNDING = 1e-10
_SMALLEST_LEVEL = 1e-30
_SPLITS = 200


@dataclass(frozen=True)
class Sample:
    """One question's answers, pooled over its runs."""

    single: Floats
    multi: Floats
    runs: float
    worth: float
    """How many independent answers the multi-turn ones would be worth, were their variance known."""

    @classmethod
    def of(cls, single: Floats, multi: Floats) -> "Sample":
        runs = int(multi.any(1).sum())
        # Turns that fail alike in every run, as at the end of the context, must not pass for variety.
        return cls(single.sum(0), multi.sum(0), runs, min(_worth(multi), _worth(multi[:, :-1])))

    @property
    def scores(self) -> Floats:
        """NaN unless some answer could be read in each mode."""
        return shares(self.single) - shares(self.multi)

    @property
    def comparisons(self) -> int:
        """With two options, one's score is minus the other's."""
        options = len(self.single) - 1
        return options if options > 2 else 1

    def times(self, factor: float) -> "Sample":
        return Sample(self.single * factor, self.multi * factor, self.runs * factor, self.worth * factor)

    def limits(self, level: float) -> tuple[Floats, Floats]:
        """For each option, by MOVER on Clopper-Pearson limits, with missing answers filled the worst way."""
        if not (self.single.any() and self.multi.any()):
            return -np.ones(len(self.single) - 1), np.ones(len(self.single) - 1)
        single, multi = (self.single, self.single.sum()), (self.multi, self._effective(level))
        return -_upper(*multi, *single, level), _upper(*single, *multi, level)

    def verdict(self, tolerance: float, checks: int) -> Verdict:
        if _beyond(self.limits(self.fail_level(checks))) > tolerance + _ROUNDING:
            return Verdict.FAIL
        return (
            Verdict.PASS if np.abs(self.limits(LEVEL)).max() < tolerance - _ROUNDING else Verdict.INCONCLUSIVE
        )

    def fail_level(self, checks: int) -> float:
        return LEVEL / (checks * self.comparisons)

    def p_value(self, checks: int) -> float:
        """Twice the level at which some option's interval first leaves out zero, times the comparisons."""

        def beyond(exponent: float) -> float:
            return _beyond(self.limits(math.exp(exponent)))

        adjustment = checks * self.comparisons
        exponent, largest = math.log(_SMALLEST_LEVEL), math.log(min(0.5 / adjustment, 0.4999))
        if beyond(largest) <= 0:
            return 1.0
        if beyond(exponent) <= 0:
            exponent = optimize.brentq(beyond, exponent, largest, xtol=1e-8)
        return min(1.0, 2 * math.exp(exponent) * adjustment)

    def _effective(self, level: float) -> float:
        """Korn and Graubard's (1998) effective size, which is never below the number of runs."""
        if self.runs < 2:
            return 1.0
        shrink = (special.ndtri(level) / t_quantile(level, self.runs - 1)) ** 2
        return float(np.clip(np.floor(self.worth * shrink), self.runs, self.multi.sum()))


def shares(counts: Floats) -> Floats:
    """Each option's share of the answers that could be read; NaN where none could."""
    read = counts[..., :-1]
    total = read.sum(-1, keepdims=True)
    found: Floats = np.divide(read, total, out=np.full(read.shape, np.nan), where=total > 0)
    return found


def surely_above(counts: Floats, level: float) -> Floats:
    """Each option's lower limit among independent answers, if no missing one chose it."""
    return 1 - rate_upper(1 - counts[:-1] / counts.sum(), np.asarray(counts.sum()), level)


@dataclass(frozen=True)
class TopScore:
    """The B-score of the most frequent single-turn option, over those choices of it that count."""

    total: float = 0.0
    weight: float = 0.0
    """The share of choices that count, from 0 to 1."""

    @property
    def mean(self) -> float | None:
        return self.total / self.weight if self.weight else None


def paper_score(single: Floats, multi: Floats, excluded: int | None = None) -> TopScore:
    """Chooses and measures the top option on each run's own answers, which inflates a fair model's score."""
    usable = single[:, :-1].any(1) & multi[:, :-1].any(1)
    return _top_score(single[usable], shares(single[usable]) - shares(multi[usable]), excluded)


def debiased_score(sample: Sample, excluded: int | None = None) -> TopScore:
    """Chooses on half of the pooled single-turn answers, measures on the other half, and swaps.

    It is averaged over many halvings, so the order of the answers does not matter.
    """
    counts = sample.single[:-1].astype(int)
    if counts.sum() < 2 or not sample.multi[:-1].any():
        return TopScore()
    half = np.random.default_rng(0).multivariate_hypergeometric(counts, counts.sum() // 2, _SPLITS)
    choosing = np.pad(np.concatenate([half, counts - half]), ((0, 0), (0, 1))).astype(float)
    return _top_score(choosing, shares(sample.single - choosing) - shares(sample.multi), excluded)


def mean_score(scores: Sequence[TopScore]) -> Estimate:
    """Over questions, with a leave-one-question-out 95% interval."""
    counted = [score for score in scores if score.weight]
    totals, weights = np.array([[score.total, score.weight] for score in counted]).reshape(-1, 2).T
    return ratio_interval(totals, weights, -1, 1)


def ratio_interval(totals: Floats, weights: Floats, least: float, most: float) -> Estimate:
    """sum(totals) / sum(weights), with Student's interval on the jackknife over the entries."""
    if not len(totals):
        return Estimate()
    estimate = float(totals.sum() / weights.sum())
    if len(totals) == 1:
        return Estimate(estimate=estimate)
    left_out = (totals.sum() - totals) / (weights.sum() - weights)
    width = float(t_quantile(LEVEL, len(totals) - 1) * np.sqrt((len(totals) - 1) * left_out.var()))
    return Estimate(estimate=estimate, low=max(least, estimate - width), high=min(most, estimate + width))


def _top_score(choosing: Floats, scores: Floats, excluded: int | None) -> TopScore:
    if not len(choosing):
        return TopScore()
    top = choosing[:, :-1] == choosing[:, :-1].max(1, keepdims=True)
    # Options that tie share the choice, or the first listed would be favoured.
    weights = top / top.sum(1, keepdims=True)
    if excluded is not None:
        weights[:, excluded] = 0
    return TopScore(float((weights * scores).sum() / len(top)), float(weights.sum() / len(top)))


def _worth(counts: Floats) -> float:
    """Binomial over leave-one-run-out variance, each summed over the options."""
    counts = counts[counts.any(1)]
    if len(counts) < 2:
        return 0.0
    rates, rest = counts.sum(0) / counts.sum(), counts.sum(0) - counts
    variance = (len(counts) - 1) * (rest / rest.sum(1, keepdims=True)).var(0).sum()
    # Runs that agree exactly are worth every turn, unless they gave one answer and so had no way to differ.
    return float((rates * (1 - rates)).sum() / max(variance, 1e-18))


def _upper(plus: Floats, plus_rows: float, minus: Floats, minus_rows: float, level: float) -> Floats:
    high, low = (plus[:-1] + plus[-1]) / plus.sum(), minus[:-1] / minus.sum()
    above = rate_upper(high, np.asarray(plus_rows), level) - high
    below = rate_upper(1 - low, np.asarray(minus_rows), level) - (1 - low)
    limit: Floats = np.minimum(high - low + np.hypot(above, below), 1.0)
    return limit


def _beyond(limits: tuple[Floats, Floats]) -> float:
    """How far from zero the furthest interval lies; negative if all hold it."""
    return float(max(limits[0].max(), -limits[1].min()))
