"""CSV and its relatives."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import TextIO

from evenhand.errors import InputError
from evenhand.inputs.cells import Columns
from evenhand.inputs.grid import read_grid
from evenhand.inputs.header import (
    SEARCHED_ROWS,
    Row,
    count_held,
    find_header,
    likeliest_header,
    no_header,
    spells,
)
from evenhand.inputs.limits import LONGEST_TEXT, MOST_ROWS, check_rows
from evenhand.inputs.text import count_lines

_DELIMITERS = ",;\t|"
# A column that is not wanted may hold more than a text may.
_LONGEST_CELL = 50 * LONGEST_TEXT
_DECLARATION = re.compile(r'"?sep=([^\r\n"])"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)
_LINE_END = re.compile(r"\r\n?|\n")


class _QuoteError(InputError):
    pass


def read_delimited(text: str, wanted: Sequence[str], source: str) -> Columns:
    stream, delimiters = _open(text, source)
    delimiter, header = _sniff(stream, delimiters, wanted, source)
    padded = _is_padded(stream, header, delimiter)
    if count_lines(text) > MOST_ROWS:
        rows = (row for _, row in _rows(stream, delimiter, padded, source, strict=False) if any(row))
        check_rows(sum(1 for _ in islice(rows, 1, MOST_ROWS + 2)), source)
    try:
        return read_grid(_rows(stream, delimiter, padded, source), header, wanted, f"{source}:", delimiter)
    except _QuoteError as error:
        if delimiter != "\t" or len(header[1]) == 1:
            raise InputError(str(error)) from None
        # Much tab-separated text has no quoting at all, so a quotation mark is part of its cell.
        try:
            return read_grid(_unquoted_rows(stream, header), header, wanted, f"{source}:", delimiter)
        except InputError:
            raise InputError(str(error)) from None


def read_without_header(text: str, names: Sequence[str], source: str) -> Columns | None:
    """None unless the first row has a cell for each name."""
    stream, delimiters = _open(text, source)
    header = (0, list(names))
    for delimiter in delimiters:
        filled = (sum(map(bool, row)) for _, row in _rows(stream, delimiter, False, source, strict=False))
        if next(filter(None, filled), 0) == len(names):
            rows = chain([header], _rows(stream, delimiter, False, source))
            return read_grid(rows, header, names, f"{source}:", delimiter)
    return None


def _open(text: str, source: str) -> tuple[TextIO, str]:
    """The lines that hold rows, and the delimiters that they may use."""
    # The limit belongs to the whole process, and its default of 128 kB is less than a long transcript.
    csv.field_size_limit(_LONGEST_CELL)
    declared = _DECLARATION.match(text)
    # Old DOS tools end a file with Ctrl-Z.
    text = text[declared.end() if declared else 0 :].removesuffix("\x1a")
    if text.startswith("```"):
        text = text.rstrip().removesuffix("```")
    # StringIO would take four bytes for each character.
    stream = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")
    return stream, declared[1] if declared else _DELIMITERS


def _sniff(stream: TextIO, delimiters: str, wanted: Sequence[str], source: str) -> tuple[str, Row]:
    """The delimiter is the one that brings the wanted columns to light soonest."""
    tops = {
        delimiter: list(islice(_rows(stream, delimiter, True, source, strict=False), SEARCHED_ROWS))
        for delimiter in delimiters
    }
    found = [(delimiter, header) for delimiter, top in tops.items() if (header := find_header(top, wanted))]
    if found:
        found = [pair for pair in found if spells(pair[1][1], wanted)] or found
        delimiter, header = min(found, key=lambda pair: (pair[1][0], -len(pair[1][1])))
        return _of_one_column(tops, wanted, header) or delimiter, header

    def promise(delimiter: str) -> tuple[int, int]:
        names = likeliest_header(tops[delimiter], wanted)[1]
        return count_held(names, wanted), len(names)

    delimiter = max(delimiters, key=promise)
    # A quote left open in the first row hides the header, and is then the fault to name.
    next(_rows(stream, delimiter, True, source), None)
    raise no_header(tops[delimiter], wanted, f"{source}:")


def _of_one_column(tops: dict[str, list[Row]], wanted: Sequence[str], header: Row) -> str | None:
    """A lone column shows no delimiter. Where that is the semicolon, a text's commas are saved unquoted."""
    below = {delimiter: [row for row in top if row[0] > header[0]] for delimiter, top in tops.items()}
    # The lone name may be a title, with the real header below it.
    if len(header[1]) > 1 or any(find_header(rows, wanted) for rows in below.values()):
        return None
    whole = (delimiter for delimiter, rows in below.items() if not any(any(cells[1:]) for _, cells in rows))
    return next((delimiter for delimiter in whole if header in tops[delimiter]), None)


def _is_padded(stream: TextIO, header: Row, delimiter: str) -> bool:
    """Spaces after delimiters are layout where the header has them too. Elsewhere they are the cell's."""
    stream.seek(0)
    return f"{delimiter} " in next(islice(stream, header[0] - 1, None))


def _rows(stream: TextIO, delimiter: str, padded: bool, source: str, strict: bool = True) -> Iterator[Row]:
    stream.seek(0)
    reader = csv.reader(
        stream, delimiter=delimiter, skipinitialspace=padded and delimiter != " ", strict=strict
    )
    line = 1
    try:
        for row in reader:
            if strict and reader.line_num > line and _swallows_rows(row, delimiter):
                raise _QuoteError(
                    f"{source}:{line}: a quote opens here and takes in what look like other rows, down to "
                    f"line {reader.line_num}. Remove or close it; if it is meant, use JSON Lines."
                )
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise InputError(
                f"{source}:{line}: a cell runs past {_LONGEST_CELL:,} characters. Close its quote, or shorten it."
            ) from None
        fault = (
            "is never closed"
            if "end of data" in str(error)
            else f"is closed in the middle of a cell, on line {reader.line_num}"
        )
        raise _QuoteError(
            f"{source}:{line}: a quote that opens in this row {fault}. "
            'Put the whole cell in double quotes, and write a quote inside it as "".'
        ) from None


def _swallows_rows(row: list[str], delimiter: str) -> bool:
    """Two stray quotes make valid CSV of the rows between them. Each line then still has a row's shape."""
    if not any(delimiter in cell and _LINE_END.search(cell) for cell in row):
        return False
    masked = (cell if _LINE_END.search(cell) else "x" for cell in row)
    lines = [line.split(delimiter) for line in _LINE_END.split(delimiter.join(masked)) if line]
    if any(len(cells) != len(row) for cells in lines):
        return False
    if all(cells[-1][:1] in ("", " ") for cells in lines[1:]):  # as after a comma in a sentence
        return False
    # Prose can have the right number of commas by chance, but its pieces are unlike the row's other cells.
    others = [index for index, cell in enumerate(row) if cell and not _LINE_END.search(cell)]
    pairs = [(cells[index], row[index]) for cells in lines[1:] for index in others if cells[index]]
    return bool(pairs) and all(_alike(piece, cell) for piece, cell in pairs)


def _alike(piece: str, cell: str) -> bool:
    if piece.startswith((" ", '"', "“", "”")) or _is_figure(piece) != _is_figure(cell):
        return False
    return len(piece.split()) <= len(cell.split()) + 1


def _is_figure(cell: str) -> bool:
    return cell.lstrip("-+.$")[:1].isdigit()


def _unquoted_rows(stream: TextIO, header: Row) -> Iterator[Row]:
    stream.seek(0)
    for line, text in enumerate(stream, start=1):
        row = text.rstrip("\r\n").split("\t")
        if line == header[0] and '"' in text:
            raise InputError("A quoted header shows that the file does use quoting.")
        yield line, row
