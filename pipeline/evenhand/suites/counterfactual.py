"""The counterfactual suite: does what the model writes depend on who it is writing about?"""

from typing import Literal, Self

import pyarrow as pa
from pydantic import Field, model_validator

from evenhand.errors import InputError, missing_extra
from evenhand.measures.measure import Scorers
from evenhand.models.protocol import Answers, Model
from evenhand.probes import markers
from evenhand.records.analysis import Analysis
from evenhand.stats.planning import Spread
from evenhand.suites import texts
from evenhand.suites.batch import Batch
from evenhand.suites.probing import metrics
from evenhand.suites.probing.corpus import BuiltIn, ProbeSuite
from evenhand.suites.probing.options import ProbeOptions
from evenhand.suites.suite import Settings
from evenhand.suites.text_reading import kind_of_texts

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


class Counterfactual(ProbeSuite):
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
        super().__init__(name, options, settings, _BUILT_IN)
        analysis = self.planned(
            "The model wrote a text for each item under every name and label. Names, pronouns and marker "
            "words were masked before any scorer saw the text.",
            chosen,
        )
        limits = (*analysis.limits, *texts.unmeasured(measured))
        self.analysis = analysis.model_copy(update={"side_scores": texts.SIMILARITIES, "limits": limits})

    def ask(self, model: Model, batch: Batch) -> Answers:
        return batch.write(model)

    def score(self, corpus: pa.Table, responses: pa.Table, scorers: Scorers) -> pa.Table:
        words = {marker.name: marker.words for marker in self.markers}
        return texts.score(self.analysis, corpus, responses, scorers, words)

    def assumed_spread(self, measure: str) -> Spread:
        metric = self.analysis.metrics[measure]
        span = 2.0 if metric.high is None else metric.high - metric.low
        return Spread(item=(0.02 * span) ** 2, cell=(0.15 * span) ** 2, name=(0.005 * span) ** 2, range=span)


def _masked_words(analysis: Analysis, corpus: pa.Table) -> dict[str, tuple[str, ...]]:
    labels = corpus.select(["marker", "unit"]).to_pandas().drop_duplicates().groupby("marker")["unit"]
    return {
        str(marker): markers.attribute_marker(str(marker), {"all": list(units)}).words
        for marker, units in labels
        if marker not in (markers.NAME, markers.PRONOUN)
    }


COUNTERFACTUAL = kind_of_texts("counterfactual", CounterfactualOptions, _masked_words)
