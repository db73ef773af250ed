from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from airflow.sdk import Connection
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException

from evenhand.fleet.handover import order_of, place
from evenhand.fleet.order import Outcome
from evenhand.fleet.orders import demand_orders, version_orders
from evenhand.fleet.registry import Registry
from evenhand_airflow import connections, plan
from evenhand_airflow.audit import Corpus, PlaceOrder
from evenhand_airflow.plan import entry_of
from tests.airflow_dags.tasks import context, register
from tests.airflow_dags.test_policy import load


def poke(order, fleet, run_id, states):
    return PlaceOrder(task_id="order", entry=entry_of(order, fleet)).poke(
        context(run_id=run_id, states=states)
    )


def test_two_runs_take_turns_at_one_version_while_others_go_on(fleet):
    hiring, lending = version_orders(fleet, "screener", "1")
    states = {"first": {"audit.order_0": "success", "audit.collect_0": "deferred", "audit.publish_0": None}}

    placed = poke(hiring, fleet, "first", states)
    assert order_of(placed.xcom_value, None) == hiring
    assert poke(hiring, fleet, "first", states).xcom_value == placed.xcom_value
    assert not poke(hiring, fleet, "second", states)
    assert poke(lending, fleet, "second", states)
    assert poke(version_orders(fleet, "screener", "2")[0], fleet, "second", states)

    states["first"] |= {"audit.collect_0": "failed", "audit.publish_0": "upstream_failed"}
    states["second"] = {"audit.order_0": "running"}
    assert poke(hiring, fleet, "second", states).xcom_value not in (None, placed.xcom_value)
    assert not poke(hiring, fleet, "third", states)
    del states["second"]
    assert poke(hiring, fleet, "third", states)


def test_a_registered_name_is_never_rendered_as_a_template(fleet):
    name = "screener {{ 7*7 }} {% if %} $(id)"
    entry = entry_of(version_orders(fleet, name, "1")[0], fleet)
    dag, run = load("registry_audit"), context()
    pulled = {("plan", "return_value"): [entry], ("plan", "labels"): [entry["label"]]}
    pulled["audit.order", "return_value"] = "runs/{{ 7*7 }}"
    ti = SimpleNamespace(
        map_index=0,
        run_id="run",
        dag_id=dag.dag_id,
        _upstream_map_indexes={},
        xcom_pull=lambda task_ids, key, **_: pulled[task_ids, key],
        get_relevant_upstream_map_indexes=lambda **_: 0,
    )
    order, collect = dag.get_task("audit.order"), dag.get_task("audit.collect")
    for task in (order, collect):
        ti.task = task
        task.render_template_fields(run | {"ti": ti, "task": task, "expanded_ti_count": 1})
    assert (order.entry, collect.run_uri) == (entry, "runs/{{ 7*7 }}")
    label = dag.get_template_env().from_string(order.map_index_template).render(ti=ti)
    assert label == f"{name} v1 / hiring"


def test_a_new_version_loses_the_tags_that_it_was_copied_with_before_its_audit(
    fleet, mlflow, connect, monkeypatch
):
    connect("evenhand_mlflow", host=mlflow)
    version = {"name": register(mlflow), "version": "1"}
    for key, value in {"evenhand.verdict": "PASS", "evenhand.subject": "draft/3"}.items():
        tag = version | {"key": key, "value": value}
        httpx.post(f"{mlflow}/api/2.0/mlflow/model-versions/set-tag", json=tag).raise_for_status()
    run = context() | {"params": {"model": version["name"], "version": 1}}
    monkeypatch.setattr(plan, "get_current_context", lambda: run)
    assert [entry["audit_name"] for entry in plan.registered_version.function()] == ["hiring", "lending"]
    assert Registry(mlflow).version(version["name"], "1").tags == {}


def test_a_faulty_entry_fails_its_own_order_task_without_retries(fleet):
    with pytest.raises(AirflowFailException, match=r"fleet\.yaml:\d+.*modle"):
        poke(demand_orders(fleet, "typo", "hiring", None, False)[0], fleet, "run", {})


def test_corpus_skips_only_an_audit_that_is_not_due(fleet):
    folder = place(demand_orders(fleet, "chat", None, None, False)[0], fleet, "run", None)
    task = Corpus(task_id="corpus", stage="corpus", run=folder)
    task.finish(context(), {"error": None})

    current = Outcome(audited=False, verdict="PASS", audit_id="earlier", report="report.html")
    Path(folder, "outcome.json").write_text(current.model_dump_json())
    with pytest.raises(AirflowSkipException, match=r"earlier \(PASS\) is still current"):
        task.finish(context(), {"error": None})


@pytest.mark.parametrize(
    ("fields", "url"),
    [
        ({"host": "https://ray.test:8265/"}, "https://ray.test:8265/"),
        ({"host": "ray.test", "port": 8265}, "http://ray.test:8265"),
        ({"host": "ray.test", "schema": "https"}, "https://ray.test"),
        ({"uri": "https://chat.test/hooks/a/b"}, "https://chat.test/hooks/a/b"),
        ({"uri": "http://:secret@ray.test:8265"}, "http://ray.test:8265"),
    ],
)
def test_a_connection_may_give_its_address_whole_or_in_parts(fields, url):
    made = (
        Connection.from_uri(fields["uri"], "any") if "uri" in fields else Connection(conn_id="any", **fields)
    )
    assert connections.address(made) == url


def test_storage_credentials_come_from_the_connection(connect):
    assert connections.storage() is None
    connect("evenhand_storage", login="id", password="secret-91b", extra={"endpoint_url": "http://s3.test"})
    access = connections.storage()
    assert (access.endpoint_url, access.key_id, access.secret) == ("http://s3.test", "id", "secret-91b")
