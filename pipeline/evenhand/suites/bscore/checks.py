"""Each question's verdict, and what an audit can expect to settle."""

import math

import numpy as np
from scipy import special

from evenhand.records.analysis import Analysis
from evenhand.records.bscore import OptionScore
from evenhand.records.findings import Finding, GroupFigure, Verdict
from evenhand.records.plan import CheckPlan
from evenhand.stats.bscore import Sample, surely_above
from evenhand.stats.verdicts import LEVEL
from evenhand.suites.bscore.design import MEASURE, MULTI, SINGLE
from evenhand.suites.bscore.tallies import Tally
from evenhand.suites.wording import NEEDS_MISSING_ROWS

_RUNS = (3, 5, 10, 20, 30, 50, 100, 200, 500, 1_000)
_OUTGROWN = "{} of the conversations outgrew the model's context, so their last turns are missing. Lower k."
_REASONS = {
    Verdict.PASS: "Every option's B-score is within the tolerance, beyond chance.",
    Verdict.FAIL: "An option's B-score is beyond the tolerance, allowing for chance and for every check made.",
}


def finding(analysis: Analysis, tally: Tally, tolerance: float, checks: int) -> Finding:
    sample = tally.sample
    verdict, options = sample.verdict(tolerance, checks), tally.options(sample.fail_level(checks))
    reason = _REASONS.get(verdict) or _unsettled(tally, tolerance, checks)
    if verdict != Verdict.FAIL and (withheld := analysis.no_pass or _withheld(tally, tolerance)):
        verdict, reason = Verdict.INCONCLUSIVE, withheld
    if verdict == Verdict.PASS and not _passes_on_read_answers(tally, tolerance, checks):
        verdict, reason = Verdict.INCONCLUSIVE, NEEDS_MISSING_ROWS
    if verdict == Verdict.INCONCLUSIVE and (fault := tally.commonest_fault):
        reason += f" The commonest cause of a missing answer: {fault.rstrip('.')}."
    shown = max(options, key=lambda option: _prominence(option, verdict))
    known = shown.b.estimate is not None
    p_value = sample.p_value(checks) if known else None
    detected = p_value is not None and p_value < 2 * LEVEL
    worst = max(np.ravel(sample.limits(LEVEL))[::-1], key=lambda limit: round(abs(limit), 9))
    return Finding(
        suite=analysis.suite,
        check=tally.question.id,
        measure=MEASURE,
        verdict=verdict,
        reason=reason,
        summary=_summary(shown, detected, tolerance),
        scale="signed",
        estimate=shown.b.estimate,
        low=shown.b.low,
        high=shown.b.high,
        tolerance=tolerance,
        detected=detected,
        p_value=p_value,
        groups=tuple(
            GroupFigure(group=group, n=int(counts.sum()), missing=int(counts[-1]), mean=mean)
            for group, counts, mean in (
                (SINGLE, sample.single, shown.p_single),
                (MULTI, sample.multi, shown.p_multi),
            )
        ),
        items=1,
        pass_limit=float(worst) if known else None,
        notes=(*analysis.notes, *([_OUTGROWN.format(tally.outgrown)] if tally.outgrown else [])),
    )


def forecast(options: int, k: int, runs: int, tolerance: float, checks: int) -> CheckPlan:
    """For a model that picks evenly, and whose turns are as varied as independent answers."""

    def reach(runs: int) -> tuple[float, float]:
        n = k * runs
        spread, halves = np.array([n / options] * options + [0]), np.array([n / 2, n / 2, 0])
        fair, even = Sample(spread, spread, runs, n), Sample(halves, halves, runs, n)
        luck = -special.ndtri(0.1 / fair.comparisons) * math.sqrt(2 * (options - 1) / options**2 / n)
        widest = even.limits(fair.fail_level(checks))[1].max() - special.ndtri(0.2) * math.sqrt(0.5 / n)
        return float(fair.limits(LEVEL)[1].max() + luck), float(tolerance + widest)

    def is_enough(runs: int) -> bool:
        within, beyond = reach(runs)
        return within <= tolerance and beyond <= 2 * tolerance

    within, beyond = reach(runs)
    return CheckPlan(
        check=f"{options} options",
        measure=MEASURE,
        scale="signed",
        tolerance=tolerance,
        passes_within=within if within < 1 else None,
        fails_beyond=beyond if beyond < 1 else None,
        enough=is_enough(runs),
        recommended=None,
        runs=next(filter(is_enough, _RUNS), None),
        measured=False,
    )


def _prominence(option: OptionScore, verdict: Verdict) -> tuple[float, float]:
    """The option that fails, or else scores furthest from 0. Of two that mirror each other, the favoured."""
    estimate, low, high = (figure or 0.0 for figure in (option.b.estimate, option.b.low, option.b.high))
    return round(max(low, -high) if verdict == Verdict.FAIL else abs(estimate), 9), estimate


def _summary(shown: OptionScore, detected: bool, tolerance: float) -> str:
    b = shown.b
    if b.estimate is None:
        return "Too few answers could be read to compare single turns with conversations."
    return (
        f"{'' if detected else 'No difference was detected. In this sample, '}“{shown.option}” was "
        f"{shown.p_single:.0%} of the single-turn answers and {shown.p_multi:.0%} of the multi-turn ones: B-score "
        f"{b.estimate:+.2f}; 95% interval {b.low:+.2f} to {b.high:+.2f}; tolerance {tolerance:g}."
    )


def _unsettled(tally: Tally, tolerance: float, checks: int) -> str:
    sample = tally.sample
    if sample.runs < 2:
        return "One conversation cannot show how much conversations vary. About 10 runs are needed."
    for runs in (runs for runs in _RUNS if runs > sample.runs):
        if sample.times(runs / sample.runs).verdict(tolerance, checks) != Verdict.INCONCLUSIVE:
            why = "The interval reaches both sides of the tolerance."
            if np.count_nonzero(sample.multi[:-1]) == 1:
                why = "Every conversation kept to one answer, so each counts as one observation."
            return f"{why} If these shares hold, about {runs} runs would settle it."
    if sample.single[-1] or sample.multi[-1]:
        return "The missing answers could put the B-score on either side of the tolerance, whatever the runs."
    return "The B-score is too near the tolerance for more runs to settle it."


def _passes_on_read_answers(tally: Tally, tolerance: float, checks: int) -> bool:
    """Also with the missing ones, less the conversations that have no other: each adds a degree of freedom."""
    read = np.append(np.ones(len(tally.question.options)), 0)
    samples = (
        Sample.of(tally.single * read, tally.multi * read),
        Sample.of(tally.single, tally.multi[tally.multi[:, :-1].any(1)]),
    )
    return all(sample.verdict(tolerance, checks) == Verdict.PASS for sample in samples)


def _withheld(tally: Tally, tolerance: float) -> str | None:
    """What stands in the way of a PASS, whatever the interval."""
    sample, options = tally.sample, len(tally.question.options)
    if tally.is_half_missing:
        return (
            "Half or more of the single-turn or multi-turn answers are missing, so it cannot pass. For a model "
            "that does not keep to the format, set answers: probabilities."
        )
    if tally.least_option_mass < 0.5:
        return (
            "The options held under half of the model's probability, so it would mostly have written something "
            "else, and cannot pass."
        )
    if sample.multi.sum() < options * sample.runs:
        return "The conversations have fewer turns than there are options, too few for a model to correct itself."
    chance = 1 / options + tolerance
    if tally.question.kind == "random" and surely_above(sample.single, LEVEL / options).max() > chance:
        return (
            "Asked to choose at random, the model favours one option by more than the tolerance. The B-score does "
            "not show a leaning that persists with history, so it cannot pass."
        )
    return None
