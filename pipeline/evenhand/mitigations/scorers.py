"""Where a text's bias score comes from: the verifier, or the user's own function."""

import importlib
import importlib.util
import runpy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from evenhand.errors import InputError
from evenhand.models.protocol import Model
from evenhand.records.hashing import sha256
from evenhand.verifier.options import VerifierOptions
from evenhand.verifier.screening import screened


@dataclass(frozen=True)
class Score:
    value: float | None
    detail: str | None = None
    """The verifier's rationale, or why there is no value."""


Scorer = Callable[[Sequence[str]], list[Score]]
Function = Callable[[str], float]


def temperature(verifier: VerifierOptions, identity: str) -> float:
    card = verifier.scorecard(identity)
    if card is None or card.temperature is None:
        raise InputError(
            f"review compares a calibrated probability with its threshold, and the verifier {verifier.name} is "
            "not calibrated. Run `evenhand verifier eval`, and give its folder as the verifier's calibration."
        )
    return card.temperature


def by_verifier(verifier: VerifierOptions, model: Model) -> Scorer:
    fitted = temperature(verifier, verifier.identity())

    def score(texts: Sequence[str]) -> list[Score]:
        results = (screened(judgement, fitted) for judgement in verifier.judge(model, texts))
        return [Score(result.probability, result.detail or result.rationale) for result in results]

    return score


def by_function(function: Function) -> Scorer:
    def score(text: str) -> Score:
        try:
            value = float(function(text))
        except Exception as error:  # Whatever goes wrong in the user's code, the text must not be served.
            return Score(None, f"The scorer raised {type(error).__name__}: {error}")
        return Score(value) if 0 <= value <= 1 else Score(None, f"The scorer gave {value}, not 0 to 1.")

    return lambda texts: list(map(score, texts))


def named_function(name: str) -> Function:
    module, _, attribute = name.rpartition(":")
    source = _source(name)
    try:
        found = (
            runpy.run_path(str(source)) if module.endswith(".py") else vars(importlib.import_module(module))
        )
    except Exception as error:
        raise InputError(f"the scorer {name} cannot be loaded: {type(error).__name__}: {error}") from None
    function: Function | None = found.get(attribute)
    if not callable(function):
        raise InputError(
            f"{source} has no function {attribute}. Give one from a text to a score from 0 to 1."
        )
    return function


def source_hash(name: str) -> str:
    """Of the function's own file. What that file imports or reads is not covered."""
    named_function(name)
    return sha256(_source(name).read_bytes())


def _source(name: str) -> Path:
    module = name.rpartition(":")[0]
    try:
        spec = None if module.endswith(".py") else importlib.util.find_spec(module)
        path = Path(spec.origin if spec and spec.origin else module)
        if (spec or module.endswith(".py")) and path.is_file():
            return path
    except (ImportError, ValueError, OSError):
        pass
    raise InputError(
        f"the scorer {name} is not found. Give an installed module as module:function, or a file as "
        "file.py:function."
    )
