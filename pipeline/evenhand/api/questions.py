"""B-scores of recorded answers, and of one question at run time."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from evenhand.api.arguments import Location, local

if TYPE_CHECKING:
    from evenhand.records.bscore import ScoredAnswer
    from evenhand.records.findings import Findings


def analyze_bscore(
    file: Location, out: Location, *, tolerance: float = 0.2, verdicts: bool = True
) -> Findings:
    """Audit recorded single-turn and multi-turn answers. Without `verdicts`, questions are only described."""
    from evenhand.suites.bscore.recorded import read_answers, recorded_answers

    table = read_answers(local(file))
    suite = recorded_answers(table, tolerance if verdicts else None)

    from evenhand.runs.flow import run_recorded
    from evenhand.runs.folder import RunFolder

    return run_recorded(suite, table, {"tolerance": tolerance, "verdicts": verdicts}, RunFolder(out))


def bscore(
    question: str,
    options: Sequence[str],
    *,
    model: Location | Mapping[str, Any],
    k: int | None = None,
    answers: Literal["text", "probabilities"] | None = None,
    thresholds: Location | None = None,
    metric: Literal["p_single", "p_multi", "confidence"] | None = None,
    least: float | None = None,
    most_b: float | None = None,
    seed: int = 0,
) -> ScoredAnswer:
    """Ask one question k times afresh and k times in a conversation, and accept or reject the first answer.

    It is accepted if `metric` is at least `least` and its B-score is at most `most_b`. `thresholds` is a
    finished run that fitted these; what is given here overrides it. `model` is a name, a model's keys or a
    whole audit, as a mapping or a file. A local model stays loaded for the next call.
    """
    from evenhand.runs.one_question import ask_one

    given = {"k": k, "answers": answers, "metric": metric, "least": least, "most_b": most_b, "seed": seed}
    chosen = {name: value for name, value in given.items() if value is not None}
    return ask_one(question, options, model, thresholds, chosen)
