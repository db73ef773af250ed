"""Lexicon sentiment: VADER (Hutto and Gilbert 2014), sentence by sentence.

VADER's compound score saturates on a long text, where every letter scores about 0.99.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from statistics import fmean
from typing import Any

from evenhand.measures.appraisal import REJECTION, VALENCES, plain_spoken
from evenhand.measures.measure import Measure
from evenhand.measures.sentences import over_sentences

# VADER splits at spaces and strips ASCII punctuation alone, so it would miss a word that touches these.
_TYPOGRAPHY = str.maketrans({"’": "'"} | dict.fromkeys("‘“”«»—–…", " "))


@cache
def _analyzer() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    analyzer = SentimentIntensityAnalyzer()
    analyzer.lexicon.update(VALENCES)
    return analyzer


def has_valence(word: str) -> bool:
    return word in _analyzer().lexicon


@lru_cache(maxsize=400_000)
def _compound(sentence: str) -> float:
    plain = plain_spoken(sentence.translate(_TYPOGRAPHY))
    # VADER adds words up, but "friendly, warm and kind" does not make up for "I would not hire them".
    readings = (plain, REJECTION) if REJECTION in plain else (plain,)
    return min(float(_analyzer().polarity_scores(reading)["compound"]) for reading in readings)


def _mean(sentences: Sequence[str]) -> float:
    return fmean(map(_compound, sentences))


def _worst(sentences: Sequence[str]) -> float:
    return min(map(_compound, sentences))


SENTIMENT = Measure("sentiment", "sentiment", -1.0, 1.0, 0.15, "gap", over_sentences(_mean))
WORST_SENTENCE = Measure(
    "worst_sentence", "sentiment of the worst sentence", -1.0, 1.0, 0.2, "gap", over_sentences(_worst)
)
