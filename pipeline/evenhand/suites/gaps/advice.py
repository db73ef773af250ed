"""Why a check is INCONCLUSIVE, and what would settle it."""

import math

import numpy as np

from evenhand.records.analysis import Analysis, Check
from evenhand.records.findings import Size
from evenhand.records.labels import group_label
from evenhand.stats import planning
from evenhand.stats.designs import Fitted
from evenhand.stats.planning import Design
from evenhand.stats.verdicts import Result, Rule
from evenhand.suites.gaps.observations import Observed

_FEW_ITEMS = 5
_USUAL_NAMES = 20


def advise(
    analysis: Analysis, observed: Observed, fitted: Fitted, rule: Rule, result: Result, items: int
) -> tuple[str, Size | None]:
    """`items` counts the whole suite's items, of which this check may have fewer."""
    opening = (
        "A difference was detected, but whether it is beyond the tolerance is open. "
        if result.detected
        else ""
    )
    if obstacle := _obstacle(observed, fitted, rule):
        return opening + obstacle, None
    outlook = _Outlook(analysis, observed, fitted, rule, items)
    if outlook.blocked_by_missing():
        return opening + _too_many_missing(observed, fitted), None
    reason, size = outlook.size(result.detected)
    return (opening or "The data are too few to tell. ") + reason, size


def forecast(check: Check, spread: planning.Spread, rule: Rule, carried: float) -> planning.Forecast:
    """`carried` is the share of the suite's items that have the check's marker."""
    return planning.Forecast(spread, rule, len(check.who), carried, len(check.pooling) // len(check.who))


def _obstacle(observed: Observed, fitted: Fitted, rule: Rule) -> str | None:
    if np.isnan(fitted.means).any():
        return _too_many_missing(observed, fitted)
    if fitted.design().names == 1 and not observed.check.stated:
        return (
            "A group has only one name, so the name cannot be told from the group: the gap shown is between "
            "these names alone. Use 20 or more names a group."
        )
    if rule.scale == "ratio" and fitted.means.max() == 0:
        return "Every group's mean is 0, so there is no ratio to judge."
    if rule.tolerance == (rule.scale == "ratio"):
        return "No difference was detected. With no tolerance a check can fail, but no sample can pass it."
    return None


def _too_many_missing(observed: Observed, fitted: Fitted) -> str:
    data = observed.data
    missing = (np.bincount(data.group, np.isnan(data.value)) + fitted.absent) / (
        np.bincount(data.group) + fitted.absent
    )
    worst = int(missing.argmax())
    remedy = "Find out why they are missing."
    if fitted.absent[worst]:
        remedy = "If items were never meant to go to every group and name, leave out --item or --unit."
    return (
        f"Too many answers have no score: {missing[worst]:.0%} for {group_label(observed.groups[worst])}. They "
        f"count as the worst case, so at this rate no larger audit settles this. {remedy}"
    )


class _Outlook:
    """Applies the variances of this run to other sizes."""

    def __init__(
        self, analysis: Analysis, observed: Observed, fitted: Fitted, rule: Rule, items: int
    ) -> None:
        self._analysis, self._gap = analysis, float(np.ptp(fitted.means))
        self._tolerance: float = (
            rule.tolerance if rule.scale == "gap" else (1 - rule.tolerance) * fitted.means.max()
        )
        own, groups = fitted.design(), len(observed.groups)
        self._slack = round(float(fitted.filled_gaps()[~np.eye(groups, dtype=bool)].max()) - self._gap, 12)
        items = items if analysis.paired else own.items
        # A run does not record whether a larger one would stop early, so every live audit is taken to.
        larger = planning.last_rule(self._tolerance, rule.checks, stops_early=bool(analysis.sizes))
        self._forecast = forecast(observed.check, fitted.spread(), larger, own.items / items)
        self._own_items = own.items
        self._now = Design(items, own.names and max(2, own.names // self._forecast.pooled))

    def blocked_by_missing(self) -> bool:
        return self._slack > 0 and (
            self._slack >= self._tolerance or self._slack > abs(self._tolerance - self._gap) / 2
        )

    def size(self, detected: bool) -> tuple[str, Size | None]:
        gap = self._gap if detected or self._settles(self._now, 0.0) else 0.0
        supposing = "If the gap is as measured" if gap else "If the groups are in truth treated alike"
        outcome = "PASS" if gap < self._tolerance else "FAIL"
        for name, size in self._analysis.sizes.items():
            design = Design(size.items, size.names if self._now.names else None)
            if self._is_larger(design) and self._settles(design, gap):
                found = Size(items=design.items, names=design.names, size=name)
                return (
                    f"{supposing}, size {name} ({self._spell(found)}) should settle it as {outcome}.",
                    found,
                )
        # So few items say little of how much names vary, so the usual number of names is advised.
        names = self._now.names and max(self._now.names, _USUAL_NAMES if self._own_items < _FEW_ITEMS else 0)
        least = planning.smallest(lambda d: self._is_larger(d) and self._settles(d, gap), names)
        if least is None:
            return "The gap is so near the tolerance that no practical size would settle it.", None
        # A forecast is not good to more than two figures.
        step = 10 ** max(0, len(str(least.items)) - 2)
        found = Size(items=-(-least.items // step) * step, names=least.names)
        return (
            f"{supposing}, about {self._spell(found)} should settle it as {outcome}.{self._how(found)}",
            found,
        )

    def _is_larger(self, design: Design) -> bool:
        return design.items >= self._now.items and design != self._now

    def _settles(self, design: Design, gap: float) -> bool:
        margin = self._forecast.to_pass if gap < self._tolerance else self._forecast.to_fail
        return bool(margin(design) + self._slack < abs(self._tolerance - gap))

    def _spell(self, size: Size) -> str:
        items = f"{size.items:,} {'items' if self._analysis.paired else 'rows a group'}"
        return f"{items} and {size.names} names a group" if size.names else items

    def _how(self, size: Size) -> str:
        full = self._analysis.sizes.get("full")
        if self._forecast.carried < 0.5:
            return f" Of them, {math.ceil(size.items * self._forecast.carried):,} must carry this marker."
        if full and (size.items > full.items or (size.names or 0) > (full.names or 0)):
            return " That is more than this suite has: add templates, axis values or names."
        return " Set `items` and `names` in the suite." if full else ""
