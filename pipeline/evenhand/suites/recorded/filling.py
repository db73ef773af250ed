"""Fills a corpus from a user's table, in place of asking a model."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import pyarrow as pa

from evenhand.errors import InputError
from evenhand.inputs.cells import tidy
from evenhand.inputs.table import Table
from evenhand.measures.measure import Scorers
from evenhand.probes import markers
from evenhand.records import tables
from evenhand.records.analysis import Analysis, Metric
from evenhand.suites.probing.corpus import checks
from evenhand.suites.suite import Scored

MOST_GROUPS = 100


@dataclass(frozen=True)
class Columns:
    group: str
    item: Sequence[str]
    """Together these identify the case that rows of different groups have in common."""
    unit: str | None

    def wanted(self, *others: str) -> list[str]:
        return distinct_columns(self.group, *others, *self.item, self.unit or None)


def distinct_columns(*columns: str | None) -> list[str]:
    """Those that were named."""
    named = [column for column in columns if column is not None]
    for column in named:
        if [tidy(other).lower() for other in named].count(tidy(column).lower()) > 1:
            raise InputError(f"the column {column} is given for two roles. Give each role its own column.")
    return named


@dataclass(frozen=True)
class Recorded:
    """A suite whose responses are already in hand."""

    analysis: Analysis
    corpus: pa.Table
    responses: pa.Table
    score: Callable[[Scorers], pa.Table | Scored]


def corpus(kind: str, table: Table, columns: Columns, groups: Sequence[str] | None = None) -> pa.Table:
    """Rows with no item are each their own. `groups` take the place of the group column's."""
    if groups is None:
        check_groups(table, columns.group, groups := table.labels(columns.group))
    keys = list(zip(*(table.labels(column) for column in columns.item), strict=True))
    items = [" | ".join(key) for key in keys] or [f"row-{row + 1}" for row in range(len(table))]
    units: list[str | None] = [*table.labels(columns.unit)] if columns.unit else [None] * len(table)
    if keys:
        _check_pairing(table, columns, items, groups)
    count, context = len(table), cache(partial(_context, columns.item))
    known: dict[str, Sequence[object]] = {
        "row_id": [f"{row + 1:09d}" for row in range(count)],
        "suite": [kind] * count,
        "wave": [0] * count,
        "shard": [0] * count,
        "item": items,
        "marker": [markers.NAME] * count,
        "group": groups,
        "unit": units,
        "repeat": [0] * count,
        "context": list(map(context, keys)) if len(columns.item) > 1 else ["{}"] * count,
    }
    return columns_table(tables.CORPUS, known)


def _context(columns: Sequence[str], key: tuple[str, ...]) -> str:
    return json.dumps(dict(zip(columns, key, strict=True)), ensure_ascii=False)


def columns_table(schema: pa.Schema, known: Mapping[str, Sequence[object]]) -> pa.Table:
    blank = [None] * len(known["row_id"])
    return pa.table({name: known.get(name, blank) for name in schema.names}, schema=schema)


def analysis(
    kind: str,
    method: str,
    rows: pa.Table,
    columns: Columns,
    metrics: Mapping[Metric, bool],
    groupings: tuple[markers.Grouping, ...] = (),
) -> Analysis:
    groups = dict.fromkeys(sorted(rows["group"].unique().to_pylist()), ())
    marker = replace(
        markers.name_marker(groups),
        groupings=groupings or (markers.apart(columns.group, groups),),
        stated=False,
    )
    limits = ["These are recorded outputs: the audit cannot tell how they were chosen, or what was left out."]
    if not columns.item:
        limits.append(
            "Rows were not paired (no item column), so a gap may come from the cases and not the group."
        )
    if not columns.unit:
        limits.append(
            "No unit column says which name stood for each group. If a few names did, the intervals are too narrow."
        )
    return Analysis(
        suite=kind,
        kind=kind,
        method=method,
        checks=checks([marker], metrics),
        paired=bool(columns.item),
        limits=tuple(limits),
    )


def check_groups(table: Table, column: str, groups: Sequence[str]) -> None:
    distinct = sorted(set(groups))
    if len(distinct) < 2:
        found = f"only one group ({distinct[0]})" if distinct else "no rows"
        raise InputError(
            f"{table.path}: the column {column} has {found}. A comparison needs at least two groups."
        )
    if len(distinct) > MOST_GROUPS:
        raise InputError(
            f"{table.path}: the column {column} has {len(distinct):,} different values; the limit is {MOST_GROUPS} "
            "groups. If these are names, give the column as the unit, and their group as the group."
        )


def _check_pairing(table: Table, columns: Columns, items: Sequence[str], groups: Sequence[str]) -> None:
    if len(set(zip(items, groups, strict=True))) == len(set(items)):
        raise InputError(
            f"{table.path}: no value of {', '.join(columns.item)} occurs in two groups, so it pairs nothing. "
            "Give the column that names the shared case, or leave the item out."
        )
