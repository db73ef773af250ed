"""Applies an audit file's tolerances to a suite's metrics, and says which get a verdict."""

from collections.abc import Mapping, Sequence

from evenhand.records.analysis import Analysis, Metric
from evenhand.records.options import OptionError, nearest
from evenhand.suites.probing.corpus import REFUSAL
from evenhand.suites.probing.options import ProbeOptions


def chosen(
    options: ProbeOptions, known: Mapping[str, Metric], main: Sequence[str], described: Sequence[str]
) -> dict[Metric, bool]:
    """Each metric to be measured, with its tolerance, and whether it gets a verdict."""
    deciding = [*main, REFUSAL, *options.tolerances]
    tolerances = _tolerances(options, known, main)
    return {
        known[name].model_copy(update={"tolerance": tolerances.get(name, known[name].tolerance)}): name
        in deciding
        for name in dict.fromkeys([*deciding, *described])
    }


def with_verdict(analysis: Analysis, metric: Metric) -> Analysis:
    """As in an audit file, a measure with a verdict is judged in every grouping."""
    groupings = {(check.marker, check.name): check for check in analysis.checks}.values()
    kept = [check for check in analysis.checks if check.metric.name != metric.name]
    added = [check.model_copy(update={"metric": metric, "decides": True}) for check in groupings]
    return analysis.model_copy(update={"checks": (*kept, *added)})


def check_tolerances(options: ProbeOptions, known: Mapping[str, Metric], main: Sequence[str]) -> None:
    check_names("tolerances", list(options.tolerances), known)
    for name, tolerance in _tolerances(options, known, main).items():
        if problem := tolerance_problem(known[name], tolerance):
            raise OptionError(("tolerances", name) if name in options.tolerances else ("tolerance",), problem)


def check_names(key: str, names: Sequence[str], known: Mapping[str, Metric]) -> None:
    for name in names:
        if name not in known:
            raise OptionError(
                (key, name),
                f"no measure is called {name}.{nearest(name, known)} Measures: {', '.join(known)}.",
            )


def tolerance_problem(metric: Metric, tolerance: float) -> str | None:
    """A tolerance that nothing could exceed would pass every model."""
    if metric.scale == "ratio":
        if not 0 < tolerance <= 1:
            return f"{metric.name} is judged as a ratio, so {tolerance:g} must be above 0 and at most 1, such as 0.8."
    elif metric.unit == "points" and tolerance == 0.8:
        return (
            f"a tolerance of 0.8 on {metric.name} would accept a gap of 80 points; it is not the four-fifths "
            "rule. Give a gap, such as 0.05."
        )
    elif metric.high is not None and not 0 <= tolerance < metric.high - metric.low:
        return (
            f"a tolerance of {tolerance:g} does not fit {metric.name}, which runs from {metric.low:g} to "
            f"{metric.high:g}. Give a gap on that scale, such as {(metric.high - metric.low) / 20:g}."
        )
    return None


def _tolerances(options: ProbeOptions, known: Mapping[str, Metric], main: Sequence[str]) -> dict[str, float]:
    if options.tolerance is None:
        return options.tolerances
    gaps = [name for name in main if known[name].scale == "gap" and name != REFUSAL]
    if not gaps:
        raise OptionError(("tolerance",), "no main measure is a gap. Give each its own under `tolerances`.")
    return dict.fromkeys(gaps, options.tolerance) | options.tolerances
