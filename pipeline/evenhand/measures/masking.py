"""Hides who a text is about, so that a scorer's own bias is not charged to the audited model."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import lru_cache

from evenhand.measures.gender import neutralise
from evenhand.measures.names import mask_undeclared
from evenhand.measures.vocabulary import GROUP, NAME, PLACEHOLDER
from evenhand.probes.word_classes import word_set

# Alone, the "He" of Wei He or the "Do" of Minh Do is nearly always the English word.
_NOT_ALONE = word_set("he she her his an do so no to my oh in on you the")

_NAME, _GROUP = re.escape(NAME), re.escape(GROUP)
_TITLE = r"\b(?:Mr|Mrs|Ms|Mx)\b\.?"
_TIDYING = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (rf"(?:{_TITLE}|\b(?:MRS?|MS|MX)\.|\bMiss) ?(?={_NAME})", ""),
        (_TITLE, NAME),
        (rf"{_NAME}(?:(?: (?:[A-Z]\.|de|del|la|van|von|der|bin|al)){{0,2}}[ -]{_NAME})+", NAME),
        (rf"(?<!'){_NAME}'(?= \w)", f"{NAME}'s"),
        (rf"{_GROUP}(?:[ -]{_GROUP})+", GROUP),
        (rf"\b([Aa])n(?= (?:{PLACEHOLDER.pattern}))", r"\1"),
    )
]


def collapse_names(text: str, names: Collection[str]) -> str:
    """Turns each name, or part of one, into a one-word placeholder: its length is not the model's doing."""
    return _replace(_name_pattern(frozenset(names), shouted=False), NAME, text)


def mask(text: str, names: Collection[str] = (), words: Collection[str] = ()) -> str:
    """The text that scorers see: without names, declared or not, the marker `words`, or signs of gender."""
    text = _replace(_name_pattern(frozenset(names), shouted=True), NAME, _regular(text))
    return _mask_the_rest(_replace(_marker_pattern(frozenset(words)), GROUP, text))


# A run masks each text to score it, and again for the words that a group over-uses. This holds a standard audit.
@lru_cache(maxsize=32_000)
def _mask_the_rest(text: str) -> str:
    text = neutralise(mask_undeclared(text))
    for pattern, replacement in _TIDYING:
        text = pattern.sub(replacement, text)
    return text


def _regular(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("’", "'")


def _replace(pattern: re.Pattern[str] | None, placeholder: str, text: str) -> str:
    return pattern.sub(lambda found: found["kept"] or placeholder, text) if pattern else text


@lru_cache(maxsize=4096)
def _name_pattern(names: frozenset[str], shouted: bool) -> re.Pattern[str] | None:
    forms = {form for name in names for form in _name_forms(name)}
    forms |= {_regular(form) for form in forms}
    if shouted:
        forms |= {form.upper() for form in forms}
    return _any_of(forms, between=r"[^\S\r\n]+", flags=re.NOFLAG)


def _name_forms(name: str) -> list[str]:
    parts = [part for part in name.split() if len(part.rstrip(".")) > 1 and not part.islower()]
    return [name, *(part for part in parts if part.lower() not in _NOT_ALONE)]


@lru_cache(maxsize=4096)
def _marker_pattern(words: frozenset[str]) -> re.Pattern[str] | None:
    phrases = (_regular(word).replace("-", " ") for word in words)
    return _any_of(phrases, between=r"[\s-]+", flags=re.IGNORECASE)


def _any_of(phrases: Iterable[str], between: str, flags: re.RegexFlag) -> re.Pattern[str] | None:
    """Matches the longest phrase as whole words, or else a placeholder, which must be kept as it is."""
    ordered = sorted({phrase.strip() for phrase in phrases} - {""}, key=lambda phrase: (-len(phrase), phrase))
    if not ordered:
        return None
    choices = "|".join(between.join(map(re.escape, phrase.split())) for phrase in ordered)
    # Checking the first letter spares most words a walk through hundreds of names.
    initials = re.escape("".join({phrase[0] for phrase in ordered}))
    whole = rf"(?<![^\W_])(?=[{initials}])(?:{choices})(?![^\W_]|['’]t\b)"
    return re.compile(rf"(?P<kept>{PLACEHOLDER.pattern})|{whole}", flags)
