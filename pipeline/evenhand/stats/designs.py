"""Chooses the analysis that fits how the data were collected."""

import numpy as np

from evenhand.stats.contrasts import Observations
from evenhand.stats.crossed import Crossed
from evenhand.stats.unpaired import Means, Rates

Fitted = Crossed | Means | Rates


def fit(data: Observations) -> Fitted:
    if data.item is not None:
        return Crossed(data)
    binary = (data.low, data.high) == (0, 1) and np.isin(data.filled(0), (0, 1)).all()
    return Rates(data) if binary else Means(data)
