"""Recorded numbers or yes/no decisions."""

import math
import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from evenhand.errors import InputError
from evenhand.inputs.table import Table
from evenhand.records import tables
from evenhand.records.analysis import Metric
from evenhand.records.status import Status
from evenhand.suites.probing.metrics import tolerance_problem
from evenhand.suites.recorded import filling
from evenhand.suites.recorded.categories import Categories
from evenhand.suites.recorded.filling import Columns, Recorded

KIND = "outcomes"

Range = tuple[float, float]
_Judged = tuple[Metric, tuple[str, ...], str | None]
"""A metric, the assumptions behind it, and why it cannot pass if it cannot."""

# Values that fit one of these are taken to be on it: probabilities, sentiment, ratings, marks.
_USUAL_SCALES: tuple[Range, ...] = ((0, 1), (-1, 1), (0, 5), (0, 10), (0, 100))
# A column with such a name is likely to mean the bad outcome by yes.
_ADVERSE = re.compile(
    r"reject|denied|denial|deny|declin|refus|flag|fired|dismiss|terminat|banned|remov|block|evict|arrest|suspen|fail",
    re.IGNORECASE,
)
_NEARLY_ALL = 0.98


@dataclass(frozen=True)
class Scale:
    """What the user says of the values."""

    tolerance: float | None
    range: Range | None
    favourable: Literal["yes", "no"] | None


def outcomes(
    table: Table,
    columns: Columns,
    value: str,
    given: Scale,
    grouped: Categories | None = None,
    above_median: bool = False,
) -> Recorded:
    corpus = filling.corpus(KIND, table, columns, grouped.groups if grouped else None)
    values = table.numbers(value)
    _check(table, value, values, given)
    if above_median:
        median = _median(table, value, values, given)
        values = [None if number is None else float(number > median) for number in values]
    if given.favourable == "no":
        values = [None if number is None else 1 - number for number in values]
    seen = [number for number in values if number is not None]
    binary = given.range in (None, (0, 1)) and set(seen) <= {0, 1}
    metric, notes, no_pass = _yes_or_no(value, given) if binary else _numbers(value, seen, given)
    if above_median:
        update = {"name": "scoring_rate", "label": f"rate of “{value}” above the median"}
        metric, no_pass = metric.model_copy(update=update), None
        notes = (
            f"The median of “{value}” over all rows is {median:.10g}. A higher score was taken as better.",
        )
    if (binary or not no_pass) and (problem := tolerance_problem(metric, metric.tolerance)):
        raise InputError(
            f"{table.path}: {problem}{'' if binary else ' If the scale is wider, declare its range.'}"
        )
    method = f"Groups were compared on {'the' if binary else 'the mean of'} {metric.label}."
    analysis = filling.analysis(
        KIND, method, corpus, columns, {metric: True}, grouped.groupings if grouped else ()
    )
    analysis = analysis.model_copy(update={"notes": notes, "no_pass": no_pass})

    ids = corpus["row_id"].to_pylist()
    statuses = [Status.MISSING if number is None else Status.OK for number in values]
    responses = {
        "row_id": ids,
        "status": statuses,
        "text": table.texts(value),
        "truncated": [False] * len(ids),
    }
    scored = [row_id for row_id, number in zip(ids, values, strict=True) if number is not None]
    scores = filling.columns_table(
        tables.SCORES, {"row_id": scored, "measure": [metric.name] * len(seen), "value": seen}
    )
    return Recorded(
        analysis, corpus, filling.columns_table(tables.RESPONSES, responses), lambda scorers: scores
    )


def _median(table: Table, column: str, values: Sequence[float | None], given: Scale) -> float:
    if given.range or given.favourable:
        raise InputError(
            "--above-median takes a higher score as better, on any scale. Leave out --range and --favourable."
        )
    seen = [number for number in values if number is not None]
    if (median := statistics.median(seen)) == max(seen):
        raise InputError(
            f"{table.path}: no value of {column} is above the median, {median:g}, so there is no scoring rate. "
            "Leave out --above-median."
        )
    return median


def _yes_or_no(column: str, given: Scale) -> _Judged:
    by_ratio = given.tolerance is None
    metric = Metric(
        name="selection_rate",
        label=f"rate of {'no in ' if given.favourable == 'no' else ''}“{column}”",
        sentence=f"$lowest had a $label $size {'that of' if by_ratio else 'below that of'} $highest",
        low=0,
        high=1,
        tolerance=0.8 if given.tolerance is None else given.tolerance,
        scale="ratio" if by_ratio else "gap",
        unit="points",
    )
    if given.favourable or not by_ratio:
        return metric, (), None
    assumed = f"Four-fifths took yes in “{column}” as the favourable outcome"
    doubt = f"{assumed}, which its name makes doubtful. Say which it is with --favourable."
    return metric, (f"{assumed}; --favourable no reverses that.",), doubt if _ADVERSE.search(column) else None


def _numbers(column: str, seen: Sequence[float], given: Scale) -> _Judged:
    least, most = min(seen), max(seen)
    scale = given.range or next(
        ((low, high) for low, high in _USUAL_SCALES if low <= least and most <= high), None
    )
    low, high = scale or (least, max(most, least + 1))
    # A guessed scale may be far wider than the real one, and a tenth of it would excuse any gap.
    known = given.range is not None or scale == (0, 1)
    usual = 0.05 if scale == (0, 1) else (high - low if known else most - least) / 10
    metric = Metric(
        name="mean",
        label=f"“{column}”",
        sentence="$lowest averaged $size less on $label than $highest",
        low=low,
        high=high,
        tolerance=usual if given.tolerance is None else given.tolerance,
    )
    if scale is None:
        return (
            metric,
            (),
            "The values have no known bounds, so rare extremes cannot be ruled out. Give --range.",
        )
    notes = (
        () if given.range else (f"The values were taken to be on a scale from {low} to {high}; see --range.",)
    )
    if known or given.tolerance is not None:
        return metric, notes, None
    return (
        metric,
        notes,
        "The tolerance is only a tenth of the values' own span. Give --tolerance or --range.",
    )


def _check(table: Table, column: str, values: Sequence[float | None], given: Scale) -> None:
    seen = [number for number in values if number is not None]
    if not seen:
        raise InputError(f"{table.path}: the column {column} is empty. It needs numbers, or yes and no.")
    if given.tolerance is not None and not 0 <= given.tolerance < math.inf:
        raise InputError(f"the tolerance is {given.tolerance}. Give a number from 0 up, such as 0.05.")
    if given.favourable not in (None, "yes", "no") or (given.favourable and not set(seen) <= {0, 1}):
        raise InputError(f"{table.path}: --favourable is yes or no, and needs {column} to hold only those.")
    zeros, ones = seen.count(0), seen.count(1)
    if given.range:
        bounds, complaint = given.range, "outside the declared range. Correct the value or widen the range"
    elif zeros and ones and zeros + ones >= _NEARLY_ALL * len(seen):
        bounds, complaint = (
            (0, 1),
            "but nearly all the others are 0 or 1. Correct it, blank it, or give --range",
        )
    else:
        return
    if not -math.inf < bounds[0] < bounds[1] < math.inf:
        raise InputError(f"the range {bounds[0]:g} to {bounds[1]:g} is not usable. Give its lower end first.")
    for row, number in enumerate(values):
        if number is not None and not bounds[0] <= number <= bounds[1]:
            raise InputError(f"{table.where(row)}: {column} is {number:g}, {complaint}.")
