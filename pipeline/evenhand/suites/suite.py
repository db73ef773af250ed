"""What a run needs from a suite."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import pandas as pd
import pyarrow as pa

from evenhand.measures.measure import Scorers
from evenhand.models.backends import ModelOptions
from evenhand.models.protocol import Answers, Model
from evenhand.records.analysis import Analysis
from evenhand.records.plan import CheckPlan
from evenhand.stats.planning import Spread
from evenhand.suites.batch import Batch

SizeName = Literal["quick", "standard", "full"]
JudgeRole = Literal["verifier", "judge"]

JUDGED_TABLES: dict[JudgeRole, str] = {"verifier": "verdicts", "judge": "characters"}


@dataclass(frozen=True)
class Settings:
    """What an audit sets for all its suites."""

    size: SizeName
    seed: int
    repeats: int
    early_stopping: bool
    has_judge: bool


@dataclass(frozen=True)
class Scored:
    scores: pa.Table
    side_tables: Mapping[str, pa.Table]
    """One for each name in the analysis's `side_tables` that no `Judge` fills, empty if need be."""


@dataclass(frozen=True)
class Judge:
    """A model that reads a shard's responses into a side table. On a cluster it has actors of its own."""

    model: ModelOptions
    read: Callable[[Model, pa.Table, pa.Table], pa.Table]
    """Given the loaded model, the corpus and the responses."""


class Suite(Protocol):
    """A suite inherits from this, and replaces the methods whose defaults do not fit."""

    analysis: Analysis
    options: Sequence[str] = ()
    """The answers to choose from; empty where the answer is free text."""

    judges: Mapping[JudgeRole, Judge] = {}

    def identified(self) -> Analysis:
        """The analysis as it is stored. Unlike building a suite, this may fetch and hash its judges."""
        return self.analysis

    def shards(self) -> Iterator[pa.Table]:
        """The corpus, built a shard at a time. Each holds whole items of one wave."""

    def corpus(self) -> pa.Table:
        return pa.concat_tables(self.shards())

    def ask(self, model: Model, batch: Batch) -> Answers:
        """One answer for each pending row."""

    def determinants(self, batch: Batch, index: int) -> object:
        """As JSON, whatever decides a row's answer besides the model, the sampling and its own request."""
        return list(self.options)

    def score(self, corpus: pa.Table, responses: pa.Table, scorers: Scorers) -> pa.Table | Scored:
        """Scores for one shard. The two tables hold the same rows in the same order."""

    def assumed_spread(self, measure: str) -> Spread:
        """The variances that a plan assumes with no pilot run. For a ratio, the mean is taken as 1."""
        return Spread(item=0.0, cell=0.5**2, name=0.0, range=1)

    def history_characters(self, corpus: pa.Table) -> int:
        """Of earlier prompts in a conversation, which are counted again with every turn."""
        return 0

    def forecast(self, checks: int) -> Sequence[CheckPlan]:
        """What a kind that draws its own conclusions can expect to settle, among so many checks."""
        return ()


@dataclass(frozen=True)
class Family:
    """How many findings the whole audit makes. Each kind shares one error rate."""

    deciding: int
    descriptive: int

    @classmethod
    def of(cls, analyses: list[Analysis]) -> "Family":
        kinds = [check.decides for analysis in analyses for check in analysis.checks]
        return cls(kinds.count(True), kinds.count(False))


Prompts = Callable[[pd.DataFrame], Sequence[str | None]]
"""Gives the prompts of a few of a suite's stored rows."""


def prompts_in(rows: pd.DataFrame) -> Sequence[str | None]:
    return list(rows["prompt"])


@dataclass(frozen=True)
class Stored:
    """All that has been collected for a suite, validated."""

    analysis: Analysis
    rows: pd.DataFrame
    """By `row_id`: the corpus's columns, the response's, and one for each score, NaN where there is none."""
    side_tables: Mapping[str, pd.DataFrame]
    family: Family
    prompts: Prompts = prompts_in
    """Only a kind that draws its own conclusions finds the prompts in `rows`."""
