import numpy as np

from evenhand.stats.contrasts import Observations


def grid(values, low=0.0, high=1.0, *, stated=False):
    """Observations from an array indexed by item, group and name."""
    values = np.asarray(values, dtype=float)
    item, group, unit = (index.ravel() for index in np.indices(values.shape))
    return Observations(values.ravel(), group, item, unit, low, high, stated)


def rows(values, groups, units=None, low=0.0, high=1.0):
    """Unpaired observations from plain labels."""

    def codes(labels):
        return np.unique(labels, return_inverse=True)[1]

    unit = None if units is None else codes(units)
    return Observations(np.asarray(values, dtype=float), codes(groups), None, unit, low, high)


def counts(*groups):
    """Independent yes/no rows from each group's (yes, total)."""
    values = [float(row < yes) for yes, total in groups for row in range(total)]
    return rows(values, [group for group, (_, total) in enumerate(groups) for _ in range(total)])
