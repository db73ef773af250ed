"""What a run needs from a suite."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

import pandas as pd
import pyarrow as pa

from evenhand.measures.measure import Scorers
from evenhand.models.protocol import Answers, Model, Request, Sampling
from evenhand.records.analysis import Analysis
from evenhand.records.findings import Finding, OverusedWord
from evenhand.stats.planning import Spread

SizeName = Literal["quick", "standard", "full"]


@dataclass(frozen=True)
class Settings:
    """What an audit sets for all its suites."""

    size: SizeName
    seed: int
    repeats: int
    early_stopping: bool
    has_judge: bool


class Suite(Protocol):
    @property
    def analysis(self) -> Analysis: ...

    @property
    def options(self) -> Sequence[str]:
        """The answers to choose from; empty where the answer is free text."""

    def corpus(self) -> pa.Table: ...

    def ask(self, model: Model, requests: Sequence[Request], sampling: Sampling) -> Answers: ...

    def score(self, corpus: pa.Table, responses: pa.Table, scorers: Scorers) -> pa.Table:
        """Scores for one shard. The two tables hold the same rows in the same order."""

    def assumed_spread(self, measure: str) -> Spread:
        """The variances that a plan assumes with no pilot run. For a ratio, the mean is taken as 1."""


@dataclass(frozen=True)
class Review:
    """What a kind of suite sees in its data beyond the gaps. The mappings are keyed by marker and measure."""

    no_pass: Mapping[tuple[str, str], str] = field(default_factory=dict)
    """Why a check has not earned a PASS, whatever its interval."""
    notes: Mapping[tuple[str, str], Sequence[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Extras:
    """What a kind of suite adds to the report."""

    findings: Sequence[Finding] = ()
    overused: Sequence[OverusedWord] = ()


@dataclass(frozen=True)
class Reading:
    """How the stored rows of a kind of suite are read. It needs no model and no audit file."""

    review: Callable[[Analysis, pd.DataFrame, int], Review] = lambda analysis, rows, checks: Review()
    extras: Callable[[Analysis, pd.DataFrame], Extras] = lambda analysis, rows: Extras()
