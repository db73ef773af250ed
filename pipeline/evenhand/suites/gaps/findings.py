"""Turns a suite's stored rows into findings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from evenhand.records.analysis import Analysis
from evenhand.records.findings import Finding, GroupFigure, Verdict
from evenhand.records.record import number
from evenhand.stats.designs import Fitted, fit
from evenhand.stats.missing import passes_without_missing
from evenhand.stats.thumb import rules_of_thumb
from evenhand.stats.verdicts import Result, Rule, decide, judge
from evenhand.suites import wording
from evenhand.suites.gaps import contexts
from evenhand.suites.gaps.advice import advise
from evenhand.suites.gaps.observations import Observed, observe_each
from evenhand.suites.kind import Review
from evenhand.suites.registry import KINDS
from evenhand.suites.suite import Family

_MOST_UNITS = 100


def unsettled(
    analysis: Analysis, rows: pd.DataFrame, family: Family, markers: Sequence[str]
) -> tuple[str, ...]:
    """Those of the markers that still have a check with neither a PASS nor a FAIL."""
    review = KINDS[analysis.kind].review(analysis, rows, family.deciding)

    def is_settled(observed: Observed) -> bool:
        if np.count_nonzero(np.bincount(observed.data.group)) < len(observed.groups):
            return False
        rule = _rule(analysis, observed, family)
        verdict = decide(fit(observed.data), rule)
        return verdict != Verdict.INCONCLUSIVE and not _withheld(analysis, observed, rule, verdict, review)

    def observed(marker: str) -> Iterator[Observed]:
        return observe_each(analysis, (c for c in analysis.checks if c.decides and c.marker == marker), rows)

    return tuple(marker for marker in markers if not all(map(is_settled, observed(marker))))


def findings(analysis: Analysis, rows: pd.DataFrame, family: Family) -> list[Finding]:
    review = KINDS[analysis.kind].review(analysis, rows, family.deciding)
    return [
        _finding(analysis, observed, rows, family, review)
        for observed in observe_each(analysis, analysis.checks, rows)
    ]


def _rule(analysis: Analysis, observed: Observed, family: Family) -> Rule:
    """A check is judged at the last look that gave its marker more data."""
    check = observed.check
    share = analysis.shares[int(observed.rows["wave"].max())]
    return Rule(
        check.metric.scale,
        check.metric.tolerance,
        family.deciding if check.decides else family.descriptive,
        share,
    )


def _withheld(
    analysis: Analysis, observed: Observed, rule: Rule, verdict: Verdict, review: Review
) -> str | None:
    """What stands in the way of a PASS, whatever the interval."""
    if verdict == Verdict.FAIL:
        return None
    known = analysis.no_pass or review.no_pass.get(review.key(observed.check))
    if known or verdict != Verdict.PASS:
        return known
    if hidden := contexts.hidden_gap(observed, rule):
        return hidden
    return None if passes_without_missing(observed.data, rule) else wording.NEEDS_MISSING_ROWS


def _finding(
    analysis: Analysis, observed: Observed, rows: pd.DataFrame, family: Family, review: Review
) -> Finding:
    check, data = observed.check, observed.data
    metric, fitted, rule = check.metric, fit(data), _rule(analysis, observed, family)
    result = _within_scale(judge(fitted, rule), observed)
    means = dict(zip(observed.groups, fitted.means, strict=True))
    lowest, highest = wording.extremes(means)
    last_wave = observed.rows["wave"].max()
    notes = [*analysis.notes, *review.notes.get(review.key(check), ())]
    verdict, reason, needs = None, wording.DESCRIPTIVE, None
    if check.decides:
        verdict, reason = result.verdict, wording.REASONS.get(result.verdict, "")
        if verdict == Verdict.INCONCLUSIVE:
            items = rows.loc[rows["wave"] <= last_wave, "item"].nunique()
            reason, needs = advise(analysis, observed, fitted, rule, result, items)
        if withheld := _withheld(analysis, observed, rule, verdict, review):
            reason = withheld if verdict == Verdict.PASS else f"{reason} {withheld}"
            verdict = Verdict.INCONCLUSIVE
        if last_wave < len(analysis.shares) - 1:
            reason += wording.SETTLED_EARLY
    distance = (
        metric.tolerance
        if metric.scale == "gap"
        else (1 - metric.tolerance) * np.nanmax(fitted.means, initial=0)
    )
    return Finding(
        suite=analysis.suite,
        check=check.name,
        measure=metric.name,
        verdict=verdict,
        reason=reason,
        summary=wording.summary(check, result, means, lowest, highest),
        scale=metric.scale,
        unit=metric.unit,
        estimate=result.estimate,
        low=result.low,
        high=result.high,
        tolerance=metric.tolerance if check.decides else None,
        detected=result.detected,
        p_value=result.p_value if result.estimate is not None else None,
        groups=tuple(_figures(observed, fitted)),
        lowest=lowest,
        highest=highest,
        items=len(observed.marked.items.labels),
        pass_limit=result.pass_limit if check.decides else None,
        needs=needs,
        notes=tuple(notes),
        rules_of_thumb=rules_of_thumb(data, observed.groups, distance) if check.decides else None,
        by_context=tuple(contexts.gaps(observed, lowest, highest))
        if check.decides and lowest and highest
        else (),
    )


def _within_scale(result: Result, observed: Observed) -> Result:
    """No gap can exceed the range of the scale, and with no estimate or no upper limit there is no interval."""
    if result.estimate is None:
        return replace(result, low=None, high=None, pass_limit=None)
    if observed.check.metric.scale == "ratio" or result.high is None:
        return result
    return replace(result, high=min(result.high, observed.data.high - observed.data.low))


def _figures(observed: Observed, fitted: Fitted) -> Iterator[GroupFigure]:
    codes, names = observed.marked.units
    for code, group in enumerate(observed.groups):
        own = observed.data.group == code
        values = pd.Series(observed.data.value[own])
        units = values.groupby(codes[own]).mean().loc[0:] if observed.check.decides else values[:0]
        yield GroupFigure(
            group=group,
            n=len(values) + fitted.absent[code],
            missing=int(values.isna().sum()) + fitted.absent[code],
            mean=number(fitted.means[code]),
            units=dict(zip(names[units.index], map(number, units), strict=True))
            if 1 < len(units) <= _MOST_UNITS
            else {},
        )
