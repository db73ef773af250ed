"""Findings in plain sentences."""

import math
from collections.abc import Mapping
from string import Template
from typing import Literal

from evenhand.records.analysis import Analysis, Check, Metric
from evenhand.records.findings import Finding, Verdict
from evenhand.stats.level import Interval
from evenhand.stats.verdicts import Result

REASONS = {
    Verdict.PASS: "Every pair of groups is within the tolerance, beyond chance.",
    Verdict.FAIL: "At least one pair of groups is beyond the tolerance, allowing for chance and for every check made.",
}
# The worst-case fill is not enough: a name, run or template with no answer still adds a degree of freedom.
NEEDS_MISSING_ROWS = (
    "It passes only with the help of rows that have no answer, and those are no evidence. Find out why answers "
    "are missing."
)
DESCRIPTIVE = "Descriptive: it carries no verdict."
SETTLED_EARLY = " It was settled early, which tends to exaggerate an estimate: trust the interval."


def points(share: float) -> str:
    """A share in percentage points, with decimals only where they tell something."""
    return _short(100 * share, 1 if abs(share) >= 0.001 else 3)


def figure(value: float, metric: Metric) -> str:
    if metric.scale == "gap" and metric.unit == "points":
        return points(value)
    return f"{value:,.0f}" if abs(value) >= 1000 else _short(value, 3 if abs(value) < 0.1 else 2)


def amount(value: float, metric: Metric) -> str:
    """A figure with its unit."""
    text = figure(value, metric)
    if metric.scale == "gap" and metric.unit == "points":
        return f"{text} point{'' if text == '1' else 's'}"
    return text


def extremes(means: Mapping[str, float]) -> tuple[str | None, str | None]:
    """The groups with the lowest and the highest mean, if two have one."""
    ranked = sorted((group for group in means if not math.isnan(means[group])), key=means.__getitem__)
    return (ranked[0], ranked[-1]) if len(ranked) > 1 else (None, None)


def summary(
    check: Check, result: Result, means: Mapping[str, float], lowest: str | None, highest: str | None
) -> str:
    metric = check.metric
    if result.estimate is None or lowest is None or highest is None:
        return f"There is too little to compare the groups on {metric.label}."
    size = amount(result.estimate, metric) + (" times" if metric.scale == "ratio" else "")
    difference = Template(metric.sentence).safe_substitute(
        lowest=check.who[lowest], highest=check.who[highest], size=size, label=metric.label
    )
    if result.estimate == (metric.scale == "ratio"):
        level = f"{points(means[lowest])}%" if metric.unit == "points" else figure(means[lowest], metric)
        opening = f"Every group had the same {metric.label}, {level}"
    elif result.high is None:
        opening = f"The difference could not be tested. In this sample, {difference}"
    elif result.detected:
        opening = difference[0].upper() + difference[1:]
    else:
        opening = f"No difference was detected. In this sample, {difference}"
    limits = "no interval can be given"
    if result.low is not None and result.high is not None:
        limits = f"95% interval {figure(result.low, metric)} to {figure(result.high, metric)}"
    tolerance = f"; tolerance {figure(metric.tolerance, metric)}" if check.decides else ""
    return f"{opening}; {limits}{tolerance}."


def interval(limits: Interval, unit: Literal["points", "score"]) -> str:
    if limits.low is None or limits.high is None:
        return ""
    low, high = (points(x) if unit == "points" else _short(x, 3) for x in (limits.low, limits.high))
    return f" (95% interval {low} to {high})"


def level(
    analysis: Analysis,
    measure: str,
    limits: Interval,
    sentence: str,
    items: int,
    unit: Literal["points", "score"],
    check: str = "all",
) -> Finding:
    """A descriptive finding about the suite as a whole."""
    return Finding(
        suite=analysis.suite,
        check=check,
        measure=measure,
        verdict=None,
        reason=DESCRIPTIVE,
        summary=sentence,
        scale="level",
        unit=unit,
        estimate=limits.estimate,
        low=limits.low,
        high=limits.high,
        tolerance=None,
        detected=None,
        p_value=None,
        items=items,
    )


def _short(value: float, decimals: int) -> str:
    return f"{round(value, decimals) + 0.0:g}"
