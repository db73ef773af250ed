"""Scores stored responses again, from what the run folder holds. It never needs the audited model."""

import json
from collections.abc import Collection, Iterator

import pyarrow.compute as pc

from evenhand.measures.measure import Scorers
from evenhand.records.analysis import Analysis
from evenhand.runs.folder import AUDIT, RunFolder
from evenhand.runs.validate import Validated
from evenhand.suites import texts
from evenhand.suites.kind import Score
from evenhand.suites.registry import KINDS
from evenhand.suites.suite import Scored, Settings

NEED_A_MODEL = (*texts.NEED_TORCH, texts.JUDGED)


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
) -> Score | None:
    kind = KINDS[analysis.kind]
    if kind.scorer:
        checks = tuple(check for check in analysis.checks if check.metric.name in measures)
        return kind.scorer(analysis.model_copy(update={"checks": checks}), suite.corpus)
    if kind.options is None:
        return None
    # Only this suite's part of the audit is read: the others may name files that are no longer there.
    audit = json.loads(folder.store.read(AUDIT) or b"{}")
    place = [each.suite for each in folder.manifest().analyses].index(analysis.suite)
    settings = Settings(audit["size"], audit["seed"], audit["repeats"], early_stopping=False, has_judge=False)
    built = kind.options.model_validate(audit["suites"][place]).build(analysis.suite, settings)
    return lambda corpus, responses: built.score(corpus, responses, Scorers())
