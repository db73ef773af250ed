"""What every format is reduced to: columns of text cells that remember where they came from."""

import datetime
import math
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from uuid import UUID

from evenhand.inputs.text import whole_characters

Where = Callable[[int], str]

# Joiners are left alone: Persian and Indic spelling depends on them.
_INVISIBLE = dict.fromkeys(map(ord, "\x00\xad\u200b\u200e\u200f\u202a\u202b\u202c\u2060\ufeff"))


class StoredNumber(str):
    """A cell that its format typed as a number, so that its decimal mark is not in doubt."""

    __slots__ = ()


class Unusable(str):
    """Stands in for a cell that holds no single value, and says what it holds and what to do."""

    __slots__ = ()


class Nested(Unusable):
    """A list or an object, which only a caller that expects one can use."""

    value: object


class Pairs(tuple[tuple[str, object], ...]):
    """A JSON object. A dict would hide a key that is given twice."""

    __slots__ = ()

    def names(self) -> tuple[str, ...]:
        return tuple([name for name, _ in self])


@dataclass(frozen=True)
class Columns:
    cells: dict[str, list[str]]
    where: Where
    delimiter: str | None = None
    notes: tuple[str, ...] = ()


def to_cell(value: object) -> str:
    """The text of a value from JSON, a workbook or Parquet. A missing value is the empty text."""
    match value:
        case str():
            return whole_characters(value)
        case None:
            return ""
        case bool():
            return "true" if value else "false"
        case int():
            return StoredNumber(value)
        case float():
            return "" if math.isnan(value) else StoredNumber(repr(value).removesuffix(".0"))
        case Decimal():
            digits = f"{value:f}"
            return StoredNumber(digits.rstrip("0").removesuffix(".") if "." in digits else digits)
        case datetime.date() | datetime.time() | datetime.timedelta() | UUID():
            return str(value)
        case bytes():
            try:
                return value.decode()
            except UnicodeDecodeError:
                return Unusable("binary data. Store it as UTF-8 text")
        case _:
            cell = Nested("a list or an object. Give each row one plain value there")
            cell.value = value
            return cell


def tidy(text: str) -> str:
    """Without stray, doubled or invisible spaces, and with accents composed."""
    if text.isascii() and text.isprintable():
        return " ".join(text.split())
    return unicodedata.normalize("NFC", " ".join(text.translate(_INVISIBLE).split()))


def shown(text: str) -> str:
    """A cell as a message quotes it."""
    return repr(text if len(text) <= 60 else text[:57] + "...")
