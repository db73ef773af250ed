import logging
import traceback
from pathlib import Path

import httpx
import pytest
from airflow.sdk.exceptions import AirflowFailException

from evenhand.errors import EvenhandError
from evenhand.fleet.handover import place
from evenhand.fleet.order import Against, Outcome
from evenhand.fleet.orders import demand_orders, version_orders
from evenhand_airflow.plan import entry_of
from evenhand_airflow.summary import conclude
from infra.local.services import free_port
from tests.airflow_dags.tasks import context, listener, register

PATH = "/hooks/T0-4c7e19ab"


@pytest.fixture
def inbox(connect):
    with listener() as server:
        connect("evenhand_notify", password=server.url + PATH)
        yield server.posted


def ended(fleet, endings, against=None):
    """The summary task's context after each order has ended with a verdict, `current`, or a failed task."""
    run = context(task_id="summary", map_index=-1, run_id="run", states={"run": {"plan": "success"}})
    ti = run["ti"]
    ti.xcoms["plan", -1, "return_value"] = [entry_of(order, fleet) for order, _ in endings]
    for index, (order, ending) in enumerate(endings):
        ti.xcoms["audit.order", index, "return_value"] = folder = place(order, fleet, "run", None)
        if ending.startswith("audit."):
            ti.states["run"][f"{ending}_{index}"] = "failed"
            ti.xcoms[ending, index, "reason"] = "a prompt has no response <!channel>"
        elif ending != "skipped":
            outcome = Outcome(
                audited=ending != "current",
                verdict="FAIL" if ending == "current" else ending,
                audit_id="id",
                report=f"s3://audits/{index}/report.html",
                summaries=("The gap is 12 points.",),
                against=against,
            )
            Path(folder, "outcome.json").write_text(outcome.model_dump_json())
    return run


def listed(fleet, *endings):
    (order,) = demand_orders(fleet, "chat", None, None, False)
    return ended(fleet, [(order.model_copy(update={"model": f"m{n}"}), end) for n, end in enumerate(endings)])


def test_a_fail_verdict_is_a_success_that_notifies(fleet, inbox):
    conclude(listed(fleet, "PASS", "FAIL", "INCONCLUSIVE", "current"))
    (message,) = inbox
    assert [message[key] for key in ("model", "owner", "verdict")] == ["m1", "support", "FAIL"]
    assert message["report"] == "s3://audits/1/report.html"
    for part in ("m1 / hiring: FAIL", "The gap is 12 points.", "support", message["report"]):
        assert part in message["text"]


@pytest.mark.parametrize("ending", ["PASS", "FAIL", "current"])
@pytest.mark.parametrize("change", ["regression", "broken", "no_regression_detected", "not_comparable"])
def test_a_regression_or_a_broken_comparison_notifies_once_whatever_the_verdict(fleet, inbox, ending, change):
    (order,) = demand_orders(fleet, "chat", None, None, False)
    against = Against(version="4", outcome=change, summaries=("The conclusion.", "One gap grew."))
    run = ended(fleet, [(order, ending)], against)
    conclude(run)
    conclude(run)
    assert [row["change"] for row in run["ti"].xcoms["summary", -1, "summary"]] == [change]
    assert len(inbox) == (ending == "FAIL" or change in ("regression", "broken"))
    for message in inbox:
        assert (message["change"], message["production"]) == (change, "4")
        assert "Against v4, in production: The conclusion." in message["text"]
        assert "One gap grew." in message["text"]


def test_a_broken_audit_fails_the_run_and_every_model_is_listed(fleet, inbox):
    run = listed(fleet, "PASS", "audit.validate", "INCONCLUSIVE", "current", "FAIL", "skipped")
    with pytest.raises(AirflowFailException, match="2 of 6 audits broke") as raised:
        conclude(run)
    statuses = [row["status"] for row in run["ti"].xcoms["summary", -1, "summary"]]
    assert statuses == ["PASS", "BROKEN", "INCONCLUSIVE", "still current", "FAIL", "BROKEN"]
    assert "m1 / hiring: BROKEN. Task audit.validate failed: a prompt has no response" in str(raised.value)
    assert "m3 / hiring: still current (FAIL)" in str(raised.value)
    assert [(m["model"], m["verdict"]) for m in inbox] == [("m1", "BROKEN"), ("m4", "FAIL"), ("m5", "BROKEN")]
    assert "<!channel>" not in inbox[0]["text"]

    with pytest.raises(AirflowFailException):
        conclude(run)
    assert len(inbox) == 3


def test_a_fleet_that_cannot_be_planned_is_broken(inbox):
    run = context(run_id="run", states={"run": {"plan": "failed"}}, xcoms={("plan", -1, "reason"): "no file"})
    with pytest.raises(AirflowFailException, match=r"the fleet: BROKEN\. Task plan failed: no file"):
        conclude(run)
    assert [message["verdict"] for message in inbox] == ["BROKEN"]


def test_a_run_with_nothing_to_audit_or_no_one_to_tell_succeeds(fleet):
    for endings in ([], ["FAIL"]):
        run = listed(fleet, *endings)
        conclude(run)
        assert [row["status"] for row in run["ti"].xcoms["summary", -1, "summary"]] == endings


def test_a_connection_as_compose_gives_it_keeps_its_query_or_is_empty(fleet, connect):
    connect("evenhand_notify", password="")
    conclude(listed(fleet, "FAIL"))
    paths = []
    with listener(lambda method, path: paths.append(path) or (200, {})) as server:
        connect("evenhand_notify", password=f"{server.url}{PATH}?token=1&sig=2")
        conclude(listed(fleet, "FAIL"))
    assert paths == [f"{PATH}?token=1&sig=2"]


def test_an_undelivered_message_is_tried_again_and_its_url_stays_secret(fleet, connect, caplog):
    caplog.set_level(logging.INFO, logger="httpx")
    run, answers = listed(fleet, "FAIL"), iter([500, 200])
    with listener(lambda *_: (next(answers), {})) as server:
        for url, fault in ((f"http://127.0.0.1:{free_port()}", "ConnectError"), (server.url, "HTTP 500")):
            connect("evenhand_notify", host=url + PATH)
            with pytest.raises(EvenhandError, match=fault) as raised:
                conclude(run)
            assert PATH not in "".join(traceback.format_exception(raised.value)) + caplog.text
        conclude(run)
    assert len(server.posted) == 2


def test_a_version_passes_only_once_all_its_audits_have(fleet, mlflow, connect):
    connect("evenhand_mlflow", host=mlflow)
    hiring, lending = version_orders(fleet, name := register(mlflow), "1")

    def verdict():
        reply = httpx.get(
            f"{mlflow}/api/2.0/mlflow/model-versions/get", params={"name": name, "version": "1"}
        )
        return {tag["key"]: tag["value"] for tag in reply.json()["model_version"]["tags"]}["evenhand.verdict"]

    conclude(ended(fleet, [(hiring, "PASS")]))
    assert verdict() == "PENDING"
    with pytest.raises(AirflowFailException):
        conclude(ended(fleet, [(hiring, "PASS"), (lending, "audit.collect")]))
    assert verdict() == "BROKEN"
    conclude(ended(fleet, [(lending, "PASS")]))
    assert verdict() == "PASS"


def test_an_absent_registry_fails_the_task_after_it_has_notified(fleet, inbox, connect):
    connect("evenhand_mlflow", host="127.0.0.1", port=free_port())
    with pytest.raises(EvenhandError, match="cannot reach the registry"):
        conclude(ended(fleet, [(version_orders(fleet, "screener", "1")[0], "FAIL")]))
    assert [(message["version"], message["owner"]) for message in inbox] == [("1", "talent")]
