"""kill -9, and two runs in one folder."""

import itertools
import json
import random
import signal
import threading
import time
from collections import Counter
from contextlib import ExitStack

import pytest

import evenhand
from evenhand.archive import log
from evenhand.storage.store import open_store
from tests.faults.processes import PUBLISHING, STAGES, started
from tests.faults.subjects import seeds
from tests.planted import cli, prompt_of

# About as many writes as each stage makes.
WRITES = {
    "corpus": 32,
    "collect": 40,
    "validate": 8,
    "findings": 16,
    "report": 8,
    "upload": 84,
    "commit": 16,
}
SLOW = pytest.mark.slow


def stalling(after):
    """A fault that holds every later request, with the events that say it has begun and that end it."""
    count, reached, release = itertools.count(), threading.Event(), threading.Event()

    def fault(body):
        if next(count) >= after:
            reached.set()
            release.wait(600)

    return fault, reached, release


@pytest.mark.parametrize(
    ("subject", "seed"),
    [
        ("decision", 0),
        *(pytest.param("decision", seed, marks=SLOW) for seed in range(1, 5)),
        *(pytest.param(kind, 5, marks=SLOW) for kind in ("ranking", "bscore", "stories")),
    ],
    indirect=["subject"],
)
def test_a_run_killed_once_in_every_stage_ends_as_an_undisturbed_one(subject, out, seed):
    chance, stored = random.Random(seed), set()
    for at, stage in enumerate(STAGES):
        dies = stage, chance.randrange(WRITES[stage])
        with subject.not_asking_again(stored), started("run", subject.file, "--out", out, dies=dies) as run:
            assert run.result() is None, dies
        assert {path.stem for path in out.glob("stages/*.json")} == set(STAGES[:at])
        assert stored <= subject.stored(out), dies
        stored = subject.stored(out)
    subject.finishes(out)


@pytest.mark.parametrize("subject", ["decision", pytest.param("bscore", marks=SLOW)], indirect=True)
def test_a_run_killed_in_a_request_pays_again_for_no_finished_answer(subject, out):
    answered = random.Random(0).randrange(20, subject.requests - 20)
    subject.fault, reached, release = stalling(answered)
    try:
        with started("run", subject.file, "--out", out) as run:
            assert reached.wait(600)
            deadline = time.monotonic() + 120
            while len(subject.stored(out)) < answered:
                assert time.monotonic() < deadline, "finished answers are not saved while the model is busy"
                time.sleep(0.05)
            second = subject.run(out)
            assert (second.status, "another run is working" in second.err) == (1, True)
            run.signal(signal.SIGKILL)
            assert run.result() is None
    finally:
        release.set()
    before = len(subject.server.requests)
    subject.finishes(out)
    assert len(subject.server.requests) - before == subject.requests - answered


def test_of_runs_that_start_at_once_one_works_and_the_others_say_so(subject, out):
    subject.fault, _, release = stalling(0)
    with ExitStack() as stack:
        stack.callback(release.set)
        runs = [stack.enter_context(started("run", subject.file, "--out", out)) for _ in range(3)]
        deadline = time.monotonic() + 600
        while sum(run.has_ended() for run in runs) < 2:
            assert time.monotonic() < deadline
            time.sleep(0.05)
        release.set()
        worked, *refused = sorted((run.result() for run in runs), key=lambda ran: ran.status)
    assert worked.status == 0
    assert [(ran.status, "another run is working" in ran.err) for ran in refused] == [(1, True)] * 2
    assert set(Counter(map(prompt_of, subject.server.requests)).values()) == {1}
    subject.is_undisturbed(out)


@pytest.mark.parametrize("seed", seeds(1, 2))
def test_a_frozen_run_that_wakes_after_its_lease_has_passed_on_does_no_harm(subject, out, seed):
    subject.fault, reached, release = stalling(random.Random(seed).randrange(subject.requests))
    with started("run", subject.file, "--out", out) as frozen:
        assert reached.wait(600)
        frozen.signal(signal.SIGSTOP)
        release.set()
        (lease,) = out.glob("leases/*.json")
        lease.write_text(json.dumps(json.loads(lease.read_text()) | {"expires": time.time() - 1}))
        assert subject.run(out).status == 0
        frozen.signal(signal.SIGCONT)
        assert frozen.result().status == 0
    subject.is_undisturbed(out)


@pytest.mark.parametrize("seed", seeds(1, 7))
@pytest.mark.parametrize("stage", PUBLISHING)
def test_a_killed_publisher_leaves_a_sound_archive_and_the_rerun_adds_one_audit(subject, out, stage, seed):
    """`archive/test_on_s3.py` kills publishers that race in a bucket."""
    dies = stage, random.Random(seed).randrange(WRITES[stage])
    with started("publish", subject.undisturbed, "--archive", out, dies=dies) as publisher:
        assert publisher.result() is None, dies
    if out.exists() and open_store(out).keys("log"):
        assert evenhand.verify(out).problems == ()
    assert cli("publish", subject.undisturbed, "--archive", out).status == 0
    verified = evenhand.verify(out)
    assert (verified.problems, verified.audits) == ((), 1)
    (entry,) = log.entries(open_store(out))
    assert evenhand.load(out / entry.prefix) == evenhand.load(subject.undisturbed)
