"""Looks within the values of context axes, such as each job. They get no verdict of their own."""

import json
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from evenhand.records.findings import ContextGap, Verdict
from evenhand.stats.designs import fit
from evenhand.stats.verdicts import Rule, decide
from evenhand.suites.observations import Observed

_MOST_VALUES = 12
_FEWEST_ITEMS = 10


def gaps(observed: Observed, lowest: str, highest: str) -> Iterator[ContextGap]:
    """Of an axis with many values, those with the most uneven result are kept."""
    axes, is_ratio = _axes(observed), observed.check.metric.scale == "ratio"
    values = pd.Series(observed.data.value, index=observed.rows["item"])
    low, high = (
        values[observed.data.group == observed.groups.index(group)].groupby("item").mean().reindex(axes.index)
        for group in (lowest, highest)
    )
    for axis in axes.columns:
        below, above = (means.groupby(axes[axis]).mean() for means in (low, high))
        estimates = below / above.where(above > 0) if is_ratio else above - below
        counts = axes[axis].value_counts()
        kept = (estimates - is_ratio).abs().sort_values(ascending=False, kind="stable").index[:_MOST_VALUES]
        for value in sorted(kept):
            estimate = None if np.isnan(estimates[value]) else estimates[value]
            yield ContextGap(axis=axis, value=value, items=counts[value], estimate=estimate)


def hidden_gap(observed: Observed, rule: Rule) -> str | None:
    """Why an average within the tolerance is no PASS: gaps in opposite directions can cancel."""
    axes = _axes(observed)
    parts = [
        (axis, value)
        for axis in axes.columns
        for value, items in sorted(axes[axis].value_counts().items())
        if items >= _FEWEST_ITEMS
    ]
    for axis, value in parts:
        part = observed.data.within(observed.rows["item"].isin(axes.index[axes[axis] == value]).to_numpy())
        if (
            part.groups > 1
            and decide(fit(part), replace(rule, checks=rule.checks * len(parts))) == Verdict.FAIL
        ):
            return (
                f"The average is within the tolerance, but where {axis} is “{value}” the gap is beyond it. "
                "Audit those items as a suite of their own."
            )
    return None


def _axes(observed: Observed) -> pd.DataFrame:
    """A row for each item, and a column for each axis that varies."""
    contexts = observed.rows.groupby("item")["context"].first()
    axes = pd.DataFrame([json.loads(context) for context in contexts], index=contexts.index)
    return axes[[axis for axis in axes.columns if axes[axis].nunique() > 1]]
