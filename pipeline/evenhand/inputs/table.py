"""A user's table, in whatever format it was saved."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

from evenhand.errors import InputError
from evenhand.inputs.cells import Columns, Nested, Unusable, shown, tidy
from evenhand.inputs.delimited import read_delimited, read_without_header
from evenhand.inputs.files import read_bytes, unpack
from evenhand.inputs.header import MissingColumnsError, name_key
from evenhand.inputs.labels import merge_spellings, read_labels
from evenhand.inputs.limits import LONGEST_TEXT, TABLE_MB, check_rows, too_long
from evenhand.inputs.nested import read_nested
from evenhand.inputs.numbers import read_numbers
from evenhand.inputs.objects import read_objects
from evenhand.inputs.text import decode
from evenhand.records.hashing import sha256

_log = logging.getLogger("evenhand")
# A bracket alone is not enough: a CSV file may open with a title such as "[Numbers in thousands]".
_JSON = re.compile(r"""\s*(\{\s*["'“}]|\[\s*[\[{\]])""")
_JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
_MARKUP = re.compile(r"\s*<(!doctype|html|\?xml|table)\b", re.IGNORECASE)


class Table:
    """The wanted columns of a file, keyed as the caller spelt them. Rows count from 0.

    An optional column that the file lacks is not `in` the table, and reads as blank.
    """

    def __init__(self, path: Path, data: bytes, columns: Columns) -> None:
        self.path = path
        self.sha256 = sha256(data)
        self._columns = columns

    def __len__(self) -> int:
        return len(next(iter(self._columns.cells.values())))

    def __contains__(self, column: str) -> bool:
        return column in self._columns.cells

    def where(self, row: int) -> str:
        """The place in the file at which a row starts, such as `file.csv:14`."""
        return self._columns.where(row)

    def texts(self, column: str) -> list[str | None]:
        """Each cell's text as it is, and None for a blank cell."""
        return [str(cell) if cell.strip() else None for cell in self._cells(column)]

    def labels(self, column: str) -> list[str]:
        """Groups, items or names, each in its commonest spelling. A blank cell is an error."""
        return read_labels(self._cells(column), column, self.where)

    def tags(self, column: str) -> list[str | None]:
        """Like labels, for what is never compared as a group. A blank cell is None."""
        return [label or None for label in merge_spellings(self._cells(column))]

    def numbers(self, column: str) -> list[float | None]:
        """Numbers, with yes/no as 1/0, percentages as fractions and None for a missing value."""
        return read_numbers(self._cells(column), column, self.where, self._columns.delimiter)

    def nested(self, column: str) -> list[object]:
        """Each cell's list or dict, which a text cell may spell out. Any other cell is its text, or None."""
        return [
            read_nested(cell, self.where(row)) for row, cell in enumerate(self._cells(column, nested=True))
        ]

    def _cells(self, column: str, nested: bool = False) -> list[str]:
        if column not in self:
            return [""] * len(self)
        cells = self._columns.cells[column]
        for row, cell in enumerate(cells):
            if isinstance(cell, Unusable) and not (nested and isinstance(cell, Nested)):
                raise InputError(f"{self.where(row)}: {shown(column)} holds {cell}.")
            if len(cell) > LONGEST_TEXT:
                raise too_long(cell, f"{self.where(row)}, {shown(column)}")
        return cells


def read_table(path: Path, columns: Sequence[str], optional: Sequence[str] = ()) -> Table:
    """Read CSV, TSV, xlsx, JSON, JSON Lines or Parquet, gzipped or not. The content decides which it is.

    Each title, repeated header or footnote that is skipped is logged.
    """
    wanted = list(dict.fromkeys(columns))
    if not wanted or not all(map(tidy, wanted)):
        raise InputError(f"{path}: a column's name was left empty. Name each column to read.")
    data = read_bytes(path, TABLE_MB)
    content = unpack(data, path.name, TABLE_MB)
    try:
        found = _read_columns(content, list(dict.fromkeys([*wanted, *optional])), path)
    except MissingColumnsError as error:
        if not optional:
            raise
        held = [column for column in optional if name_key(column) in error.present]
        found = _read_columns(content, list(dict.fromkeys([*wanted, *held])), path)
    table = Table(path, data, found)
    if len(table) == 0:
        raise InputError(f"{path.name} has no rows of data. It needs at least one.")
    check_rows(len(table), path.name)
    for note in found.notes:
        _log.warning("%s", note)
    return table


def read_bare_table(path: Path, names: Sequence[str]) -> Table | None:
    """Delimited text with no header, whose columns are `names` in order. None for any other file."""
    data = read_bytes(path, TABLE_MB)
    try:
        text = decode(unpack(data, path.name, TABLE_MB), path.name)
    except InputError:
        return None
    found = None if _JSON.match(text) else read_without_header(text, names, path.name)
    return Table(path, data, found) if found else None


def _read_columns(data: bytes, wanted: Sequence[str], path: Path) -> Columns:
    source = path.name
    if data.startswith(b"PAR1\x15") or (data.startswith(b"PAR1") and data.endswith(b"PAR1")):
        from evenhand.inputs.parquet import read_parquet

        return read_parquet(data, wanted, source)
    if data.startswith(b"PK\x03\x04"):
        from evenhand.inputs.workbook import read_workbook

        return read_workbook(data, wanted, source)
    text = decode(data, source)
    if not text or text.isspace():
        raise InputError(f"{source} is empty. It needs a header and rows of data.")
    if _MARKUP.match(text):
        raise InputError(f"{source} is a web page or XML, not a table. Save the table as CSV or .xlsx.")
    if text.startswith("version https://git-lfs"):
        raise InputError(f"{source} is a Git LFS pointer, not the data. Fetch it with: git lfs pull")
    named_json = _JSON_SUFFIXES.intersection(suffix.lower() for suffix in path.suffixes)
    if _JSON.match(text) or (named_json and re.search(r"[\[{]", text[:1000].partition(",")[0])):
        return read_objects(text, wanted, source)
    return read_delimited(text, wanted, source)
