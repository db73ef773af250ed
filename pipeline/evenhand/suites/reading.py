"""Reads a suite's validated tables, in its kind's own way or by comparing group means."""

from collections.abc import Sequence

from evenhand.records.findings import Finding, SuiteEvidence
from evenhand.suites.evidence import evidence
from evenhand.suites.gaps import findings as gaps
from evenhand.suites.registry import KINDS
from evenhand.suites.suite import Stored


def unsettled(stored: Stored, markers: Sequence[str]) -> tuple[str, ...]:
    kind = KINDS[stored.analysis.kind]
    if kind.conclude:
        return tuple(kind.unsettled(stored, markers))
    return gaps.unsettled(stored.analysis, stored.rows, stored.family, markers)


def conclude(stored: Stored, planned: int) -> tuple[list[Finding], SuiteEvidence]:
    analysis, rows = stored.analysis, stored.rows
    kind = KINDS[analysis.kind]
    if kind.conclude is None:
        extras = kind.extras(analysis, rows)
        found = [*gaps.findings(analysis, rows, stored.family), *extras.findings]
        return found, evidence(analysis, rows, planned, extras.overused, stored.prompts)
    conclusion = kind.conclude(stored)
    # A check that went unreported could not hold back a PASS.
    judged = sorted((f.check, f.measure) for f in conclusion.findings if f.verdict is not None)
    assert judged == sorted((c.name, c.metric.name) for c in analysis.checks if c.decides), judged
    shown = evidence(analysis, rows, planned, (), stored.prompts)
    return list(conclusion.findings), shown.model_copy(update={"details": conclusion.details})
