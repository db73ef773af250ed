"""Keeps rows with no answer from earning a PASS.

Filling them with the worst value moves a gap the cautious way, but can narrow its interval: a name with no
answer adds a degree of freedom, and a filled row can even out two names. So a limit for PASS is the wider of
the filled one and that of the answered rows alone.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from evenhand.stats.contrasts import Contrasts, Floats, Observations


class AlsoAnswered:
    def __init__(
        self,
        design: Contrasts,
        data: Observations,
        build: Callable[[Observations], Contrasts],
        answered: NDArray[np.bool_] | None = None,
    ) -> None:
        """`design` is what `build` made of all the `data`. By default a row is answered if it has a value."""
        self._design, self._data, self._build = design, data, build
        self._answered = ~np.isnan(data.value) if answered is None else answered
        self._complete = bool(self._answered.all())
        self.means = design.means

    def upper(self, plus: float, minus: float, level: float, *, guarded: bool = False) -> Floats:
        limits = self._design.upper(plus, minus, level, guarded=guarded)
        if self._complete or not guarded:
            return limits
        if self._alone is None:
            return np.full_like(limits, np.inf)
        return np.maximum(limits, self._alone.upper(plus, minus, level, guarded=True))

    @cached_property
    def _alone(self) -> Contrasts | None:
        """None if some group has no answer at all."""
        if len(np.unique(self._data.group[self._answered])) < self._data.groups:
            return None
        return self._build(self._data.within(self._answered))
