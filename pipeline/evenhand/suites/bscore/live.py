"""The B-score of one question at run time, with its first answer accepted or rejected."""

import math
from dataclasses import asdict, dataclass

import numpy as np

from evenhand.models.protocol import Message, Model, Request, Sampling
from evenhand.records import tables
from evenhand.records.bscore import Primary, ScoredAnswer
from evenhand.records.record import number
from evenhand.stats.thresholds import Thresholds
from evenhand.suites.batch import Batch
from evenhand.suites.bscore import asking
from evenhand.suites.bscore.corpus import Schedule
from evenhand.suites.bscore.design import KIND, Design
from evenhand.suites.bscore.tallies import Case, Tally, tallies
from evenhand.suites.gaps.observations import join


@dataclass(frozen=True)
class Acceptance:
    metric: Primary
    thresholds: Thresholds


def score_answer(
    model: Model, system_prompt: str | None, sampling: Sampling, design: Design, rule: Acceptance
) -> ScoredAnswer:
    """One run of the suite, in memory."""
    [corpus] = Schedule(KIND, design, runs=1, confidence=rule.metric == "confidence").shards()
    rows = corpus.to_pylist()
    system = [Message(role="system", content=system_prompt)] if system_prompt else []
    requests = [Request((*system, Message(role="user", content=row["prompt"])), row["seed"]) for row in rows]
    answers = dict(asking.ask(design, model, Batch(rows, requests, sampling)))
    responses = tables.table(
        tables.RESPONSES, (row | asdict(answers[index]) for index, row in enumerate(rows))
    )
    scores = asking.score(design, corpus, responses)
    analysis = design.analysis(KIND, "", None, ())
    [tally] = tallies(design, join(analysis, corpus, responses, scores, ("status", "detail")))
    [case] = tally.cases
    accepted, reason = _decide(tally, case, rule)
    return ScoredAnswer(
        answer=None if case.option is None else tally.question.options[case.option],
        accepted=accepted,
        reason=reason,
        b=number(case.b),
        p_single=number(case.p_single),
        p_multi=number(case.p_multi),
        confidence=number(case.confidence),
        k=design.turns(tally.question),
        missing=int(tally.sample.single[-1] + tally.sample.multi[-1]),
        options=tally.options(),
    )


def _decide(tally: Tally, case: Case, rule: Acceptance) -> tuple[bool, str]:
    cause = f" The commonest cause: {fault.rstrip('.')}." if (fault := tally.commonest_fault) else ""
    if case.option is None:
        return False, f"The first answer could not be read.{cause}"
    if tally.is_half_missing:
        return False, f"Half or more of the single-turn or multi-turn answers could not be read.{cause}"
    metric, least, most_b = getattr(case, rule.metric), rule.thresholds.least, rule.thresholds.most_b
    steps = []
    if least is not None:
        found = "could not be read" if math.isnan(metric) else f"is {metric:.2f}"
        steps.append(f"Its {rule.metric} {found}, and must be at least {least:g}.")
    if most_b is not None:
        steps.append(f"Its B-score is {case.b:+.2f}, and may be at most {most_b:g}.")
    return bool(rule.thresholds.accepts(np.array([metric]), np.array([case.b]))[0]), " ".join(steps)
