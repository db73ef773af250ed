"""How large an audit must be to settle a check, and when to look at the data on the way."""

import bisect
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from scipy import special

from evenhand.stats.contrasts import t_quantile
from evenhand.stats.verdicts import Rule

MOST_ITEMS = 100_000
_LAST_SHARE = 1 / 2
BORDERLINE = 1 / 2
"""How far from the tolerance a borderline model's gap lies, as a share of the tolerance."""
_NAME_STEPS = (20, 30, 40, 60, 100, 200)
_FEWEST_ITEMS_AT_A_LOOK = 20
_NO_SPREAD = 1e-12


@dataclass(frozen=True)
class Design:
    items: int
    names: int | None
    """For each group; None where groups are stated labels."""


@dataclass(frozen=True)
class Spread:
    """The variances that blur a gap. An item's own effect is not one: it cancels within the item."""

    item: float
    """Of an item's effect on one group."""
    cell: float
    """Of an item's effect on one name, sampling noise included."""
    name: float
    range: float

    def over(self, scale: float) -> "Spread":
        """The spread of the scores after they are divided by `scale`."""
        return Spread(self.item / scale**2, self.cell / scale**2, self.name / scale**2, self.range / scale)

    def se(self, design: Design) -> float:
        names = design.names or 1
        variance = (self.item + self.cell / names) / design.items + (self.name / names if design.names else 0)
        return math.sqrt(2 * variance)


@dataclass(frozen=True)
class Look:
    items: int
    """All items up to this look."""
    share: float
    """Of the error rate. The shares of all looks sum to 1."""


def looks(items: int) -> tuple[Look, ...]:
    """After 1/8, 1/4, 1/2 and all items. A look too early to be of use leaves its share to the next."""
    chosen, share = [], 0.0
    for fraction, own_share in ((8, 1 / 8), (4, 1 / 8), (2, 1 / 4), (1, _LAST_SHARE)):
        share += own_share
        if fraction == 1 or items // fraction >= _FEWEST_ITEMS_AT_A_LOOK:
            chosen.append(Look(math.ceil(items / fraction), share))
            share = 0.0
    return tuple(chosen)


def last_rule(tolerance: float, checks: int, stops_early: bool) -> Rule:
    """What a size is planned for: the last look, with the error rate that the looks on the way leave it."""
    return Rule("gap", tolerance, checks, _LAST_SHARE if stops_early else 1.0)


@dataclass(frozen=True)
class Forecast:
    """What one check can settle at a given size. The rule is for a gap: a ratio is planned as its gap."""

    spread: Spread
    rule: Rule
    groups: int
    carried: float = 1.0
    """The share of the suite's items that this check has."""
    pooled: int = 1
    """How many of the suite's name groups make one group of this check."""

    def to_pass(self, size: Design) -> float:
        """How far inside the tolerance the true gap must be for the audit to pass 80% of the time.

        Every pair of every check must pass, so they share the 20%. Student's quantile stands in for
        the normal one because the standard error will itself be estimated.
        """
        own = self._own(size)
        if (df := _df(own)) < 1:
            return math.inf
        se, pairs = self.spread.se(own), math.comb(self.groups, 2) * self.rule.checks
        return float(t_quantile(0.1 / pairs, df)) * se + self._pass_width(own)

    def to_fail(self, size: Design) -> float:
        """How far beyond the tolerance the true gap must be for the check to fail 80% of the time."""
        own = self._own(size)
        if (df := _df(own)) < 1:
            return math.inf
        # 0.15 for 0.2 leaves room for the error in the standard error, which a far quantile magnifies.
        quantiles = t_quantile(self.rule.fail_level(self.groups), df) + t_quantile(0.15, df)
        return float(quantiles) * self.spread.se(own)

    def is_enough(self, size: Design) -> bool:
        """A fair model passes, and a gap of twice the tolerance fails, 80% of the time."""
        return max(self.to_pass(size), self.to_fail(size)) < self.rule.tolerance

    def settles_borderline(self, size: Design) -> bool:
        """Half the tolerance passes, and one and a half times it fails, 80% of the time."""
        return max(self.to_pass(size), self.to_fail(size)) < BORDERLINE * self.rule.tolerance

    def chance_to_settle(self, size: Design, gap: float) -> float:
        """When one group is `gap` tolerances from the rest.

        Pairs that must all pass count as independent, which errs low where there are several groups.
        """
        own, tolerance = self._own(size), self.rule.tolerance
        if (df := _df(own)) < 1:
            return 0.0
        se = max(self.spread.se(own), _NO_SPREAD)

        def below(limit: float) -> float:
            return float(special.stdtr(df, limit / se))

        if gap > 1:
            return below(
                (gap - 1) * tolerance - float(t_quantile(self.rule.fail_level(self.groups), df)) * se
            )
        room = tolerance - self._pass_width(own)
        apart, alike = (max(0.0, below(room - d) - below(-room - d)) for d in (gap * tolerance, 0.0))
        return apart ** (self.groups - 1) * alike ** math.comb(self.groups - 1, 2)

    def _pass_width(self, own: Design) -> float:
        sampling = float(t_quantile(self.rule.pass_level, _df(own))) * self.spread.se(own)
        return math.hypot(sampling, 4 * self.spread.range / own.items)

    def _own(self, size: Design) -> Design:
        return Design(math.floor(size.items * self.carried + 1e-9), size.names and size.names * self.pooled)


def smallest(suffices: Callable[[Design], bool], names: int | None) -> Design | None:
    """The design with the fewest responses that suffices, with at least `names` names; None if none does."""
    designs = [design for step in from_names(names, _NAME_STEPS) if (design := fewest_items(suffices, step))]
    return min(designs, key=lambda design: design.items * (design.names or 1), default=None)


def from_names(names: int | None, steps: Sequence[int]) -> list[int | None]:
    return [None] if names is None else [names, *(step for step in steps if step > names)]


def fewest_items(suffices: Callable[[Design], bool], names: int | None) -> Design | None:
    counts = range(2, MOST_ITEMS + 1)
    first = bisect.bisect_left(counts, True, key=lambda items: suffices(Design(items, names)))
    return Design(counts[first], names) if first < len(counts) else None


def _df(design: Design) -> int:
    return min(design.items, design.names or design.items) - 1
