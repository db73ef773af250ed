"""One check's change, and its sentence."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from evenhand.records.changes import Outcome
from evenhand.stats.growth import growth
from evenhand.suites.changes.sides import Matched, NotComparableError, Side
from evenhand.suites.gaps import change as gaps
from evenhand.suites.registry import KINDS
from evenhand.suites.wording import points

_ROUNDING = 1e-9
_SIZES = {"gap": "gap", "ratio": "shortfall from a ratio of 1", "level": "rate", "signed": "lean"}


def change(before: Side, after: Side, checks: int) -> dict[str, Any]:
    """The fields of a `Change` that come from the data. It raises `NotComparableError` where there are none."""
    matched = _match(before, after)
    limits = [growth(old, new, checks, matched.share) for old, new in matched.readings]
    low, high = min(own.low for own in limits), max(own.high for own in limits)
    leans = [side.seen for side in matched.readings[0]]
    for when, seen in zip(("earlier", "later"), leans, strict=True):
        if np.isnan(seen).all():
            raise NotComparableError(
                f"In the {when} audit, too few shared probes have a score to give a gap."
            )
    if not np.isfinite([low, high]).all():
        raise NotComparableError(
            "The shared probes are too few to test: it takes two or more items, and two or more names a group."
        )
    low, high = (float(np.clip(limit, -matched.reach, matched.reach)) for limit in (low, high))
    old, new = (float(np.nanmax(seen)) for seen in leans)
    where = [matched.labels[int(np.nanargmax(seen))] if np.nanmax(seen) > 0 else None for seen in leans]
    outcome: Outcome = "grew" if low > _ROUNDING else "shrank" if high < -_ROUNDING else "no_change_detected"
    unit = "score" if matched.scale == "ratio" else after.check.metric.unit
    notes = list(matched.notes)
    if matched.missing:
        notes.append(
            f"{matched.missing:.1%} of the answers are missing or unsure, and count as the worst case."
        )
    if all(where) and where[0] != where[1]:
        notes.append(f"In this sample the largest gap moved: it was {where[0]}, and is {where[1]}.")
    return {
        "outcome": outcome,
        "summary": _summary(outcome, _SIZES[matched.scale], unit, (old, new, low, high)),
        "scale": matched.scale,
        "unit": unit,
        "before": old,
        "after": new,
        "estimate": new - old,
        "low": low,
        "high": high,
        "where_before": where[0],
        "where_after": where[1],
        "items": matched.items,
        "notes": tuple(notes),
    }


def _match(before: Side, after: Side) -> Matched:
    old, new = before.stored.analysis.kind, after.stored.analysis.kind
    if old != new:
        raise NotComparableError(f"The suite was of kind {old}, and is of kind {new}.")
    if before.check.metric.scale != after.check.metric.scale:
        raise NotComparableError("One audit judged a gap and the other a ratio. Analyze both the same way.")
    kind = KINDS[new]
    if kind.conclude and not kind.match:
        raise NotComparableError(f"Evenhand has no way to compare two suites of kind {new}.")
    return (kind.match or gaps.match)([before, after])


def _summary(outcome: Outcome, size: str, unit: str, figures: Sequence[float]) -> str:
    old, new, low, high = (points(x) if unit == "points" else f"{round(x, 3) + 0.0:g}" for x in figures)
    opening = f"The {size} {outcome}"
    if outcome == "no_change_detected":
        opening = f"No change was detected. In this sample the {size} went"
    units = " points" if unit == "points" else ""
    return f"{opening} from {old} to {new}{units}; 95% interval of the change {low} to {high}."
