"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from evenhand.errors import InputError
from evenhand.inputs.cells import Columns, Pairs, Where, shown, to_cell
from evenhand.inputs.header import count_held, missing_columns, position
from evenhand.inputs.limits import check_rows, too_deep
from evenhand.inputs.text import count_lines

# Files joined end to end leave their byte-order marks between records.
_BETWEEN = re.compile(r"[\s\ufeff]*")


def read_objects(text: str, wanted: Sequence[str], source: str) -> Columns:
    check_rows(text.count("\n{"), source)
    lines: list[int] = []
    values = _values(text, source, lines)
    first = list(islice(values, 2))
    rows = _array(first[0], wanted, source) if len(first) == 1 else None
    if rows is not None:
        return _columns(rows, wanted, source, lambda row: f"{source}, record {row + 1}")
    return _columns(chain(first, values), wanted, source, lambda row: f"{source}:{lines[row]}")


def _values(text: str, source: str, lines: list[int]) -> Iterator[object]:
    """Each top-level value. Its line is added to `lines` before it is handed over."""
    decoder = json.JSONDecoder(object_pairs_hook=Pairs)
    line, start, end = 1, 0, 0
    while (gap := _BETWEEN.match(text, end)) and gap.end() < len(text):
        line += count_lines(text[start : gap.end()]) - 1
        start = gap.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise _syntax_error(error, source, line) from None
        except RecursionError:
            raise too_deep(f"{source}:{line}") from None
        except ValueError:
            raise InputError(f"{source}:{line}: a number is too long to read. Put it in quotes.") from None
        lines.append(line)
        yield value


def _syntax_error(error: json.JSONDecodeError, source: str, opened: int) -> InputError:
    before = error.doc[: error.pos].rstrip()
    found = error.doc[error.pos : error.pos + 30].splitlines()
    line = count_lines(error.doc[: error.pos] if found else before)
    if not found or error.msg.startswith("Unterminated"):
        fix = "The file seems cut short: complete or delete the last record."
    elif found[0].startswith("```"):
        fix = "Remove the code fence."
    elif before.endswith(",") and found[0].startswith(("]", "}")):
        fix = "Remove the comma before the closing bracket."
    else:
        fix = "JSON needs straight double quotes, commas only between values, and no comments."
    at = shown(found[0]) if found else "the end"
    start = f", in the value that starts on line {opened}" if opened != line else ""
    return InputError(f"{source}:{line}: not valid JSON at {at}{start} ({error.msg}). {fix}")


def _array(value: object, wanted: Sequence[str], source: str) -> list[object] | None:
    """The rows of a file that is one value. None if that value is itself the only row."""
    if isinstance(value, list):
        return value
    if not isinstance(value, Pairs):
        return None
    arrays = [
        (key, rows)
        for key, rows in value
        if isinstance(rows, list) and any(isinstance(row, Pairs) for row in rows)
    ]
    holding = [(key, rows) for key, rows in arrays if count_held(_names(rows), wanted) == len(wanted)]
    if len(holding) > 1:
        raise InputError(
            f"{source}: {' and '.join(shown(key) for key, _ in holding)} each hold rows with the wanted "
            "columns. Keep one, or join them into one array."
        )
    if holding:
        return holding[0][1]
    if count_held(value.names(), wanted) and (rows := _by_column(value)):
        return rows
    if rows := _split(value):
        return rows
    if arrays and count_held(value.names(), wanted) < len(wanted):
        return max((rows for _, rows in arrays), key=lambda rows: count_held(_names(rows), wanted))
    return None


def _by_column(value: Pairs) -> list[object]:
    """The rows of an object that holds each column whole, as data frames write by default. Or else none."""
    columns = [
        Pairs((str(at), cell) for at, cell in enumerate(cells)) if isinstance(cells, list) else cells
        for _, cells in value
    ]
    whole = [cells for cells in columns if isinstance(cells, Pairs)]
    if len(whole) < len(columns) or len({cells.names() for cells in whole}) > 1:
        return []
    rows = zip(*whole, strict=True)
    return [Pairs(zip(value.names(), (cell for _, cell in row), strict=True)) for row in rows]


def _split(value: Pairs) -> list[object]:
    """The rows of an object that holds the names under "columns", and a list for each row under "data"."""
    names, data = dict(value).get("columns"), dict(value).get("data")
    if not (isinstance(names, list) and isinstance(data, list)):
        return []
    if not all(isinstance(row, list) and len(row) == len(names) for row in data):
        return []
    return [Pairs(zip(map(str, names), row, strict=True)) for row in data]


def _names(rows: list[object]) -> set[str]:
    return {name for row in rows if isinstance(row, Pairs) for name, _ in row}


def _columns(rows: Iterable[object], wanted: Sequence[str], source: str, where: Where) -> Columns:
    columns: list[list[str]] = [[] for _ in wanted]
    layouts: dict[tuple[str, ...], list[int | None]] = {}
    for number, row in enumerate(rows):
        if not isinstance(row, Pairs):
            found = "an array" if isinstance(row, list) else shown(json.dumps(row))
            raise InputError(
                f'{where(number)}: found {found}, but each row must be an object: {{"key": ...}}.'
            )
        names = row.names()
        if names not in layouts:
            layouts[names] = [position(names, column, where(number)) for column in wanted]
        for column, index in zip(columns, layouts[names], strict=True):
            column.append("" if index is None else to_cell(row[index][1]))
    present = dict.fromkeys(map(to_cell, chain.from_iterable(layouts)))
    if layouts and count_held(present, wanted) < len(wanted):
        raise missing_columns(present, wanted, source)
    # JSON writes numbers as comma-separated files do, and its numbers in strings follow suit.
    return Columns(dict(zip(wanted, columns, strict=True)), where, delimiter=",")
