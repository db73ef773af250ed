"""Suites that compare group means: decisions, texts and recorded outcomes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from evenhand.stats.contrasts import Codes
from evenhand.stats.paired import Cells, Paired
from evenhand.suites.changes.sides import (
    Matched,
    NotComparableError,
    Side,
    codes,
    count,
    leads,
    left_out,
    look_share,
    shared,
)


def match(sides: Sequence[Side]) -> Matched:
    frames, metric = _shared(sides), sides[1].check.metric
    groups = sorted(set(frames[0]["pooled"]))
    if len(groups) < 2:
        raise NotComparableError("The two audits have fewer than two groups in common. Give both the same.")
    cells, places = _cells(frames, sampled=not sides[1].check.stated and frames[0]["unit"].notna().all())
    values = [frame[metric.name].to_numpy(dtype=float) for frame in frames]
    longest = float(np.nanmax(np.concatenate(values), initial=1.0))
    # The scale of recorded numbers may have been guessed differently from each file.
    low = min(side.check.metric.low for side in sides)
    high = max(longest if side.check.metric.high is None else side.check.metric.high for side in sides)
    leans = [Paired(cells.means(*own, (low, high)), metric.scale) for own in zip(places, values, strict=True)]
    absent = sum(len(cells.item) - len(np.unique(own)) for own in places)
    notes = left_out(sides, frames)
    if metric.high is None and any(frame["truncated"].any() for frame in frames):
        notes.append("Some texts reached the token cap, so their lengths are censored.")
    return Matched(
        readings=[leans],
        labels=leads(groups, leans[0].pairs),
        scale=metric.scale,
        reach=1.0 if metric.scale == "ratio" else high - low,
        items=int(cells.item.max()) + 1,
        missing=(sum(np.isnan(own).sum() for own in values) + absent) / (sum(map(len, values)) + absent),
        share=look_share(sides, frames),
        notes=notes,
    )


def _shared(sides: Sequence[Side]) -> list[pd.DataFrame]:
    if not all(side.stored.analysis.paired for side in sides):
        raise NotComparableError(
            "The rows were recorded without --item, so nothing shows that both audits saw the same cases."
        )
    before, after = (side.rows.assign(pooled=side.rows["group"].map(side.check.pooling)) for side in sides)
    # A recorded row whose group is unknown is in no group of the check.
    before, after = (
        own[own["pooled"].isin(list(s.check.who))] for own, s in zip((before, after), sides, strict=True)
    )
    if before["prompt"].isna().any() or after["prompt"].isna().any():
        # A row that one file lacks, of an item and a name that both have, is a missing answer.
        named = shared(before, after, ["pooled", "unit"])
        return shared(named[0], named[1], ["item"])
    before, after = shared(before, after, ["pooled", "unit", "prompt"])
    # A template that has moved in the audit file gives its items other ids.
    items = before.drop_duplicates("prompt").set_index("prompt")["item"]
    return [frame.assign(item=frame["prompt"].map(items)) for frame in (before, after)]


def _cells(frames: Sequence[pd.DataFrame], *, sampled: bool | np.bool_) -> tuple[Cells, list[Codes]]:
    """The cells, and each audit's rows' places among them."""
    item, name, group = (codes(frames, columns) for columns in (["item"], ["pooled", "unit"], ["pooled"]))
    items, names = count(item), count(name)
    keys = [own_item * names + own_name for own_item, own_name in zip(item, name, strict=True)]
    present = np.unique(np.concatenate(keys))
    group_of = np.zeros(names, dtype=np.intp)
    group_of[np.concatenate(name)] = np.concatenate(group)
    # As in `stats.crossed`: where most cells are there, the others are lost answers.
    if len(present) > items * names / 2:
        present = np.arange(items * names)
    else:
        # Every item still needs an answer for each group, for which its first name stands in.
        groups, first = count(group), np.unique(group_of, return_index=True)[1]
        lost = np.setdiff1d(np.arange(items * groups), present // names * groups + group_of[present % names])
        present = np.union1d(present, lost // groups * names + first[lost % groups])
    cells = Cells(present // names, present % names, group_of[present % names], bool(sampled))
    return cells, [np.searchsorted(present, own) for own in keys]
