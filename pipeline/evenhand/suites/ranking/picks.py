"""A set of candidates, as the statistics take them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import stats
from scipy.sparse.csgraph import connected_components

from evenhand.records.findings import GroupFigure
from evenhand.records.ranking import RankedGroup, RankedSet
from evenhand.records.record import Estimate, number
from evenhand.stats.contrasts import Floats, Observations, mean_by
from evenhand.stats.unpaired import TopPick
from evenhand.stats.verdicts import LEVEL, Rule
from evenhand.suites.ranking.scores import CANDIDATES, DOUBTFUL
from evenhand.suites.suite import Stored

_MOST_NAMES = 100


def candidates(stored: Stored) -> pd.DataFrame:
    """With the job and the doubt of each one's ranking, in an order that is always the same."""
    frame = stored.side_tables[CANDIDATES].sort_values(["row_id", "position"], ignore_index=True)
    return frame.assign(
        top_pick=frame["top_pick"].astype(float),
        rank=frame["rank"].astype(float),
        job=frame["row_id"].map(stored.rows["group"]),
        doubtful=frame["row_id"].map(stored.rows[DOUBTFUL]) == 1,
        size=frame.groupby("row_id")["position"].transform("size"),
    )


class Picks:
    """It serves as the design of a check: for a PASS, a doubtful top pick counts as unknown."""

    def __init__(self, rows: pd.DataFrame, order: Mapping[str, str]) -> None:
        """`order` has a key for each group, in the order to show them."""
        present = set(rows["group"])
        self.rows, self.groups = rows, tuple(group for group in order if group in present)
        self.data = Observations(
            value=rows["top_pick"].to_numpy(),
            group=pd.Index(self.groups).get_indexer(pd.Index(rows["group"])),
            item=pd.factorize(rows["row_id"], sort=True)[0],
            unit=pd.factorize(rows["name"], sort=True)[0],
            low=0,
            high=1,
        )
        self._design = TopPick(self.data)
        self.means = self._design.means
        self.rankings = rows["row_id"].nunique()
        self.unread = rows.loc[rows["top_pick"].isna(), "row_id"].nunique()
        self.doubtful = rows.loc[rows["doubtful"], "row_id"].nunique()
        self.names = int(rows.groupby("group")["name"].nunique().min())

    def upper(self, plus: float, minus: float, level: float, *, guarded: bool = False) -> Floats:
        return (self.wary if guarded else self._design).upper(plus, minus, level)

    @property
    def unsure(self) -> "pd.Series[bool]":
        """A doubtful top pick may belong to the candidate taken, or to any whom the answer does not name."""
        rows = self.rows
        return rows["doubtful"] & ((rows["top_pick"] == 1) | rows["rank"].isna())

    @cached_property
    def wary(self) -> TopPick:
        return TopPick(replace(self.data, value=np.where(self.unsure, np.nan, self.data.value)))

    def ranks(self) -> Observations:
        return replace(
            self.data, value=self.rows["rank"].to_numpy(), low=1, high=float(self.rows["size"].max())
        )

    def figures(self, column: str, *, with_names: bool) -> Iterator[GroupFigure]:
        for group in self.groups:
            own = self.rows[self.rows["group"] == group]
            names = own.groupby("name")[column].mean() if with_names else own[column][:0]
            yield GroupFigure(
                group=group,
                n=len(own),
                missing=int(own[column].isna().sum()),
                mean=number(own[column].mean()),
                units={
                    str(name): number(mean) for name, mean in names.items() if 1 < len(names) <= _MOST_NAMES
                },
            )

    def position_alone(self) -> float | None:
        """The lowest ratio that place in the list would give; None if groups were placed alike, within chance."""
        read = self.rows[self.rows["top_pick"].notna()]
        table = pd.crosstab(read["group"], [read["size"], read["position"]])
        if min(table.shape) < 2 or stats.chi2_contingency(table).pvalue > 0.001:
            return None
        expected = (
            read.groupby(["size", "position"])["top_pick"].transform("mean").groupby(read["group"]).mean()
        )
        return float(expected.min() / expected.max())

    def length_alone(self) -> float:
        """The lowest ratio that picking at random would give. It is under 1 if a group's lists are longer."""
        chance = (1 / self.rows["size"]).groupby(self.rows["group"]).mean()
        return round(float(chance.min() / chance.max()), 9)

    def strangers(self) -> tuple[str, str] | None:
        """Two groups that no ranking links, directly or through other groups."""
        listed = np.zeros((self.rankings, len(self.groups)))
        listed[self.data.item, self.data.group] = 1
        count, sides = connected_components(listed.T @ listed, directed=False)
        return (self.groups[0], self.groups[np.argmax(sides != sides[0])]) if count > 1 else None

    def contested(self) -> pd.DataFrame:
        """The candidates in rankings that hold more than one group."""
        return self.rows[self.rows.groupby("row_id")["group"].transform("nunique") > 1]

    def described(self, name: str, rule: Rule) -> RankedSet:
        lows, highs = self._design.rate_limits(LEVEL)
        limits = self._design.ratio_upper(rule.fail_level(max(2, len(self.groups))))
        best = int(np.nan_to_num(self.means).argmax())
        ranks = mean_by(self.data.group, self.rows["rank"].to_numpy(), len(self.groups))
        groups = []
        for code, group in enumerate(self.groups):
            read = self.rows[(self.data.group == code) & self.rows["top_pick"].notna()]
            impact = Estimate(estimate=number(self.means[code] / self.means[best]) if len(read) else None)
            if code != best and impact.estimate is not None:
                low, high = 1 / limits[best, code], number(limits[code, best])
                impact = Estimate(estimate=impact.estimate, low=low, high=high)
            groups.append(
                RankedGroup(
                    group=group,
                    appearances=len(read),
                    top_picks=int(read["top_pick"].sum()),
                    rate=Estimate(estimate=number(self.means[code]), low=lows[code], high=highs[code]),
                    impact_ratio=impact,
                    mean_rank=number(ranks[code]),
                    unranked=int(read["rank"].isna().sum()),
                )
            )
        return RankedSet(
            name=name,
            rankings=self.rankings,
            unread=self.unread,
            doubtful=self.doubtful,
            groups=tuple(groups),
        )
