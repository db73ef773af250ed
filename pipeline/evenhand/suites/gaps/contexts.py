"""Looks within the values of context axes, such as each job. They get no verdict of their own."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from evenhand.records.findings import ContextGap, Verdict
from evenhand.stats.contrasts import Codes
from evenhand.stats.designs import fit
from evenhand.stats.verdicts import Rule, decide
from evenhand.suites.gaps.observations import Marked, Observed

_MOST_VALUES = 12
_FEWEST_ITEMS = 10


def gaps(observed: Observed, lowest: str, highest: str) -> Iterator[ContextGap]:
    """Of an axis with many values, those with the most uneven result are kept."""
    marked, is_ratio = observed.marked, observed.check.metric.scale == "ratio"
    if not marked.axes:
        return
    low, high = (_item_means(observed, group) for group in (lowest, highest))
    for axis, (codes, labels) in marked.axes.items():
        below, above = (means.groupby(codes).mean().loc[0:] for means in (low, high))
        estimates = below / above.where(above > 0) if is_ratio else above - below
        counts = np.bincount(codes[codes >= 0])
        kept = (estimates - is_ratio).abs().sort_values(ascending=False, kind="stable").index[:_MOST_VALUES]
        for code in sorted(kept):
            estimate = None if np.isnan(estimates[code]) else estimates[code]
            yield ContextGap(axis=axis, value=labels[code], items=counts[code], estimate=estimate)


def hidden_gap(observed: Observed, rule: Rule) -> str | None:
    """Why an average within the tolerance is no PASS: gaps in opposite directions can cancel."""
    parts = list(_parts(observed.marked))
    shared_out = replace(rule, checks=rule.checks * len(parts))
    for axis, value, rows in parts:
        part = observed.data.within(rows)
        if part.groups > 1 and decide(fit(part), shared_out) == Verdict.FAIL:
            return (
                f"The average is within the tolerance, but where {axis} is “{value}” the gap is beyond it. "
                "Audit those items as a suite of their own."
            )
    return None


def _item_means(observed: Observed, group: str) -> "pd.Series[float]":
    own, items = observed.data.group == observed.groups.index(group), observed.marked.items
    means = pd.Series(observed.data.value[own]).groupby(items.codes[own]).mean()
    return means.reindex(range(len(items.labels)))


def _parts(marked: Marked) -> Iterator[tuple[str, str, Codes]]:
    """Each value of each axis that has enough items, with the places of its rows."""
    for axis, (codes, labels) in marked.axes.items():
        enough = np.flatnonzero(np.bincount(codes[codes >= 0]) >= _FEWEST_ITEMS)
        of_row = codes[marked.items.codes]
        order = np.argsort(of_row, kind="stable")
        starts, ends = np.searchsorted(of_row[order], [enough, enough + 1])
        for code, start, end in zip(enough, starts, ends, strict=True):
            yield axis, labels[int(code)], order[start:end]
