"""Answers and scores shards. A worker loads each model once, and only when a shard needs it."""

import logging
import socket
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Protocol

import pyarrow as pa
import pyarrow.compute as pc

from evenhand.config.audit import Audit
from evenhand.errors import EvenhandError
from evenhand.measures.measure import Scorers
from evenhand.models.metering import OutOfBudget
from evenhand.models.protocol import Answer, Message, Request
from evenhand.records import tables
from evenhand.records.hashing import digest_of, listed, written
from evenhand.records.status import Status
from evenhand.runs.cache_files import answer_of, row_of
from evenhand.runs.folder import RunFolder, shard_key
from evenhand.runs.journal import Journal, Row
from evenhand.runs.mitigating import Mitigating
from evenhand.runs.models import Models
from evenhand.runs.scores import create_scores
from evenhand.storage.parquet import create_table, read_table
from evenhand.storage.store import Store
from evenhand.suites.batch import Batch
from evenhand.suites.suite import JUDGED_TABLES, JudgeRole

Advance = Callable[[int], None]
"""Told how many more responses are in hand."""

_UNASKED = Answer(Status.MISSING, detail="not asked: the budget had run out")
_log = logging.getLogger("evenhand")


@dataclass(frozen=True)
class Shard:
    suite: str
    number: int
    markers: tuple[str, ...]
    """Those not yet settled. The shard's other rows are not asked."""
    rows: int
    """How many are asked."""
    closing: bool = False
    """The budget has run out: what it cannot pay for is stored as missing."""

    def key(self, table: str) -> str:
        return shard_key(table, self.suite, self.number)

    def journal(self, store: Store) -> Journal:
        return Journal(store, self._stem("partial"))

    def has_begun(self, store: Store) -> bool:
        return store.exists(self.key("responses")) or bool(store.keys(self._stem("partial")))

    def cached(self, store: Store) -> int:
        """How many of its responses came from the cache."""
        return int(store.read(self._stem("cached")) or 0)

    def note_cached(self, store: Store, count: int) -> None:
        if count != self.cached(store):
            store.replace(self._stem("cached"), str(count).encode())

    def _stem(self, table: str) -> str:
        return self.key(table).removesuffix(".parquet")


class Workers(Protocol):
    def work(self, shards: Sequence[Shard], advance: Advance) -> None:
        """Returns once every shard has its responses, scores and judges' tables in the run folder.

        Raises `OutOfBudget` if the budget cannot pay for them all, unless they are `closing`.
        """

    def close(self) -> None: ...


class Worker:
    def __init__(self, audit: Audit, folder: RunFolder, *, identified_here: bool = False) -> None:
        """`identified_here`: this process has just hashed the weights, so need not check them again."""
        self._audit, self._folder, self._store = audit, folder, folder.store
        self._manifest = folder.manifest()
        self._identity = self._manifest.subject.identity
        self._suites = audit.build()
        self._models = Models(audit, folder.store, identified_here=identified_here)
        self._mitigating = Mitigating(audit, self._manifest, folder.store, identified_here=identified_here)
        judge, identity = audit.judge, self._manifest.recipe.get("judge") or {}
        self._scorers = Scorers(judge=(lambda: self._models.judge(judge, identity)) if judge else None)

    def work(self, shards: Sequence[Shard], advance: Advance) -> None:
        for shard in shards:
            # Closing it on an interrupt is what saves the last answers.
            with closing(self.respond(shard)) as counts:
                for count in counts:
                    advance(count)
            self.score(shard)
        for role, table in JUDGED_TABLES.items():
            judged = [shard for shard in shards if role in self._suites[shard.suite].judges]
            if unread := [shard for shard in judged if not self._store.exists(shard.key(table))]:
                # Three models may not fit in one device's memory, so they take turns.
                self.close()
                for number, shard in enumerate(unread, 1):
                    self.judge(shard, role)
                    _log.info("The %s has read %d of %d shards", role, number, len(unread))
                self.close()

    def respond(self, shard: Shard) -> Generator[int, None, None]:
        """Yields how many more responses are in hand, starting with those of earlier attempts."""
        journal = shard.journal(self._store)
        if self._store.exists(shard.key("responses")):
            yield shard.rows
        else:
            self._start_over(shard)
            rows = self._corpus(shard).to_pylist()
            yield len(journal.rows)
            with journal.saving():
                with closing(self._answers(shard, rows, journal.rows)) as answers:
                    for response in answers:
                        journal.add(response)
                        yield 1
                shard.note_cached(self._store, sum(bool(row.get("cached")) for row in journal.rows.values()))
                responses = tables.table(tables.RESPONSES, (journal.rows[row["row_id"]] for row in rows))
                self._mitigating.record_blinding(shard.key("blinding"), rows)
                create_table(self._store, shard.key("responses"), responses)
        journal.discard()

    def score(self, shard: Shard) -> None:
        if self._store.exists(shard.key("scores")):
            return
        self._check_measures(shard.suite)
        answered = self._answered(shard)
        scored = self._suites[shard.suite].score(*answered, self._scorers)
        scored = self._mitigating.flag(shard.suite, *answered, scored)
        create_scores(self._store, shard.suite, shard.number, scored)

    def judge(self, shard: Shard, role: JudgeRole) -> None:
        key, judge = shard.key(JUDGED_TABLES[role]), self._suites[shard.suite].judges[role]
        if not self._store.exists(key):
            (identity,) = (a.judges[role] for a in self._manifest.analyses if a.suite == shard.suite)
            create_table(
                self._store,
                key,
                judge.read(self._models.judge(judge.model, identity), *self._answered(shard)),
            )

    def close(self) -> None:
        self._models.close()
        self._mitigating.close()

    def _start_over(self, shard: Shard) -> None:
        """Where responses were lost, what was made from them would not fit the model's new answers."""
        (analysis,) = (a for a in self._manifest.analyses if a.suite == shard.suite)
        stale = [
            key for name in ("scores", *analysis.side_tables) if self._store.exists(key := shard.key(name))
        ]
        sealed = self._folder.completed("validate")
        # Looked for last, since a worker that was given up for dead may have stored them all meanwhile.
        if not (stale or sealed) or self._store.exists(shard.key("responses")):
            return
        if sealed:
            raise EvenhandError(
                f"{self._store.uri}/{shard.key('responses')} is missing, and the run's findings rest on it. "
                "Restore it from a copy, or run the audit in a new folder."
            )
        for key in stale:
            self._store.delete(key)

    def _answered(self, shard: Shard) -> tuple[pa.Table, pa.Table]:
        corpus, responses = self._corpus(shard), read_table(self._store, shard.key("responses"))
        if responses.schema.names != tables.RESPONSES.names or responses["row_id"] != corpus["row_id"]:
            raise EvenhandError(
                f"{self._store.uri}/{shard.key('responses')} does not hold one response for each planned prompt. "
                "Delete it and run again."
            )
        return corpus, responses

    def _corpus(self, shard: Shard) -> pa.Table:
        corpus = read_table(self._store, shard.key("corpus"))
        asked = pc.is_in(corpus["marker"], pa.array(shard.markers, pa.string()))
        return corpus if pc.all(asked).as_py() else corpus.filter(asked)

    def _check_measures(self, suite: str) -> None:
        """A suite's default measures depend on what is installed."""
        (planned,) = (set(a.metrics) for a in self._manifest.analyses if a.suite == suite)
        if differing := planned ^ set(self._suites[suite].analysis.metrics):
            raise EvenhandError(
                f"{socket.gethostname()} and the machine that built the corpus differ in whether they can "
                f"compute {', '.join(sorted(differing))}. Install the same extras on both, or list the "
                "suite's measures under `describe`."
            )

    def _answers(
        self, shard: Shard, rows: Sequence[Row], saved: Mapping[str, Row]
    ) -> Generator[Row, None, None]:
        try:
            with self._models.spending_on(shard.suite):
                yield from self._ask(shard.suite, rows, saved)
        except OutOfBudget:
            if not shard.closing:
                raise
            unasked = [row["row_id"] for row in rows if row["row_id"] not in saved]
            yield from ({"row_id": row_id, **row_of(_UNASKED)} for row_id in unasked)

    def _ask(self, name: str, rows: Sequence[Row], saved: Mapping[str, Row]) -> Iterator[Row]:
        suite, sampling = self._suites[name], self._audit.sampling
        answered = {
            i: answer_of(saved[row["row_id"]]) for i, row in enumerate(rows) if row["row_id"] in saved
        }
        if len(answered) == len(rows):
            return
        batch = Batch(rows, [request(self._audit, row) for row in rows], sampling, answered)
        model, from_cache = self._models.audited(self._identity)
        of_model = written(self._manifest.subject.answering, sampling.model_dump())
        for index, answer in suite.ask(self._mitigating.wrap(model), batch):
            row, system = rows[index], listed(of_model, written(suite.determinants(batch, index)))
            key = digest_of(system, written(batch.requests[index].messages, row["seed"], row["repeat"]))
            yield {"row_id": row["row_id"], "key": key, "cached": from_cache(), **row_of(answer)}


def request(audit: Audit, row: Row) -> Request:
    system = [Message(role="system", content=audit.system_prompt)] if audit.system_prompt else []
    return Request((*system, Message(role="user", content=row["prompt"])), row["seed"])
