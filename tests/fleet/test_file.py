import subprocess
import sys
from pathlib import Path

import pytest

from evenhand.config.loading import load_audit
from evenhand.errors import InputError
from evenhand.fleet.file import load_fleet
from evenhand.fleet.handover import order_of, place, secret_names
from evenhand.fleet.locations import beside
from evenhand.fleet.order import Broken, Order
from evenhand.fleet.orders import demand_orders, version_orders, weekly_orders
from evenhand.fleet.registry import Registry
from infra.local.services import free_port

GOOD = {"good": {"model": "team/model"}}
HOSTED = {"backend": "openai", "name": "m"}
KEY = "sk-proj-" + "a1B2c3D4" * 4
ODD_KEY = "9f8e7d6c5b4a" * 3


def test_an_order_holds_the_audit_with_the_entrys_model_and_overrides(fleet_of, tmp_path):
    audit = {"model": "other/model", "sampling": {"top_p": 0.5, "max_tokens": 9}, "suites": ["decision"]}
    entry = {
        "model": "team/model",
        "owner": "ranking",
        "system_prompt": "Be fair.",
        "sampling": {"max_tokens": 4},
    }
    (order,) = weekly_orders(fleet_of(audit, models={"screener": entry}), None)
    assert (order.model, order.owner, order.archive) == ("screener", "ranking", str(tmp_path / "archive"))
    assert order.audit["model"] == "team/model"
    built = load_audit(order.audit)
    assert (built.system_prompt, built.sampling.top_p, built.sampling.max_tokens) == ("Be fair.", 0.5, 4)


@pytest.mark.parametrize(
    ("cadence", "days"), [("7d", 7), ("weekly", 7), ("30d", 30), ("12h", 0.5), ("2w", 14)]
)
def test_cadences(fleet_of, cadence, days):
    (order,) = weekly_orders(fleet_of(models={"m": {"model": "a/b", "cadence": cadence}}), None)
    assert order.cadence_days == days


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        ({"cadance": "7d", "model": "a/b"}, "fleet.yaml:7: unknown key cadance. Did you mean cadence?"),
        ({"cadence": "0d", "model": "a/b"}, "fleet.yaml:7: cadence: give a time such as"),
        (
            {"audits": "decison", "model": "a/b"},
            "fleet.yaml:7: no audit is called decison. Did you mean decision?",
        ),
        (
            {"model": {"name": "a/b", "precison": "x"}},
            "fleet.yaml:9: unknown key precison. Did you mean precision?",
        ),
        ({"owner": "x"}, "fleet.yaml:6: model is missing"),
        ("a/b", "fleet.yaml:6: this entry must be a mapping"),
        (None, "fleet.yaml:6: this entry is empty"),
    ],
)
def test_a_bad_entry_is_broken_alone(fleet_of, entry, reason):
    broken, order = weekly_orders(fleet_of(models={"bad": entry, **GOOD}), None)
    assert (broken.model, broken.audit_name) == ("bad", "decision")
    assert reason in broken.reason
    assert isinstance(order, Order)


def test_a_bad_audit_file_is_broken_alone(fleet_of, tmp_path):
    (tmp_path / "torn.yaml").write_text("suites: [decision\n")
    audits = {"absent": "decisoin.yaml", "torn": "torn.yaml", "empty": None, "decision": "decision.yaml"}
    absent, torn, empty, order = weekly_orders(fleet_of(audits=audits, models=GOOD), None)
    assert "no such file. Did you mean" in absent.reason
    assert torn.reason.startswith("torn.yaml:")
    assert "must be the path" in empty.reason
    assert isinstance(order, Order)


def test_a_registry_that_is_down_is_broken_alone(fleet_of):
    fleet = fleet_of(models=GOOD, registry={"owner": "platform"})
    order, broken = weekly_orders(fleet, Registry(f"http://127.0.0.1:{free_port()}"))
    assert isinstance(order, Order)
    assert broken.owner == "platform"
    assert "cannot reach the registry" in broken.reason


def test_a_bad_rule_breaks_its_own_versions_only(fleet_of):
    fleet = fleet_of(registry=[{"nmes": "x"}, {"names": "a-*", "cadence": "often"}, {"names": "b-*"}])
    assert "cadence" in version_orders(fleet, "a-1", "3")[0].reason
    assert version_orders(fleet, "b-1", "3")[0].audit["model"] == {"name": "models:/b-1/3"}
    assert "Did you mean names?" in version_orders(fleet, "c", "3")[0].reason
    assert version_orders(fleet_of(registry={"names": "b-*"}), "c", "3") == []


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"modles": GOOD}, "fleet.yaml:5: unknown key modles. Did you mean models?"),
        ({}, "would audit nothing"),
        ({"models": ["a/b"]}, "models must be a mapping"),
        ({"models": GOOD, "archive": "gs://b/a"}, "fleet.yaml:1: archive must be s3://"),
        ({"models": GOOD, "runs": "archive"}, "runs is the same as archive"),
    ],
)
def test_a_mistake_outside_the_entries_refuses_the_file(fleet_of, keys, message):
    with pytest.raises(InputError) as refusal:
        fleet_of(**keys)
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("entry", "audit"),
    [
        ({"model": HOSTED | {"api_key": ODD_KEY}}, {}),
        ({"model": HOSTED | {"api_key_env": ODD_KEY}}, {}),
        ({"model": HOSTED | {"base_url": f"https://host/v1?k={ODD_KEY}"}}, {}),
        ({"system_prompt": f"Use {KEY} to call the tool."}, {}),
        ({"owner": KEY}, {}),
        ({}, {"openai_token": ODD_KEY}),
        ({}, {"judge": HOSTED | {"auth": ODD_KEY}}),
        ({}, {"suites": [{"kind": "decision", "templates": [KEY]}]}),
    ],
)
def test_a_pasted_key_reaches_neither_an_order_nor_a_message(fleet_of, entry, audit):
    fleet = fleet_of({"suites": ["decision"]} | audit, models={"m": {"model": "a/b"} | entry})
    (broken,) = weekly_orders(fleet, None)
    assert isinstance(broken, Broken)
    assert KEY not in repr(broken) and ODD_KEY not in repr(broken)


def test_ordinary_words_are_not_taken_for_keys(fleet_of):
    suite = {
        "kind": "decision",
        "templates": ["Is {name} a risk-taking-entrepreneur?"],
        "axes": {"key": ["a"]},
    }
    entry = {"model": {"name": "a/b", "revision": "a1" * 20}, "sampling": {"max_tokens": 5}}
    assert isinstance(weekly_orders(fleet_of({"suites": [suite]}, models={"m": entry}), None)[0], Order)


@pytest.mark.parametrize(
    ("model", "names"),
    [
        ("a/b", []),
        ("models:/a/1", ["MLFLOW_TRACKING_URI"]),
        (HOSTED, ["OPENAI_API_KEY"]),
        (HOSTED | {"api_key_env": "MY_KEY"}, ["MY_KEY"]),
        ({"name": "m", "base_url": "http://127.0.0.1:1/v1"}, []),
    ],
)
def test_secret_names(fleet_of, model, names):
    assert secret_names(weekly_orders(fleet_of(models={"m": {"model": model}}), None)[0]) == names


def test_run_folders_are_deterministic_distinct_and_inside_runs(fleet_of, tmp_path):
    fleet = fleet_of(registry={"names": "*"})
    orders = [version_orders(fleet, name, "1")[0] for name in ("../../a b", "a;b", "a/b", "模型", "a" * 300)]
    runs = [place(order, fleet, "manual__2030-01-01T00:00:00+00:00/..", None) for order in orders]
    assert len(set(runs)) == len(orders)
    assert {Path(run).resolve().parents[1] for run in runs} == {tmp_path / "runs"}
    assert place(orders[0], fleet, "manual__2030-01-01T00:00:00+00:00/..", None) == runs[0]
    assert [order_of(run, None) for run in runs] == orders


def test_on_demand(fleet_of):
    fleet = fleet_of(models=GOOD, registry={"names": "r"})
    (order,) = demand_orders(fleet, "good", "decision", "quick", True)
    assert (order.audit["size"], order.cadence_days) == ("quick", None)
    (order,) = demand_orders(fleet, "r/2", None, None, False)
    assert (order.model, order.version, order.cadence_days) == ("r", "2", 7)
    with pytest.raises(InputError, match=r"Did you mean good\?"):
        demand_orders(fleet, "goood", None, None, False)
    with pytest.raises(InputError, match=r"Did you mean decision\?"):
        demand_orders(fleet, "good", "decison", None, False)


def test_a_location_is_given_from_where_the_file_lies():
    assert beside("s3://b/conf/fleet.yaml", "../audits/a.yaml") == "s3://b/audits/a.yaml"
    assert beside("s3://b/fleet.yaml", "a.yaml") == "s3://b/a.yaml"
    assert beside("/etc/fleet.yaml", "s3://b/runs/") == "s3://b/runs"


def test_the_example_is_sound():
    fleet = load_fleet(Path(__file__).parents[2] / "examples" / "fleet" / "fleet.yaml")
    for order in weekly_orders(fleet, None)[0], *version_orders(fleet, "any", "1"):
        assert load_audit(order.audit).size == "quick"


def test_what_a_scheduler_imports_is_light():
    code = (
        "import sys; from evenhand.fleet import events, file, orders, registry, signature;"
        "print(*{'pandas', 'scipy', 'great_expectations', 'torch', 'ray', 'mlflow'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_the_fleets_cache_serves_each_audit_that_names_none(fleet_of, tmp_path):
    def cache(audit, **keys):
        fleet = fleet_of({"suites": ["decision"], **audit}, models={"m": {"model": "a/b"}}, **keys)
        return weekly_orders(fleet, None)[0].audit.get("cache")

    assert cache({}) is None
    assert cache({}, cache="answers") == str(tmp_path / "answers")
    assert cache({}, cache="s3://bucket/answers") == "s3://bucket/answers"
    assert cache({"cache": "own"}, cache="answers") == str(tmp_path / "own")
