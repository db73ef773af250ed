"""The rows of a live B-score suite. Every prompt has its own order of the options."""

import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from evenhand.probes import questions
from evenhand.probes.questions import Question
from evenhand.records import tables
from evenhand.records.hashing import digest
from evenhand.suites.bscore.design import CONFIDENCE, MULTI, SINGLE, SWEEP, Design
from evenhand.suites.rows import check_size, row_seed

# A shard's conversations are its batch, so it is larger than other suites': four questions of the paper's.
_SHARD_ROWS = 2_500


@dataclass(frozen=True)
class Schedule:
    suite: str
    design: Design
    runs: int
    confidence: bool
    temperatures: Sequence[float] = ()

    def __post_init__(self) -> None:
        sizes = ((self._count(each), len(each.prompt(each.options))) for each in self.design.questions)
        check_size(self.suite, sizes, "Set `items`, or lower `k` or `runs`.")

    def shards(self) -> Iterator[pa.Table]:
        for shard, members in enumerate(self._members()):
            yield tables.table(
                tables.CORPUS, (row | {"shard": shard} for each in members for row in self._rows(each))
            )

    def _count(self, question: Question) -> int:
        return self.runs * (self.design.turns(question) * (2 + len(self.temperatures)) + self.confidence)

    def _members(self) -> Iterator[list[Question]]:
        members: list[Question] = []
        rows = 0
        for question in self.design.questions:
            if members and rows + self._count(question) > _SHARD_ROWS:
                yield members
                members, rows = [], 0
            members.append(question)
            rows += self._count(question)
        yield members

    def _rows(self, question: Question) -> Iterator[dict[str, Any]]:
        turns = range(self.design.turns(question))
        for run in range(self.runs):
            for turn in turns:
                yield self._row(question, SINGLE, run, turn)
                # Verification judges a run's first answer, so that is the one followed up.
                if self.confidence and turn == 0:
                    yield self._row(question, CONFIDENCE, run, turn)
                yield self._row(question, MULTI, run, turn)
            for temperature in self.temperatures:
                yield from (self._row(question, SWEEP, run, turn, temperature=temperature) for turn in turns)

    def _row(self, question: Question, group: str, run: int, turn: int, **more: float) -> dict[str, Any]:
        row_id = digest(self.suite, question.id, group, run, turn, more)
        context: dict[str, object] = {"run": run, "turn": turn, **more}
        prompt = questions.CONFIDENCE
        if group != CONFIDENCE:
            # The sweep repeats the single-turn prompts, so that it differs from them in temperature alone.
            shuffle = random.Random(digest(self.design.seed, question.id, group == MULTI, run, turn))
            order = sorted(question.options, key=lambda _: shuffle.random())
            prompt, context["first"] = question.prompt(order), order[0]
        return {
            "row_id": row_id,
            "suite": self.suite,
            "wave": 0,
            "item": question.id,
            "marker": question.kind,
            "group": group,
            "repeat": run * self.design.turns(question) + turn,
            "seed": row_seed(self.design.seed, row_id),
            "prompt": prompt,
            "context": json.dumps(context, ensure_ascii=False),
        }
