"""Telling notes and totals from data. A plain footnote is skipped; whatever is in doubt is refused."""

import re
from dataclasses import dataclass

from evenhand.errors import InputError
from evenhand.inputs.cells import shown

TOTALS = frozenset(
    {"total", "totals", "grand total", "subtotal", "sub-total", "sub total", "gesamt", "summe", "totaal"}
)
# These are ordinary labels too, so they count only once, at the foot of the table.
_SUMMARIES = frozenset({"sum", "average", "avg", "mean", "median", "overall", "all", "count"})
_LONG_TOTAL = re.compile(r"totals?\b.*|.* (sub)?total")
_NOTE = re.compile(
    r"(data )?(sources?|notes?|footnotes?)( \d+)?\s*:|copyright\b|©|[#*†]+ |```$"
    r"|(generated|exported|printed|downloaded)( on| by| at| from|:)"
    r"|\(?\d+ (rows?|records?)( affected| selected)?\)?\.?$|end of (report|file)\b",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"[\W\d]+")


@dataclass(frozen=True)
class _Lone:
    line: int
    text: str
    column: int
    set_apart: bool


@dataclass(frozen=True)
class _Above:
    """What a column holds in the first rows of data."""

    cells: set[str]
    most_words: int

    @classmethod
    def of(cls, rows: list[list[str]], column: int) -> "_Above":
        cells = {row[column].strip() for row in rows if column < len(row)}
        return cls(cells, max((len(cell.split()) for cell in cells), default=0))

    @property
    def is_prose(self) -> bool:
        return self.most_words > 3


class Footers:
    """Watches the rows of a table go by, and says at the end how many of the last were notes."""

    def __init__(self, prefix: str, width: int) -> None:
        self._prefix = prefix
        self._width = width
        self._sample: list[list[str]] = []
        self._tail: list[_Lone] = []
        self._summaries: dict[str, list[tuple[int, list[str]]]] = {}
        self._last_line = 0

    def see(self, line: int, row: list[str], filled: list[str], after_gap: bool) -> None:
        if self._width == 1:
            return
        word = filled[0].lower().rstrip(": ")
        if word in TOTALS or word in _SUMMARIES:
            self._summaries.setdefault(word, []).append((line, filled))
        elif "total" in word and _LONG_TOTAL.fullmatch(word) and self._only_figures_in_part(filled):
            raise self._total(line, filled[0])
        if len(filled) == 1:
            column = next(index for index, cell in enumerate(row) if cell.strip())
            apart = after_gap or bool(self._tail and self._tail[-1].set_apart)
            self._tail.append(_Lone(line, filled[0], column, apart))
            return
        self._last_line = line
        if self._tail:
            self._tail.clear()
        if len(self._sample) < 1000:
            self._sample.append(row)

    def settle(self) -> list[str]:
        """One message for each row to drop from the end."""
        self._refuse_totals()
        dropped: list[str] = []
        columns = {lone.column for lone in self._tail}
        above = {index: _Above.of(self._sample, index) for index in columns}
        at_end = True
        for lone in reversed(self._tail if self._sample else []):
            stands_out = _stands_out(lone, above[lone.column])
            # Among prose, a text can begin as a note does, so only a gap above it marks a footnote.
            is_note = _NOTE.match(lone.text) and (lone.set_apart or not above[lone.column].is_prose)
            if stands_out and at_end and is_note:
                dropped.append(f"{self._prefix}{lone.line}: skipped the footnote {shown(lone.text)}.")
            elif stands_out:
                raise InputError(
                    f"{self._prefix}{lone.line}: {shown(lone.text)} stands alone below the table, and may "
                    "be a note or data. Delete the row, or fill in its other cells."
                )
            else:
                at_end = False
        return dropped[::-1]

    def _refuse_totals(self) -> None:
        for word, rows in self._summaries.items():
            line, filled = rows[0]
            if word in TOTALS:
                is_total = len(rows) == 1 or all(self._only_figures_in_part(cells) for _, cells in rows)
            else:
                figures = all(_FIGURE.fullmatch(cell) for cell in filled[1:])
                is_total = len(rows) == 1 and line >= self._last_line and figures
            if is_total:
                raise self._total(line, filled[0])

    def _only_figures_in_part(self, filled: list[str]) -> bool:
        return 1 < len(filled) < self._width and all(_FIGURE.fullmatch(cell) for cell in filled[1:])

    def _total(self, line: int, text: str) -> InputError:
        return total_row(f"{self._prefix}{line}", text)


def total_row(where: str, text: str) -> InputError:
    return InputError(
        f"{where}: {shown(text)} looks like a total or summary of other rows. "
        "Delete the row or, if it is data, give it another label."
    )


def _stands_out(lone: _Lone, above: _Above) -> bool:
    """Whether a row's only cell is unlike the cells above it, and so no row of data with values missing."""
    reads_as_note = _NOTE.match(lone.text) is not None
    if lone.text in above.cells or (_FIGURE.fullmatch(lone.text) and not reads_as_note):
        return False
    if lone.set_apart or len(lone.text.split()) > 2 * above.most_words:
        return True
    return reads_as_note and not above.is_prose
