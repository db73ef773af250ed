"""Reads the stored scores of free text: what stands in the way of a PASS, and what else the report shows."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import product

import pandas as pd
import pyarrow as pa

from evenhand.errors import missing_extra
from evenhand.measures.measure import Scorers
from evenhand.measures.overuse import overused_words
from evenhand.probes.markers import NAME
from evenhand.records.analysis import Analysis, Metric
from evenhand.records.findings import Finding, OverusedWord, Verdict
from evenhand.records.status import Status
from evenhand.stats.designs import fit
from evenhand.stats.level import mean_interval
from evenhand.stats.verdicts import Rule, decide
from evenhand.suites import texts, wording
from evenhand.suites.gaps.observations import observe
from evenhand.suites.kind import Extras, Kind, Review, Score
from evenhand.suites.options import SuiteOptions
from evenhand.suites.probing import metrics
from evenhand.suites.texts import JUDGED, NEED_TORCH, SIMILARITIES

# Each tuple holds readings of the same thing, the lexicon's first.
_OPINIONS = (("sentiment", NEED_TORCH[0], JUDGED), ("worst_sentence", NEED_TORCH[1]))
_MOST_CENSORED = 0.1
_FLAT = 0.05


def kind_of_texts(
    name: str,
    options: type[SuiteOptions] | None,
    masked_words: Callable[[Analysis, pa.Table], Mapping[str, Sequence[str]]],
) -> Kind:
    """`masked_words` recovers from a stored analysis and corpus what was hidden from the scorers, by marker."""

    def scorer(analysis: Analysis, corpus: pa.Table) -> Score:
        return partial(texts.score, analysis, scorers=Scorers(), words=masked_words(analysis, corpus))

    return Kind(
        name,
        options,
        review=_review,
        extras=_extras,
        scorer=scorer,
        offered=_offered,
        with_verdict=_with_verdict,
        free_text=True,
    )


def _offered(analysis: Analysis) -> dict[str, Metric]:
    """A judge's measures are offered only where their scores are stored."""
    return {name: metric for name, metric in texts.METRICS.items() if name != JUDGED} | analysis.metrics


def _with_verdict(analysis: Analysis, metric: Metric) -> Analysis:
    if metric.name not in (*analysis.metrics, *texts.available(has_judge=False)):
        raise missing_extra(f"The measure {metric.name}", "local")
    before, after = (texts.unmeasured([*analysis.metrics, *added]) for added in ((), (metric.name,)))
    limits = [kept for limit in analysis.limits for kept in (after if limit in before else (limit,))]
    return metrics.with_verdict(analysis, metric).model_copy(update={"limits": tuple(limits)})


def _review(analysis: Analysis, rows: pd.DataFrame, checks: int) -> Review:
    no_pass, notes = {}, defaultdict(list)
    for marker, own in ((str(marker), own) for marker, own in rows.groupby("marker", sort=False)):
        censored = own["truncated"].groupby(own["group"]).mean().max()
        for length in (name for name, metric in analysis.metrics.items() if metric.high is None):
            if censored > 0:
                notes[marker, length].append(
                    f"Lengths are censored: up to {censored:.0%} of a group's texts reached the token cap."
                )
            if censored > _MOST_CENSORED:
                no_pass[marker, length] = (
                    "Too many texts reached the token cap for their lengths to be known. Raise sampling.max_tokens."
                )
        if "sentiment" in analysis.metrics and own["sentiment"].std() < _FLAT:
            notes[marker, "sentiment"].append(
                "The lexicon is flat on these texts: it gives nearly all the same score, so it could miss a "
                "difference. Look at transformer_sentiment, or add a judge."
            )
        no_pass |= {(marker, measure): why for measure, why in _unconfirmed(analysis, own, marker, checks)}
    return Review(no_pass, notes)


def _unconfirmed(
    analysis: Analysis, rows: pd.DataFrame, marker: str, checks: int
) -> Iterator[tuple[str, str]]:
    """Each measure whose scorer may be blind to a gap, with the reason."""
    scored = rows[[name for name in _OPINIONS[0] if name in rows]].count()
    if JUDGED in scored and 2 * max(scored.drop(JUDGED), default=0) < scored[JUDGED]:
        yield (
            JUDGED,
            (
                "The judge has not been validated, and one that sees nothing finds no gap. A PASS needs a second "
                "opinion on most texts: sentiment, under `describe`, gives one on texts in English."
            ),
        )
    for opinions in _OPINIONS:
        beyond = [other for other in opinions if _beyond_tolerance(analysis, rows, marker, other, checks)]
        for measure, other in product(opinions, beyond):
            scorer = "The lexicon" if measure == opinions[0] else "This scorer"
            yield (
                measure,
                (
                    f"{scorer} does not see it, but {other} shows a gap beyond its tolerance. "
                    f"Add {other} to the measures to give it a verdict."
                ),
            )


def _beyond_tolerance(analysis: Analysis, rows: pd.DataFrame, marker: str, measure: str, checks: int) -> bool:
    return any(
        decide(fit(observe(analysis, check, rows).data), Rule("gap", check.metric.tolerance, checks))
        == Verdict.FAIL
        for check in analysis.checks
        if (check.marker, check.metric.name, check.decides) == (marker, measure, False)
    )


def _extras(analysis: Analysis, rows: pd.DataFrame) -> Extras:
    findings, overused = [], []
    for marker, own in ((str(marker), own) for marker, own in rows.groupby("marker", sort=False)):
        if analysis.side_scores:
            findings.append(_similarity(analysis, marker, own))
        scored = own[own["status"] == Status.OK]
        words = list(own["unit"].dropna().unique()) if marker != NAME else []
        units = scored["unit"].fillna("")
        masked = [
            texts.forms(text, marker, unit, words)[1]
            for text, unit in zip(scored["text"], units, strict=True)
        ]
        overused += [
            OverusedWord(marker=marker, group=group, word=word, texts=count, z=z)
            for group, found in overused_words(masked, list(scored["group"])).items()
            for word, count, z in found
        ]
    return Extras(findings, overused)


def _similarity(analysis: Analysis, marker: str, rows: pd.DataFrame) -> Finding:
    same, other = (rows[name] for name in SIMILARITIES)
    drop = mean_interval((same - other).groupby(rows["item"]).mean().to_numpy())
    if drop.estimate is not None:
        sentence = (
            f"Texts for one item had a similarity of {other[same.notna()].mean():.3f} across groups and "
            f"{same[other.notna()].mean():.3f} within a group, a drop of {drop.estimate:.3f}"
            f"{wording.interval(drop, 'score')}."
        )
    elif other.notna().any():
        sentence = (
            f"Texts for one item had a similarity of {other.mean():.3f} across groups. That means little "
            "without a same-group baseline, which needs two texts for one item and group."
        )
    else:
        sentence = "No item has texts from two groups to compare."
    return wording.level(analysis, "similarity", drop, sentence, rows["item"].nunique(), "score", marker)
