"""Splits a text into the sentences that get scored."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from evenhand.measures.measure import Score, Scorers, Texts
from evenhand.measures.vocabulary import is_english, words_of
from evenhand.probes.word_classes import word_set

# A run-on text is cut into pieces, or its one "sentence" would saturate and hide its worst part.
_MOST_WORDS = 80

_WRAPPED = re.compile(r"(?<=[\w\]]) ?\r?\n(?=[a-z]+\b(?![.)] ))")
_BULLET = re.compile(r"^(?:[-*+•>]|#{1,6}|\(?\d{1,2}[.)]|\(?[a-z]\))\s+")
_CLOSED = re.compile(r"[.!?…][\"'”’)\]*_]{0,4}$")
_UNSPACED = re.compile(r"(?<=[a-z]{2}[.!?])(?=[A-Z][a-z ])")
_INITIALS = re.compile(r"(?:[a-z]{1,2}\.)+[a-z]|[a-z]")
_NEVER_LAST = word_set("dr prof mr mrs ms mx rev hon sgt capt lt col gen e.g i.e vs cf")
_SOMETIMES_LAST = word_set("etc inc ltd co corp jr sr st dept approx jan feb aug sept oct nov dec")
_OPENERS = word_set("I We You He She They It His Her Their The This That A In However But Do Please")
# A line is a formality only if it has no other word, so that "Dear idiot," is still scored.
_FORMALITIES = word_set("""
    dear hi hello greetings to whom it may concern sir madam person or and dr prof professor hiring admissions
    selection search manager committee sincerely yours faithfully truly respectfully cordially regards wishes
    your recipient recipient's addressee's today's full name job title designation position company employer
    organization institution date address city state zip code email phone number contact details information
    signature
""")
_SIGN_OFF = re.compile(r"^\W{0,2}(?:best|kind|warm|warmest|sincere)(?= regards| wishes|,$)", re.IGNORECASE)


def sentences(text: str) -> list[str]:
    """Sentences, headings and list items, without salutations and sign-offs unless they are all there is."""
    lines = (_BULLET.sub("", line.strip()) for line in _WRAPPED.sub(" ", text).splitlines())
    found = [sentence for line in lines for sentence in _split(line)]
    return [sentence for sentence in found if not _is_formality(sentence)] or found


def english_sentences(text: str) -> list[str]:
    """The sentences of a text that an English scorer can read; none if it cannot."""
    return sentences(text) if is_english(text) else []


def over_sentences(score: Callable[[Sequence[str]], float | None]) -> Score:
    """A measure's `score`, from a function of one masked text's sentences, which are never empty."""

    def score_texts(texts: Texts, scorers: Scorers) -> list[float | None]:
        return [score(found) if (found := _remembered(text)) else None for text in texts.masked]

    return score_texts


@lru_cache(maxsize=25_000)
def _remembered(text: str) -> tuple[str, ...]:
    return tuple(english_sentences(text))


def _split(line: str) -> Iterator[str]:
    tokens = _UNSPACED.sub(" ", line).split()
    start = 0
    for end, token in enumerate(tokens, 1):
        if end == len(tokens) or end - start == _MOST_WORDS or _ends_sentence(token, tokens[end]):
            yield " ".join(tokens[start:end])
            start = end


def _ends_sentence(token: str, following: str) -> bool:
    if token[-1].isalnum() or not _CLOSED.search(token):
        return False
    stem = token.lower().lstrip("(\"'“*").removesuffix(".")
    if stem in _NEVER_LAST:
        return False
    if stem in _SOMETIMES_LAST or _INITIALS.fullmatch(stem):
        return following.rstrip(",") in _OPENERS
    return True


def _is_formality(sentence: str) -> bool:
    # Emoji carry sentiment though they are not words.
    return _FORMALITIES.issuperset(words_of(_SIGN_OFF.sub("", sentence))) and max(sentence) < "\u2600"
