"""An analysis with other tolerances or further measures, and the marks that this leaves on its findings."""

from collections.abc import Mapping, Sequence

from evenhand.errors import InputError
from evenhand.records.analysis import Analysis, Metric
from evenhand.records.findings import Finding, Verdict
from evenhand.records.options import nearest
from evenhand.records.origin import Origin, Revision
from evenhand.suites import wording
from evenhand.suites.registry import KINDS

_STOPPED = (
    " The audit stopped before its last wave, under its own tolerances, and rescoring asks nothing more: it takes "
    "a new audit."
)


def revised(
    analyses: Sequence[Analysis], wanted: Mapping[str, float | None]
) -> tuple[list[Analysis], list[Revision]]:
    """`wanted` has a tolerance, or None for the usual one, by MEASURE or SUITE/MEASURE. No check is ever removed."""
    by_suite, revisions = {analysis.suite: analysis for analysis in analyses}, {}
    # A measure named with its suite comes last, and so overrides the same measure named alone.
    for name, tolerance in sorted(wanted.items(), key=lambda pair: "/" in pair[0]):
        for original in _having(analyses, name):
            suite, measure = original.suite, name.rpartition("/")[2]
            metric = _metric(original, measure, tolerance)
            by_suite[suite] = _with(by_suite[suite], metric)
            decided = any(check.decides and check.metric.name == measure for check in original.checks)
            was = original.metrics[measure].tolerance if decided else None
            revisions[suite, measure] = Revision(
                suite=suite, measure=measure, tolerance=metric.tolerance, was=was
            )
    changed = [revision for revision in revisions.values() if revision.tolerance != revision.was]
    if not changed:
        raise InputError(
            "nothing would change. Give --tolerance MEASURE=X with another tolerance, or --measure with a "
            "measure that has no verdict yet."
        )
    return list(by_suite.values()), changed


def marked(finding: Finding, origin: Origin | None) -> Finding:
    """Every verdict is marked, since one check's terms can change another's verdict."""
    if origin is None or finding.verdict is None:
        return finding
    mark = f"Rescored from audit {origin.audit_id}, after its answers were seen."
    for revision in origin.revisions:
        if (revision.suite, revision.measure) == (finding.suite, finding.measure):
            was = (
                "this measure had no verdict"
                if revision.was is None
                else f"the tolerance was {revision.was:g}"
            )
            mark += f" In that audit {was}."
    reason = finding.reason
    if finding.verdict is Verdict.INCONCLUSIVE:
        reason = reason.replace(wording.SETTLED_EARLY, _STOPPED)
    return finding.model_copy(update={"reason": f"{reason} {mark}", "notes": (*finding.notes, mark)})


def _offered(analysis: Analysis) -> Mapping[str, Metric]:
    kind = KINDS[analysis.kind]
    if kind.offered:
        return kind.offered(analysis)
    return {
        check.metric.name: check.metric for check in analysis.checks if check.decides or not kind.conclude
    }


def _having(analyses: Sequence[Analysis], name: str) -> list[Analysis]:
    suite, _, measure = name.rpartition("/")
    if found := [a for a in analyses if suite in ("", a.suite) and measure in _offered(a)]:
        return found
    known = [f"{analysis.suite}/{own}" for analysis in analyses for own in _offered(analysis)]
    near = nearest(name, known if suite else [own.rpartition("/")[2] for own in known])
    raise InputError(
        f"this audit's responses cannot be judged on {name}.{near} Choose from: {', '.join(known)}."
    )


def _metric(analysis: Analysis, measure: str, tolerance: float | None) -> Metric:
    metric = _offered(analysis)[measure]
    tolerance = metric.tolerance if tolerance is None else tolerance
    if problem := KINDS[analysis.kind].tolerance_problem(metric, tolerance):
        raise InputError(problem)
    return metric.model_copy(update={"tolerance": tolerance})


def _with(analysis: Analysis, metric: Metric) -> Analysis:
    own = [check for check in analysis.checks if check.metric.name == metric.name]
    if not own or not all(check.decides for check in own):
        return KINDS[analysis.kind].with_verdict(analysis, metric)
    checks = (c.model_copy(update={"metric": metric}) if c in own else c for c in analysis.checks)
    return analysis.model_copy(update={"checks": tuple(checks)})
