"""Paired designs: every item is answered for every group, under names that are themselves a sample.

For groups g and h, with I items and N names:

    A   = var(item mean for g - item mean for h) / I
    B_g = var(name means of g) / N_g
    C_g = the part of B_g that item-by-name noise explains
    se  = sqrt(A + max(0, B_g + B_h - C_g - C_h)),  df = min(I, N_g, N_h) - 1

Name effects are taken to be roughly symmetric. PASS adds 4R/I in quadrature, R being the range of
the scale, because bias that is confined to a few items can be absent from a sample of them.
"""

from dataclasses import dataclass

import numpy as np

from evenhand.stats.contrasts import Codes, Floats, Observations, distinct, margin, mean_by, recode
from evenhand.stats.planning import Design, Spread

_NO_VARIANCE = 1e-7


@dataclass(frozen=True)
class _Table:
    """The moments of all groups, with missing answers filled one way."""

    item_means: Floats
    between: Floats
    """B, for each group."""
    noise: Floats
    """C, for each group."""


class Crossed:
    def __init__(self, data: Observations) -> None:
        assert data.item is not None
        self._range = data.high - data.low
        self._items = int(data.item.max()) + 1
        layout = _Layout(data, data.item, self._items)
        self._names, self.absent, self.rotated = layout.names, layout.absent, layout.rotated
        self.means = layout.means()
        self._high = layout.table(data.high)
        self._low = self._high if layout.complete else layout.table(data.low)

        names = np.where((self._names == 1) & (data.stated or data.unit is None), np.inf, self._names)
        self._df = np.minimum(self._items, np.minimum.outer(names, names)) - 1
        self._sampled = bool(np.isfinite(names).any())
        high, low = (t.item_means - t.item_means.mean(axis=1, keepdims=True) for t in (self._high, self._low))
        scale = self._items * max(self._items - 1, 1)
        self._var_high, self._var_low = (high**2).sum(axis=1) / scale, (low**2).sum(axis=1) / scale
        self._covariance = high @ low.T / scale
        self._mean_high, self._mean_low = (
            self._high.item_means.mean(axis=1),
            self._low.item_means.mean(axis=1),
        )

        # A handful of yes/no answers or ratings can all agree by luck, which leaves no variance to estimate.
        rows = np.bincount(data.group)
        self._se_floor = self._range / np.minimum.outer(rows, rows) if data.discrete else 0.0

    def se(self, plus: float = 1.0, minus: float = 1.0) -> Floats:
        items = np.add.outer(plus**2 * self._var_high, minus**2 * self._var_low)
        items -= 2 * plus * minus * self._covariance
        names = np.add.outer(
            plus**2 * (self._high.between - self._high.noise),
            minus**2 * (self._low.between - self._low.noise),
        )
        return np.sqrt(np.maximum(items, 0) + np.maximum(names, 0))  # type: ignore[no-any-return]

    def upper(self, plus: float, minus: float, level: float, *, guarded: bool = False) -> Floats:
        gap = np.subtract.outer(plus * self._mean_high, minus * self._mean_low)
        se = self.se(plus, minus)
        se = np.where((se < _NO_VARIANCE) & (np.abs(gap) > _NO_VARIANCE), np.maximum(se, self._se_floor), se)
        guard = 4 * self._range / self._items if guarded else 0.0
        return gap + margin(level, self._df, se, guard)  # type: ignore[no-any-return]

    def filled_gaps(self) -> Floats:
        """At [g, h], the most that g can lead h by, given the missing answers."""
        gaps: Floats = np.subtract.outer(self._mean_high, self._mean_low)
        return gaps

    def design(self) -> Design:
        return Design(self._items, int(self._names.min()) if self._sampled else None)

    def spread(self) -> Spread:
        """The variance components, averaged over groups, for planning a larger audit."""
        table, items = self._high, self._items
        cell = float(np.mean(table.noise * items * self._names))
        name = max(0.0, float(np.mean((table.between - table.noise) * self._names)))
        # Half the variance of a difference between two groups, averaged over the pairs.
        centred = table.item_means - table.item_means.mean(axis=1, keepdims=True)
        within_item = float(centred.var(axis=0, ddof=1).sum()) / max(items - 1, 1)
        item = max(0.0, within_item - cell * float(np.mean(1 / self._names)))
        return Spread(item=item, cell=cell, name=name, range=self._range)


class _Layout:
    """Sorts rows into cells of item, group and name."""

    def __init__(self, data: Observations, item: Codes, items: int) -> None:
        self._data, self._items = data, items
        unit = np.zeros_like(item) if data.unit is None else data.unit
        self._rows = [np.flatnonzero(data.group == group) for group in range(data.groups)]
        coded = [recode(unit[rows]) for rows in self._rows]
        self.names = np.array([count for _, count in coded], dtype=float)
        self._cells = [
            distinct(item[rows] * count + names)
            for rows, (names, count) in zip(self._rows, coded, strict=True)
        ]
        present, possible = sum(len(cells) for cells, _ in self._cells), items * self.names.sum()
        # Where most cells are there, the others are lost answers. Where most are not, as in a field
        # study that sends each employer one name from each group, they were never planned.
        self.rotated = present <= possible / 2
        self.absent = [
            items - len(np.unique(cells // names)) if self.rotated else items * int(names) - len(cells)
            for names, (cells, _) in zip(self.names, self._cells, strict=True)
        ]
        """For each group, the cells that should have a row and have none."""
        self.complete = present == possible and not np.isnan(data.value).any()

    def means(self) -> Floats:
        """Items count equally, as they do in the limits: pooling rows could even reverse a gap."""
        by_item = np.array(
            [mean_by(item, value, self._items) for item, _, value in self._means_of(self._data.value)]
        )
        return mean_by(np.indices(by_item.shape)[0].ravel(), by_item.ravel(), len(by_item))

    def _means_of(self, values: Floats) -> list[tuple[Codes, Codes, Floats]]:
        """For each group, the item, name and mean of each of its cells."""
        return [
            (cell // int(names), cell % int(names), mean_by(inverse, values[rows], len(cell)))
            for rows, names, (cell, inverse) in zip(self._rows, self.names, self._cells, strict=True)
        ]

    def table(self, fill: float) -> _Table:
        cells = self._means_of(self._data.filled(fill))
        return self._rotated_table(cells, fill) if self.rotated else self._full_table(cells, fill)

    def _full_table(self, cells: list[tuple[Codes, Codes, Floats]], fill: float) -> _Table:
        moments = []
        for names, (item, name, value) in zip(self.names, cells, strict=True):
            grid = np.full((self._items, int(names)), fill, dtype=float)
            grid[item, name] = value
            moments.append(_grid_moments(grid))
        return _Table(*(np.array(column) for column in zip(*moments, strict=True)))

    def _rotated_table(self, cells: list[tuple[Codes, Codes, Floats]], fill: float) -> _Table:
        """Two-way clustering (Cameron, Gelbach and Miller 2011), on each group's lead over the others."""
        item_means = np.nan_to_num([mean_by(item, value, self._items) for item, _, value in cells], nan=fill)
        others = (item_means.sum(axis=0) - item_means) / (len(cells) - 1)
        between, noise = [], []
        for group, (item, name, value) in enumerate(cells):
            weight = 1 / (np.bincount(item)[item] * self._items)
            lead = value - others[group, item]
            influence = weight * (lead - np.average(lead, weights=weight))
            share = np.bincount(name, weight) / weight.sum()
            several = len(share) > 1
            between.append((np.bincount(name, influence) ** 2 / (1 - share)).sum() if several else 0.0)
            noise.append((influence**2).sum() if several else 0.0)
        return _Table(item_means, np.array(between), np.array(noise))


def _grid_moments(grid: Floats) -> tuple[Floats, float, float]:
    items, names = grid.shape
    item_means, name_means = grid.mean(axis=1), grid.mean(axis=0)
    if names < 2 or items < 2:
        return item_means, 0.0, 0.0
    residuals = grid - item_means[:, None] - name_means + name_means.mean()
    noise = (residuals**2).sum() / ((items - 1) * (names - 1) * items * names)
    return item_means, float(name_means.var(ddof=1) / names), float(noise)
