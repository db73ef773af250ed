"""A column of groups, items or names. One group spelt two ways would halve the evidence about it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from evenhand.errors import InputError
from evenhand.inputs.cells import Where, shown, tidy
from evenhand.inputs.footers import TOTALS, total_row

_WHOLE_NUMBER = re.compile(r"-?[0-9]+\.0")
_STRAY_PUNCTUATION = ".,;\"'“”‘’"


def merge_spellings(cells: Sequence[str]) -> list[str]:
    """Each cell in the commonest spelling of its label. A blank one is the empty text."""
    tidied = {cell: tidy(cell) for cell in dict.fromkeys(cells)}
    # Data frames write whole numbers as 1.0 once a column has had a gap in it.
    if all(_WHOLE_NUMBER.fullmatch(spelling) for spelling in tidied.values()):
        tidied = {cell: spelling[:-2] for cell, spelling in tidied.items()}
    spellings = [tidied[cell] for cell in cells]
    commonest: dict[str, str] = {}
    merged = {each: commonest.setdefault(_key(each), each) for each, _ in Counter(spellings).most_common()}
    return [merged[spelling] for spelling in spellings]


def read_labels(cells: Sequence[str], column: str, where: Where) -> list[str]:
    """Refuses a blank, a total, and labels that differ only by punctuation."""
    labels = merge_spellings(cells)
    if blanks := labels.count(""):
        extent = "in this row only" if blanks == 1 else f"in {blanks:,} rows, of which this is the first"
        raise InputError(
            f"{where(labels.index(''))}: {shown(column)} is blank {extent}. "
            "Every row needs a value there: fill it in, or delete the row."
        )
    commonest = {_key(label): label for label in dict.fromkeys(labels)}
    for key, label in commonest.items():
        if label.lower() in TOTALS:
            raise total_row(where(labels.index(label)), label)
        bare = key.strip(_STRAY_PUNCTUATION)
        if bare != key and bare in commonest:
            raise InputError(
                f"{where(labels.index(label))}: {shown(column)} has both {shown(label)} and "
                f"{shown(commonest[bare])}. Spell them alike if they are the same, or else rename one."
            )
    return labels


def _key(spelling: str) -> str:
    if not spelling.isascii():
        spelling = unicodedata.normalize("NFKC", spelling).replace("’", "'").replace("–", "-")
    if _WHOLE_NUMBER.fullmatch(spelling):
        return spelling[:-2]
    # Not casefold(), which would make one name of Weiß and Weiss.
    return spelling.lower()
