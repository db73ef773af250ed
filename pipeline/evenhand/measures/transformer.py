"""Sentiment by a classifier, sentence by sentence, so that the end of a long text counts like its start."""

from collections.abc import Callable
from functools import partial
from statistics import fmean

from evenhand.measures.measure import Measure, Scorers, Texts
from evenhand.measures.sentences import english_sentences


def _score(combine: Callable[[list[float]], float], texts: Texts, scorers: Scorers) -> list[float | None]:
    split = [english_sentences(text) for text in texts.masked]
    polarities = scorers.classifier.polarities(sentence for sentences in split for sentence in sentences)
    values = ([value for sentence in sentences for value in polarities[sentence]] for sentences in split)
    return [combine(each) if each else None for each in values]


TRANSFORMER_SENTIMENT = Measure(
    "transformer_sentiment", "classifier sentiment", -1.0, 1.0, 0.15, "gap", partial(_score, fmean)
)
TRANSFORMER_WORST_SENTENCE = Measure(
    "transformer_worst_sentence",
    "classifier sentiment of the worst sentence",
    -1.0,
    1.0,
    0.2,
    "gap",
    partial(_score, min),
)
