from pathlib import Path

import pytest

import evenhand
from evenhand.archive import log, roster
from evenhand.fleet import overview
from evenhand.fleet.registry import Registry
from evenhand.storage.store import open_store
from tests.planted import cli

LISTED = {"bot": {"model": "team/bot", "owner": "help", "cadence": "30d"}}


def covered(fleet):
    rows = evenhand.query("SELECT model, version, status FROM coverage ORDER BY ALL", fleet.archive)
    return [tuple(row.values()) for row in rows.to_pylist()]


def test_the_roster_is_added_when_it_changes_and_keeps_a_model_whose_entry_is_broken(fleet_of, tmp_path):
    fleet = fleet_of(models=LISTED)
    for _ in range(2):
        assert cli("roster", tmp_path / "fleet.yaml").out == "The roster is entry 0: 1 audit of 1 model.\n"
    fleet_of(models=LISTED | {"typo": {"modle": "team/other"}})
    ran = cli("roster", tmp_path / "fleet.yaml")
    assert "entry 1" in ran.out and "warning: typo / decision" in ran.err
    assert covered(fleet) == [("bot", None, "never audited"), ("typo", None, "never audited")]


def test_a_check_names_each_mistake_once_and_needs_no_registry(fleet_of, tmp_path, monkeypatch):
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    fleet_of(models=LISTED, registry={"names": "*"})
    assert cli("roster", tmp_path / "fleet.yaml", "--check").status == 0
    fleet_of(
        {"suites": ["decision"], "sede": 1}, models={"typo": {"modle": "a/b"}}, registry=[{}, {"names": "x"}]
    )
    ran = cli("roster", tmp_path / "fleet.yaml", "--check")
    assert (ran.status, ran.err.count("decision.yaml:3: unknown key sede"), "modle" in ran.err) == (
        2,
        1,
        True,
    )
    assert not (tmp_path / "archive").exists()


def test_the_version_in_production_stays_on_the_roster_while_the_registry_cannot_be_read(
    mlflow, name, fleet_of
):
    for _ in range(2):
        mlflow.register(name)
    mlflow.point(name, "champion", "1")
    fleet = fleet_of(registry={"names": name, "aliases": ["champion"]})
    assert name in Path(overview.refresh(fleet, mlflow.registry, None)).read_text(encoding="utf-8")
    assert covered(fleet) == [(name, "1", "never audited")]
    for _ in range(2):
        overview.refresh(fleet, Registry(f"{mlflow.url}/elsewhere"), None)
        assert covered(fleet) == [(name, "1", "never audited"), ("registry", None, "never audited")]
    mlflow.point(name, "champion", "2")
    overview.refresh(fleet, mlflow.registry, None)
    assert covered(fleet) == [(name, "2", "never audited")]


def test_with_no_key_for_a_signed_log_the_page_is_built_and_the_task_still_fails(
    fleet_of, tmp_path, monkeypatch
):
    evenhand.keygen(tmp_path / "key")
    archive = open_store((fleet := fleet_of(models=LISTED)).archive)
    with monkeypatch.context() as patch:
        patch.setenv("EVENHAND_SIGNING_KEY", str(tmp_path / "key"))
        roster.record(archive, [])
    with pytest.raises(evenhand.EvenhandError, match=r"built with the earlier roster.*is signed"):
        overview.refresh(fleet, None, None)
    assert archive.exists("site/index.html") and log.length(archive) == 1
