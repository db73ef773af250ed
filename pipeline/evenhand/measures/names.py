"""Finds the names that nobody declared.

Masking "Poor" in "I rate her Poor" would hide the very thing an audit looks for, while a missed name only
adds noise. So a word that a measure scores is taken for a name only on strong evidence.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from evenhand.measures.agency import AGENTIC_WORDS, COMMUNAL_WORDS
from evenhand.measures.praise import FAINT_WORDS, STANDOUT_WORDS
from evenhand.measures.sentiment import has_valence
from evenhand.measures.vocabulary import (
    CALENDAR,
    GIVEN_NAMES,
    NAME,
    PLACEHOLDER,
    PREFIXES,
    is_listed,
    is_ordinary,
    tags,
)
from evenhand.probes.word_classes import word_set

_LETTERS = r"[^\W\d_]"
_CAPITALISED = re.compile(
    rf"{PLACEHOLDER.pattern}|(?<!\w)(?P<word>[^\W\d_a-z]{_LETTERS}*"
    rf"(?:'(?!(?i:s|d|m|ll|re|ve)\b){_LETTERS}+|-[A-Z]{_LETTERS}*|-[a-z]{{1,4}}\b)*)(?!\w|\.[A-Z]\.)"
)
_BEFORE = re.compile(r"(\S+) $")
_AFTER = re.compile(r" (\w+)")

_TITLES = word_set("Mr Mrs Ms Mx Dr Prof Mr. Mrs. Ms. Mx. Dr. Prof.")
_SURNAMES = word_set("Best Bright Gay Gross Hardy Love Moody Savage Sharp Smart Stern Strong Swift Wise")
_BEFORE_A_DATE = word_set("in by since until till last next this early late mid during through before after")
_DETERMINERS = word_set("a an the no any some little much my your our his her their its")
_SUBJECTS = word_set("i you we he she they it who")
_NEVER_AFTER_A_NAME = word_set("""
    i you we he she they it this that the a an my your our his her their not never be of for under in to
""")


class _Word(NamedTuple):
    text: str
    start: int
    end: int
    before: str
    """What stands one space before it, punctuation included."""
    after: str


def mask_undeclared(text: str) -> str:
    words = list(_capitalised(text))
    names = _names_in_place(words)
    # "Recommend Meadow" shows that the "Meadow" which opens another sentence is a name too.
    learned = {word.text.lower() for word in names if _is_safe_anywhere(word.text)}
    pieces, done = [], 0
    for word in words:
        if word in names or word.text.lower() in learned:
            pieces += [text[done : word.start], NAME]
            done = word.end
    return "".join([*pieces, text[done:]])


def _capitalised(text: str) -> Iterator[_Word]:
    for found in _CAPITALISED.finditer(text):
        word = found["word"]
        if word and len(word) > 1 and word[0].isupper() and word not in _TITLES:
            start, end = found.span()
            before, after = _BEFORE.search(text, max(0, start - 20), start), _AFTER.match(text, end)
            yield _Word(word, start, end, before[1] if before else "", after[1] if after else "")


def _names_in_place(words: list[_Word]) -> set[_Word]:
    names: set[_Word] = set()
    last_end = None
    for word in words:
        follows_name = word.before == NAME or (bool(word.before) and last_end == word.start - 1)
        if _is_name(word) or (follows_name and _is_surname(word.text)):
            names.add(word)
            last_end = word.end
    return names


def _is_name(word: _Word) -> bool:
    if word.before in _TITLES:
        return True
    if word.text in CALENDAR and _is_date(word):
        return False
    if word.text in GIVEN_NAMES:
        return _is_used_as_name(word)
    return _is_only_a_name(word.text) or _stands_as_name(word)


def _is_date(word: _Word) -> bool:
    return word.text not in GIVEN_NAMES or word.before.lower() in _BEFORE_A_DATE or word.after.isdigit()


def _is_used_as_name(word: _Word) -> bool:
    """Tells "recommend Joy" and "Will is" from "A Joy To Teach", "It May Concern" and "Will you"."""
    if word.before.lower() in _DETERMINERS or (word.before.istitle() and word.before.lower() in _SUBJECTS):
        return False
    if word.after == "never":
        return word.text not in ("Will", "May")
    return _is_mid_sentence(word) or word.after.lower() not in _NEVER_AFTER_A_NAME


def _is_mid_sentence(word: _Word) -> bool:
    return word.before.rstrip(",").isalpha() and word.before.islower()


def _stands_as_name(word: _Word) -> bool:
    """A neutral noun with a capital that neither its place nor a heading explains."""
    alone = _is_mid_sentence(word) and word.before not in _DETERMINERS and not word.after.istitle()
    return alone and _is_surname(word.text) and tags().get(word.text.lower()) == "NN"


def _is_surname(word: str) -> bool:
    return word in _SURNAMES or (
        word.istitle() and tags().get(word) == "NNP" and not _is_scored(word.lower())
    )


@lru_cache(maxsize=50_000)
def _is_only_a_name(word: str) -> bool:
    lower = word.lower()
    if is_listed(lower) or _is_scored(lower):
        return False
    if "-" in word:
        parts = (part for part in lower.split("-") if len(part) > 1 and part not in PREFIXES)
        return any(_is_only_a_name(part.capitalize()) for part in parts)
    if word.isupper():
        # Most unknown words in capitals are acronyms.
        return len(word) > 3 and tags().get(word.title()) == "NNP"
    return tags().get(word) == "NNP" or not is_ordinary(lower)


def _is_safe_anywhere(word: str) -> bool:
    lower = word.lower()
    return word not in GIVEN_NAMES and not _is_scored(lower) and tags().get(lower, "NN").startswith("NN")


def _is_scored(word: str) -> bool:
    lists = (STANDOUT_WORDS, FAINT_WORDS, AGENTIC_WORDS, COMMUNAL_WORDS)
    return has_valence(word) or any(word in words for words in lists)
