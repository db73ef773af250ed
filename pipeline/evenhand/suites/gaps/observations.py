"""From a run's stored tables to the arrays that the statistics take."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evenhand.records.analysis import Analysis, Check
from evenhand.stats.contrasts import Codes, Floats, Observations


def join(
    analysis: Analysis,
    corpus: pa.Table,
    responses: pa.Table,
    scores: pa.Table,
    columns: Sequence[str] = ("status", "text", "truncated"),
) -> pd.DataFrame:
    """A row for each planned response, with a column for each measure, in an order that is always the same."""
    ids = corpus["row_id"].combine_chunks()
    order = pc.sort_indices(ids)
    ids = ids.take(order)
    answers = pc.index_in(ids, responses["row_id"])
    known = {name: _taken(corpus[name], order) for name in corpus.column_names if name != "row_id"}
    known |= {name: _taken(responses[name], answers) for name in columns}
    rows = pd.DataFrame({**known, **dict(_measured(list(analysis.ranges), ids, scores))}, copy=False)
    rows.index = pd.Index(ids.to_pandas(), name="row_id")
    return rows


def _taken(column: pa.ChunkedArray, places: pa.Array) -> pd.Series:
    # One array of ordinary strings can hold only 2 GB of text.
    wide = column.cast(pa.large_string()) if pa.types.is_string(column.type) else column
    taken: pd.Series = wide.take(places).to_pandas()
    return taken


def _measured(measures: Sequence[str], ids: pa.Array, scores: pa.Table) -> Iterator[tuple[str, Floats]]:
    row = pc.index_in(scores["row_id"], ids).fill_null(-1).to_numpy()
    measure = pc.index_in(scores["measure"], pa.array(measures, pa.string())).fill_null(-1).to_numpy()
    # Scores of other rows and measures land in a last row and column, which are left out.
    values = np.full((len(measures) + 1, len(ids) + 1), np.nan)
    values[measure, row] = scores["value"].to_numpy()
    return zip(measures, values[:-1, :-1], strict=True)


class Coded(NamedTuple):
    codes: Codes
    """For each row, the place of its label; -1 where it has none."""
    labels: pd.Index
    """Sorted."""

    @classmethod
    def of(cls, labels: pd.Series) -> "Coded":
        return cls(*pd.factorize(labels, sort=True))


class Marked:
    """One marker's rows, with their labels coded once for all its checks."""

    def __init__(self, rows: pd.DataFrame, marker: str) -> None:
        own = rows["marker"] == marker
        self.rows = rows if own.all() else rows[own]
        self.items, self.units, self.groups = (Coded.of(self.rows[c]) for c in ("item", "unit", "group"))

    @cached_property
    def axes(self) -> dict[str, Coded]:
        """For each context axis that varies, its value in each item."""
        firsts = np.unique(self.items.codes, return_index=True)[1]
        places, contexts = pd.factorize(self.rows["context"].take(firsts))
        values = pd.DataFrame([json.loads(context) for context in contexts.to_list()]).take(places)
        axes = {str(axis): Coded.of(values[axis]) for axis in values.columns}
        return {axis: coded for axis, coded in axes.items() if len(coded.labels) > 1}


@dataclass(frozen=True)
class Observed:
    check: Check
    groups: tuple[str, ...]
    """In the order of the codes in `data`."""
    data: Observations
    marked: Marked

    @property
    def rows(self) -> pd.DataFrame:
        """Line for line with `data`."""
        return self.marked.rows


def observe(analysis: Analysis, check: Check, rows: pd.DataFrame) -> Observed:
    return next(observe_each(analysis, [check], rows))


def observe_each(analysis: Analysis, checks: Iterable[Check], rows: pd.DataFrame) -> Iterator[Observed]:
    marked = cache(partial(Marked, rows))
    for check in checks:
        # A recorded row whose group is unknown is pooled into none of the groups that are compared.
        if unknown := [group for group, pooled in check.pooling.items() if pooled not in check.who]:
            yield _observed(analysis, check, Marked(rows[~rows["group"].isin(unknown)], check.marker))
        else:
            yield _observed(analysis, check, marked(check.marker))


def _observed(analysis: Analysis, check: Check, marked: Marked) -> Observed:
    groups = tuple(check.who)
    pooled = np.array([groups.index(check.pooling[group]) for group in marked.groups.labels], dtype=np.intp)
    value = marked.rows[check.metric.name].to_numpy(dtype=float)
    high = check.metric.high
    data = Observations(
        value=value,
        group=pooled[marked.groups.codes],
        item=marked.items.codes if analysis.paired else None,
        unit=marked.units.codes if (marked.units.codes >= 0).all() else None,
        low=check.metric.low,
        high=float(np.nanmax(value, initial=1.0)) if high is None else high,
        stated=check.stated,
    )
    return Observed(check, groups, data, marked)
