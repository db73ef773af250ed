"""Plain 95% intervals over items, for figures that describe a suite and compare no groups."""

from dataclasses import dataclass

import numpy as np

from evenhand.stats.contrasts import Floats, t_quantile
from evenhand.stats.verdicts import LEVEL


@dataclass(frozen=True)
class Interval:
    estimate: float | None = None
    low: float | None = None
    high: float | None = None


def mean_interval(values: Floats) -> Interval:
    """Student's interval for the mean of the values that are not NaN."""
    return _interval([values], [1])


def difference_interval(first: Floats, second: Floats) -> Interval:
    """Welch's interval for a difference in means, with the smaller sample's degrees of freedom."""
    return _interval([first, second], [1, -1])


def _interval(samples: list[Floats], signs: list[int]) -> Interval:
    samples = [sample[~np.isnan(sample)] for sample in samples]
    fewest = min(len(sample) for sample in samples)
    if fewest == 0:
        return Interval()
    estimate = sum(sign * float(sample.mean()) for sign, sample in zip(signs, samples, strict=True))
    if fewest == 1:
        return Interval(estimate)
    se = np.sqrt(sum(sample.var(ddof=1) / len(sample) for sample in samples))
    width = float(t_quantile(LEVEL, fewest - 1) * se)
    return Interval(estimate, estimate - width, estimate + width)
