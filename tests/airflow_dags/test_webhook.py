"""The plugin's app, with Airflow's real database and a real MLflow."""

import base64
import hmac
import json
import shutil
import subprocess
import sys
import time

import pytest
from airflow.models.dagrun import DagRun
from airflow.plugins_manager import get_fastapi_plugins
from fastapi import FastAPI
from fastapi.testclient import TestClient

from evenhand.errors import EvenhandError
from evenhand.fleet.events import poll
from evenhand.fleet.registry import Registry
from evenhand_airflow.events import deliver
from infra.local.services import free_port
from tests.airflow_dags.tasks import register

SECRET = "signing-2b8e40f1"


@pytest.fixture(scope="module")
def api():
    for command in ("db migrate", "dags reserialize"):
        subprocess.run([sys.executable, "-m", "airflow", *command.split()], check=True, capture_output=True)
    (plugin,) = [app for app in get_fastapi_plugins()[0] if app["name"] == "Evenhand"]
    server = FastAPI()
    server.mount(plugin["url_prefix"], plugin["app"])
    return TestClient(server, follow_redirects=False)


@pytest.fixture
def model(fleet, mlflow, connect):
    connect("evenhand_mlflow", host=mlflow)
    connect("evenhand_mlflow_webhook", password=SECRET)
    return register(mlflow)


def created(model):
    event = {"entity": "model_version", "action": "created", "data": {"name": model, "version": "1"}}
    return json.dumps(event).encode()


def post(api, body, secret=SECRET, age=0):
    stamp = str(int(time.time()) - age)
    signature = base64.b64encode(
        hmac.digest(secret.encode(), f"d1.{stamp}.".encode() + body, "sha256")
    ).decode()
    headers = {
        "X-MLflow-Delivery-Id": "d1",
        "X-MLflow-Timestamp": stamp,
        "X-MLflow-Signature": f"v1,{signature}",
    }
    return api.post("/evenhand/mlflow", content=body, headers=headers)


def runs(model):
    return [run for run in DagRun.find(dag_id="registry_audit") if run.conf["model"] == model]


def undelivered(model, fleet, mlflow):
    return [event for event in poll(fleet, Registry(mlflow), None) if event.model == model]


def test_an_event_starts_one_run_however_often_it_arrives(api, model, fleet, mlflow):
    (event,) = undelivered(model, fleet, mlflow)
    assert post(api, created(model)).json() == {"started": [event.id]}
    assert not undelivered(model, fleet, mlflow)
    repeat = post(api, created(model))
    assert (repeat.status_code, repeat.json()) == (200, {"started": []})

    # As after a crash between starting the run and marking the event.
    shutil.rmtree(f"{fleet.runs}/_registry/delivered")
    repeat = post(api, created(model))
    assert (repeat.status_code, repeat.json()) == (200, {"started": []})
    assert not undelivered(model, fleet, mlflow)
    assert [(run.run_id, run.conf) for run in runs(model)] == [
        (event.id, {"model": model, "version": "1", "alias": None})
    ]


def test_only_a_fresh_signed_delivery_of_bounded_size_is_read(api, model, connect):
    assert api.post("/evenhand/mlflow", content=created(model)).status_code == 401
    assert post(api, created(model), secret="another").status_code == 401
    assert post(api, created(model), age=3600).status_code == 401
    assert post(api, b"not json", secret="another").status_code == 401
    assert post(api, b"not json").status_code == 400
    assert post(api, created(model) + b" " * 2**20).status_code == 413
    connect("evenhand_mlflow_webhook")
    assert post(api, created(model), secret="").status_code == 403
    assert not runs(model)


def test_an_event_that_could_not_be_delivered_is_left_for_polling(api, model, fleet, mlflow, connect):
    connect("evenhand_mlflow", host="127.0.0.1", port=free_port())
    assert post(api, created(model)).status_code == 503

    def refuse(run_id, conf):
        raise EvenhandError("planted")

    with pytest.raises(EvenhandError, match="planted"):
        deliver(undelivered(model, fleet, mlflow), refuse, fleet, None)
    assert len(undelivered(model, fleet, mlflow)) == 1
