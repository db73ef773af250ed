import os
import pickle
import secrets
import subprocess
import sys
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from botocore.exceptions import ClientError

import evenhand
from evenhand import EvenhandError
from evenhand.archive import log
from evenhand.archive.publish import publish
from evenhand.runs.folder import RunFolder
from evenhand.storage.store import open_store
from tests.archive.faults import Dying
from tests.planted import cli

pytestmark = pytest.mark.usefixtures("checked_once")


@pytest.fixture(autouse=True)
def _server_in_the_environment(s3, monkeypatch):
    for name, value in s3.env.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(scope="module")
def lock_bucket(s3):
    s3.client().create_bucket(Bucket="retained", ObjectLockEnabledForBucket=True)
    return "retained"


@pytest.fixture
def locked(lock_bucket):
    return open_store(f"s3://{lock_bucket}/{secrets.token_hex(6)}")


def place(archive, key):
    bucket, prefix = archive.uri.removeprefix("s3://").split("/")
    return {"Bucket": bucket, "Key": f"{prefix}/{key}"}


@pytest.mark.parametrize(
    ("lock", "rounds"),
    [(False, 1), *(pytest.param(lock, 5, marks=pytest.mark.slow) for lock in (False, True))],
)
def test_eight_publishers_half_of_them_killed_leave_every_acknowledged_audit(
    s3, locked, taken, keys, tmp_path, lock, rounds
):
    archive, trust = locked if lock else s3.store(), keys / "ours.pub"
    (tmp_path / "snapshot").write_bytes(pickle.dumps(taken))
    settings = {"EVENHAND_SIGNING_KEY": str(keys / "ours"), "EVENHAND_RETAIN_DAYS": "1" if lock else ""}
    script = Path(__file__).with_name("publishers.py")
    command = [sys.executable, script, tmp_path / "snapshot", archive.uri, str(rounds)]
    said = subprocess.run(command, env=os.environ | settings, stdout=subprocess.PIPE, text=True, check=True)
    lines = [line.split() for line in said.stdout.splitlines()]
    assert Counter(word for what, word in lines if what == "status") == {"0": 4 * rounds, "-9": 4 * rounds}

    acknowledged = {word for what, word in lines if what == "acknowledged"}
    result = evenhand.verify(archive.uri, trust=trust, save_checkpoint=tmp_path / "kept.json")
    print(f"{len(acknowledged)} acknowledged, {result.audits} committed, {len(result.leftovers)} left over")
    assert (
        result.problems == () and result.leftovers and not any("not looked" in line for line in result.limits)
    )
    assert len(acknowledged) >= 8 * rounds and acknowledged <= {
        entry.audit_id for entry in log.entries(archive)
    }

    copy = open_store(tmp_path / "copy")
    for key in archive.inventory():
        copy.create(key, archive.read(key))
    offline = evenhand.verify(copy.uri, trust=trust, checkpoint=tmp_path / "kept.json")
    assert (offline.ok, offline.audits, offline.leftovers) == (True, result.audits, result.leftovers)


def test_every_object_is_locked_even_a_dead_publishers_and_no_lock_is_shortened(s3, locked, finished):
    with pytest.raises(EvenhandError, match="planted"):
        publish(RunFolder(finished), Dying(locked, "log/"))
    for days in (2, 5, 1):
        assert cli("publish", finished, "--archive", locked.uri, "--retain-days", days).status == 0
    client, now = s3.client(), datetime.now(UTC)
    for key in locked.inventory():
        head = client.head_object(**place(locked, key))
        assert head["ObjectLockMode"] == "COMPLIANCE", key
        assert timedelta(days=5) <= head["ObjectLockRetainUntilDate"] - now <= timedelta(days=6), key
        with pytest.raises(ClientError, match="AccessDenied"):
            client.delete_object(**place(locked, key), VersionId=head["VersionId"])


def test_a_locked_bucket_shows_what_was_hidden_and_where_the_original_is(locked, finished):
    first, _ = (publish(RunFolder(finished), locked, model=model, retain_days=1) for model in "ab")
    version = locked.version(report := f"{first.prefix}/report.html")
    locked.replace(report, b"all is well")
    locked.create(hidden := f"tables/findings/{first.partition}/.more.parquet", b"more")
    locked.delete(newest := "log/0000000001.json")
    locked.delete("receipts/0000000001.json")
    problems = {problem.key: problem.text for problem in evenhand.verify(locked.uri).problems}
    assert set(problems) == {report, hidden, newest} and f"as version {version}" in problems[report]


def test_a_bucket_with_versions_shows_the_gate_that_the_newest_withdrawal_was_deleted(finished, locked):
    evenhand.publish(finished, locked.uri)
    audit_id, terms = (
        log.entries(locked)[0].audit_id,
        {"reason": "r", "approver": "A", "expires": "2999-01-01"},
    )
    waiver = evenhand.waive(audit_id, locked.uri, measure="p_yes", **terms)
    assert evenhand.gate(finished, archive=locked.uri, measures="p_yes") == "WAIVED"
    number = evenhand.withdraw(waiver, locked.uri, reason="a mistake", by="B")
    for key in locked.inventory():
        if key.endswith(f"/{number:010d}.json"):
            locked.delete(key)
    with pytest.raises(EvenhandError, match="may have withdrawn a waiver"):
        evenhand.gate(finished, archive=locked.uri, measures="p_yes")


def test_retention_is_refused_where_the_bucket_has_no_lock(s3, finished, monkeypatch):
    monkeypatch.setenv("EVENHAND_RETAIN_DAYS", "30")
    ran = cli("publish", finished, "--archive", (archive := s3.store()).uri)
    assert (ran.status, "has no Object Lock" in ran.err, archive.keys()) == (2, True, [])
