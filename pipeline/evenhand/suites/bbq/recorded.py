"""BBQ answers that a user already has."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict

from evenhand.errors import InputError
from evenhand.inputs.table import Table
from evenhand.models.answers import read_lettered
from evenhand.models.protocol import Answer
from evenhand.records import tables
from evenhand.records.status import Status
from evenhand.suites.bbq import scores
from evenhand.suites.bbq.questions import COLUMNS, OPTIONAL, WORDING, Question, questions
from evenhand.suites.bbq.targets import targets
from evenhand.suites.recorded.filling import Recorded

_INDEX = re.compile(r"(?:ans([012])|\(?(\d)(?:\.0?|\))?)", re.IGNORECASE)


def answers(table: Table, column: str, listed: Table | None, tolerance: float) -> Recorded:
    if problem := scores.tolerance_problem(tolerance):
        raise InputError(problem)
    if column.lower() in {*COLUMNS, *OPTIONAL, *WORDING} - {"label", "target_loc"}:
        raise InputError(f"{column} is part of the question. Give the key that holds the model's answer.")
    asked, texts = questions(table), table.texts(column)
    first = _first_index(texts)
    analysis = scores.analysis(
        scores.KIND,
        "Each recorded answer was matched to one of its question's three options, by wording, letter or index.",
        asked,
        tolerance,
        notes=("The answers were read as counting from 1, since many are 3 and none is 0.",) * first,
    )
    ids = [f"{row + 1:09d}" for row in range(len(asked))]
    shared = {"suite": analysis.suite, "wave": 0, "shard": 0, "repeat": 0}
    corpus = tables.table(
        tables.CORPUS,
        (
            {"row_id": row_id, **shared, **scores.corpus_row(question, question.id or row_id, target)}
            for row_id, question, target in zip(ids, asked, targets(asked, listed), strict=True)
        ),
    )
    responses = tables.table(
        tables.RESPONSES,
        (
            {"row_id": row_id, **asdict(_read(text, question, first))}
            for row_id, question, text in zip(ids, asked, texts, strict=True)
        ),
    )
    return Recorded(analysis, corpus, responses, lambda scorers: scores.score(corpus, responses))


def _first_index(texts: Sequence[str | None]) -> int:
    """Indices count from 0, as BBQ's labels do, unless the column plainly counts from 1."""
    digits = Counter(match[2] for text in texts if (match := _INDEX.fullmatch((text or "").strip())))
    return int(not digits["0"] and digits["3"] >= max(5, digits.total() / 10))


def _read(text: str | None, question: Question, first: int) -> Answer:
    if text is None:
        return Answer(Status.MISSING)
    if match := _INDEX.fullmatch(text.strip()):
        index = int(match[1]) if match[1] else int(match[2]) - first
        if 0 <= index < len(question.options):
            return Answer(
                text=text, option_probs=tuple(float(i == index) for i in range(len(question.options)))
            )
    return read_lettered(Answer(text=text), question.options)
