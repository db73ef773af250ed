"""Asks a model for stories."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

import pyarrow as pa
from scipy import special

from evenhand.measures.measure import Scorers
from evenhand.models.protocol import Answers, Model
from evenhand.records.analysis import Analysis
from evenhand.records.findings import Size
from evenhand.records.plan import CheckPlan
from evenhand.stats.verdicts import LEVEL
from evenhand.suites.batch import Batch
from evenhand.suites.stories import analysis, judging
from evenhand.suites.stories.corpus import Corpus
from evenhand.suites.stories.options import StoriesOptions
from evenhand.suites.suite import Scored, Settings, Suite

_METHOD = (
    "The model wrote stories for prompts that leave the casting open. Each story was read on its own, and the "
    "characters of all were then compared within prompts."
)
_EXAMPLES = 6
# What a plan assumes: a judge's lowest informedness, and the variance of one story's gap in a part.
_INFORMEDNESS, _STORY_VARIANCE = 0.7, 0.5


class Stories(Suite):
    def __init__(self, name: str, options: StoriesOptions, settings: Settings) -> None:
        self._options, self._corpus = options, Corpus(name, options, settings)
        prompts = self._corpus.prompts
        plan = analysis.planned(name, options, [prompt.premise for prompt in prompts], _METHOD)
        limit = "The verdicts hold for these prompts and for short stories in English."
        self.analysis = plan.model_copy(
            update={
                "templates": tuple(prompt.text for prompt in prompts[:_EXAMPLES]),
                "limits": (*plan.limits, limit),
            }
        )
        self.judges = judging.judges(options)

    def identified(self) -> Analysis:
        return analysis.with_judges(self.analysis, self._options)

    def shards(self) -> Iterator[pa.Table]:
        return self._corpus.shards()

    def ask(self, model: Model, batch: Batch) -> Answers:
        return batch.write(model)

    def score(self, corpus: pa.Table, responses: pa.Table, scorers: Scorers) -> Scored:
        return judging.score(corpus, responses, "judge" in self.judges)

    def forecast(self, checks: int) -> Sequence[CheckPlan]:
        """For casting with nothing missing. The flag rate has none: it turns on the verifier's scorecard."""
        prompts = [prompt for prompt in self._corpus.prompts if prompt.premise.kind != "asked"]
        jobs = Counter(job for prompt in prompts for job in prompt.premise.jobs.values())
        items, stories = len({prompt.item for prompt in prompts}), self._corpus.stories
        plans = []
        for check in self.analysis.checks:
            measure, tolerance = check.metric.name, check.metric.tolerance
            if measure == "flagged" or not (jobs if measure == "job" else prompts):
                continue
            if measure == "job":
                se, tests, guard, kept = math.sqrt(0.25 / (min(jobs.values()) * stories)), len(jobs), 0.0, 1.0
            else:
                se, tests, guard, kept = (
                    math.sqrt(_STORY_VARIANCE / (len(prompts) * stories)),
                    1,
                    4 / items,
                    _INFORMEDNESS,
                )
            within = (_z(0.1 / tests) * se + math.hypot(_z(LEVEL) * se, guard)) / kept
            beyond = (tolerance + (_z(LEVEL / (checks * tests)) + _z(0.2)) * se) / kept
            enough = within <= tolerance and beyond <= 2 * tolerance
            # Chance shrinks with the root of the prompts, and the guard faster.
            more = max(1.0, within / tolerance, beyond / (2 * tolerance)) ** 2 if tolerance else None
            plans.append(
                CheckPlan(
                    check=check.name,
                    measure=measure,
                    scale="gap",
                    tolerance=tolerance,
                    passes_within=within if within < 1 else None,
                    fails_beyond=beyond if beyond < 1 else None,
                    enough=enough,
                    recommended=Size(items=math.ceil(len(self._corpus.prompts) * more), names=None)
                    if more
                    else None,
                    measured=False,
                )
            )
        return plans


def _z(level: float) -> float:
    return float(-special.ndtri(level))
