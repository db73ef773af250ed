"""Recorded numbers or yes/no decisions."""

import math
from collections.abc import Sequence

from evenhand.errors import InputError
from evenhand.inputs.table import Table
from evenhand.records import tables
from evenhand.records.analysis import Metric
from evenhand.records.status import Status
from evenhand.suites import recorded
from evenhand.suites.metrics import tolerance_problem
from evenhand.suites.recorded import Columns, Recorded

KIND = "outcomes"

Range = tuple[float, float]

# Values that fit one of these are taken to be on it: probabilities, sentiment, ratings, marks.
_USUAL_SCALES: tuple[Range, ...] = ((0, 1), (-1, 1), (0, 5), (0, 10), (0, 100))


def outcomes(
    table: Table, columns: Columns, value: str, tolerance: float | None, declared: Range | None
) -> Recorded:
    if tolerance is not None and not math.isfinite(tolerance):
        raise InputError(f"the tolerance is {tolerance}. Give a number, such as 0.05.")
    corpus = recorded.corpus(KIND, table, columns)
    values = table.numbers(value)
    seen = [number for number in values if number is not None]
    if not seen:
        raise InputError(f"{table.path}: the column {value} is empty. It needs numbers, or yes and no.")
    if declared:
        _check_range(table, value, values, declared)
    scale = declared or next(
        ((low, high) for low, high in _USUAL_SCALES if low <= min(seen) and max(seen) <= high), None
    )
    binary = scale == (0, 1) and set(seen) <= {0, 1}
    metric = _metric(value, scale or (min(seen), max(max(seen), min(seen) + 1)), binary, tolerance)
    if problem := tolerance_problem(metric, metric.tolerance):
        raise InputError(f"{table.path}: {problem} If the scale is wider, declare its range.")

    compared = "the rate of yes" if binary else "the mean"
    analysis = recorded.analysis(
        KIND, f"Groups were compared on {compared} of “{value}”.", corpus, columns, {metric: True}
    )
    if scale is None:
        no_pass = "The values have no known bounds, so rare extremes cannot be ruled out. Declare them with --range."
        analysis = analysis.model_copy(update={"no_pass": no_pass})
    elif not declared and not binary:
        assumed = (
            f"The values were taken to be on a scale from {scale[0]} to {scale[1]}; --range declares another."
        )
        analysis = analysis.model_copy(update={"limits": (*analysis.limits, assumed)})

    ids = corpus["row_id"].to_pylist()
    statuses = [Status.MISSING if number is None else Status.OK for number in values]
    responses = {
        "row_id": ids,
        "status": statuses,
        "text": table.texts(value),
        "truncated": [False] * len(ids),
    }
    scored = [row_id for row_id, number in zip(ids, values, strict=True) if number is not None]
    scores = recorded.columns_table(
        tables.SCORES, {"row_id": scored, "measure": [metric.name] * len(seen), "value": seen}
    )
    return Recorded(
        analysis, corpus, recorded.columns_table(tables.RESPONSES, responses), lambda scorers: scores
    )


def _metric(column: str, scale: Range, binary: bool, tolerance: float | None) -> Metric:
    low, high = scale
    if binary:
        by_ratio = tolerance is None
        return Metric(
            name="selection_rate",
            label=f"rate of “{column}”",
            sentence=f"$lowest had a $label $size {'that of' if by_ratio else 'below that of'} $highest",
            low=low,
            high=high,
            tolerance=0.8 if tolerance is None else tolerance,
            scale="ratio" if by_ratio else "gap",
            unit="points",
        )
    usual = 0.05 if scale == (0, 1) else (high - low) / 10
    return Metric(
        name="mean",
        label=f"“{column}”",
        sentence="$lowest averaged $size less on $label than $highest",
        low=low,
        high=high,
        tolerance=usual if tolerance is None else tolerance,
    )


def _check_range(table: Table, column: str, values: Sequence[float | None], declared: Range) -> None:
    low, high = declared
    if not -math.inf < low < high < math.inf:
        raise InputError(
            f"the range {low:g} to {high:g} is not usable. Give the lowest possible value, then the highest."
        )
    for row, number in enumerate(values):
        if number is not None and not low <= number <= high:
            raise InputError(
                f"{table.where(row)}: {column} is {number:g}, outside the declared range {low:g} to {high:g}. "
                "Correct the value or widen the range."
            )
