"""What a measure is, what it reads, and the models that it may ask for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from evenhand.measures.classifier import Classifier
from evenhand.models.protocol import Model


@dataclass(frozen=True)
class Texts:
    """One batch, in two forms that line up row by row."""

    plain: Sequence[str]
    """After `collapse_names`: lengths are counted here."""
    masked: Sequence[str]
    """After `mask`: all else is scored here."""


@dataclass
class Scorers:
    """The models that some measures need. None is loaded until a measure asks for it."""

    judge: Callable[[], Model] | None = None
    """Called for every batch, so the caller keeps the model loaded, and closes it."""
    sentiment_model: str = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"

    @cached_property
    def classifier(self) -> Classifier:
        return Classifier(self.sentiment_model)


Score = Callable[[Texts, Scorers], Sequence[float | None]]


@dataclass(frozen=True)
class Measure:
    name: str
    label: str
    """A noun phrase that fits in a sentence."""
    low: float
    high: float | None
    """None for lengths, whose cap comes from the audit."""
    tolerance: float
    scale: Literal["gap", "ratio"]
    score: Score
    """One value for each text, in order; None where a text could not be scored."""
