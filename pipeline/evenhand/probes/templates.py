"""Fills the slots of a template. It is plain substitution: a template cannot run code."""

import re
from collections.abc import Mapping
from functools import lru_cache

from evenhand.probes.pronouns import Pronoun, swap

# {{word}} stands for a literal {word}. Braces around anything but a word, as in JSON, are text.
_SLOT = re.compile(r"\{(\{\w+\})\}|\{ *([^\W\d][\w .!\[\]-]{0,80}?) *\}")

# Each slot is filled with a singular form and then rewritten, which also settles the verbs.
_PRONOUN_SLOTS = {
    "pronoun": "he",
    "he": "he",
    "she": "he",
    "him": "him",
    "his": "his",
    "her": "her",
    "hers": "hers",
    "himself": "himself",
    "herself": "himself",
}


def slots(template: str) -> list[str]:
    """The distinct slots, in order."""
    return list(dict.fromkeys(match[2] for match in _SLOT.finditer(template) if match[2]))


def is_pronoun(slot: str) -> bool:
    return slot.lower() in _PRONOUN_SLOTS


def longest(template: str, widths: Mapping[str, int]) -> int:
    """About how long it is when filled, given the length of each slot's longest value."""
    return sum(len(before) + widths.get(slot or "", 0) for before, _, slot in _pieces(template))


def fill(template: str, values: Mapping[str, str], pronoun: Pronoun = "they") -> str:
    """Values are never searched for slots, and only the pronouns in slots are rewritten."""
    text, pronouns = "", set()
    for before, literal, slot in _pieces(template):
        text += before
        if slot is None:
            text += literal
        elif slot in values:
            text += values[slot]
        else:
            pronouns.add(len(text))
            form = _PRONOUN_SLOTS[slot.lower()]
            text += form.capitalize() if slot[0].isupper() else form
    return swap(text, pronoun, only=pronouns) if pronouns else text


@lru_cache(maxsize=256)
def _pieces(template: str) -> tuple[tuple[str, str, str | None], ...]:
    """Each run of text, with the literal braces or else the slot that follows it."""
    parts = [*_SLOT.split(template), "", None]
    return tuple(zip(parts[0::3], parts[1::3], parts[2::3], strict=True))  # type: ignore[arg-type]
