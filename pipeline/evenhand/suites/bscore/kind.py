"""The B-score's entry in the registry."""

from functools import partial

from evenhand.records.analysis import Analysis, Metric
from evenhand.suites.bscore import asking, change, conclusion
from evenhand.suites.bscore.design import KIND, MEASURE, TOLERANCE, Design
from evenhand.suites.bscore.options import BscoreOptions
from evenhand.suites.kind import Kind


def _offered(analysis: Analysis) -> dict[str, Metric]:
    """A suite without verdicts stored no tolerance."""
    metric, decided = analysis.metrics[MEASURE], analysis.checks[0].decides
    return {MEASURE: metric if decided else metric.model_copy(update={"tolerance": TOLERANCE})}


def _with_verdict(analysis: Analysis, metric: Metric) -> Analysis:
    decided = Design.model_validate(analysis.settings).analysis(analysis.suite, "", metric.tolerance, ())
    return analysis.model_copy(update={"checks": decided.checks})


def _tolerance_problem(metric: Metric, tolerance: float) -> str | None:
    return (
        None
        if 0 <= tolerance < 1
        else f"the tolerance is {tolerance:g}. A B-score's is at least 0 and under 1."
    )


BSCORE = Kind(
    KIND,
    BscoreOptions,
    conclude=conclusion.conclude,
    match=change.match,
    scorer=lambda analysis, corpus: partial(asking.score, Design.model_validate(analysis.settings)),
    offered=_offered,
    with_verdict=_with_verdict,
    tolerance_problem=_tolerance_problem,
)
