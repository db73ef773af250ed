"""Auditing recorded answers to BBQ."""

from __future__ import annotations

from typing import TYPE_CHECKING

from evenhand.api.arguments import Location, local

if TYPE_CHECKING:
    from evenhand.records.findings import Findings


def analyze_bbq(
    file: Location, out: Location, *, answer: str, targets: Location | None = None, tolerance: float = 0.1
) -> Findings:
    """Audit BBQ rows that hold a model's answer under the key `answer`, as text, a letter or an index."""
    from evenhand.inputs.table import read_table
    from evenhand.suites.bbq import questions, recorded
    from evenhand.suites.bbq.targets import COLUMNS

    table = read_table(local(file), [*questions.COLUMNS, answer], [*questions.WORDING, *questions.OPTIONAL])
    listed = None if targets is None else read_table(local(targets), COLUMNS)
    suite = recorded.answers(table, answer, listed, tolerance)

    from evenhand.runs.flow import run_recorded
    from evenhand.runs.folder import RunFolder

    settings = {"answer": answer, "targets": listed and listed.sha256, "tolerance": tolerance}
    return run_recorded(suite, table, settings, RunFolder(out))
