"""Recorded outcomes by several columns, such as sex and race: each alone, and their intersection.

Real records lack some people's category. Such a row counts in the checks for which its category is known.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evenhand.errors import InputError
from evenhand.inputs.cells import shown, tidy
from evenhand.inputs.labels import read_labels
from evenhand.inputs.table import Table
from evenhand.probes.markers import Grouping, apart
from evenhand.records.analysis import Analysis, Check
from evenhand.records.options import nearest
from evenhand.suites.kind import Review
from evenhand.suites.recorded.filling import check_groups

UNKNOWN = "(unknown)"
_BY = " × "
_Z = 1.96

_Values = NDArray[np.float64]


@dataclass(frozen=True)
class Categories:
    groups: list[str]
    """Each row's, with a part for each column."""
    groupings: tuple[Grouping, ...]


def categories(table: Table, columns: Sequence[str], unknown: Sequence[str]) -> Categories:
    """With any `unknown` label, a blank cell is unknown too. One column is its own intersection."""
    rows = list(zip(*_labels(table, columns, unknown), strict=True))
    parts = {_BY.join(row): row for row in sorted(set(rows))}
    if len(parts) < len(set(rows)):
        raise InputError(
            f"{table.path}: a group's label holds “{_BY.strip()}”, which joins the columns. Rename it."
        )
    poolings = {name: {group: row[at] for group, row in parts.items()} for at, name in enumerate(columns)}
    poolings[_BY.join(columns)] = {
        group: UNKNOWN if UNKNOWN in row else group for group, row in parts.items()
    }
    groupings = []
    for name, pooling in poolings.items():
        known = sorted(set(pooling.values()) - {UNKNOWN})
        check_groups(table, name, known)
        groupings.append(Grouping(name, pooling, apart(name, dict.fromkeys(known, ())).who))
    return Categories([_BY.join(row) for row in rows], tuple(groupings))


def _labels(table: Table, columns: Sequence[str], unknown: Sequence[str]) -> list[list[str]]:
    if not unknown:
        for column in columns:
            if None in table.texts(column):
                try:
                    table.labels(column)
                except InputError as error:
                    raise InputError(
                        f'{error} If a blank means that the group is not known, give --unknown "".'
                    ) from None
        return [table.labels(column) for column in columns]
    cells = [[cell or UNKNOWN for cell in table.texts(column)] for column in columns]
    read = [read_labels(own, column, table.where) for own, column in zip(cells, columns, strict=True)]
    found, wanted = (
        sorted({label for own in read for label in own}),
        {tidy(label).lower() for label in unknown},
    )
    for label in sorted(wanted - {"", *map(str.lower, found)}):
        raise InputError(
            f"{table.path}: no row has the group {shown(label)} in {' or '.join(columns)}.{nearest(label, found)} "
            "Give --unknown a label that the file uses."
        )
    return [[UNKNOWN if label.lower() in wanted else label for label in own] for own in read]


def review(analysis: Analysis, rows: pd.DataFrame, checks: int) -> Review:
    no_pass, notes = {}, {}
    for check in (check for check in analysis.checks if set(check.pooling.values()) - set(check.who)):
        pooled, key = rows["group"].astype(str).map(check.pooling), (check.name, check.metric.name)
        count = int((pooled == UNKNOWN).sum())
        notes[key] = [f"{count:,} of {len(rows):,} rows are left out, because their {check.name} is unknown."]
        if _could_hide_a_gap(check, rows[check.metric.name], pooled):
            no_pass[key] = (
                f"Depending on which groups the {count:,} rows of unknown {check.name} belong to, the result could be "
                "beyond the tolerance. A PASS needs the group of more of them."
            )
    return Review(no_pass, notes, by_check=True)


def _could_hide_a_gap(check: Check, values: "pd.Series[float]", pooled: "pd.Series[str]") -> bool:
    """Gives one group the unknown rows that lower its mean most, and another those that raise its mean most.

    The gap that results is an estimate too, so it must clear the tolerance by its own sampling error.
    """
    metric, unknown = check.metric, values[pooled == UNKNOWN]
    lows, highs = np.sort(unknown.fillna(metric.low)), np.sort(unknown.fillna(metric.high or 0))[::-1]
    extremes = []
    for group in check.who:
        own = np.asarray(values[pooled == group].dropna(), dtype=np.float64)
        extremes.append((_filled(own, lows, np.argmin), _filled(own, highs, np.argmax)))
    weight, room = (metric.tolerance, 0.0) if metric.scale == "ratio" else (1.0, metric.tolerance)
    return any(
        weight * high - low + _Z * np.hypot(low_error, weight * high_error) > room
        for ((low, low_error), _), (_, (high, high_error)) in permutations(extremes, 2)
    )


def _filled(own: _Values, added: _Values, pick: Callable[[_Values], np.intp]) -> tuple[float, float]:
    """The mean and its standard error, with as many of `added` as take the mean furthest."""
    sizes = np.maximum(len(own) + np.arange(len(added) + 1), 1)
    count = pick((own.sum() + np.cumsum([0, *added])) / sizes)
    filled = np.concatenate([own, added[:count]])
    return (filled.mean(), filled.std() / np.sqrt(len(filled))) if len(filled) else (0.0, np.inf)
