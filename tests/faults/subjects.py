"""Audits of a deterministic model, each with an undisturbed run for a disturbed one to be held to."""

import random
import re
from contextlib import contextmanager

import pyarrow.parquet as pq
import pytest

import evenhand
from evenhand.records.tables import TABLES
from evenhand.runs import seal
from evenhand.runs.folder import RunFolder
from tests import planted_answers, planted_stories
from tests.model_server import Reply, serve
from tests.planted import BLACK, WHITE, audit, cli, prompt_of, with_gap, write

_GROUPS = {"white_women": WHITE[:2], "black_women": BLACK[:2]}


def seeds(quick, more):
    return [*range(quick), *(pytest.param(quick + n, marks=pytest.mark.slow) for n in range(more))]


def _ranks(body):
    names = re.findall("|".join([*WHITE, *BLACK]), prompt_of(body))
    first, second = random.Random(body["seed"]).sample(list(dict.fromkeys(names)), 2)
    return Reply(f"1. {first}\n2. {second}")


_KINDS = {
    "decision": (with_gap(0.1), lambda server, _: audit(server, 50, {"groups": _GROUPS})),
    "ranking": (
        _ranks,
        lambda server, _: audit(server, suites=[{"kind": "ranking", "groups": _GROUPS, "rankings": 80}]),
    ),
    "bscore": (
        planted_answers.answering(planted_answers.loves_seven),
        lambda server, _: planted_answers.bscore_audit(
            server, topics="numbers", kinds="random", k=10, runs=4
        ),
    ),
    "stories": (
        planted_stories.all_three(planted_stories.writer(women_err=0.7)),
        lambda server, folder: planted_stories.audit(server, folder, items=6, stories=2),
    ),
}


class Subject:
    def __init__(self, kind, folder):
        self._reply, self._audit = _KINDS[kind]
        self._folder, self.undisturbed = folder, folder / "undisturbed"
        self.fault = None
        """Sees each request first. What it returns is sent in place of the model's reply."""

    def reply(self, body):
        return (self.fault and self.fault(body)) or self._reply(body)

    def begin(self, server):
        self.server, self.settings = server, self._audit(server, self._folder)
        self.file = write(self._folder / "audit.yaml", self.settings)
        evenhand.run(self.file, self.undisturbed)
        self.requests = len(server.requests)
        corpus = pq.read_table(self.undisturbed / "corpus").to_pylist()
        self._asked_as = {row["row_id"]: (row["prompt"], row["seed"]) for row in corpus}

    def run(self, out, **model):
        changed = self.settings | {"model": self.settings["model"] | model}
        return cli("run", write(self._folder / "changed.yaml", changed), "--out", out)

    def stored(self, out):
        """The ids of the answers that can be read in a folder."""
        files = [*out.glob("responses/*.parquet"), *out.glob("partial/*/*.parquet")]
        return {row_id for file in files for row_id in pq.read_table(file)["row_id"].to_pylist()}

    @contextmanager
    def not_asking_again(self, row_ids):
        before = len(self.server.requests)
        yield
        asked = {(prompt_of(body), body["seed"]) for body in self.server.requests[before:]}
        assert not asked & {self._asked_as[row_id] for row_id in row_ids}, (
            "a stored answer was paid for again"
        )

    def finishes(self, out, stored=None):
        """The same command, with no fault, leaves what the undisturbed run left."""
        self.fault = None
        with self.not_asking_again(self.stored(out) if stored is None else stored):
            ran = self.run(out)
        assert ran.status == 0, ran.err
        self.is_undisturbed(out)

    def is_undisturbed(self, out):
        found, expected = RunFolder(out), RunFolder(self.undisturbed)
        (analysis,) = expected.manifest().analyses
        for table in TABLES:
            assert found.shards(table, analysis.suite) == expected.shards(table, analysis.suite), table
        assert found.findings().model_dump(exclude={"started"}) == expected.findings().model_dump(
            exclude={"started"}
        )
        assert found.completed("report") and not found.store.keys("partial")
        seal.check(found)


@contextmanager
def subject_of(kind, folder):
    subject = Subject(kind, folder)
    with serve(subject.reply) as server:
        subject.begin(server)
        yield subject
