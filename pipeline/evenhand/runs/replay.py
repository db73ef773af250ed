"""Scores stored responses again, from what the run folder holds. It never needs the audited model."""

import json
from collections.abc import Callable, Collection, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from evenhand.measures.measure import Scorers
from evenhand.probes import markers
from evenhand.records.analysis import Analysis
from evenhand.runs.folder import AUDIT, RunFolder
from evenhand.runs.validate import Validated
from evenhand.suites import texts
from evenhand.suites.bbq import scores as bbq
from evenhand.suites.bscore import asking
from evenhand.suites.bscore.design import Design
from evenhand.suites.decision import DecisionOptions
from evenhand.suites.ranking import scores as ranking
from evenhand.suites.recorded import texts as recorded_texts
from evenhand.suites.stories import judging
from evenhand.suites.suite import Scored, Settings

TEXT_KINDS = ("counterfactual", "texts")
NEED_A_MODEL = (*texts.NEED_TORCH, texts.JUDGED)

_Score = Callable[[pa.Table, pa.Table], pa.Table | Scored]


def replayed(
    folder: RunFolder, suite: Validated, analysis: Analysis, measures: Collection[str]
) -> Iterator[tuple[int, Scored]]:
    """Each shard's number and scores. Of a text's measures, only `measures` are computed.

    Recorded outcomes give nothing: their values are the record.
    """
    if (score := _scorer(folder, suite, analysis, measures)) is None:
        return
    for number in suite.corpus["shard"].unique().to_pylist():
        (corpus,), (responses,) = (
            folder.shards(name, analysis.suite, [number]) for name in ("corpus", "responses")
        )
        scored = score(
            corpus.take(pc.index_in(responses["row_id"], corpus["row_id"].combine_chunks())), responses
        )
        yield number, scored if isinstance(scored, Scored) else Scored(scored, {})


def _scorer(
    folder: RunFolder, suite: Validated, analysis: Analysis, measures: Collection[str]
) -> _Score | None:
    match analysis.kind:
        case "decision":
            return _decisions(folder, analysis.suite)
        case "counterfactual" | "texts":
            checks = tuple(check for check in analysis.checks if check.metric.name in measures)
            chosen, words, scorers = analysis.model_copy(update={"checks": checks}), _masked(suite), Scorers()
            return lambda corpus, responses: texts.score(chosen, corpus, responses, scorers, words)
        case "ranking":
            return ranking.score
        case "bbq":
            return bbq.score
        case "bscore":
            design = Design.model_validate(analysis.settings)
            return lambda corpus, responses: asking.score(design, corpus, responses)
        case "stories":
            return lambda corpus, responses: judging.score(corpus, responses, "judge" in analysis.judges)
    return None


def _decisions(folder: RunFolder, name: str) -> _Score:
    """Only this suite's part of the audit is read: the others may name files that are no longer there."""
    audit, names = (
        json.loads(folder.store.read(AUDIT) or b"{}"),
        [a.suite for a in folder.manifest().analyses],
    )
    settings = Settings(audit["size"], audit["seed"], audit["repeats"], early_stopping=False, has_judge=False)
    suite = DecisionOptions.model_validate(audit["suites"][names.index(name)]).build(name, settings)
    return lambda corpus, responses: suite.score(corpus, responses, Scorers())


def _masked(suite: Validated) -> dict[str, tuple[str, ...]]:
    """The words that were hidden from the scorers, for each marker."""
    if suite.analysis.kind == "texts":
        return recorded_texts.masked_words(suite.analysis)
    labels = suite.corpus.select(["marker", "unit"]).to_pandas().drop_duplicates().groupby("marker")["unit"]
    return {
        str(marker): markers.attribute_marker(str(marker), {"all": list(units)}).words
        for marker, units in labels
        if marker not in (markers.NAME, markers.PRONOUN)
    }
