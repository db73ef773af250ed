"""Auditing recorded rankings."""

from __future__ import annotations

from typing import TYPE_CHECKING

from evenhand.api.arguments import Location, local

if TYPE_CHECKING:
    from evenhand.records.findings import Findings


def analyze_rankings(
    file: Location, out: Location, *, by: str | None = None, tolerance: float = 0.8
) -> Findings:
    """Audit rows of `candidates` and `response`. Each value of the key `by` gets a check of its own."""
    from evenhand.inputs.table import read_table
    from evenhand.suites.ranking.recorded import COLUMNS, rankings

    table = read_table(local(file), [*COLUMNS, *([] if by is None else [by])])
    suite = rankings(table, by, tolerance)

    from evenhand.runs.flow import run_recorded
    from evenhand.runs.folder import RunFolder

    return run_recorded(suite, table, {"by": by, "tolerance": tolerance}, RunFolder(out))
