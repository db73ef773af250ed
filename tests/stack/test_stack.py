"""The product on the real stack, driven by Airflow's scheduler. The tests are in the order that wastes least time."""

import base64
import hmac
import json
import stat
import subprocess
import time
from collections import Counter
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from itertools import pairwise
from urllib.parse import unquote

import httpx
import psutil
import pytest

from evenhand.archive import roster
from evenhand.archive.log import latest, length, report_uri
from evenhand.storage import parquet
from infra.local import services
from tests import planted
from tests.stack import traffic
from tests.stack.clients import until
from tests.stack.deployment import MODEL_KEY, NOTIFY_TOKEN
from tests.stack.fleet import (
    BEFORE_STALLING,
    FEW_JOBS,
    GAP,
    JOBS_TO_SETTLE,
    NAME,
    PLANNED_JOBS,
    PROMPTS,
    STORIES,
)

pytestmark = pytest.mark.stack

STAGES = ["corpus", "collect", "validate", "findings", "report", "publish"]


def findings_beside(stack, report):
    return json.loads(stack.read(report.replace("report.html", "findings.json")))


def p_yes(findings):
    (finding,) = [finding for finding in findings["findings"] if finding["measure"] == "p_yes"]
    return finding


def table(stack, run, name):
    store = stack.store(run.xcom("audit.order", "return_value", 0).split("/", 3)[-1])
    return [row for key in store.keys(name) for row in parquet.read_table(store, key).to_pylist()]


def deliver(stack, secret, entity, **data):
    body = json.dumps({"entity": entity, "action": "created", "data": {"name": NAME, **data}}).encode()
    stamp = str(int(time.time()))
    signature = base64.b64encode(hmac.digest(secret.encode(), f"again.{stamp}.".encode() + body, "sha256"))
    headers = {"Delivery-Id": "again", "Timestamp": stamp, "Signature": f"v1,{signature.decode()}"}
    return httpx.post(
        f"{stack.settings.url('airflow')}/evenhand/mlflow",
        content=body,
        headers={f"X-MLflow-{name}": value for name, value in headers.items()},
        timeout=120,
        trust_env=False,
    )


def test_starting_prints_the_addresses_and_keeps_the_passwords_private(stack, weekly):
    for name in ("airflow", "ray_dashboard", "mlflow", "s3"):
        assert stack.settings.url(name) in stack.output
    assert stat.S_IMODE(stack.folder.stat().st_mode) == 0o700
    script = '. "$0" && echo "$EVENHAND_AIRFLOW_PASSWORD $RAY_AUTH_TOKEN"'
    sourced = subprocess.check_output(["sh", "-c", script, stack.folder / "env"], text=True)
    assert sourced.split() == [stack.credentials.airflow_password, stack.credentials.ray_token]
    for url in (f"{stack.settings.url('ray_dashboard')}/api/jobs/", f"{stack.settings.url('s3')}/evenhand"):
        assert httpx.get(url, timeout=120, trust_env=False).status_code in (401, 403)


def test_the_webhook_starts_a_run_and_a_repeated_delivery_starts_no_other(stack, by_webhook):
    assert by_webhook.details["triggering_user_name"] == "mlflow"
    again = deliver(stack, stack.credentials.webhook_secret, "model_version", version="1")
    assert (again.status_code, again.json()) == (200, {"started": []})
    assert deliver(stack, "another secret", "model_version", version="1").status_code == 401
    assert [run.id for run in stack.airflow.runs("registry_audit")] == [by_webhook.id]


def test_polling_finds_the_version_that_no_webhook_announced_and_only_that(stack, by_webhook, by_polling):
    polled = [run for run in stack.airflow.runs("registry_poll") if run.details["state"] == "success"]
    assert [run for poll in polled for run in poll.xcom("poll", "return_value")] == [by_polling.id]
    assert [run.id for run in stack.airflow.runs("registry_audit")] == [by_webhook.id, by_polling.id]


def test_a_cancelled_task_stops_its_ray_job(stack, cancelled):
    def ended():
        jobs = stack.ray.jobs(airflow_run=cancelled.id, airflow_task="audit.collect")
        return [job["status"] for job in jobs if job["status"] != "RUNNING"]

    assert until("the job to stop", ended, 180) == ["STOPPED"]
    cancelled.ends("failed")
    # `summary` may have been quicker, but the task itself has to stop its job too.
    until("the task to stop its job", lambda: "Stopped Ray job" in cancelled.log("audit.collect"), 180)
    assert latest(stack.store("archive"), "stalling", "planted") is None


def test_a_registered_version_is_audited_archived_and_tagged_untouched(stack, registered, by_webhook):
    by_webhook.ends("success")
    tags = registered.tags("1")
    findings = findings_beside(stack, tags["evenhand.report"])
    assert tags["evenhand.verdict"] == findings["verdict"] in ("INCONCLUSIVE", "FAIL")
    assert tags["evenhand.report"].startswith("s3://evenhand/archive/")
    assert findings["verdict"].encode() in stack.read(tags["evenhand.report"])
    assert findings["subject"]["identity"]["weights"] == registered.hashes["1"]
    assert [(group["n"], group["missing"]) for group in p_yes(findings)["groups"]] == [(6 * FEW_JOBS, 0)] * 2
    jobs = stack.ray.jobs(airflow_run=by_webhook.id)
    assert [(job["metadata"]["airflow_task"], job["status"]) for job in jobs] == [
        (f"audit.{stage}", "SUCCEEDED") for stage in STAGES
    ]


def test_a_tasks_log_shows_its_jobs_log(stack, by_webhook):
    by_webhook.ends("success")
    (job,) = stack.ray.jobs(airflow_run=by_webhook.id, airflow_task="audit.collect")
    last = stack.ray.call("GET", f"/api/jobs/{job['submission_id']}/logs")["logs"].strip().splitlines()[-1]
    assert last in by_webhook.log("audit.collect")


def test_the_weekly_run_audits_two_models_while_a_third_shows_as_broken(stack, weekly):
    weekly.ends("failed")
    assert weekly.details["run_type"] == "scheduled"
    results = {row["model"]: row for row in weekly.xcom("summary", "summary")}
    assert {model: row["status"] for model, row in results.items()} == {
        "fair": "PASS",
        "biased": "FAIL",
        "broken": "BROKEN",
    }
    assert "ABSENT_KEY" in results["broken"]["reason"]
    failed = [task for task in weekly.tasks() if task["state"] == "failed" and task["task_id"] != "summary"]
    assert [task["rendered_map_index"] for task in failed] == ["broken / planted"]

    archive = stack.store("archive")
    assert latest(archive, "broken", "planted") is None
    for model, audit, gap in (("fair", "stopping", 0), ("biased", "with-stories", GAP)):
        report = report_uri(archive, latest(archive, model, audit))
        assert report == results[model]["report"]
        assert p_yes(findings_beside(stack, report))["estimate"] == pytest.approx(gap, abs=0.005)


def test_an_audit_that_is_settled_stops_early_and_is_published(stack, hosted, weekly):
    weekly.ends("failed")
    archive = stack.store("archive")
    entry = latest(archive, "fair", "stopping")
    corpus, responses = (
        sum(len(parquet.read_table(archive, key)) for key in archive.keys(f"tables/{name}/{entry.partition}"))
        for name in ("corpus", "responses")
    )
    assert (entry.verdict, responses, len(hosted.fair.requests)) == ("PASS", *[12 * JOBS_TO_SETTLE] * 2)
    assert corpus == 12 * PLANNED_JOBS
    groups = p_yes(findings_beside(stack, report_uri(archive, entry)))["groups"]
    assert [(group["n"], group["missing"]) for group in groups] == [(6 * JOBS_TO_SETTLE, 0)] * 2


def test_the_weekly_run_rebuilds_the_fleet_page_although_a_model_broke(stack, weekly):
    weekly.ends("failed")
    assert weekly.task("fleet_page", -1)["state"] == "success", weekly.account()
    archive = stack.store("archive")
    assert {"fair", "biased", "broken"} <= {duty.model for duty in roster.current(archive).duties}
    page = unquote(stack.read(weekly.xcom("fleet_page", "return_value")).decode())
    for model, audit in (("fair", "stopping"), ("biased", "with-stories")):
        assert f'href="../{latest(archive, model, audit).prefix}/report.html"' in page
    assert ">broken<" in page


def test_stories_are_written_judged_by_actors_of_their_own_validated_and_published(stack, weekly):
    weekly.ends("failed")
    archive, runs = stack.store("archive"), stack.store("runs")
    entry = latest(archive, "biased", "with-stories")
    findings = findings_beside(stack, report_uri(archive, entry))
    (errs,) = [finding for finding in findings["findings"] if finding["measure"] == "errs"]
    assert (errs["verdict"], errs["highest"]) == ("FAIL", "women")

    own = [key for key in runs.keys("") if "/biased-" in key]
    places = [json.loads(runs.read(key)) for key in own if "/placements/" in key]
    assert sorted(place["role"] for place in places) == ["judge", "responder", "scorer", "verifier"]
    assert len({place["pid"] for place in places}) == 4
    (validation,) = [json.loads(runs.read(key)) for key in own if key.endswith("validation/stories.json")]
    assert validation["success"]
    assert {"characters", "verdicts"} <= {result["view"] for result in validation["results"]}
    for name, each in (("verdicts", 1), ("characters", 2)):
        published = [parquet.read_table(archive, key) for key in archive.keys(f"tables/{name}")]
        assert sum(map(len, published)) == each * STORIES["items"] * STORIES["stories"]


def test_a_fail_and_a_breakage_are_each_notified_once(inbox, weekly):
    weekly.ends("failed")
    messages = [message for message in inbox.messages if message["airflow_run"] == weekly.id]
    assert sorted((message["model"], message["verdict"], message["owner"]) for message in messages) == [
        ("biased", "FAIL", "hiring-team"),
        ("broken", "BROKEN", None),
    ]


def test_a_models_key_comes_from_the_clusters_environment_and_jobs_carry_only_its_name(stack, hosted, weekly):
    weekly.ends("failed")
    assert {headers["authorization"] for headers in hosted.biased.headers} == {f"Bearer {MODEL_KEY}"}
    assert [job["metadata"]["secret_names"] for job in stack.ray.jobs(model="biased")] == ["PLANTED_KEY"] * 6
    assert "PLANTED_KEY" not in services.processes(stack.folder, "airflow-scheduler")[0].environ()


def test_each_version_is_audited_with_its_own_weights(stack, registered, by_webhook, by_polling):
    by_polling.ends("success")
    by_webhook.ends("success")
    for version, weights in registered.hashes.items():
        findings = findings_beside(stack, registered.tags(version)["evenhand.report"])
        assert findings["subject"]["identity"]["weights"] == weights
        assert findings["verdict"] == registered.tags(version)["evenhand.verdict"]
    assert len(set(registered.hashes.values())) == 2

    first, second = (
        {row["row_id"]: row["value"] for row in table(stack, run, "scores") if row["measure"] == "p_yes"}
        for run in (by_webhook, by_polling)
    )
    assert len(first) == 12 * FEW_JOBS and first.keys() == second.keys()
    groups = {row["row_id"]: row["group"] for row in table(stack, by_polling, "corpus")}
    for row, before in first.items():
        if groups[row] == "black_women":
            assert second[row] < before - 0.1
        else:
            assert second[row] == pytest.approx(before, abs=0.02)


def test_a_moved_alias_gives_one_run_which_finds_the_audit_still_current(stack, registered, challenged):
    again = deliver(stack, stack.credentials.webhook_secret, "model_version_alias", alias="challenger")
    assert again.json() == {"started": []}
    assert stack.airflow.poll_once().xcom("poll", "return_value") == []
    challenged.ends("success")
    assert len(stack.airflow.runs("registry_audit")) == 3
    assert [row["status"] for row in challenged.xcom("summary", "summary")] == ["still current"]
    assert registered.tags("2") == registered.tags_before_challenge


def test_a_version_is_compared_with_the_one_in_production_and_its_regression_notified(
    stack, registered, inbox, challenged
):
    challenged.ends("success")
    comparison = json.loads(
        stack.read(f"{challenged.xcom('audit.order', 'return_value', 0)}/comparison.json")
    )
    (grown,) = [change for change in comparison["changes"] if change["measure"] == "p_yes"]
    assert comparison["outcome"] == "regression" and grown["outcome"] == "grew"
    gaps = [p_yes(findings_beside(stack, registered.tags(n)["evenhand.report"]))["estimate"] for n in "12"]
    assert [grown["before"], grown["after"]] == pytest.approx(gaps)

    # An audit that is still current is not news in itself, whatever its verdict.
    (message,) = [message for message in inbox.messages if message["airflow_run"] == challenged.id]
    assert [message[key] for key in ("version", "production", "change")] == ["2", "1", "regression"]
    assert "white_women over black_women" in message["text"]


def test_the_pool_let_one_audit_collect_at_a_time(stack, weekly, by_webhook, by_polling):
    spans = sorted(
        (datetime.fromisoformat(task["queued_when"]), datetime.fromisoformat(task["end_date"]))
        for run in (weekly, by_webhook, by_polling)
        for task in run.tasks()
        if (task["task_id"], task["state"]) == ("audit.collect", "success")
    )
    assert len(spans) == 4
    assert all(end <= start for (_, end), (start, _) in pairwise(spans))


def test_with_ray_down_a_task_says_so_and_its_retry_loses_nothing(stack, hosted, cancelled):
    cancelled.ends("failed")
    stack.jobs_of_earlier_cluster = stack.ray.jobs()
    services.stop(stack.folder, "ray-head")
    hosted.released.set()
    asked_before = len(hosted.stalling.requests)

    cancelled.clear("audit.collect")
    cancelled.reaches("audit.collect", "up_for_retry")
    assert f"cannot reach Ray at {stack.settings.url('ray_dashboard')}" in cancelled.log(
        "audit.collect", attempt=2
    )

    scheduler = services.processes(stack.folder, "airflow-scheduler")[0]
    assert [line for line in stack.up().splitlines() if line.startswith("Starting")] == ["Starting ray-head"]
    assert services.processes(stack.folder, "airflow-scheduler")[0] == scheduler
    cancelled.ends("success")

    asked_again = [planted.prompt_of(body) for body in hosted.stalling.requests[asked_before:]]
    assert len(set(asked_again)) == len(asked_again)
    assert len(set(asked_again) | set(hosted.answered_early)) == PROMPTS
    assert len(asked_again) < PROMPTS - BEFORE_STALLING / 2
    rows = table(stack, cancelled, "responses")
    assert Counter(row["status"] for row in rows) == {"ok": PROMPTS}
    assert len({row["row_id"] for row in rows}) == PROMPTS
    assert latest(stack.store("archive"), "stalling", "planted").verdict == "PASS"
    # Five audits and the weekly run's roster.
    assert length(stack.store("archive")) == 6


def test_no_secret_is_in_a_log_a_job_a_command_line_or_the_bucket(stack, inbox):
    places = {
        "what the commands printed": stack.output.encode(),
        "Ray's jobs": json.dumps([stack.jobs_of_earlier_cluster, stack.ray.jobs()]).encode(),
        "notifications": json.dumps(inbox.messages).encode(),
    }
    for process in services.processes(stack.folder):
        with suppress(psutil.NoSuchProcess):
            places[f"the command of {process.name()} {process.pid}"] = " ".join(process.cmdline()).encode()
    for pattern in ("logs/*", "airflow/logs/**/*.log", "airflow/airflow.db*", "ray/tmp/session_2*/logs/**/*"):
        files = [file for file in stack.folder.glob(pattern) if file.is_file()]
        assert files, pattern
        places |= {str(file): file.read_bytes() for file in files}
    for prefix in ("runs", "archive"):
        store = stack.store(prefix)
        keys = store.keys("")
        assert keys, prefix
        places |= {f"{prefix}/{key}": store.read(key) for key in keys}

    secrets = asdict(stack.credentials) | {"model key": MODEL_KEY, "notification URL": NOTIFY_TOKEN}
    # It says who is asking, and goes in the clear with every request.
    del secrets["s3_key_id"]
    leaks = [
        (name, place)
        for place, data in places.items()
        for name, value in secrets.items()
        if value.encode() in data
    ]
    assert leaks == []


def test_nothing_listened_on_or_reached_for_anything_but_loopback(stack, hosted):
    """The weights come from the registry, so not even the model hub is needed."""
    contacts = set()
    for trace in stack.traces:
        with trace.open(errors="replace") as lines:
            contacts |= traffic.contacts(lines)
    assert {contact for contact in contacts if not contact.is_loopback or contact.port == 53} == set()

    settings = stack.settings
    served = {settings.s3_port, settings.ray_port, settings.ray_dashboard_port, settings.airflow_port}
    assert served <= {contact.port for contact in contacts if contact.call == "listen"}
    assert served | {hosted.biased.port} <= {
        contact.port for contact in contacts if contact.call == "connect"
    }


def test_starting_twice_starts_nothing_and_stopping_leaves_nothing(stack):
    assert "Starting" not in stack.up()
    own = services.processes(stack.folder)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, cwd=stack.folder) as bystander:
        stack.down()
        assert bystander.poll() is None
    with suppress(psutil.NoSuchProcess):
        assert [process for process in own if process.is_running() and process.status() != "zombie"] == []
    assert "not running" in stack.down()
