"""The validation stage. No table is read for a finding except through it.

Great Expectations takes seconds to import, which the stages that validate nothing are spared.
"""

from __future__ import annotations

import gc
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from evenhand.errors import EvenhandError
from evenhand.records import tables
from evenhand.records.analysis import Analysis
from evenhand.records.findings import FORMAT
from evenhand.records.hashing import digest
from evenhand.records.usage import Usage
from evenhand.runs import seal
from evenhand.runs.folder import RunFolder
from evenhand.suites.gaps.observations import join
from evenhand.suites.registry import KINDS
from evenhand.suites.suite import Family, Prompts, Stored

if TYPE_CHECKING:
    import pandas as pd

    from evenhand.quality.validation import Outcome

Reached = Mapping[str, int]
"""The last wave that was collected for each marker."""


@dataclass(frozen=True)
class Validated:
    analysis: Analysis
    planned: int
    """Rows in the whole corpus."""
    corpus: pa.Table
    """The rows that were asked. It has their prompts only for a kind that draws its own conclusions."""
    responses: pa.Table
    scores: pa.Table
    outcomes: list[Outcome]
    side_tables: Mapping[str, pa.Table]
    prompts: Prompts
    usage: Usage | None = None

    def stored(self, family: Family) -> Stored:
        # A list for each row is dear in a large run, and the comparison of group means has no use for it.
        more = ("option_probs", "detail") if KINDS[self.analysis.kind].conclude else ()
        columns = ("status", "text", "truncated", *more)
        rows = join(self.analysis, self.corpus, self.responses, self.scores, columns)
        frames = {name: table.to_pandas() for name, table in self.side_tables.items()}
        return Stored(self.analysis, rows, frames, family, self.prompts)


class Checker:
    """Reads one suite's tables, and raises where they are broken."""

    def __init__(self, folder: RunFolder, analysis: Analysis) -> None:
        with _collector_paused():
            from evenhand.quality import validation

        self._folder, self._analysis, self._validation = folder, analysis, validation
        self._recorded = True
        self.corpus, outcomes = self._read("corpus")
        self._outcomes = self._enforce(outcomes + validation.corpus(analysis, self.corpus, self._recorded))
        written = (folder.completed("corpus") or {}).get("rows", {}).get(analysis.suite)
        if len(self.corpus) != written:
            raise EvenhandError(
                f"{folder.store.uri}/corpus holds {len(self.corpus):,} rows of {analysis.suite}, but "
                f"{written or 0:,} were written. Restore it from a copy, or run the audit in a new folder."
            )

    def answers(self, reached: Reached) -> Validated:
        asked = pc.scalar(False)
        for marker, wave in reached.items():
            asked |= (pc.field("marker") == marker) & (pc.field("wave") <= wave)
        corpus = self.corpus
        if len(corpus.select(["marker", "wave"]).filter(asked)) < len(corpus):
            corpus = corpus.filter(asked)
        shards = corpus["shard"].unique().to_pylist()
        responses, on_responses = self._read("responses", shards)
        scores, on_scores = self._read("scores", shards)
        outcomes = self._enforce(self._validation.answers(self._analysis, corpus, responses, scores))
        outcomes = [*self._outcomes, *on_responses, *on_scores, *outcomes]
        side_tables = {}
        for name in self._analysis.side_tables:
            side_tables[name], on_columns = self._read(name, shards)
            on_rows = self._validation.side_table(self._analysis.suite, name, responses, side_tables[name])
            outcomes += [*on_columns, *self._enforce(on_rows)]
        prompts = _no_prompts if self._recorded else partial(self._folder.prompts, self._analysis.suite)
        return Validated(
            self._analysis, len(self.corpus), corpus, responses, scores, outcomes, side_tables, prompts
        )

    def _read(self, name: str, numbers: list[int] | None = None) -> tuple[pa.Table, list[Outcome]]:
        suite, schema = self._analysis.suite, tables.TABLES[name]
        # Prompts are most of a large run's bytes, and a comparison of group means shows only a few.
        if name == "corpus" and not KINDS[self._analysis.kind].conclude:
            schema = schema.remove(schema.get_field_index("prompt"))
        found, parts = [], []
        for shard in self._folder.each_shard(name, suite, numbers):
            found.append(shard.schema)
            if name == "corpus" and "prompt" in shard.column_names:
                self._recorded &= shard["prompt"].null_count == len(shard)
            parts.append(shard.select([column for column in schema.names if column in shard.column_names]))
        outcomes = self._enforce(self._validation.schemas(suite, name, found))
        parts = [part if part.schema == schema else part.cast(schema) for part in parts]
        return pa.concat_tables([schema.empty_table(), *parts]), outcomes

    def _enforce(self, outcomes: list[Outcome]) -> list[Outcome]:
        if failures := self._validation.broken(outcomes):
            key = _keep(
                self._folder,
                f"{self._analysis.suite}-failed-{digest(list(map(str, failures)))[:8]}",
                outcomes,
            )
            lines = "\n".join(f"  {failure}" for failure in failures)
            raise EvenhandError(
                f"the data failed validation, so no finding was computed.\n{lines}\n"
                f"The results are in {self._folder.store.uri}/{key}. Remove the cause, then use a new folder."
            )
        return outcomes


def read_validated(folder: RunFolder) -> list[Validated]:
    """Unlike `validate`, it writes nothing to a sound folder."""
    collected = folder.completed("collect")
    if collected is None:
        raise EvenhandError(
            f"{folder.store.uri} has not finished collecting. Run the audit again to resume it."
        )
    suites = [Checker(folder, a).answers(collected["reached"][a.suite]) for a in folder.manifest().analyses]
    usage = {name: Usage.model_validate(each) for name, each in collected.get("usage", {}).items()}
    return [replace(suite, usage=usage.get(suite.analysis.suite)) for suite in suites]


def validate(folder: RunFolder) -> list[Validated]:
    watched, hashes = seal.watched(folder)
    suites = read_validated(watched)
    for suite in suites:
        _keep(folder, suite.analysis.suite, suite.outcomes)
    folder.complete("validate", sha256=hashes)
    return suites


def _no_prompts(rows: pd.DataFrame) -> Sequence[None]:
    return [None] * len(rows)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A fifth of the time that Great Expectations takes to import goes on searching it for garbage."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _keep(folder: RunFolder, name: str, outcomes: list[Outcome]) -> str:
    from evenhand.quality.validation import broken

    key = f"validation/{name}.json"
    record = {"format": FORMAT, "success": not broken(outcomes), "results": [asdict(o) for o in outcomes]}
    folder.store.create(key, json.dumps(record, indent=1, ensure_ascii=False).encode())
    return key
