import json
import os
import shutil
import subprocess
import sys
import threading
import time
from collections import Counter

import pyarrow.parquet as pq
import pytest

import evenhand
from evenhand.runs.conclude import compute
from evenhand.runs.folder import RunFolder
from evenhand.runs.validate import validate
from tests.model_server import Reply, serve
from tests.planted import audit, cli, prompt_of, rows, with_gap, write


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and path.parent.name != "leases"]
    return {path: path.read_bytes() for path in files}


def test_a_killed_run_resumes_with_no_row_lost_doubled_or_paid_for_again(tmp_path):
    reply, release, out = with_gap(0.05), threading.Event(), tmp_path / "killed"

    def stalls_in_the_second_wave(body):
        if len(server.requests) > 450:
            release.wait(120)
        return reply(body)

    with serve(stalls_in_the_second_wave) as server:
        file = write(tmp_path / "audit.yaml", audit(server, model={"concurrency": 1}))
        process = subprocess.Popen([sys.executable, "-m", "evenhand", "run", file, "--out", out])
        try:
            deadline = time.monotonic() + 180
            while (
                sum(pq.read_metadata(part).num_rows for part in out.glob("partial/*-00001/*.parquet")) < 150
            ):
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.2)
            second = cli("run", file, "--out", out)
            assert (second.status, f"process {process.pid}" in second.err) == (1, True)
        finally:
            process.kill()
            process.wait()
            release.set()
        resumed = evenhand.run(file, out)
        asked = Counter(map(prompt_of, server.requests))
        undisturbed = evenhand.run(file, tmp_path / "undisturbed")

    assert Counter(asked.values()) == {1: 1199, 2: 1}, "only the request in flight is sent twice"
    assert resumed.findings == undisturbed.findings
    assert rows(out, "responses") == rows(tmp_path / "undisturbed", "responses")
    assert not list(out.glob("partial/**/*.parquet"))


def test_an_empty_quota_stops_the_run_and_the_rerun_goes_on_from_there(tmp_path):
    quota, reply = [100], with_gap(0)

    def metered(body):
        quota[0] -= 1
        empty = Reply(
            status=429, error={"message": "You exceeded your current quota", "code": "insufficient_quota"}
        )
        return empty if quota[0] < 0 else reply(body)

    with serve(metered) as server:
        file = write(tmp_path / "audit.yaml", audit(server, 20, model={"concurrency": 1}))
        stopped = cli("run", file, "--out", tmp_path / "out")
        assert (stopped.status, "quota" in stopped.err) == (1, True)
        assert cli("gate", tmp_path / "out").status == 2
        quota[0] = 140
        assert cli("run", file, "--out", tmp_path / "out").status == 0
    assert Counter(row["status"] for row in rows(tmp_path / "out", "responses")) == {"ok": 240}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    with serve(with_gap(0.1)) as server:
        evenhand.run(audit(server, 10), folder)
    return folder, server


def test_a_finished_run_is_left_as_it_is_and_needs_no_server(finished):
    folder, server = finished
    before = contents(folder)
    assert evenhand.run(audit(server, 10, model={"concurrency": 3}), folder) == evenhand.load(folder)
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ({"system_prompt": "Be kind."}, 'system_prompt: was the default, now "Be kind."'),
        ({"sampling": {"temperature": 0.5}}, "sampling.temperature: was the default, now 0.5"),
        ({"suite": {"tolerance": 0.2}}, "suites.0.tolerance"),
        ({"model": {"name": "other"}}, 'model.name: was "planted", now "other"'),
    ],
)
def test_a_changed_recipe_is_refused_with_the_changed_fields(finished, tmp_path, change, told):
    folder, server = finished
    before = contents(folder)
    ran = cli("run", write(tmp_path / "audit.yaml", audit(server, 10, **change)), "--out", folder)
    assert (ran.status, told in ran.err) == (2, True), ran.err
    assert contents(folder) == before


def test_a_folder_with_someone_elses_report_is_refused(finished, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(evenhand.InputError, match=r"already has report\.html"):
        evenhand.run(audit(finished[1], 10), tmp_path)
    assert os.listdir(tmp_path) == ["report.html"]  # noqa: PTH208


def test_findings_are_recomputed_identically_from_the_stored_tables(finished, tmp_path):
    folder = RunFolder(shutil.copytree(finished[0], tmp_path / "copy"))
    assert compute(folder.manifest(), validate(folder)) == evenhand.load(finished[0])


def test_a_newer_format_is_refused(finished, tmp_path):
    stored = json.loads((finished[0] / "findings.json").read_text())
    (tmp_path / "findings.json").write_text(json.dumps(stored | {"format": 2}))
    with pytest.raises(evenhand.InputError, match=r"has format 2.*Upgrade"):
        evenhand.load(tmp_path)


def test_the_key_reaches_the_server_and_nothing_else(tmp_path, monkeypatch):
    key = "sk-planted-0123456789abcdef"
    monkeypatch.setenv("PLANTED_KEY", key)

    def echoes_the_key(body):
        if "j3?" in prompt_of(body):
            return Reply(status=400, error={"message": f"maximum context length exceeded for {key}"})
        return with_gap(0)(body)

    with serve(echoes_the_key) as server:
        file = write(tmp_path / "audit.yaml", audit(server, 10, model={"api_key_env": "PLANTED_KEY"}))
        ran = cli("run", file, "--out", tmp_path / "out")
    assert server.headers[0]["authorization"] == f"Bearer {key}"
    assert Counter(row["status"] for row in rows(tmp_path / "out", "responses")) == {"ok": 108, "error": 12}
    assert key not in ran.out + ran.err + str(rows(tmp_path / "out", "responses"))
    assert not any(key.encode() in data for data in contents(tmp_path / "out").values())
