import json
import queue
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from evenhand.errors import InputError
from evenhand.fleet.events import from_webhook, mark_delivered, poll
from evenhand.fleet.registry import Registry
from evenhand.fleet.signature import verify_signature
from infra.local import mlflow_server

SECRET = "a signing secret"


@pytest.fixture
def fleet(fleet_of, name):
    return fleet_of(registry={"names": f"{name}*"})


@pytest.fixture
def deliveries(mlflow):
    """The headers and the body of each webhook that MLflow sends."""
    received = queue.Queue()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            received.put((dict(self.headers), self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        for secret in ("from an earlier start", SECRET):
            webhook = mlflow_server.add_webhook(mlflow.url, f"http://127.0.0.1:{server.server_port}/", secret)
        yield lambda: received.get(timeout=60)
        mlflow_server.remove_webhook(mlflow.url, webhook)
        server.shutdown()


def drain(fleet, mlflow):
    events = poll(fleet, mlflow.registry, None)
    for event in events:
        mark_delivered(event, fleet, None)
    return events


def told(events):
    return [(event.version, event.alias) for event in events]


def hint(entity, **data):
    return json.dumps({"entity": entity, "action": "created", "data": data}).encode()


def test_a_real_webhook_is_verified_and_gives_the_event_that_a_poll_gives(
    mlflow, name, fleet, deliveries, monkeypatch
):
    for change, alias in (
        (lambda: mlflow.register(name), None),
        (lambda: mlflow.point(name, "live", "1"), "live"),
    ):
        change()
        headers, body = deliveries()
        assert verify_signature(SECRET, headers, body)
        (event,) = from_webhook(body, fleet, mlflow.registry, None)
        assert (event.model, event.version, event.alias) == (name, "1", alias)
        assert from_webhook(body, fleet, mlflow.registry, None) == [event] == drain(fleet, mlflow)
        assert from_webhook(body, fleet, mlflow.registry, None) == [] == drain(fleet, mlflow)

    assert not verify_signature("another", headers, body)
    assert not verify_signature("", headers, body)
    assert not verify_signature(SECRET, headers, body + b" ")
    for header in ("X-MLflow-Signature", "X-MLflow-Timestamp", "X-MLflow-Delivery-Id"):
        assert not any(verify_signature(SECRET, headers | {header: value}, body) for value in ("", "é", "1"))
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: int(headers["X-MLflow-Timestamp"]) + 301)
        assert not verify_signature(SECRET, headers, body)


def test_the_first_poll_skips_history_but_nothing_since_the_fleet_was_written(mlflow, name, fleet_of):
    for _ in range(3):
        mlflow.register(name)
    mlflow.point(name, "champion", "2")
    fleet = fleet_of(registry={"names": name})
    mlflow.register(name)
    mlflow.register(name)
    mlflow.register(f"{name}-not-covered")
    assert told(drain(fleet, mlflow)) == [("4", None), ("5", None), ("2", "champion")]
    mlflow.register(name)
    assert told(drain(fleet_of(registry={"names": name, "owner": "edited"}), mlflow)) == [("6", None)]
    assert [e.version for e in drain(fleet_of(registry={"names": name}, since="2020-01-01"), mlflow)] == [
        *"123"
    ]


def test_every_move_of_an_alias_is_an_event_of_its_own(mlflow, name, fleet):
    name += " a..b;$(c)"
    mlflow.register(name)
    mlflow.register(name)
    events = drain(fleet, mlflow)
    for version in "1211":
        mlflow.point(name, "live", version)
        events += drain(fleet, mlflow)
    mlflow.client.delete_registered_model_alias(name, "live")
    assert drain(fleet, mlflow) == []
    mlflow.point(name, "live", "1")
    events += drain(fleet, mlflow)
    assert told(events[2:]) == [(version, "live") for version in "1211"]
    assert len({event.id for event in events}) == 6
    assert all(re.fullmatch(r"[A-Za-z0-9_-]{1,250}", event.id) for event in events)


def test_an_event_is_kept_until_it_is_delivered(mlflow, name, fleet):
    seen = []
    for version in "12":
        mlflow.register(name)
        mlflow.point(name, "live", version)
        seen += poll(fleet, mlflow.registry, None)
    events = drain(fleet, mlflow)
    assert told(events) == [("1", None), ("2", None), ("1", "live"), ("2", "live")]
    assert set(seen) == set(events)


def test_those_who_see_a_move_at_once_agree(mlflow, name, fleet):
    mlflow.point(name, "live", mlflow.register(name))
    body = hint("model_version_alias", name=name, alias="live", version="1")
    with ThreadPoolExecutor(6) as pool:
        seen = list(pool.map(lambda _: from_webhook(body, fleet, mlflow.registry, None), range(6)))
    assert len(seen[0]) == 1 and seen == [seen[0]] * 6


def test_a_slow_poll_does_not_undo_a_move(mlflow, name, fleet):
    mlflow.point(name, "live", mlflow.register(name))
    mlflow.register(name)
    slow, earlier = Registry(mlflow.url), mlflow.registry.models()
    slow.models = lambda: earlier
    mlflow.point(name, "live", "2")
    drain(fleet, mlflow)
    assert poll(fleet, slow, None) == []


def test_a_model_registered_anew_gives_new_events(mlflow, name, fleet):
    mlflow.point(name, "live", mlflow.register(name))
    old = drain(fleet, mlflow)
    mlflow.client.delete_registered_model(name)
    mlflow.point(name, "live", mlflow.register(name))
    new = drain(fleet, mlflow)
    assert told(new) == told(old) == [("1", None), ("1", "live")]
    assert not {event.id for event in new} & {event.id for event in old}


def test_a_version_waits_until_it_is_ready(mlflow, name, fleet):
    class Pending(Registry):
        def versions(self, model=None):
            return [replace(version, ready=False) for version in super().versions(model)]

        def version(self, model, version):
            return replace(super().version(model, version), ready=False)

    mlflow.point(name, "live", mlflow.register(name))
    assert poll(fleet, Pending(mlflow.url), None) == []
    assert from_webhook(hint("model_version", name=name, version="1"), fleet, Pending(mlflow.url), None) == []
    assert told(drain(fleet, mlflow)) == [("1", None), ("1", "live")]


def test_a_webhook_that_the_registry_does_not_confirm_gives_nothing(mlflow, name, fleet):
    mlflow.register(name)
    for body in (
        hint("model_version", name=name, version="2"),
        hint("model_version", name=name, version="../1"),
        hint("model_version", name=f"{name}-absent", version="1"),
        hint("model_version_alias", name=name, alias="live", version="1"),
        hint("model_version_tag", name=name, version="1"),
    ):
        assert from_webhook(body, fleet, mlflow.registry, None) == []
    for body in (b"", b"[]", b'{"entity": "model_version", "data": 1}'):
        with pytest.raises(InputError, match="not an MLflow webhook"):
            from_webhook(body, fleet, mlflow.registry, None)
