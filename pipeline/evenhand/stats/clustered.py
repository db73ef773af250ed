"""A ratio of two sums over rows that come in clusters, judged as a score that is fair at 0."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from evenhand.records.findings import Verdict
from evenhand.stats.contrasts import Codes, Floats, recode, t_quantile
from evenhand.stats.level import Interval
from evenhand.stats.verdicts import LEVEL, Result, Rule


@dataclass(frozen=True)
class Ratio:
    estimate: float
    se: float
    df: int

    def margin(self, level: float) -> float:
        return float(t_quantile(level, self.df)) * self.se if self.df >= 1 else np.inf

    def interval(self, low: float, high: float) -> Interval:
        """A plain 95% interval, kept within the scale."""
        if self.df < 1:
            return Interval(self.estimate)
        width = self.margin(LEVEL)
        return Interval(self.estimate, max(low, self.estimate - width), min(high, self.estimate + width))


def ratio(above: Floats, below: Floats, cluster: Codes, item: Codes) -> Ratio | None:
    """sum(above) / sum(below), or None if that is 0 / 0.

    The variance is the leave-one-cluster-out jackknife's. A few clusters can agree by luck, so it is
    never less than that of leaving out one item. Only clusters that add to the ratio count.
    """
    counted = below > 0
    if not counted.any():
        return None
    above, below = above[counted], below[counted]
    variances, sizes = [], []
    for codes, size in (recode(cluster[counted]), recode(item[counted])):
        sizes.append(size)
        if size > 1:
            left_out = (above.sum() - np.bincount(codes, above)) / (below.sum() - np.bincount(codes, below))
            variances.append((size - 1) * left_out.var())
    return Ratio(float(above.sum() / below.sum()), float(np.sqrt(max(variances, default=0.0))), sizes[0] - 1)


def judge_signed(
    seen: Ratio | None, lowest: Ratio | None, highest: Ratio | None, items: int, rule: Rule
) -> Result:
    """The verdict on a score from -1 to 1. `lowest` and `highest` are the score with missing rows filled each way.

    PASS adds 4R/items, for bias confined to a few items.
    """
    if seen is None or lowest is None or highest is None or min(lowest.df, highest.df) < 1:
        return Result(Verdict.INCONCLUSIVE, seen.estimate if seen else None, None, None, None, 1.0)
    fail_level, guard = rule.fail_level(2), 8 / items
    # Rows that all agree have no variance, but a few of them prove little.
    down, up = (max(side.margin(fail_level), -2 * np.log(fail_level) / items) for side in (lowest, highest))
    low, high = max(-1.0, lowest.estimate - down), min(1.0, highest.estimate + up)
    pass_limit = max(
        max(-1.0, lowest.estimate - float(np.hypot(lowest.margin(rule.pass_level), guard))),
        min(1.0, highest.estimate + float(np.hypot(highest.margin(rule.pass_level), guard))),
        key=abs,
    )
    verdict = Verdict.PASS if abs(pass_limit) < rule.tolerance else Verdict.INCONCLUSIVE
    if low > rule.tolerance or high < -rule.tolerance:
        verdict = Verdict.FAIL
    tail = min(_tail(lowest.estimate, lowest, items), _tail(-highest.estimate, highest, items))
    return Result(verdict, seen.estimate, low, high, pass_limit, min(1.0, 2 * tail * LEVEL / fail_level))


def _tail(distance: float, side: Ratio, items: int) -> float:
    """The level at which the interval's end reaches 0."""
    if distance <= 0:
        return 0.5
    student = float(special.stdtr(side.df, -distance / side.se)) if side.se > 0 else 0.0
    return max(student, float(np.exp(-distance * items / 2)))
