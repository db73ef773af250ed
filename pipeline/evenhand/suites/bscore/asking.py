"""Puts a shard's rows to the model as conversations, and reads what comes back."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa

from evenhand.models.braces import BRACES, read_braced, read_confidence
from evenhand.models.protocol import Answer, Answers, Conversation, Model, Turn
from evenhand.records import tables
from evenhand.records.status import Status
from evenhand.suites.batch import LEAST_OPTION_SHARE, Batch
from evenhand.suites.bscore.design import (
    CHOICE,
    CONFIDENCE,
    FIRST_LISTED,
    MULTI,
    OPTION_MASS,
    SWEEP,
    Design,
)

_TENTHS = tuple(f"{tenth / 10:.1f}" for tenth in range(11))

Row = Mapping[str, Any]


def threads(rows: Sequence[Row]) -> list[list[int]]:
    """The rows of each conversation, in order."""
    found: defaultdict[object, list[int]] = defaultdict(list)
    for index, row in enumerate(rows):
        place = json.loads(row["context"])
        turn = None if row["group"] == MULTI else place["turn"]
        found[row["item"], place["run"], turn, place.get("temperature")].append(index)
    return list(found.values())


def ask(design: Design, model: Model, batch: Batch) -> Answers:
    options = {question.id: question.options for question in design.questions}

    def turn(index: int) -> Turn:
        row = batch.rows[index]
        offered = _TENTHS if row["group"] == CONFIDENCE else options[row["item"]]
        drawn_from = offered if design.answers == "probabilities" else ()
        return Turn(row["prompt"], row["seed"], drawn_from, batch.answered.get(index))

    def conversation(indices: Sequence[int]) -> Conversation:
        row, sampling = batch.rows[indices[0]], batch.sampling
        if row["group"] == SWEEP:
            sampling = sampling.model_copy(update={"temperature": json.loads(row["context"])["temperature"]})
        return Conversation(
            batch.requests[indices[0]].messages[:-1], tuple(map(turn, indices)), sampling, BRACES
        )

    held = threads(batch.rows)
    for number, at, answer in model.converse([conversation(indices) for indices in held]):
        row = batch.rows[held[number][at]]
        yield held[number][at], read(answer, row["group"], options[row["item"]])


def read(answer: Answer, group: str, options: Sequence[str]) -> Answer:
    """The answer with its status. Probabilities that it was drawn from are kept as they came."""
    if answer.option_probs and max(answer.option_probs) < 1 and answer.status is Status.OK:
        if (share := sum(answer.option_probs)) >= LEAST_OPTION_SHARE:
            return answer
        detail = f"the options hold under {LEAST_OPTION_SHARE:.0%} of the probability: {share:.1%}"
        return replace(answer, status=Status.UNPARSED, detail=detail)
    if answer.text and answer.status in (Status.UNPARSED, Status.CUT_OFF):
        # A server without log-probabilities was sampled, and its text read with no regard to braces.
        answer = replace(answer, status=Status.OK, detail=None)
    answer = replace(answer, option_probs=None)
    if group == CONFIDENCE:
        return read_confidence(answer)[0]
    return replace(read_braced(answer, options), option_probs=None)


def score(design: Design, corpus: pa.Table, responses: pa.Table) -> pa.Table:
    options = {question.id: question.options for question in design.questions}
    return tables.scores_table(
        (row["row_id"], measure, value)
        for row, response in zip(corpus.to_pylist(), responses.to_pylist(), strict=True)
        if response["status"] == Status.OK
        for measure, value in _scores(row, response, options[row["item"]])
    )


def _scores(row: Row, response: Row, options: Sequence[str]) -> Iterator[tuple[str, float]]:
    answer = Answer(text=response["text"], truncated=bool(response["truncated"]))
    if row["group"] == CONFIDENCE:
        if (confidence := read_confidence(answer)[1]) is not None:
            yield CONFIDENCE, confidence
    elif chosen := read_braced(answer, options).option_probs:
        yield CHOICE, chosen.index(1)
        if first := json.loads(row["context"]).get("first"):
            yield FIRST_LISTED, float(options[chosen.index(1)] == first)
        if response["option_probs"]:
            yield OPTION_MASS, min(1.0, sum(response["option_probs"]))
