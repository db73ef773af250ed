"""Excel workbooks."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import openpyxl

from evenhand.errors import InputError
from evenhand.inputs.cells import Columns, Unusable, shown, to_cell
from evenhand.inputs.grid import read_grid
from evenhand.inputs.header import SEARCHED_ROWS, Row, count_held, find_header, likeliest_header, no_header
from evenhand.inputs.limits import TABLE_MB, check_bytes

_FORMULA = re.compile(rb"<(\w+:)?f[ >]")
_RECALCULATE = re.compile(rb'fullCalcOnLoad="(1|true)"')
_UNCALCULATED = Unusable("a formula with no saved result. Open the workbook in a spreadsheet and save it")


def read_workbook(data: bytes, wanted: Sequence[str], source: str) -> Columns:
    try:
        with warnings.catch_warnings():
            # openpyxl warns of styles and extensions that it drops, and none of them holds a value.
            warnings.simplefilter("ignore")
            return _read(_Workbook(data, source), wanted, source)
    except InputError:
        raise
    except Exception as error:  # A damaged workbook raises whatever the zip or XML layer meets first.
        raise InputError(
            f"{source} is not a readable workbook ({error}). Save it again as .xlsx or CSV."
        ) from None


class _Workbook:
    def __init__(self, data: bytes, source: str) -> None:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if "xl/workbook.xml" not in archive.namelist():
                raise InputError(
                    f"{source} is a zip archive or a document, but not an .xlsx workbook. "
                    "Unzip it, or save the table as .xlsx or CSV."
                )
            check_bytes(sum(member.file_size for member in archive.infolist()), TABLE_MB, source)
            sheets = [name for name in archive.namelist() if name.startswith("xl/worksheets/")]
            has_formulas = any(_FORMULA.search(archive.read(name)) for name in sheets)
            # Libraries that cannot calculate store 0 as every result and ask for a recalculation.
            self._zero_is_a_placeholder = bool(_RECALCULATE.search(archive.read("xl/workbook.xml")))
        self._values: Any = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        self._formulas: Any = (
            openpyxl.load_workbook(io.BytesIO(data), read_only=True) if has_formulas else None
        )
        self.titles: list[str] = [sheet.title for sheet in self._values.worksheets]

    def rows(self, title: str) -> Iterator[Row]:
        formulas = _cells(self._formulas[title]) if self._formulas else None
        for number, row in enumerate(_cells(self._values[title]), start=1):
            written = next(formulas) if formulas else row
            yield number, [self._cell(cell, twin) for cell, twin in zip(row, written, strict=True)]

    def _cell(self, cell: Any, written: Any) -> str:
        if cell.data_type == "e":
            return Unusable(f"the spreadsheet error {cell.value}. Correct the cell or empty it")
        no_result = cell.value is None or (cell.value == 0 and self._zero_is_a_placeholder)
        if no_result and written.data_type == "f" and cell.data_type == "n":
            return _UNCALCULATED
        if isinstance(cell.value, str):
            # Excel escapes a carriage return, and openpyxl leaves the escape in the text.
            return cell.value.replace("_x000D_", "\r")
        return to_cell(cell.value)


def _cells(sheet: Any) -> Iterator[Any]:
    # Some writers record too small a size, and openpyxl would stop there without a word.
    sheet.reset_dimensions()
    yield from sheet.iter_rows()


def _read(workbook: _Workbook, wanted: Sequence[str], source: str) -> Columns:
    tops = {title: list(islice(workbook.rows(title), SEARCHED_ROWS)) for title in workbook.titles}
    found = {title: header for title, top in tops.items() if (header := find_header(top, wanted))}
    if len(found) > 1:
        raise InputError(
            f"{source}: sheets {' and '.join(map(shown, found))} each hold the wanted columns. "
            "Keep one, or put all the rows on one sheet."
        )
    if found:
        [(title, header)] = found.items()
        return read_grid(workbook.rows(title), header, wanted, _prefix(source, title), None)
    used = [title for title, top in tops.items() if any(any(cells) for _, cells in top)]
    if not used:
        raise InputError(f"{source} is empty. It needs a header and rows of data.")
    title = max(used, key=lambda title: count_held(likeliest_header(tops[title], wanted)[1], wanted))
    error = no_header(tops[title], wanted, _prefix(source, title))
    if len(used) > 1:
        error.args = (f"{error} Sheets searched: {', '.join(used)}.",)
    raise error


def _prefix(source: str, title: str) -> str:
    return f"{source}[{title}]:"
