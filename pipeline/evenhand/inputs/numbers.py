"""A column of numbers or yes/no decisions. The column as a whole settles how each cell is read."""

import math
import re
from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

from evenhand.errors import InputError
from evenhand.inputs.cells import StoredNumber, Where, shown, tidy

# Statistical offices write (S), (D) or (X) for a figure that they withhold.
_MISSING = frozenset({"", "na", "n/a", "<na>", "(na)", "null", "nan", "-", "(s)", "(d)", "(x)"})
_WORDS = {"yes": 1.0, "y": 1.0, "true": 1.0, "no": 0.0, "n": 0.0, "false": 0.0}
# Only full-width forms and dashes are folded: NFKC would also turn 10² into 102.
_PLAIN_FORMS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("−–—‑’￥", "----'¥")
_CURRENCY = r"(?:us|ca?|au?|nz|hk|r)?\$|[£¥₠-⃀]|usd|eur|gbp|chf"
_DRESSED = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{_CURRENCY})? ?(?P<inner>[-+]?)"
    rf"(?P<digits>[0-9.,](?:[0-9.,' ]*[0-9.,])?)(?P<exponent>e[-+]?[0-9]{{1,3}})? ?"
    rf"(?P<after>%|{_CURRENCY})?(?P<trailing>-?)"
)
# Whole numbers, and decimals that no one could take for thousands: nearly every cell of a large file.
_ORDINARY = re.compile(r"-?(?:[0-9]{1,30}(?:\.(?:[0-9]{1,2}|[0-9]{4,}))?|0\.[0-9]{3})")


def _notation(mark: str, separator: str) -> re.Pattern[str]:
    threes = rf"[1-9][0-9]{{0,2}}(?P<gap>[{separator}' ])[0-9]{{3}}(?:(?P=gap)[0-9]{{3}})*"
    lakhs = r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if separator == "," else ""
    return re.compile(rf"(?:[0-9]+|{threes}{lakhs})(?:[{mark}][0-9]*)?|[{mark}][0-9]+")


_NOTATIONS = {".": _notation(".", ","), ",": _notation(",", ".")}
_Refuse = Callable[[str | float, str], InputError]


class _Reading(NamedTuple):
    """A cell's value if the decimal mark is a point, and if it is a comma. None where it cannot be."""

    point: float | None
    comma: float | None
    unit: str = ""


def read_numbers(cells: list[str], column: str, where: Where, delimiter: str | None) -> list[float | None]:
    # A stored 1.234 and the text "1.234" are equal as keys but may be read differently.
    keys = [float(cell) if type(cell) is StoredNumber else cell for cell in cells]

    def refuse(key: str | float, problem: str) -> InputError:
        row = keys.index(key)
        return InputError(f"{where(row)}: {shown(column)} holds {shown(cells[row])}, {problem}")

    readings: dict[str | float, _Reading] = {}
    for key in dict.fromkeys(keys):
        reading = _read(key) if isinstance(key, str) else _Reading(key, key)
        if reading is None:
            continue
        if reading.point is None and reading.comma is None:
            raise refuse(
                key, "which is not a number or yes/no. Correct it, or leave it blank if it is missing."
            )
        if math.isinf(reading.point or reading.comma or 0):
            raise refuse(key, "which is not finite. Correct it, or leave it blank if it is missing.")
        readings[key] = reading
    use_comma = _has_decimal_comma(readings, delimiter, refuse)
    values = {key: reading.comma if use_comma else reading.point for key, reading in readings.items()}
    _refuse_mixed_units(readings, values, refuse)
    return [values.get(key) for key in keys]


def _read(cell: str) -> _Reading | None:
    """None for a missing value."""
    if _ORDINARY.fullmatch(cell):
        value = float(cell)
        return _Reading(value, None if "." in cell else value)
    text = tidy(cell).translate(_PLAIN_FORMS).lower()
    if text in _MISSING:
        return None
    if (decision := _WORDS.get(text.removesuffix("."))) is not None:
        return _Reading(decision, decision, "yes/no")
    bracketed = text.startswith("(") and text.endswith(")")
    parts = _DRESSED.fullmatch(text[1:-1] if bracketed else text)
    if not parts:
        return _Reading(None, None)
    sign = parts["sign"] + parts["inner"] + parts["trailing"] + "-" * bracketed
    if len(sign) > 1 or (parts["before"] and parts["after"]) or len(text) > 1000:
        return _Reading(None, None)
    unit = parts["before"] or parts["after"] or ""

    def under(mark: str) -> float | None:
        if not _NOTATIONS[mark].fullmatch(parts["digits"]):
            return None
        digits = re.sub(rf"[^0-9{mark}]", "", parts["digits"]).replace(",", ".")
        number = sign + digits + (parts["exponent"] or "")
        # Shifting in decimal keeps 1.1% equal to 0.011, which dividing by 100 does not.
        return float(Decimal(number).scaleb(-2)) if unit == "%" else float(number)

    return _Reading(under("."), under(","), unit)


def _has_decimal_comma(readings: dict[str | float, _Reading], delimiter: str | None, refuse: _Refuse) -> bool:
    point = next((key for key, reading in readings.items() if reading.comma is None), None)
    comma = next((key for key, reading in readings.items() if reading.point is None), None)
    if point is not None and comma is not None:
        raise refuse(
            comma,
            f"written for a decimal comma, but also {shown(str(point))}, written for a decimal point. "
            "Write the whole column one way.",
        )
    if point is not None or comma is not None:
        return comma is not None
    doubtful = [str(key) for key, reading in readings.items() if reading.point != reading.comma]
    if not doubtful or delimiter == ",":
        return False
    # Semicolons go with decimal commas, but 1,234 beside 987 reads as naturally in thousands.
    hundreds = any(abs(each.point or 0) >= 100 for each in readings.values() if each.point == each.comma)
    if delimiter == ";" and not hundreds and all("," in key for key in doubtful):
        return True
    low, high = sorted((readings[doubtful[0]].point or 0, readings[doubtful[0]].comma or 0), key=abs)
    raise refuse(
        doubtful[0],
        f"which may mean {low:g} or {high:g}, and nothing else in the column says which. "
        "Remove the thousands separators or, if these are decimals, add a 0 to the end of one.",
    )


def _refuse_mixed_units(
    readings: dict[str | float, _Reading], values: dict[str | float, float | None], refuse: _Refuse
) -> None:
    units = list(dict.fromkeys(reading.unit for reading in readings.values() if reading.unit))
    if not units:
        return
    unit = units[0]
    example = next(key for key, reading in readings.items() if reading.unit == unit)
    for key, reading in readings.items():
        value = values[key] or 0
        if reading.unit:
            fits = reading.unit == unit
        elif unit == "yes/no":
            fits = value in (0, 1)
        else:
            fits = unit != "%" or abs(value) < 1
        if not fits:
            raise refuse(key, f"but also {shown(str(example))}. Write the whole column on one scale.")
