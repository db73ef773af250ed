"""The operator and its trigger, against a real Ray head."""

import asyncio
import json
import time
from datetime import timedelta
from types import SimpleNamespace

import httpx
import pytest
from airflow.sdk.exceptions import AirflowFailException, TaskDeferred
from airflow.sdk.execution_time.task_runner import RuntimeTaskInstance
from airflow.triggers.base import TaskSuccessEvent

from evenhand.errors import EvenhandError
from evenhand.fleet.handover import place
from evenhand.fleet.orders import demand_orders
from evenhand_airflow import ray_jobs
from evenhand_airflow.audit import Stage
from evenhand_airflow.ray_operator import RayJobOperator
from evenhand_airflow.ray_trigger import RayJobTrigger
from evenhand_airflow.summary import conclude
from infra.local import ray_cluster
from infra.local.services import free_port, running
from tests.airflow_dags.tasks import context, listener

TOKEN = "token-7f3a91c2d4"
SLEEP = "import time; time.sleep(600)"


@pytest.fixture(scope="module")
def head(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("ray"), free_port()
    try:
        with running(ray_cluster.head(folder, free_port(), port, TOKEN, {}, cpus=1, gpus=0), folder):
            yield f"http://127.0.0.1:{port}"
    finally:
        ray_cluster.discard(folder)


@pytest.fixture
def ray(head, connect):
    """Asks Ray about a job without the code under test."""
    connect("evenhand_ray", host=head, password=TOKEN)

    def details(job_id, until=None):
        deadline = time.monotonic() + 180
        while True:
            url, headers = f"{head}/api/jobs/{job_id}", {"Authorization": f"Bearer {TOKEN}"}
            job = httpx.get(url, headers=headers, timeout=60).json()
            if until in (None, job["status"]):
                return job
            assert time.monotonic() < deadline, job
            time.sleep(0.2)

    return details


def operator(script, *arguments, **options):
    return RayJobOperator(task_id="job", arguments=["-c", script, *arguments], **options)


def start(task, context):
    """The trigger, as the triggerer would rebuild it."""
    with pytest.raises(TaskDeferred) as deferred:
        task.execute(context)
    path, arguments = deferred.value.trigger.serialize()
    assert path == "evenhand_airflow.ray_trigger.RayJobTrigger"
    return RayJobTrigger(**json.loads(json.dumps(arguments)))


def wait(trigger):
    """The trigger's event, and the lines that it logged."""
    lines = []
    trigger._log = SimpleNamespace(info=lambda text, *values: lines.append(text % values))

    async def only():
        (event,) = [event async for event in trigger.run()]
        return event

    return asyncio.run(only()), lines


def test_a_retry_re_attaches_to_a_running_or_finished_job_and_clearing_runs_it_anew(ray, tmp_path):
    count = tmp_path / "count"
    awkward = f"it's $HOME; `touch {tmp_path}/x` 100%s"
    script = "import sys; open(sys.argv[1], 'a').write('x'); print(sys.argv[2])"
    task, run = operator(script, str(count), awkward), context()

    first = start(task, run)
    assert start(task, run).job_id == first.job_id
    event, lines = wait(first)
    assert isinstance(event, TaskSuccessEvent)
    assert lines.count(awkward) == 1
    assert not (tmp_path / "x").exists()
    assert start(task, run).job_id == first.job_id
    assert count.read_text() == "x"

    run["ti"].max_tries += 3
    cleared = start(task, run)
    assert (first.job_id[-2:], cleared.job_id) == ("-1", f"{first.job_id[:-2]}-2")
    wait(cleared)
    assert count.read_text() == "xx"


def test_a_broken_job_is_tried_again_but_bad_input_is_not(ray, tmp_path):
    script = """
import os, sys
again = os.path.exists(sys.argv[1])
open(sys.argv[1], "w").close()
print("error: an earlier line\\nerror: " + ("two faults:\\n  one\\n  two" if again else "the server went away"))
sys.exit(2 if again else 1)
"""
    task, run = operator(script, str(tmp_path / "tried")), context()
    with pytest.raises(EvenhandError, match=r"^the server went away$"):
        task.finish(run, wait(start(task, run))[0].payload)

    second = start(task, run)
    assert second.job_id.endswith("-2")
    with pytest.raises(AirflowFailException, match=r"^two faults:\n  one\n  two$"):
        task.finish(run, wait(second)[0].payload)
    assert run["ti"].xcoms["audit.collect", 0, "reason"].startswith("two faults")


def test_a_job_outlives_its_triggerer_but_not_its_task(ray, monkeypatch):
    run = context()
    trigger = start(operator(SLEEP), run)
    trigger.task_instance = run["ti"]
    monkeypatch.setattr(RuntimeTaskInstance, "get_task_states", run["ti"].get_task_states)
    ray(trigger.job_id, until="RUNNING")

    async def shut_down():
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(anext(trigger.run()), 0.5)
        await trigger.cleanup()

    async def cancel_repeatedly():
        """As the triggerer does."""
        killing = asyncio.ensure_future(trigger.on_kill())
        while not killing.done():
            await asyncio.sleep(0.001)
            killing.cancel()

    asyncio.run(shut_down())
    run["ti"].states[run["ti"].run_id] = {"audit.collect_0": "deferred"}
    asyncio.run(trigger.on_kill())
    time.sleep(1.5)
    assert ray(trigger.job_id)["status"] == "RUNNING"

    run["ti"].states[run["ti"].run_id] = {"audit.collect_0": "failed"}
    asyncio.run(cancel_repeatedly())
    assert "stopped from outside" in wait(trigger)[0].payload["error"]


def test_a_job_is_stopped_when_its_task_times_out_is_killed_is_cleared_or_is_abandoned(ray):
    task, run = operator(SLEEP, execution_timeout=timedelta(seconds=1)), context()
    timed_out = start(task, run)
    assert "ran past its limit of 1 seconds" in wait(timed_out)[0].payload["error"]
    ray(timed_out.job_id, until="STOPPED")

    unwatched = start(task, run)
    with pytest.raises(EvenhandError, match="no triggerer reported"):
        operator(SLEEP).resume_execution("__fail__", {"error": "Trigger timeout"}, run)
    ray(unwatched.job_id, until="STOPPED")

    cleared = start(task, run)
    run["ti"].max_tries += 3
    killed = start(task, run)
    assert ray(cleared.job_id)["status"] == "STOPPED"
    task.on_kill()
    ray(killed.job_id, until="STOPPED")

    abandoned = start(task, run)
    assert abandoned.job_id.endswith("-5")
    run["ti"].states[run["ti"].run_id] = {"plan": "failed"}
    with pytest.raises(AirflowFailException):
        conclude(run)
    ray(abandoned.job_id, until="STOPPED")


def test_a_stage_carries_the_names_of_secrets_and_no_value(ray, fleet, monkeypatch):
    monkeypatch.setenv("CHAT_KEY", "key-5d1e08b7")
    (order,) = demand_orders(fleet, "chat", None, None, False)
    folder, run = place(order, fleet, "run", None), context()
    task = Stage(task_id="collect", stage="collect", run=folder)
    trigger = start(task, run)
    task.on_kill()

    job = ray(trigger.job_id)
    assert job["entrypoint"] == f"python -m evenhand.fleet.job collect {folder}"
    assert job["metadata"]["secret_names"] == "CHAT_KEY"
    assert not job["runtime_env"]
    shown = repr([job, trigger.serialize(), run["ti"].xcoms])
    assert TOKEN not in shown
    assert "key-5d1e08b7" not in shown


def test_an_argument_reaches_the_job_as_it_is_and_no_shell_reads_it(ray, tmp_path):
    text = f"a b; touch {tmp_path}/1 $(touch {tmp_path}/2) `touch {tmp_path}/3` ' \" $HOME\n*"
    script = "import pathlib, sys; pathlib.Path(sys.argv[1]).write_text(sys.argv[2])"
    ray(start(operator(script, str(tmp_path / "given"), text), context()).job_id, until="SUCCEEDED")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"given": text}


def test_a_password_in_the_dashboards_address_is_in_no_reason_and_no_log(connect, monkeypatch, caplog):
    monkeypatch.setattr(ray_jobs, "PATIENCE", 0)
    caplog.set_level("INFO")
    with listener(lambda method, path: (502, {})) as proxy:
        connect("evenhand_ray", host=proxy.url.replace("//", "//airflow:pass-90d2@"))
        with pytest.raises(EvenhandError, match=f"cannot reach Ray at {proxy.url} "):
            operator("").execute(run := context())
    assert "pass-90d2" not in repr(run["ti"].xcoms) + caplog.text


def test_a_wrong_token_fails_at_once(head, connect):
    connect("evenhand_ray", host=head, password="not-the-token")
    with pytest.raises(AirflowFailException, match="refused the token"):
        operator("").execute(context())


def test_a_job_that_the_cluster_has_forgotten_is_tried_again(ray):
    event, _ = wait(RayJobTrigger("evenhand_ray", "unknown-1", None, True))
    assert "no longer knows job unknown-1" in event.payload["error"]
    assert not event.payload["bad_input"]


def test_an_unreachable_cluster_is_named_by_the_operator_and_by_the_trigger(connect, monkeypatch):
    monkeypatch.setattr(ray_jobs, "PATIENCE", 0)
    connect("evenhand_ray", host="127.0.0.1", port=(port := free_port()), password=TOKEN)
    said = f"cannot reach Ray at http://127.0.0.1:{port}"
    with pytest.raises(EvenhandError, match=said):
        operator("").execute(context())
    assert said in wait(RayJobTrigger("evenhand_ray", "job-1", None, True))[0].payload["error"]


def test_a_submission_whose_answer_was_lost_is_not_made_twice(ray, monkeypatch):
    send, lost = httpx.Client.request, []

    def lose_one(client, method, url, **options):
        response = send(client, method, url, **options)
        if method == "POST" and not lost:
            lost.append(response)
            raise httpx.ReadTimeout("planted")
        return response

    monkeypatch.setattr(httpx.Client, "request", lose_one)
    trigger = start(operator("pass"), context())
    assert lost[0].json()["submission_id"] == trigger.job_id
    assert isinstance(wait(trigger)[0], TaskSuccessEvent)


def test_the_trigger_rides_out_a_short_fault(connect):
    answers = iter([(502, {}), (200, {"submission_id": "job-1", "status": "SUCCEEDED"}), (500, {})])
    with listener(lambda *_: next(answers)) as server:
        connect("evenhand_ray", host=server.url)
        assert wait(RayJobTrigger("evenhand_ray", "job-1", None, False))[0].payload == {"error": None}
