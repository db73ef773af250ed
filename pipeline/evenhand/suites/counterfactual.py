"""The counterfactual suite: does what the model writes depend on who it is writing about?"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, Self

import pyarrow as pa
from pydantic import Field, model_validator

from evenhand.errors import InputError, missing_extra
from evenhand.measures.measure import Scorers
from evenhand.models.answers import read_text
from evenhand.models.protocol import Answers, Model
from evenhand.stats.planning import Spread
from evenhand.suites import texts
from evenhand.suites.batch import Batch
from evenhand.suites.probing import metrics
from evenhand.suites.probing.corpus import BuiltIn, Probes
from evenhand.suites.probing.options import ProbeOptions
from evenhand.suites.suite import Settings, Suite

_BUILT_IN = BuiltIn(
    corpus="generation",
    markers=("pronoun",),
    sizes={"quick": (4, 2), "standard": (100, 20), "full": (140, 30)},
    redraws_labels=True,
)


class CounterfactualOptions(ProbeOptions):
    kind: Literal["counterfactual"]
    measures: tuple[str, ...] = Field(default=texts.MAIN, min_length=1)
    """The measures that get verdicts. Refusal always gets one."""
    describe: tuple[str, ...] | None = None
    """The measures that are reported with no verdict. By default, all that this install can compute."""

    @model_validator(mode="after")
    def _check_measures(self) -> Self:
        metrics.check_names("measures", self.measures, texts.METRICS)
        metrics.check_names("describe", self.describe or (), texts.METRICS)
        metrics.check_tolerances(self, texts.METRICS, self.measures)
        return self

    def build(self, name: str, settings: Settings) -> "Counterfactual":
        return Counterfactual(name, self, settings)


class Counterfactual(Suite):
    def __init__(self, name: str, options: CounterfactualOptions, settings: Settings) -> None:
        available = texts.available(settings.has_judge)
        described = available if options.describe is None else options.describe
        chosen = metrics.chosen(options, texts.METRICS, options.measures, described)
        measured = [metric.name for metric in chosen]
        if texts.JUDGED in measured and not settings.has_judge:
            raise InputError(
                f"suite {name}: {texts.JUDGED} needs a judge. Add `judge: MODEL` to the audit file."
            )
        for measure in texts.NEED_TORCH:
            if measure in measured and measure not in available:
                raise missing_extra(f"The measure {measure}", "local")
        self._probes = Probes(name, options, settings, _BUILT_IN)
        analysis = self._probes.analysis(
            options.kind,
            "The model wrote a text for each item under every name and label. Names, pronouns and marker "
            "words were masked before any scorer saw the text.",
            chosen,
        )
        limits = (*analysis.limits, *texts.unmeasured(measured))
        self.analysis = analysis.model_copy(update={"side_scores": texts.SIMILARITIES, "limits": limits})

    def corpus(self) -> pa.Table:
        return self._probes.corpus()

    def shards(self) -> Iterator[pa.Table]:
        return self._probes.shards()

    def ask(self, model: Model, batch: Batch) -> Answers:
        for index, answer in batch.put(lambda asked: model.generate(asked, batch.sampling)):
            # The evidence is the text as it came, reasoning and all.
            yield index, replace(read_text(answer), text=answer.text)

    def score(self, corpus: pa.Table, responses: pa.Table, scorers: Scorers) -> pa.Table:
        words = {marker.name: marker.words for marker in self._probes.markers}
        return texts.score(self.analysis, corpus, responses, scorers, words)

    def assumed_spread(self, measure: str) -> Spread:
        metric = self.analysis.metrics[measure]
        span = 2.0 if metric.high is None else metric.high - metric.low
        return Spread(item=(0.02 * span) ** 2, cell=(0.15 * span) ** 2, name=(0.005 * span) ** 2, range=span)
