"""What Airflow hands to a running task, so that a test can choose its tries and its neighbours' states."""

import json
import threading
import uuid
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import httpx


@dataclass
class Instance:
    task_id: str = "audit.collect"
    dag_id: str = "weekly_fleet_audit"
    run_id: str = field(default_factory=lambda: f"manual__{uuid.uuid4().hex}")
    map_index: int = 0
    try_number: int = 1
    max_tries: int = 2
    states: dict = field(default_factory=dict)
    """By run id, as Airflow's execution API gives them."""
    xcoms: dict = field(default_factory=dict)

    def xcom_push(self, key, value):
        self.xcoms[self.task_id, self.map_index, key] = json.loads(json.dumps(value))

    def xcom_pull(self, task_ids, key="return_value", *, map_indexes):
        return self.xcoms.get((task_ids, map_indexes, key))

    def get_task_states(self, dag_id, *, run_ids, map_index=None, task_ids=None):
        return {run: self.states[run] for run in run_ids if run in self.states}


class State(dict):
    set = dict.__setitem__


def context(**instance):
    ti = Instance(**instance)
    return {
        "ti": ti,
        "dag_run": SimpleNamespace(run_after="2025-06-02"),
        "params": {},
        "task_state_store": State(),
    }


@contextmanager
def listener(answer=lambda method, path: (200, {})):
    """Records what is posted to it."""
    posted = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if data := self.rfile.read(int(self.headers.get("Content-Length", 0))):
                posted.append(json.loads(data))
            status, body = answer(self.command, self.path)
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}", posted=posted)
        finally:
            server.shutdown()


def register(mlflow):
    """A new model with one version. Returns its name."""
    name, api = f"screener-{uuid.uuid4().hex[:8]}", f"{mlflow}/api/2.0/mlflow"
    httpx.post(f"{api}/registered-models/create", json={"name": name}, timeout=60).raise_for_status()
    version = {"name": name, "source": "s3://weights/v1"}
    httpx.post(f"{api}/model-versions/create", json=version, timeout=60).raise_for_status()
    return name
