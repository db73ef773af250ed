"""The collection stage: wave by wave, until every check is settled, or the corpus or the budget runs out."""

import json
import logging
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from importlib.metadata import version

import pyarrow as pa
import pyarrow.compute as pc

from evenhand.config.audit import Audit
from evenhand.models.metering import OutOfBudget
from evenhand.records.analysis import Analysis
from evenhand.records.usage import Usage
from evenhand.runs.budget import Ledger, ledger_of
from evenhand.runs.cache import is_reusable
from evenhand.runs.folder import RunFolder, shard_key
from evenhand.runs.validate import Checker, Reached
from evenhand.runs.worker import Advance, Shard, Workers
from evenhand.suites.reading import unsettled
from evenhand.suites.suite import Family

Progress = Callable[[str, int], AbstractContextManager[Advance]]
"""Shows one piece of work, given its title and how many responses it has."""

_log = logging.getLogger("evenhand")


def collect(audit: Audit, folder: RunFolder, workers: Workers, progress: Progress) -> None:
    """A rerun passes through the same looks on the stored shards, so it stops where the first run would."""
    manifest = folder.manifest()
    caching = audit.cache is not None and is_reusable(manifest.subject.identity)
    if audit.cache and not caching:
        _log.warning(
            "The cache is not used for %s: a hosted model can change silently. Set model.version to pin it.",
            audit.model.name,
        )
    ledger = ledger_of(audit, folder.store)
    collector = _Collector(folder, workers, progress, Family.of(list(manifest.analyses)), ledger)
    checkers = [Checker(folder, analysis) for analysis in manifest.analyses]
    reached, usage, pace = {}, {}, {}
    for analysis, checker in zip(manifest.analyses, checkers, strict=True):
        name = analysis.suite
        reached[name], shards, cut = collector.suite(analysis, checker)
        cached = sum(shard.cached(folder.store) for shard in shards) if caching else None
        if not cached and (timed := collector.timed.get(name)):
            pace[name] = sum(seconds for seconds, _ in timed) / sum(rows for _, rows in timed)
        if caching or ledger:
            usage[name] = Usage(cached=cached, spent=ledger and ledger.spent(name), cut=cut).model_dump()
    folder.complete("collect", reached=reached, usage=usage, seconds_a_prompt=pace)


@dataclass(frozen=True)
class _Collector:
    folder: RunFolder
    workers: Workers
    progress: Progress
    family: Family
    ledger: Ledger | None
    timed: dict[str, list[tuple[float, int]]] = field(default_factory=dict)
    """By suite, the seconds and prompts of each wave that this attempt asked from first to last."""

    def suite(self, analysis: Analysis, checker: Checker) -> tuple[Reached, list[Shard], tuple[str, ...]]:
        """How far each marker came, the shards that count, and the markers that the budget cut short."""
        markers, waves = analysis.markers, len(analysis.shares)
        reached: dict[str, int] = {}
        counted: list[Shard] = []
        for wave in range(waves):
            rows = checker.corpus.filter((pc.field("wave") == wave) & pc.field("marker").isin(markers))
            shards = [
                Shard(analysis.suite, shard["values"], markers, shard["counts"])
                for shard in pc.value_counts(rows["shard"]).to_pylist()
            ]
            whole = self._wave(analysis, wave, shards, counted)
            # The error rates hold at the planned looks only, so a part of a later wave is not looked at.
            if whole or wave == 0:
                reached |= dict.fromkeys(markers, wave)
                counted += shards
            if not whole:
                _log.warning("%s: the budget cannot pay for wave %d of %d", analysis.suite, wave + 1, waves)
                return reached, counted, markers
            if wave == waves - 1:
                break
            still_open = unsettled(checker.answers(reached).stored(self.family), markers)
            if settled := [marker for marker in markers if marker not in still_open]:
                _log.info("%s: settled after wave %d: %s", analysis.suite, wave + 1, ", ".join(settled))
            stopped = self._stopped_by_another_release(analysis.suite, checker, wave)
            markers = tuple(marker for marker in still_open if marker not in stopped)
            if not markers:
                break
        return reached, counted, ()

    def _stopped_by_another_release(self, suite: str, checker: Checker, wave: int) -> set[str]:
        """Its rules may have settled a marker that these leave open, and stored shards cannot be added to."""
        if self.folder.manifest().evenhand_version == version("evenhand"):
            return set()
        if collected := self.folder.completed("collect"):
            return {marker for marker, last in collected["reached"][suite].items() if last <= wave}
        following = checker.corpus.filter(pc.field("wave") == wave + 1)
        numbers = following["shard"].unique().to_pylist()
        stored = [n for n in numbers if self.folder.store.exists(shard_key("responses", suite, n))]
        planned, asked = following.filter(pc.is_in(following["shard"], pa.array(stored, pa.int64()))), set()
        for responses in self.folder.each_shard("responses", suite, stored):
            own = pc.is_in(planned["row_id"], responses["row_id"])
            asked |= set(planned["marker"].filter(own).unique().to_pylist())
        return set(planned["marker"].unique().to_pylist()) - asked

    def _wave(self, analysis: Analysis, wave: int, shards: Sequence[Shard], earlier: Sequence[Shard]) -> bool:
        """Whether every prompt was asked. The first wave is stored either way, with the rest as missing."""
        store, cut = self.folder.store, f"budget/cut/{analysis.suite}-{wave}.json"
        if not (self.ledger and (store.exists(cut) or self._is_beyond_reach(self.ledger, shards, earlier))):
            title = f"{analysis.suite}, wave {wave + 1} of {len(analysis.shares)}"
            fresh, start = shards and not shards[0].has_begun(store), time.perf_counter()
            try:
                with self.progress(title, _rows(shards)) as advance:
                    self.workers.work(shards, advance)
                if fresh:
                    self.timed.setdefault(analysis.suite, []).append(
                        (time.perf_counter() - start, _rows(shards))
                    )
                return True
            except OutOfBudget:
                pass
        store.create(cut, json.dumps({"wave": wave}).encode())
        if wave == 0:
            self.workers.work([replace(shard, closing=True) for shard in shards], lambda count: None)
        return False

    def _is_beyond_reach(self, ledger: Ledger, shards: Sequence[Shard], earlier: Sequence[Shard]) -> bool:
        """A wave that has not begun is not begun if, at the rate so far, it could not be finished."""
        if not (shards and earlier) or any(shard.has_begun(self.folder.store) for shard in shards):
            return False
        return not ledger.affords(ledger.spend(shards[0].suite) * (_rows(shards) / _rows(earlier)))


def _rows(shards: Sequence[Shard]) -> int:
    return sum(shard.rows for shard in shards)
