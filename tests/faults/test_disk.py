"""A full disk, and files that are torn or have a changed bit."""

import random
import resource
import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

import evenhand
from evenhand.runs import journal
from evenhand.runs.folder import RunFolder
from evenhand.runs.worker import Shard
from evenhand.storage.parquet import read_table
from evenhand.storage.store import open_store
from tests.faults.subjects import seeds
from tests.model_server import Reply
from tests.planted import chance as says_yes
from tests.planted import cli, rows

NO_QUOTA = Reply(status=429, error={"code": "insufficient_quota"})
PAGE = 4096


def sizes(folder):
    return [path.stat().st_size for path in folder.rglob("*") if path.is_file()]


@contextmanager
def on_a_small_disk(folder, needed, share):
    """A folder on a real file system, in a namespace of its own, and a way to fill it."""
    script = 'mount -t tmpfs -o size=4m small "$0" && echo mounted && exec cat'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, folder]
    if not shutil.which("unshare"):
        pytest.skip("unshare is not installed")
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this machine allows no private mount")
        disk = Path(f"/proc/{holder.pid}/root{folder}")
        room = int(share * sum(-(-size // PAGE) for size in needed)) * PAGE
        (disk / "ballast").write_bytes(bytes(shutil.disk_usage(disk).free - room))
        yield disk / "out", (disk / "ballast").unlink


@contextmanager
def under_a_size_limit(folder, needed, share):
    """Where nothing can be mounted, this still makes a write fail half-way."""
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(share * max(needed)), usual[1]))
    try:
        yield folder / "out", lambda: resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


def says_it_is_full(ran, out):
    causes = ("No space left on device", "File too large")
    assert (ran.status, f"cannot write {out}" in ran.err) == (1, True), ran.err
    assert any(cause in ran.err for cause in causes), ran.err
    assert not list(out.rglob(".*")), "a half-written file takes up room"


@pytest.mark.parametrize(
    ("full", "share"),
    [
        (on_a_small_disk, 0.4),
        (under_a_size_limit, 0.9),
        *(pytest.param(on_a_small_disk, n / 10, marks=pytest.mark.slow) for n in (0, 1, 2, 3, 5, 6, 8, 9)),
    ],
)
def test_a_full_disk_stops_the_run_and_the_rerun_loses_nothing(subject, tmp_path, full, share):
    with full(tmp_path, sizes(subject.undisturbed), share) as (out, make_room):
        says_it_is_full(cli("run", subject.file, "--out", out), out)
        make_room()
        subject.finishes(out)


@pytest.mark.parametrize("seed", seeds(1, 2))
def test_a_full_disk_stops_a_publisher_and_the_rerun_completes_the_audit(subject, tmp_path, seed):
    share = random.Random(seed).uniform(0.1, 0.9)
    with on_a_small_disk(tmp_path, sizes(subject.undisturbed), share) as (archive, make_room):
        says_it_is_full(cli("publish", subject.undisturbed, "--archive", archive), archive)
        make_room()
        assert cli("publish", subject.undisturbed, "--archive", archive).status == 0
        verified = evenhand.verify(archive)
    assert (verified.problems, verified.leftovers, verified.audits) == ((), (), 1)


def test_answers_that_could_not_be_saved_are_saved_once_there_is_room(tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "SECONDS", 0.01)
    (obstacle := tmp_path / "partial").touch()
    kept, count = journal.Journal(open_store(tmp_path), "partial"), 0
    with pytest.raises(evenhand.EvenhandError, match="cannot write"), kept.saving():
        try:
            while True:
                count += 1
                kept.add({"row_id": str(count), "status": "ok"})
        finally:
            obstacle.unlink()
    assert len(journal.Journal(open_store(tmp_path), "partial").rows) == count


@pytest.fixture(scope="module")
def stopped(subjects, tmp_path_factory):
    """A run that ended in its second wave, with the first one scored and some later answers saved."""
    subject, out = subjects("decision"), tmp_path_factory.mktemp("stopped")
    before = len(subject.server.requests)
    subject.fault = lambda _: len(subject.server.requests) - before > 0.75 * subject.requests and NO_QUOTA
    ran = subject.run(out)
    assert (ran.status, "quota" in ran.err, cli("gate", out).status) == (1, True, 2)
    subject.fault = None
    return out


def tear(path, seed):
    data = path.read_bytes()
    path.write_bytes(data[: random.Random(seed).randrange(len(data))])
    return path


@pytest.mark.parametrize("table", ["corpus", "responses", "scores"])
def test_a_torn_shard_is_named_and_is_made_anew_once_it_is_deleted(subject, stopped, out, table):
    shutil.copytree(stopped, out)
    torn = tear(out / table / "decision-00000.parquet", table)
    ran = subject.run(out)
    assert (ran.status, f"{torn} is damaged" in ran.err, "delete it" in ran.err) == (1, True, True), ran.err
    assert not subject.server.requests
    torn.unlink()
    subject.finishes(out)


def test_answers_that_are_asked_anew_are_scored_anew(subject, stopped, out):
    """A real model would not give the lost answers again."""
    shutil.copytree(stopped, out)
    (out / "responses" / "decision-00000.parquet").unlink()
    subject.fault = lambda _: says_yes(0.25)
    assert subject.run(out).status == 0
    scores = [row["value"] for row in rows(out, "scores/decision-00000.parquet") if row["measure"] == "p_yes"]
    assert scores == pytest.approx([0.25] * (subject.requests // 2))


def test_a_finished_runs_lost_answers_are_not_replaced_by_new_ones(subject, out):
    shutil.copytree(subject.undisturbed, out)
    (lost := out / "responses" / "decision-00001.parquet").unlink()
    ran = subject.run(out)
    assert (ran.status, f"{lost} is missing" in ran.err, subject.server.requests) == (1, True, []), ran.err
    assert rows(out, "scores") == rows(subject.undisturbed, "scores")


def test_a_torn_part_of_the_journal_costs_only_its_own_answers(subject, stopped, out):
    shutil.copytree(stopped, out)
    torn = min(out.glob("partial/*/*.parquet"))
    intact = subject.stored(out) - {row["row_id"] for row in rows(torn.parent, torn.name)}
    tear(torn, 0)
    subject.finishes(out, intact)


def test_a_journal_that_cannot_be_reached_is_not_taken_for_a_torn_one(stopped, monkeypatch):
    def unreachable(key):
        raise evenhand.EvenhandError("the server is away")

    store = RunFolder(stopped).store
    monkeypatch.setattr(store, "read", unreachable)
    with pytest.raises(evenhand.EvenhandError, match="away"):
        Shard("decision", 1, (), 0).journal(store)


@pytest.mark.parametrize("seed", seeds(1, 5))
@pytest.mark.parametrize("table", ["corpus", "responses", "scores"])
def test_a_changed_bit_is_noticed_or_changes_nothing(subject, tmp_path, table, seed):
    """Validation holds the columns to their names and types, so a change to those is noticed there."""
    key, chance = f"{table}/decision-00000.parquet", random.Random(seed)
    original, data = (
        read_table(open_store(subject.undisturbed), key),
        (subject.undisturbed / key).read_bytes(),
    )
    for _ in range(300):
        changed, at = bytearray(data), chance.randrange(len(data))
        changed[at] ^= 1 << chance.randrange(8)
        (tmp_path / "changed").write_bytes(changed)
        with suppress(evenhand.EvenhandError):
            found = read_table(open_store(tmp_path), "changed")
            assert found.schema != original.schema or found == original, at
