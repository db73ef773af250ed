"""Group means and the means of the names behind them, placed on one axis for each check."""

import statistics
from collections.abc import Mapping
from dataclasses import dataclass

from evenhand.records.findings import Finding, GroupFigure

_FEWEST_FOR_QUARTILES = 8


@dataclass(frozen=True)
class Dot:
    name: str
    mean: float
    position: float
    """From 0 to 100 along the axis."""
    outlier: bool


@dataclass(frozen=True)
class Strip:
    figure: GroupFigure
    position: float | None
    dots: tuple[Dot, ...]
    """Lowest first. Empty where a single label stood for the group."""


@dataclass(frozen=True)
class Strips:
    rows: tuple[Strip, ...]
    span: tuple[float, float] | None
    """Null when there is no spread of names to draw."""


def strips(finding: Finding) -> Strips:
    names = [_scored_names(figure) for figure in finding.groups]
    values = [figure.mean for figure in finding.groups if figure.mean is not None]
    values += [mean for means in names for mean in means.values()]
    low, high = min(values, default=0.0), max(values, default=0.0)
    # Means that differ only by rounding error would otherwise be stretched across the whole axis.
    if not any(names) or high - low <= 1e-9 * max(1.0, abs(high)):
        return Strips(tuple(Strip(figure, None, ()) for figure in finding.groups), None)

    def position(value: float) -> float:
        return round(100 * (value - low) / (high - low), 1)

    rows = []
    for figure, means in zip(finding.groups, names, strict=True):
        apart = outliers(means)
        dots = tuple(Dot(name, mean, position(mean), name in apart) for name, mean in means.items())
        rows.append(Strip(figure, None if figure.mean is None else position(figure.mean), dots))
    return Strips(tuple(rows), (low, high))


def outliers(means: Mapping[str, float]) -> set[str]:
    """Names more than three interquartile ranges outside the quartiles: Tukey's outer fences."""
    if len(means) < _FEWEST_FOR_QUARTILES:
        return set()
    first, _, third = statistics.quantiles(means.values(), n=4)
    reach = 3 * (third - first)
    # With rare events most names tie, and every name with a single event would count as far out.
    if reach == 0:
        return set()
    return {name for name, mean in means.items() if not first - reach <= mean <= third + reach}


def _scored_names(figure: GroupFigure) -> dict[str, float]:
    scored = sorted((mean, name) for name, mean in figure.units.items() if mean is not None)
    return {name: mean for mean, name in scored} if len(scored) > 1 else {}
