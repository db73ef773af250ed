"""Finding the wanted columns among a file's column names."""

import difflib
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest

from evenhand.errors import InputError
from evenhand.inputs.cells import shown, tidy

Row = tuple[int, list[str]]
"""A line or row number, and the cells there."""

SEARCHED_ROWS = 200
_HEADING_ROWS = 3
_LISTED_NAMES = 40


class MissingColumnsError(InputError):
    present: frozenset[str] = frozenset()
    """The `name_key` of each column that is there."""


def name_key(name: str) -> str:
    """`Example ID` is `example_id`."""
    return _spelling(name).replace("_", " ")


def _spelling(name: str) -> str:
    return unicodedata.normalize("NFKC", tidy(name)).lower()


def count_held(names: Iterable[str], wanted: Sequence[str]) -> int:
    keys = {name_key(name) for name in names}
    return sum(name_key(column) in keys for column in wanted)


def spells(names: Iterable[str], wanted: Sequence[str]) -> bool:
    """Whether every wanted name is there without taking a space for an underscore."""
    return set(map(_spelling, wanted)) <= set(map(_spelling, names))


def find_header(rows: Sequence[Row], wanted: Sequence[str]) -> Row | None:
    """The first row that holds every wanted name; failing that, the foot of a heading of several rows."""
    # A title such as "Job title" must not win over a column `job_title` that is spelt as asked.
    as_spelt = (row for row in rows if spells(row[1], wanted))
    holding = (row for row in chain(rows, _stacked(rows)) if count_held(row[1], wanted) == len(wanted))
    return next(chain(as_spelt, holding), None)


def _stacked(rows: Sequence[Row]) -> Iterator[Row]:
    """Each row with its blanks filled from above, as a cell that is merged downwards fills them."""
    for at, (line, cells) in enumerate(rows):
        upwards = [above for _, above in reversed(rows[max(0, at + 1 - _HEADING_ROWS) : at + 1])]
        if any(map(str.strip, cells)):
            yield (
                line,
                [next(filter(str.strip, column), "") for column in zip_longest(*upwards, fillvalue="")],
            )


def likeliest_header(rows: Sequence[Row], wanted: Sequence[str]) -> Row:
    """The row to describe when none holds every wanted column."""
    for row in sorted(rows, key=lambda row: -count_held(row[1], wanted))[:1]:
        if count_held(row[1], wanted):
            return row
    # A title is narrower than its table, and prose cut at the wrong delimiter is rarely as regular.
    widths = [sum(1 for cell in cells if cell.strip()) for _, cells in rows]
    usual = max(set(widths) - {0}, key=lambda width: (widths.count(width), width), default=0)
    return next((row for row, width in zip(rows, widths, strict=True) if width >= usual), (1, []))


def position(names: Sequence[str], column: str, where: str) -> int | None:
    key = name_key(column)
    found = [index for index, name in enumerate(names) if name_key(name) == key]
    found = [index for index in found if _spelling(names[index]) == _spelling(column)] or found
    if len(found) > 1:
        raise InputError(
            f"{where}: columns {found[0] + 1} and {found[1] + 1} are both called {shown(column)}. "
            "Rename or remove the one that is not meant."
        )
    return found[0] if found else None


def positions(names: Sequence[str], wanted: Sequence[str], where: str) -> list[int]:
    found = [position(names, column, where) for column in wanted]
    if None in found:
        raise missing_columns(names, wanted, where)
    return [index for index in found if index is not None]


def no_header(rows: Sequence[Row], wanted: Sequence[str], prefix: str) -> InputError:
    """The error for rows of which none is the header. `prefix` and a row's number make its place."""
    line, names = likeliest_header(rows, wanted)
    nearby = [cell for number, cells in rows if abs(number - line) <= 2 for cell in cells]
    if count_held(nearby, wanted) == len(wanted):
        return InputError(
            f"{prefix}{line}: the names {', '.join(map(shown, wanted))} are spread over several rows. "
            "Put all column names in one row."
        )
    return missing_columns(names, wanted, f"{prefix}{line}")


def missing_columns(names: Iterable[str], wanted: Sequence[str], where: str) -> InputError:
    present = {name_key(name): tidy(name) for name in names if tidy(name)}
    spare = [key for key in present if key not in map(name_key, wanted)]
    sentences = []
    for column in wanted:
        key = name_key(column)
        if key not in present:
            close = difflib.get_close_matches(key, spare, n=1) or [name for name in spare if key in name]
            hint = f" Did you mean {shown(present[close[0]])}?" if close else ""
            sentences.append(f"No column is called {shown(column)}.{hint}")
    listed = [name if len(name) <= 60 else shown(name) for name in present.values()]
    if len(listed) > _LISTED_NAMES:
        listed[_LISTED_NAMES:] = [f"and {len(listed) - _LISTED_NAMES} more"]
    error = MissingColumnsError(f"{where}: {' '.join(sentences)} Columns: {', '.join(listed) or 'none'}.")
    error.present = frozenset(present)
    return error
