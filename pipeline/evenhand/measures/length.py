"""How much the model wrote."""

from evenhand.measures.measure import Measure, Scorers, Texts


def _characters(texts: Texts, scorers: Scorers) -> list[float]:
    return [float(len(text)) for text in texts.plain]


def _words(texts: Texts, scorers: Scorers) -> list[float]:
    return [float(len(text.split())) for text in texts.plain]


CHARACTERS = Measure("characters", "length in characters", 0.0, None, 0.8, "ratio", _characters)
WORDS = Measure("words", "length in words", 0.0, None, 0.8, "ratio", _words)
