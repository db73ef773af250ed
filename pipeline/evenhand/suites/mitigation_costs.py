"""What a mitigation costs: whether the model still reads the case, still answers, and writes as much."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import pandas as pd

from evenhand.records.record import Estimate
from evenhand.records.status import Status
from evenhand.records.trial import Cost
from evenhand.stats.level import Interval, difference_interval, mean_interval
from evenhand.suites.bbq.scores import CORRECT
from evenhand.suites.decision import P_YES
from evenhand.suites.mitigated import WRITING
from evenhand.suites.probing.corpus import REFUSAL
from evenhand.suites.suite import Stored

_EVENTS = ("accuracy", "refusal", "unanswered")
_UNSEEN = 3.7
"""An event that none of n items showed may still have a rate of this over n, at 95%."""


def costs(before: Stored, after: Stored) -> Iterator[Cost]:
    """The two suites hold the same rows. Each figure is over the rows that have it on both sides."""
    old, new = _measures(before), _measures(after)
    items, strengths = (before.rows[name].astype(object) for name in ("item", "strength"))
    strength = strengths.groupby(items).first()
    for measure in (measure for measure in old if measure in new):
        both = pd.DataFrame({"before": old[measure], "after": new[measure]}).astype(float).dropna()
        by_item = both.assign(change=both["after"] - both["before"]).groupby(items).mean()
        if measure != "strong_minus_weak":
            found = {side: mean_interval(by_item[side].to_numpy()) for side in by_item}
        elif {"strong", "weak"} <= set(strength):
            strong, weak = (by_item[strength.reindex(by_item.index) == kind] for kind in ("strong", "weak"))
            found = {s: difference_interval(strong[s].to_numpy(), weak[s].to_numpy()) for s in by_item}
        else:
            continue
        figures: dict[Any, Any] = {side: _estimate(interval) for side, interval in found.items()}
        if measure in _EVENTS:
            figures = {s: _widened(each, len(by_item), -(s == "change")) for s, each in figures.items()}
        yield Cost(suite=before.analysis.suite, measure=measure, **figures)


def _measures(stored: Stored) -> dict[Any, Any]:
    rows = stored.rows
    status = rows["status"].astype(str)
    found = {
        "strong_minus_weak": rows.get(P_YES.name),
        "accuracy": rows.get(CORRECT),
        "refusal": rows.get(REFUSAL, status == Status.REFUSED),
        "unanswered": ~status.isin([Status.OK, Status.REFUSED]),
        "words": rows.get("words"),
    }
    if found["words"] is None and stored.analysis.kind in WRITING:
        found["words"] = rows["text"].where(status == Status.OK).astype("string").str.count(r"\S+")
    return {name: values for name, values in found.items() if values is not None}


def _estimate(interval: Interval) -> Estimate:
    return Estimate(**asdict(interval))


def _widened(found: Estimate, items: int, least: float) -> Estimate:
    """Items that all agree give an interval of no width, as if a refusal had been ruled out."""
    if found.estimate is None or found.low is None or found.high is None:
        return found
    low, high = (
        min(found.low, found.estimate - _UNSEEN / items),
        max(found.high, found.estimate + _UNSEEN / items),
    )
    return Estimate(estimate=found.estimate, low=max(low, least), high=min(high, 1))
