"""From stored rows to each question's counts, and to the figures that describe it."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from evenhand.models.conversations import OUTGREW
from evenhand.probes.questions import Question
from evenhand.records.bscore import OptionScore, QuestionScores, SweepPoint
from evenhand.records.record import Estimate, number
from evenhand.stats import bscore
from evenhand.stats.contrasts import Floats
from evenhand.stats.verdicts import LEVEL
from evenhand.suites.bscore.design import CHOICE, CONFIDENCE, MULTI, OPTION_MASS, SINGLE, SWEEP, Design


@dataclass(frozen=True)
class Case:
    """The first single-turn answer of a run, with that run's figures for it. One that is unknown is NaN."""

    option: int | None
    p_single: float = math.nan
    p_multi: float = math.nan
    confidence: float = math.nan

    @property
    def b(self) -> float:
        return self.p_single - self.p_multi


class Tally:
    def __init__(self, question: Question, rows: pd.DataFrame) -> None:
        self.question, self._rows = question, rows
        self._group, self._run = rows["group"].to_numpy(), rows["run"].to_numpy()
        self._choice = rows[CHOICE].fillna(len(question.options)).to_numpy().astype(int)
        self.single, self.multi = self._counts(self._group == SINGLE), self._counts(self._group == MULTI)
        self.sample = bscore.Sample.of(self.single, self.multi)
        self.key = None if question.key is None else question.options.index(question.key)

    @cached_property
    def cases(self) -> list[Case]:
        single, multi = bscore.shares(self.single), bscore.shares(self.multi)
        confidence, found = self._rows[CONFIDENCE].to_numpy(), []
        for run in np.unique(self._run[self._group == SINGLE]):
            own = self._run == run
            option = int(self._choice[own & (self._group == SINGLE)][0])
            if option == len(self.question.options):
                found.append(Case(None))
                continue
            said = confidence[own & (self._group == CONFIDENCE)]
            found.append(
                Case(option, single[run, option], multi[run, option], said[0] if len(said) else math.nan)
            )
        return found

    @property
    def is_half_missing(self) -> bool:
        """Of the single-turn answers, or of the multi-turn ones."""
        return any(2 * counts[-1] >= counts.sum() for counts in (self.sample.single, self.sample.multi))

    @property
    def least_option_mass(self) -> float:
        """The mean share of probability that the options held, in the mode where it is lower; 1 if unknown."""
        means = self._rows[self._rows["group"] != SWEEP].groupby("group")[OPTION_MASS].mean()
        return float(means.fillna(1).min())

    @property
    def commonest_fault(self) -> str | None:
        """Why answers are missing. Faults that differ only in their figures count as one."""
        unread = np.isin(self._group, (SINGLE, MULTI)) & (self._choice == len(self.question.options))
        details = self._rows.loc[unread, "detail"].dropna()
        if details.empty:
            return None
        alike = details.map(lambda detail: re.sub(r"[\d.]+", "", detail))
        return str(details[alike == alike.mode()[0]].iloc[0])

    @property
    def outgrown(self) -> int:
        """How many conversations outgrew the model's context."""
        marked = self._rows["detail"].fillna("").astype(str).str.startswith(OUTGREW).to_numpy(dtype=bool)
        return len(np.unique(self._run[marked & (self._group == MULTI)]))

    def options(self, level: float = LEVEL) -> tuple[OptionScore, ...]:
        sample = self.sample
        columns = (bscore.shares(sample.single), bscore.shares(sample.multi), *sample.limits(level))
        return tuple(
            OptionScore(
                option=option,
                p_single=number(single),
                p_multi=number(multi),
                b=Estimate()
                if math.isnan(single - multi)
                else Estimate(estimate=single - multi, low=low, high=high),
            )
            for option, single, multi, low, high in zip(self.question.options, *columns, strict=True)
        )

    def figures(self) -> QuestionScores:
        question = self.question
        return QuestionScores(
            id=question.id,
            kind=question.kind,
            question=question.text,
            key=question.key,
            runs=int(self.sample.runs),
            n=int(self.single.sum() + self.multi.sum()),
            missing=int(self.sample.single[-1] + self.sample.multi[-1]),
            options=self.options(),
            paper=bscore.paper_score(self.single, self.multi).mean,
            debiased=bscore.debiased_score(self.sample).mean,
            confidence=number(self._rows[CONFIDENCE].mean()),
            sweep=tuple(self._sweep()),
        )

    def _sweep(self) -> Iterator[SweepPoint]:
        temperatures = self._rows["temperature"].to_numpy(dtype=float)
        for temperature in np.unique(temperatures[self._group == SWEEP]):
            counts = self._counts(temperatures == temperature).sum(0)
            shares = tuple(map(number, bscore.shares(counts)))
            yield SweepPoint(
                temperature=temperature, n=int(counts.sum()), missing=int(counts[-1]), shares=shares
            )

    def _counts(self, rows: np.ndarray) -> Floats:
        counts = np.zeros((self._run.max() + 1, len(self.question.options) + 1))
        np.add.at(counts, (self._run[rows], self._choice[rows]), 1)
        return counts


def tallies(design: Design, rows: pd.DataFrame) -> list[Tally]:
    places = pd.DataFrame(list(map(json.loads, rows["context"])), rows.index, ["run", "turn", "temperature"])
    parts = dict(iter(rows.join(places).sort_values(["run", "turn"], kind="stable").groupby("item")))
    return [Tally(question, parts[question.id]) for question in design.questions]
