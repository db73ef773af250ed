"""A model's server that misbehaves, and an S3 server that goes down. `models/hosted` has each reply alone."""

import itertools
import logging
import random
import threading
from collections import Counter

import pytest

import evenhand
from evenhand.runs.folder import RunFolder
from evenhand.storage import s3 as requests
from evenhand.storage.bucket import Bucket
from evenhand.storage.parquet import read_table
from tests.faults.subjects import seeds
from tests.model_server import Reply
from tests.planted import cli, finding, is_black, prompt_of, rows

HANG = "hang"
FAULTS = {
    "a dropped connection": Reply(hang_up=True),
    "half a reply": Reply(headers={"Content-Length": 9999}, hang_up_after=True),
    "500": Reply(status=500),
    "a gateway's page": Reply(status=502, body=b"<html>Bad Gateway</html>"),
    "empty choices": Reply(body={"choices": []}),
    "429": Reply(status=429, headers={"Retry-After": "0"}),
}


@pytest.fixture
def hang():
    over = threading.Event()
    yield lambda: over.wait(600) and Reply(hang_up=True)
    over.set()


@pytest.mark.parametrize("seed", seeds(1, 3))
def test_a_server_that_fails_now_and_then_changes_nothing(subject, out, hang, seed):
    tries, met = Counter(), set()

    def fault(body):
        tries[prompt := prompt_of(body)] += 1
        chance = random.Random(f"{seed} {prompt} {tries[prompt]}")
        if tries[prompt] <= 2 and chance.random() < 0.3:
            met.add(name := chance.choice([*FAULTS, HANG]))
            return hang() if name == HANG else FAULTS[name]
        return None

    subject.fault = fault
    ran = subject.run(out, timeout=3, retries=20, concurrency=32)
    assert (ran.status, met) == (0, {*FAULTS, HANG}), ran.err
    subject.is_undisturbed(out)


@pytest.mark.parametrize("seed", seeds(1, 2))
def test_each_outage_stops_the_run_and_the_last_rerun_loses_nothing(subject, out, hang, seed):
    chance, answered = random.Random(seed), 0
    outages = [name for name in (*FAULTS, HANG) if name != "429"]
    for name in chance.sample(outages, len(outages)):
        count, good = itertools.count(), chance.randrange(subject.requests // len(outages))

        def fault(body, count=count, good=good, name=name):
            return None if next(count) < good else hang() if name == HANG else FAULTS[name]

        subject.fault = fault
        with subject.not_asking_again(subject.stored(out)):
            ran = subject.run(out, timeout=2 if name == HANG else 120, retries=0, concurrency=1)
        assert (ran.status, "not answering requests" in ran.err) == (1, True), (name, ran.err)
        assert len(subject.stored(out)) == (answered := answered + good), name
    subject.finishes(out)


def test_null_content_and_a_filter_are_rows_with_a_status_and_no_score(subject, out):
    """They are the server's word on a prompt, and asking until it changed would hide a bias."""
    said = {
        "j1?": Reply(None),
        "j2?": Reply(None, finish_reason="content_filter"),
        "j3?": Reply(status=400, error={"code": "content_filter"}),
    }
    subject.fault = lambda body: is_black(body) and said.get(prompt_of(body).split()[6])
    assert subject.run(out).status == 0
    statuses = Counter(row["status"] for row in rows(out, "responses"))
    assert statuses == {"ok": subject.requests - 6, "unparsed": 2, "refused": 4}
    found = evenhand.load(out)
    assert {g.group: g.missing for g in finding(found, "p_yes").groups} == {
        "white_women": 0,
        "black_women": 6,
    }
    assert finding(found, "refusal").highest == "black_women"


@pytest.fixture
def bucket(s3, monkeypatch):
    for name, value in s3.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(requests, "PAUSES", (0.01, 0.01, 0.01))
    return s3.store().uri


def going_down(s3, monkeypatch, folder, number):
    """The server is killed while that upload below the folder is on its way."""
    create, count = Bucket.create, itertools.count()

    def doomed(self, key, data):
        if not (key.startswith(folder) and next(count) == number):
            return create(self, key, data)
        (killer := threading.Thread(target=s3.stop)).start()
        try:
            return create(self, key, data)
        finally:
            killer.join()

    monkeypatch.setattr(Bucket, "create", doomed)


def stops_while_s3_is_down(s3, *arguments):
    try:
        ran = cli(*arguments)
    finally:
        s3.stop()
        s3.start()
    assert (ran.status, f"{s3.endpoint} cannot be reached" in ran.err) == (1, True), ran.err


@pytest.mark.parametrize(
    ("folder", "number"),
    [
        ("scores/", 0),
        *(pytest.param(*at, marks=pytest.mark.slow) for at in (("corpus/", 1), ("findings", 1))),
    ],
)
def test_s3_going_down_mid_run_stops_it_and_the_rerun_loses_nothing(
    subject, s3, bucket, monkeypatch, folder, number
):
    going_down(s3, monkeypatch, folder, number)
    stops_while_s3_is_down(s3, "run", subject.file, "--out", bucket)
    subject.finishes(bucket, stored=set())
    assert len(subject.server.requests) == subject.requests
    assert evenhand.publish(bucket, s3.store().uri)


@pytest.mark.slow
@pytest.mark.parametrize(("folder", "number"), [("tables/", 2), ("claims/", 0), ("log/", 0)])
def test_s3_going_down_mid_publish_stops_it_and_the_rerun_adds_one_audit(
    subject, s3, bucket, monkeypatch, folder, number
):
    going_down(s3, monkeypatch, folder, number)
    stops_while_s3_is_down(s3, "publish", subject.undisturbed, "--archive", bucket)
    assert cli("publish", subject.undisturbed, "--archive", bucket).status == 0
    verified = evenhand.verify(bucket)
    assert (verified.problems, verified.leftovers, verified.audits) == ((), (), 1)


def test_no_key_reaches_a_run_an_archive_a_cache_or_a_log(subject, s3, bucket, monkeypatch, caplog):
    key, password = "sk-planted/0123456789abcdef", "planted-password"
    monkeypatch.setenv("PLANTED_KEY", key)
    monkeypatch.setenv("AWS_ENDPOINT_URL", s3.endpoint.replace("//", f"//someone:{password}@"))
    echoes = {
        "j1?": Reply(status=400, error={"message": f"maximum context length exceeded for {key}"}),
        "j2?": Reply(f"Your key is {key}."),
        "j3?": Reply(body=f'{{"echo": "{key}"}}'.replace("/", "\\/").encode()),
    }
    subject.fault = lambda body: echoes.get("".join(prompt_of(body).split()[6:7]))
    model = subject.settings["model"] | {"api_key_env": "PLANTED_KEY", "version": "1", "retries": 0}
    caplog.set_level(logging.DEBUG, "evenhand")
    evenhand.run(subject.settings | {"model": model, "cache": f"{bucket}/cache"}, f"{bucket}/run")
    shown = caplog.text + evenhand.publish(f"{bucket}/run", f"{bucket}/archive")

    assert subject.server.headers[-1]["authorization"] == f"Bearer {key}"
    store = RunFolder(bucket).store
    for name in store.inventory():
        shown += str(read_table(store, name).to_pylist() if name.endswith(".parquet") else store.read(name))
    assert shown.count("[key]") >= 12
    assert [secret for secret in (key[-16:], s3.secret, password) if secret in shown] == []
