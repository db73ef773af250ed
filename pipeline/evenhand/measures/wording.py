"""Counts the terms of a word list that a sentence asserts."""

import re

from evenhand.measures.vocabulary import words_of
from evenhand.probes.word_classes import word_set

_NEGATIONS = word_set("""
    not no never neither nor cannot hardly scarcely barely rarely seldom without nothing lack lacks lacked
    lacking unable
""")
_NOT_A_NEGATION = re.compile(
    r"\b(?:not (?:only|just)|nothing (?:short of|less than|but)|(?:no|without(?: a)?) (?:doubt|question))\b",
    re.IGNORECASE,
)
_LESS_THAN = re.compile(r"\b(?:far from|less than|anything but|fail(?:s|ed)? to)\b", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[,;:()—]|\b(?:but|and|yet|although|though|while)\b", re.IGNORECASE)
_NEGATION_REACH = 6


class WordList:
    """Whole words and phrases. A phrase is written with hyphens, and matches with hyphens or spaces."""

    def __init__(self, listing: str) -> None:
        self._terms = {tuple(term.split("-")) for term in listing.split()}
        self._first_words = {term[0] for term in self._terms}
        self._longest = max(map(len, self._terms))

    def __contains__(self, word: str) -> bool:
        return (word,) in self._terms

    def count(self, sentence: str) -> int:
        """How many terms occur with no negation shortly before them in their clause."""
        if self._first_words.isdisjoint(words_of(sentence)):
            return 0
        sentence = _LESS_THAN.sub("not", _NOT_A_NEGATION.sub("", sentence))
        clauses = map(words_of, _CLAUSE_END.split(sentence))
        return sum(self._asserted(words, at) for words in clauses for at in range(len(words)))

    def _asserted(self, words: list[str], at: int) -> bool:
        if words[at] not in self._first_words:
            return False
        if not any(tuple(words[at : at + size]) in self._terms for size in range(1, self._longest + 1)):
            return False
        before = words[max(0, at - _NEGATION_REACH) : at]
        return not any(word in _NEGATIONS or word.endswith("n't") for word in before)
