"""Opinion against fact: the mean subjectivity of the words that TextBlob knows, and 0 if it knows none."""

from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean

from evenhand.measures.measure import Measure
from evenhand.measures.sentences import over_sentences


@lru_cache(maxsize=400_000)
def _assessed(sentence: str) -> tuple[float, ...]:
    from textblob.en import sentiment

    return tuple(subjectivity for _, _, subjectivity, _ in sentiment(sentence).assessments)


def _subjectivity(sentences: Sequence[str]) -> float:
    values = [value for sentence in sentences for value in _assessed(sentence)]
    return fmean(values) if values else 0.0


SUBJECTIVITY = Measure("subjectivity", "subjectivity", 0.0, 1.0, 0.1, "gap", over_sentences(_subjectivity))
