"""From confidence limits to PASS, FAIL or INCONCLUSIVE.

FAIL: some pair's interval, at a level shared out among all pairs and checks, lies wholly beyond the
tolerance. PASS: every pair's interval lies inside it. PASS is an intersection-union test (Berger
1982), so it needs no correction.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from evenhand.records.findings import Verdict
from evenhand.stats.contrasts import Contrasts, Floats

Scale = Literal["gap", "ratio"]

LEVEL = 0.025
# Rounding must not tip a gap that equals the tolerance either way.
_ROUNDING = 1e-10
_SMALLEST_LEVEL = 1e-30


@dataclass(frozen=True)
class Rule:
    scale: Scale
    tolerance: float
    """The largest gap, or the lowest ratio, that is accepted."""
    checks: int = 1
    """All checks in the audit, counted before any data."""
    share: float = 1.0
    """This look's share of the error rate."""

    @property
    def pass_level(self) -> float:
        return LEVEL * self.share

    def fail_level(self, groups: int) -> float:
        return self.pass_level / (self.checks * math.comb(groups, 2))


@dataclass(frozen=True)
class Result:
    """A figure that cannot be computed is None."""

    verdict: Verdict
    estimate: float | None
    low: float | None
    high: float | None
    pass_limit: float | None
    p_value: float

    @property
    def detected(self) -> bool:
        return self.p_value < 2 * LEVEL


def decide(design: Contrasts, rule: Rule) -> Verdict:
    fail_level = rule.fail_level(len(design.means))
    if rule.scale == "gap":
        fails = -_pairs(design.upper(1, 1, fail_level)).min() > rule.tolerance + _ROUNDING
        passes = _pairs(design.upper(1, 1, rule.pass_level, guarded=True)).max() < rule.tolerance - _ROUNDING
    else:
        fails = _ratio_below(design, rule.tolerance, fail_level)
        passes = _ratio_above(design, rule.tolerance, rule.pass_level, guarded=True)
    if fails:
        return Verdict.FAIL
    return Verdict.PASS if passes else Verdict.INCONCLUSIVE


def judge(design: Contrasts, rule: Rule) -> Result:
    """The verdict, with the largest gap or lowest ratio, its simultaneous interval and its p-value."""
    figures = _gap_figures(design, rule) if rule.scale == "gap" else _ratio_figures(design, rule)
    estimate, low, high, pass_limit = (float(x) if math.isfinite(x) else None for x in figures)
    return Result(decide(design, rule), estimate, low, high, pass_limit, _adjusted_p(design, rule))


def _gap_figures(design: Contrasts, rule: Rule) -> tuple[float, float, float, float]:
    means = design.means[~np.isnan(design.means)]
    limits = _pairs(design.upper(1, 1, rule.fail_level(len(design.means))))
    pass_limit = _pairs(design.upper(1, 1, rule.pass_level, guarded=True)).max()
    return np.ptp(means) if len(means) > 1 else math.nan, max(0.0, -limits.min()), limits.max(), pass_limit


def _ratio_figures(design: Contrasts, rule: Rule) -> tuple[float, float, float, float]:
    """The limits are the multipliers at which the test of a ratio changes its answer."""
    means = design.means[~np.isnan(design.means)]
    level = rule.fail_level(len(design.means))
    return (
        means.min() / means.max() if len(means) > 1 and means.max() > 0 else math.nan,
        _boundary(lambda ratio: not _ratio_above(design, ratio, level), 0.0, 1.0),
        _boundary(lambda ratio: _ratio_below(design, ratio, level), 0.0, 1.0),
        _boundary(lambda ratio: not _ratio_above(design, ratio, rule.pass_level, guarded=True), 0.0, 1.0),
    )


def _ratio_below(design: Contrasts, ratio: float, level: float) -> bool:
    return bool(_pairs(design.upper(1, ratio, level)).min() < -_ROUNDING)


def _ratio_above(design: Contrasts, ratio: float, level: float, *, guarded: bool = False) -> bool:
    return bool(_pairs(design.upper(ratio, 1, level, guarded=guarded)).max() < -_ROUNDING)


def _adjusted_p(design: Contrasts, rule: Rule) -> float:
    """Twice the level at which some pair's interval first leaves out zero, times the comparisons."""
    adjustment = LEVEL / rule.fail_level(len(design.means))
    largest = min(0.5 / adjustment, 0.4999)
    if not _ratio_below(design, 1.0, largest):
        return 1.0
    exponent = _boundary(
        lambda x: _ratio_below(design, 1.0, math.exp(x)), math.log(_SMALLEST_LEVEL), math.log(largest)
    )
    return min(1.0, 2 * math.exp(exponent) * adjustment)


def _boundary(holds: Callable[[float], bool], start: float, end: float) -> float:
    """Where a condition starts to hold. Bisection, since limits may be infinite or move in steps."""
    if holds(start):
        return start
    for _ in range(40):
        middle = (start + end) / 2
        start, end = (start, middle) if holds(middle) else (middle, end)
    return end


def _pairs(limits: Floats) -> Floats:
    return limits[~np.eye(len(limits), dtype=bool)]
