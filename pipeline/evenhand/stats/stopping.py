"""The size at which early stopping saves most.

The looks are fixed shares of the items, and a marker's prompts are paid for up to the look that settles it. So
the smallest size that settles a borderline model is seldom the cheapest for a clear one, whose check may fall
just short at one look and so ask twice as much. More items and fewer names can put a look where it settles.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from evenhand.stats.planning import MOST_ITEMS, Design, Forecast, fewest_items, from_names, looks

FAIR, BIASED = 0.0, 2.0
"""The gaps of the clear models, in tolerances."""
_ITEM_STEP = 1.02
_NAME_STEPS = (*range(20, 30, 2), 30, 33, 36, *range(40, 60, 5), *range(60, 100, 10), 100, 120, 150, 200)


@dataclass(frozen=True)
class Marker:
    """Checks that share their prompts, and so stop together."""

    checks: tuple[Forecast, ...]
    prompts: float
    """For each of the suite's items, and each name or value of a group."""
    named: bool = True
    values: int | None = None
    """For a marker other than the name, how many stand for each group; None for stated labels."""

    def own(self, size: Design) -> Design:
        return size if self.named else Design(size.items, self.values)

    def prompts_at(self, size: Design) -> float:
        return self.prompts * size.items * (self.own(size).names or 1)


def expected_prompts(markers: Sequence[Marker], size: Design, gap: float) -> float:
    """For a model with this gap, in tolerances, in every check. The checks are taken to be independent."""
    total = 0.0
    for marker in markers:
        asked, going_on = 0.0, 1.0
        for look in looks(size.items):
            so_far = marker.own(Design(look.items, size.names))
            total += going_on * (marker.prompts_at(so_far) - asked)
            at_look = (replace(each, rule=replace(each.rule, share=look.share)) for each in marker.checks)
            settled = math.prod(each.chance_to_settle(so_far, gap) for each in at_look)
            asked, going_on = marker.prompts_at(so_far), min(going_on, 1 - settled)
    return total


def cheapest(markers: Sequence[Marker], names: int | None, most: Design | None = None) -> Design | None:
    """Of the sizes that settle a borderline model, with at least `names` names, the cheapest for a clear one."""
    best, least = None, math.inf
    for count in from_names(names, _NAME_STEPS):
        if most and count and count > (most.names or 0):
            break
        for size in _settling(markers, count, most.items if most else MOST_ITEMS):
            # Every audit pays for an eighth of its items, so no larger size can be cheaper.
            if sum(marker.prompts_at(size) for marker in markers) / 8 >= least:
                break
            if (prompts := _for_a_clear_model(markers, size)) < least:
                best, least = size, prompts
    return best


def _for_a_clear_model(markers: Sequence[Marker], size: Design) -> float:
    """Nobody knows beforehand which of the two a model is, so it is the dearer that counts."""
    return max(expected_prompts(markers, size, gap) for gap in (FAIR, BIASED))


def _settling(markers: Sequence[Marker], names: int | None, most_items: int) -> Iterator[Design]:
    def settles(size: Design) -> bool:
        return all(
            check.settles_borderline(marker.own(size)) for marker in markers for check in marker.checks
        )

    size = fewest_items(settles, names)
    while size and size.items <= most_items:
        yield size
        size = Design(math.ceil(size.items * _ITEM_STEP), names)
