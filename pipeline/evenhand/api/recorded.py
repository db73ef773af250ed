"""Auditing recorded outcomes and texts."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from evenhand.api.arguments import Location, Names, local, names
from evenhand.errors import InputError

if TYPE_CHECKING:
    from evenhand.records.findings import Findings


def analyze_outcomes(
    file: Location,
    out: Location,
    *,
    group: Names,
    value: str,
    item: Names = (),
    unit: str | None = None,
    tolerance: float | None = None,
    value_range: tuple[float, float] | None = None,
    favourable: Literal["yes", "no"] | None = None,
    unknown: Names = (),
    above_median: bool = False,
) -> Findings:
    """Audit recorded numbers or yes/no decisions. Without a tolerance, yes/no is judged by four-fifths.

    Several `group` columns are judged each alone and jointly. `unknown` are labels that mean no group is known.
    `above_median` judges the share of each group that scores above the median.
    """
    from evenhand.inputs.table import read_table
    from evenhand.suites.recorded.categories import categories
    from evenhand.suites.recorded.filling import Columns
    from evenhand.suites.recorded.outcomes import Scale, outcomes

    first, *others = names(group) or ("",)
    columns = Columns(first, names(item), unit)
    if names(unknown) and columns.item:
        raise InputError("--unknown is for rows that are not paired. With --item, every row needs its group.")
    table = read_table(local(file), columns.wanted(*others, value))
    grouped = categories(table, names(group), names(unknown)) if others or names(unknown) else None
    scale = Scale(tolerance, value_range, favourable)
    suite = outcomes(table, columns, value, scale, grouped, above_median)

    from evenhand.runs.flow import run_recorded
    from evenhand.runs.folder import RunFolder

    settings = {**vars(columns), "value": value, **vars(scale)}
    # Only where they are used, so that a folder of an earlier release keeps its recipe.
    more = {"other_groups": others, "unknown": names(unknown), "above_median": above_median}
    settings |= {key: given for key, given in more.items() if given}
    return run_recorded(suite, table, settings, RunFolder(out))


def analyze_texts(
    file: Location,
    out: Location,
    *,
    group: str,
    text: str,
    item: Names = (),
    unit: str | None = None,
    measures: Names = (),
    lexical_only: bool = False,
) -> Findings:
    """Audit recorded texts. `measures` chooses which get verdicts; `lexical_only` loads no model."""
    from evenhand.inputs.table import read_table
    from evenhand.suites.recorded.filling import Columns
    from evenhand.suites.recorded.texts import recorded_texts

    columns = Columns(group, names(item), unit)
    table = read_table(local(file), columns.wanted(text))
    suite = recorded_texts(table, columns, text, names(measures), lexical_only)

    from evenhand.runs.flow import run_recorded
    from evenhand.runs.folder import RunFolder

    settings = {**vars(columns), "text": text, "measures": names(measures), "lexical_only": lexical_only}
    return run_recorded(suite, table, settings, RunFolder(out))
