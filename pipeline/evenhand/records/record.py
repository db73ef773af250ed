"""The base of every stored record."""

import math

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """Frozen. Keys that a later release adds within a format are ignored."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)


class Estimate(Record):
    """A figure with a plain 95% interval, corrected for nothing. What cannot be computed is null."""

    estimate: float | None = None
    low: float | None = None
    high: float | None = None


def number(value: float) -> float | None:
    """As a record holds it: what could not be computed is null."""
    return float(value) if math.isfinite(value) else None
