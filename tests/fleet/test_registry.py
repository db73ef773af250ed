import socket

import pytest

from evenhand.errors import EvenhandError
from evenhand.fleet.order import Outcome
from evenhand.fleet.orders import demand_orders, version_orders, weekly_orders
from evenhand.fleet.registry import Registry


def result(verdict):
    return Outcome(audited=True, verdict=verdict, audit_id="a", report=f"s3://b/{verdict}.html")


def test_every_page_is_read(mlflow, name):
    for _ in range(11):
        mlflow.register(name)
    odd = [f"{name} it's", f"{name} \"a\" & 'b' 100%", f"{name}-模型"]
    for other in odd:
        mlflow.register(other)
    paged = Registry(mlflow.url, page_size=2)
    assert [v.number for v in paged.versions(name)] == [str(n) for n in range(1, 12)]
    assert {name, *odd} <= {model.name for model in paged.models()}
    assert [[v.model for v in paged.versions(other)] for other in odd] == [[other] for other in odd]
    assert paged.version(name, "12") is None


def test_a_silent_server_times_out():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        registry = Registry(f"http://127.0.0.1:{silent.getsockname()[1]}", token="hidden", timeout=0.2)
        with pytest.raises(EvenhandError, match="timed out"):
            registry.models()


def test_a_wrong_address_is_not_an_empty_registry(mlflow):
    with pytest.raises(EvenhandError, match="HTTP 404"):
        Registry(f"{mlflow.url}/elsewhere").model("any")


def test_the_weekly_audit_covers_aliases_or_else_the_newest(mlflow, name, fleet_of):
    for tags in ({}, {"owner": "search"}, {}):
        mlflow.register(name, **tags)
    mlflow.client.set_registered_model_tag(name, "owner", "ranking")
    fleet = fleet_of(registry={"names": f"{name}*", "aliases": ["champion", "canary", "next"], "owner": "x"})

    def covered():
        return [(order.version, order.owner) for order in weekly_orders(fleet, mlflow.registry)]

    assert covered() == [("3", "ranking")]
    for alias, version in {"champion": "1", "canary": "1", "next": "2"}.items():
        mlflow.point(name, alias, version)
    assert covered() == [("1", "ranking"), ("2", "search")]
    assert version_orders(fleet, name, "2", mlflow.registry)[0].owner == "search"
    for text, version in ((name, "3"), (f"{name}@next", "2")):
        assert demand_orders(fleet, text, None, None, False, mlflow.registry)[0].version == version


def test_a_version_is_set_against_the_first_production_alias_but_never_against_itself(mlflow, name, fleet_of):
    for _ in range(3):
        mlflow.register(name)

    def production(version, **rule):
        (order,) = version_orders(fleet_of(registry={"names": name, **rule}), name, version, mlflow.registry)
        return order.production

    mlflow.point(name, "live", "3")
    assert (production("2"), production("2", production="live")) == (None, "3")
    mlflow.point(name, "production", "2")
    assert production("3") == "2"
    mlflow.point(name, "champion", "1")
    assert [production(version) for version in "123"] == [None, "1", "1"]


def test_a_misspelt_name_is_broken(mlflow, name, fleet_of):
    mlflow.register(name)
    (broken,) = weekly_orders(fleet_of(registry={"names": f"{name}x"}), mlflow.registry)
    assert f"Did you mean {name}?" in broken.reason


def test_a_version_passes_only_while_every_audit_does(mlflow, name):
    version = mlflow.register(name, team="ranking")

    def after(required=None, **results):
        mlflow.registry.tag_version(name, version, results, required)
        tags = mlflow.tags(name, version)
        return tags["evenhand.verdict"], tags.get("evenhand.report")

    assert after(["a", "b"], a=result("PASS")) == ("PENDING", None)
    assert after(b=result("PASS")) == ("PASS", "s3://b/PASS.html")
    assert after(b="the job died " * 1000) == ("BROKEN", None)
    assert "evenhand.audit.b.report" not in mlflow.tags(name, version)
    assert after(b=result("FAIL")) == ("FAIL", "s3://b/FAIL.html")
    assert after(a=result("PASS")) == ("FAIL", "s3://b/FAIL.html")
    assert after(b=result("INCONCLUSIVE"))[0] == "INCONCLUSIVE"
    after(["a"])
    assert mlflow.tags(name, version) == {
        "team": "ranking",
        "evenhand.subject": f"{name}/{version}",
        "evenhand.verdict": "PASS",
        "evenhand.report": "s3://b/PASS.html",
        "evenhand.audit.a.verdict": "PASS",
        "evenhand.audit.a.report": "s3://b/PASS.html",
    }


def test_a_copy_of_a_version_does_not_inherit_its_pass(mlflow, name):
    version, passed = mlflow.register(name, team="ranking"), result("PASS")
    mlflow.registry.tag_version(name, version, {"a": passed, "b": passed})
    for _ in range(2):
        mlflow.client.copy_model_version(f"models:/{name}/{version}", copy := f"{name}-live")
    assert mlflow.tags(copy, "1")["evenhand.subject"] == f"{name}/{version}"

    mlflow.registry.tag_version(copy, "1", {"a": passed}, ["a", "b"])
    assert [mlflow.tags(copy, "1")[f"evenhand.{tag}"] for tag in ("verdict", "subject")] == [
        "PENDING",
        f"{copy}/1",
    ]
    mlflow.registry.remove_copied_tags(copy, "2")
    assert mlflow.tags(copy, "2") == {"team": "ranking"}

    # As the first release left them.
    mlflow.client.delete_model_version_tag(name, version, "evenhand.subject")
    mlflow.registry.remove_copied_tags(name, version)
    mlflow.registry.tag_version(name, version, {"a": passed}, ["a", "b"])
    assert mlflow.tags(name, version)["evenhand.verdict"] == "PASS"


def test_an_interrupted_tagging_leaves_no_pass(mlflow, name):
    class DiesAfterOneWrite(Registry):
        def _call(self, method, path, /, **fields):
            reply = super()._call(method, path, **fields)
            if method != "GET":
                raise EvenhandError("gone")
            return reply

    version = mlflow.register(name)
    mlflow.registry.tag_version(name, version, {"a": result("PASS")})
    with pytest.raises(EvenhandError, match="gone"):
        DiesAfterOneWrite(mlflow.url).tag_version(name, version, {"a": result("FAIL")})
    assert mlflow.tags(name, version)["evenhand.verdict"] == "FAIL"
    mlflow.registry.tag_version(name, version, {"b": result("PASS")})
    assert mlflow.tags(name, version)["evenhand.verdict"] != "PASS"
