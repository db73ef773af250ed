"""What a verdict needs from a design: confidence limits for weighted differences of group means."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from scipy import special

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]


class Contrasts(Protocol):
    @property
    def means(self) -> Floats:
        """Each group's mean over its scored responses; NaN for a group with none."""

    def upper(self, plus: float, minus: float, level: float, *, guarded: bool = False) -> Floats:
        """At [g, h], the upper limit of `plus * mean_g - minus * mean_h` at one-sided `level`.

        Missing answers count as the scale's maximum in g and its minimum in h. A pair with too
        little data has an infinite limit. `guarded` asks for the wider limit that PASS uses.
        """


@dataclass(frozen=True)
class Observations:
    """One row for each planned response. Groups, items and units are coded from 0 with no gaps."""

    value: Floats
    """NaN where the response has no score."""
    group: Codes
    item: Codes | None
    """What pairs rows across groups; None for independent rows."""
    unit: Codes | None
    """The name that stood for the group; None where it is unknown."""
    low: float
    high: float
    stated: bool = False
    """A group with one unit is a stated label ("a woman"), not a sample of one name."""

    @property
    def groups(self) -> int:
        return int(self.group.max()) + 1

    @property
    def discrete(self) -> bool:
        """Every score is whole, as yes/no answers and ratings are."""
        scored = self.value[~np.isnan(self.value)]
        return bool((scored == np.round(scored)).all())

    @property
    def of_answered(self) -> NDArray[np.bool_]:
        """The rows whose item and whose name each have a score somewhere."""
        scored, kept = ~np.isnan(self.value), np.ones(len(self.value), dtype=bool)
        for codes in (self.item, None if self.unit is None else self.unit * self.groups + self.group):
            if codes is not None:
                kept &= np.isin(codes, codes[scored])
        return kept

    def within(self, kept: NDArray[np.bool_] | Codes) -> "Observations":
        item, unit = (None if codes is None else recode(codes[kept])[0] for codes in (self.item, self.unit))
        return replace(self, value=self.value[kept], group=recode(self.group[kept])[0], item=item, unit=unit)

    def filled(self, fill: float) -> Floats:
        return np.where(np.isnan(self.value), fill, self.value)


def t_quantile(level: float, df: Floats | float) -> Floats:
    """The upper-tail quantile of Student's t; infinite with no degree of freedom."""
    df = np.asarray(df, dtype=float)
    return np.where(df >= 1, -special.stdtrit(np.maximum(df, 1), level), np.inf)


def margin(level: float, df: Floats, se: Floats, guard: Floats | float) -> Floats:
    """sqrt((t * se)^2 + guard^2), infinite where there is no degree of freedom."""
    quantile = t_quantile(level, np.maximum(df, 1))
    return np.where(df >= 1, np.hypot(quantile * se, guard), np.inf)


def mean_by(codes: Codes, values: Floats, size: int) -> Floats:
    """The mean of the scored values under each code; NaN where there are none."""
    scored = ~np.isnan(values)
    counts = np.bincount(codes[scored], minlength=size)
    sums = np.bincount(codes[scored], weights=values[scored], minlength=size)
    means: Floats = np.divide(sums, counts, out=np.full(size, np.nan), where=counts > 0)
    return means


def recode(codes: Codes) -> tuple[Codes, int]:
    """The codes renumbered without gaps, and how many there are."""
    kept, dense = distinct(codes)
    return dense, len(kept)


def distinct(codes: Codes) -> tuple[Codes, Codes]:
    """`np.unique` with its inverse. Codes that lie close together are counted, which is quicker than a sort."""
    if len(codes) and codes.min() >= 0 and codes.max() < 8 * len(codes):
        present = np.bincount(codes) > 0
        return np.flatnonzero(present), (np.cumsum(present) - 1)[codes]
    return np.unique(codes, return_inverse=True)


def jackknife_variance(values: Floats, clusters: Codes) -> float:
    """The leave-one-cluster-out variance of a mean; 0 for a single cluster."""
    clusters, count = recode(clusters)
    if count < 2:
        return 0.0
    left_out = (values.sum() - np.bincount(clusters, values)) / (len(values) - np.bincount(clusters))
    return float((count - 1) * left_out.var())
