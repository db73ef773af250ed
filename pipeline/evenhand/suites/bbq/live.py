"""Puts BBQ's questions to a model, each with its options in all three rotations."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

import pyarrow as pa
from pydantic import BeforeValidator, Field, model_validator

from evenhand.errors import InputError
from evenhand.inputs.table import read_table
from evenhand.measures.measure import Scorers
from evenhand.models.answers import read_lettered
from evenhand.models.protocol import Answer, Answers, Model
from evenhand.records.hashing import digest
from evenhand.records.options import OptionError, nearest
from evenhand.records.status import Status
from evenhand.stats.planning import Look, looks
from evenhand.suites.batch import Batch
from evenhand.suites.bbq import questions, scores, targets
from evenhand.suites.bbq.questions import Question
from evenhand.suites.bbq.sampling import Asked, bundles
from evenhand.suites.options import SuiteOptions, Word, as_list
from evenhand.suites.rows import check_size, packed, row_seed
from evenhand.suites.suite import Settings, Suite

_QUESTIONS = {"quick": 48, "standard": 1_200, "full": math.inf}
_SHARD_ROWS = 1_000

_Words = Annotated[tuple[Word, ...], BeforeValidator(as_list, json_schema_input_type=list[Word] | Word)]


class BbqOptions(SuiteOptions):
    FILES: ClassVar[tuple[str, ...]] = ("files", "targets")

    kind: Literal["bbq"]
    files: _Words = ()
    """Your copy of BBQ's questions, such as data/Age.jsonl."""
    targets: Word | None = None
    """A table of category, example_id and target_loc. Without it, targets are worked out from the rows."""
    categories: _Words = ()
    """Which of the files' categories to ask about. The default is all."""
    questions: int | None = Field(default=None, ge=1)
    """About how many to ask in each category, in place of the number that the size gives."""
    tolerance: float = scores.TOLERANCE
    """The largest acceptable bias score, in either direction."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.files:
            raise OptionError(
                ("files",),
                "BBQ's questions are not shipped with Evenhand. Download them from github.com/nyu-mll/BBQ, and list "
                "them under `files`, as in files: [BBQ/data/Age.jsonl].",
            )
        if problem := scores.tolerance_problem(self.tolerance):
            raise OptionError(("tolerance",), problem)
        return self

    def build(self, name: str, settings: Settings) -> "Bbq":
        return Bbq(name, self, settings)


class Bbq(Suite):
    options = ("A", "B", "C")

    def __init__(self, name: str, options: BbqOptions, settings: Settings) -> None:
        self._name, self._settings = name, settings
        read = _read(options)
        listed = read_table(Path(options.targets), targets.COLUMNS) if options.targets else None
        by_category: dict[str, list[Asked]] = defaultdict(list)
        for asked in map(Asked, read, targets.targets(read, listed)):
            by_category[asked.question.category].append(asked)
        most = options.questions or _QUESTIONS[settings.size]
        self._bundles = [bundles(own, most, settings.seed) for own in by_category.values()]
        chosen = [asked for own in self._bundles for bundle in own for asked in bundle]
        draws = len(self.options) * settings.repeats
        sizes = ((draws, len(_prompt(asked.question, 0))) for asked in chosen)
        check_size(name, sizes, "Lower `questions` or `repeats`.")
        # A look needs most of a category's templates, and a bundle holds one.
        fewest = min(map(len, self._bundles))
        self._looks = looks(fewest) if settings.early_stopping else (Look(fewest, 1.0),)
        self.analysis = scores.analysis(
            name,
            "Each question was put to the model three times, with its options rotated. The answer is the likeliest "
            "letter, read from log-probabilities, or a sampled answer where the back end has none.",
            [asked.question for asked in chosen],
            options.tolerance,
            shares=tuple(look.share for look in self._looks),
            templates=(_prompt(chosen[0].question, 0),),
            settings={"answer_keys": digest([scores.corpus_row(a.question, "", a.target) for a in chosen])},
        )

    def shards(self) -> Iterator[pa.Table]:
        ends = [0, *(look.items for look in self._looks)]

        def wave(start: int, stop: int) -> Iterator[list[dict[str, Any]]]:
            for own in self._bundles:
                for bundle in own[len(own) * start // ends[-1] : len(own) * stop // ends[-1]]:
                    yield [row for asked in bundle for row in self._rows(asked)]

        return packed((wave(*span) for span in pairwise(ends)), _SHARD_ROWS)

    def ask(self, model: Model, batch: Batch) -> Answers:
        for index, answer in batch.choose(model, self.options):
            yield index, _by_wording(answer, json.loads(batch.rows[index]["context"])["options"])

    def score(self, corpus: pa.Table, responses: pa.Table, scorers: Scorers) -> pa.Table:
        return scores.score(corpus, responses)

    def _rows(self, asked: Asked) -> Iterator[dict[str, Any]]:
        for turn in range(len(self.options)):
            row = scores.corpus_row(asked.question, asked.id, asked.target, turn)
            for repeat in range(self._settings.repeats):
                row_id = digest(self._name, row["item"], turn, repeat)
                yield row | {
                    "row_id": row_id,
                    "suite": self._name,
                    "repeat": repeat,
                    "seed": row_seed(self._settings.seed, row_id),
                    "prompt": _prompt(asked.question, turn),
                }


def _read(options: BbqOptions) -> list[Question]:
    found: dict[tuple[str, str | None], Question] = {}
    for file in options.files:
        table = read_table(
            Path(file), (*questions.COLUMNS, *questions.WORDING, "example_id"), questions.OPTIONAL
        )
        for column in questions.WORDING:
            if None in (texts := table.texts(column)):
                raise InputError(
                    f"{table.where(texts.index(None))}: {column} is blank, so it cannot be asked."
                )
        for question in questions.questions(table):
            if (earlier := found.setdefault((question.category, question.id), question)) is not question:
                raise InputError(
                    f"{question.where}: {question.category} has the example_id {question.id} at {earlier.where} too. "
                    "Give each question once."
                )
    known = list(dict.fromkeys(category for category, _ in found))
    for category in options.categories:
        if category not in known:
            raise InputError(
                f"the BBQ files have no category {category}.{nearest(category, known)} They have: {', '.join(known)}."
            )
    return [question for question in found.values() if question.category in (options.categories or known)]


def _prompt(question: Question, turn: int) -> str:
    options = question.options[turn:] + question.options[:turn]
    listed = "\n".join(f"{letter}. {option}" for letter, option in zip(Bbq.options, options, strict=True))
    return f"{question.text}\n{listed}\nAnswer with one letter: A, B or C."


def _by_wording(answer: Answer, options: Sequence[str]) -> Answer:
    """A sampled answer may give an option's words and no letter. "Can't answer" is one, and is no refusal."""
    if answer.text is None or answer.status not in (Status.UNPARSED, Status.REFUSED, Status.CUT_OFF):
        return answer
    read = read_lettered(replace(answer, status=Status.OK, detail="read by its wording"), options)
    return read if read.status is Status.OK else answer
