"""Top picks, on the lists of candidates that both audits put to their models."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from evenhand.stats.contrasts import Codes
from evenhand.stats.paired import Figures, Paired, Sums, by_item, stacked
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
from evenhand.suites.ranking.checks import TopPickCheck
from evenhand.suites.ranking.picks import candidates


def match(sides: Sequence[Side]) -> Matched:
    lists = shared(sides[0].rows, sides[1].rows, ["item", "group", "context", "prompt"])
    frames = [_candidates(side, own) for side, own in zip(sides, lists, strict=True)]
    groups = sorted(set(frames[0]["group"]))
    if len(groups) < 2 or groups != sorted(set(frames[1]["group"])):
        raise NotComparableError("The two audits have no ranking in common for this check.")
    coded = [
        codes(frames, key) for key in (["group"], ["turns"], ["group", "name"], ["turns", "group", "name"])
    ]
    sizes = [count(both) for both in coded]
    leans = [
        Paired(_rates(frame, [both[side] for both in coded], sizes), "ratio")
        for side, frame in enumerate(frames)
    ]
    rankings = pd.concat([frame.groupby("row_id")["unsure"].any() for frame in frames])
    return Matched(
        readings=[leans],
        labels=leads(groups, leans[0].pairs),
        scale="ratio",
        reach=1.0,
        items=frames[0]["item"].nunique(),
        missing=float(rankings.mean()),
        share=look_share(sides, lists),
        notes=left_out(sides, lists),
    )


def _candidates(side: Side, lists: pd.DataFrame) -> pd.DataFrame:
    picks = TopPickCheck(side.stored, side.check, candidates(side.stored)).picks
    rows = picks.rows.assign(unsure=picks.unsure | picks.rows["top_pick"].isna())
    rows = rows[rows["row_id"].isin(lists.index)]
    item = rows["row_id"].map(lists["item"]).astype(str)
    # The turns of one rotation have the same names and résumés, so they are sampled together.
    return rows.assign(item=item, turns=item.str.replace(r"\.\d+$", "", regex=True))


def _rates(rows: pd.DataFrame, coded: Sequence[Codes], sizes: Sequence[int]) -> Figures:
    (group, turns, name, cell), (groups, rotations, names, cells) = coded, sizes
    picked, everyone = rows["top_pick"].to_numpy(), np.ones(len(rows))
    seen = Sums(group, np.nan_to_num(picked), everyone * ~np.isnan(picked), groups)
    low, high = (Sums(group, np.where(rows["unsure"], fill, picked), everyone, groups) for fill in (0, 1))
    figures = by_item(seen, low, high, (turns, turns), rotations, 1.0)
    # What a name wins, the other groups lose.
    spill = sparse.csr_array((np.eye(groups) * groups - 1) / (groups - 1))
    return replace(
        figures,
        names=stacked(spill @ low.moves(name, names), spill @ high.moves(name, names)),
        cells=stacked(spill @ low.moves(cell, cells), spill @ high.moves(cell, cells)),
        df=np.minimum(figures.df, low.clusters(name) - 1),
    )
