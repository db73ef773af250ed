import subprocess
import sys
import zipfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import evenhand
from evenhand.archive import appending, layout, log
from evenhand.archive.formats import Entry, SignOff
from evenhand.fleet import due, job, overview
from evenhand.fleet.handover import outcome, place
from evenhand.fleet.order import STAGES
from evenhand.fleet.orders import weekly_orders
from evenhand.storage.store import open_store
from tests import planted
from tests.model_server import serve


@pytest.fixture(scope="module")
def server():
    with serve(planted.with_gap(0.3)) as running:
        yield running


@pytest.fixture
def ordered(fleet_of, server):
    """Places an order for the planted model, and returns its run folder."""

    def make(run_id, version=None, model=None, settings=None, production=None, **entry):
        audit = planted.audit(server, items=12, model=model, size="quick") | (settings or {})
        fleet = fleet_of(audit, models={"screener": {"model": audit["model"], "owner": "ranking", **entry}})
        (order,) = weekly_orders(fleet, None)
        return place(
            order.model_copy(update={"version": version, "production": production}), fleet, run_id, None
        )

    return make


def finish(run):
    assert [job.main([stage, run]) for stage in STAGES] == [0] * len(STAGES)
    return outcome(run, None)


def is_due(run):
    assert job.main(["corpus", run]) == 0
    return outcome(run, None) is None


def test_an_order_is_published_once_and_then_stands_until_something_changes(
    ordered, server, tmp_path, capsys
):
    run = ordered("week-1")
    for stage in STAGES:
        assert (job.main([stage, run]), job.main([stage, run])) == (0, 0)
    first, archive = outcome(run, None), open_store(tmp_path / "archive")
    assert (first.audited, first.verdict) == (True, "FAIL")
    assert first.summaries and Path(first.report).is_file()
    assert "Due: the archive has no such audit" in capsys.readouterr().err

    (Path(run) / "outcome.json").unlink()
    assert finish(run) == first
    assert log.length(archive) == 1
    assert log.latest(archive, "screener", "decision").owner == "ranking"

    asked = len(server.requests)
    assert finish(ordered("week-2", model={"concurrency": 3})) == first.model_copy(update={"audited": False})
    assert len(server.requests) == asked
    said = capsys.readouterr().err
    assert "Not due" in said and "only the cadence" in said

    assert is_due(ordered("week-3", system_prompt="Be fair."))
    assert "the recipe differs" in capsys.readouterr().err
    assert is_due(ordered("week-3", sampling={"temperature": 0.5}))
    assert is_due(ordered("week-3", model={"version": "2030-01"}))
    assert is_due(ordered("week-3", settings={"seed": 1}))


def test_the_job_signs_and_a_sign_off_brings_the_next_audit_forward(ordered, tmp_path, monkeypatch, capsys):
    evenhand.keygen(key := tmp_path / "key")
    monkeypatch.setenv("EVENHAND_SIGNING_KEY", key.read_text())
    audit_id, archive = finish(ordered("week-1")).audit_id, tmp_path / "archive"

    def sign_off(days):
        due_on = datetime.now(UTC) + timedelta(days=days)
        return evenhand.sign_off(audit_id, archive, audited_by="Ana", reviewed_by="Bo", next_due=due_on)

    sign_off(30)
    assert not is_due(ordered("week-2"))
    soon = sign_off(3)
    assert is_due(ordered("week-3")) and f"sign-off {soon} asks for" in capsys.readouterr().err
    evenhand.withdraw(soon, archive, reason="the wrong date", by="Bo")
    assert not is_due(ordered("week-4"))
    assert evenhand.verify(archive, trust=f"{key}.pub").ok

    monkeypatch.delenv("EVENHAND_SIGNING_KEY")
    assert job.main(["corpus", ordered("week-5", settings={"seed": 1})]) == 2
    assert "is signed" in capsys.readouterr().err


def test_a_sign_off_never_postpones_an_audit_and_a_later_audit_meets_it(fleet_of, tmp_path):
    (order,) = weekly_orders(fleet_of(models={"m": {"model": "a/b", "cadence": "30d"}}), None)
    archive, now, named = open_store(tmp_path), datetime.now(UTC), {"model": "m", "audit_name": "decision"}
    signed = appending.append(
        archive, SignOff(about="a", audited_by="A", reviewed_by="B", next_due="2999-01-01", **named)
    )

    def audit(audit_id, age, version=None):
        started = (now - timedelta(days=age)).isoformat()
        return Entry.model_construct(
            audit_id=audit_id, recipe_hash="same", started=started, version=version, **named
        )

    assert due.sign_off(archive, audit("a", 40)) == signed
    assert due.decide(order, "same", audit("a", 40), now, signed).standing is None
    assert due.sign_off(archive, audit("later", -1)) is due.sign_off(archive, audit("b", 1, "2")) is None


def test_a_version_is_compared_with_the_one_in_production_even_if_its_audit_still_stands(ordered, tmp_path):
    unmatched = finish(ordered("registered", "2", production="1")).against
    assert (unmatched.outcome, unmatched.audit_id) == ("not_comparable", None)
    with serve(planted.with_gap(0.1)) as milder:
        first = finish(ordered("registered", "1", {"base_url": milder.base_url}, production="2"))
    assert (first.audited, first.against.outcome) == (True, "no_regression_detected")

    second = finish(run := ordered("alias-moved", "2", production="1"))
    assert (second.audited, second.against.outcome) == (False, "regression")
    assert second.against.audit_id == first.audit_id
    assert "white_women over black_women" in second.against.summaries[1]
    comparison = evenhand.Comparison.model_validate_json(Path(run, "comparison.json").read_text())
    assert [change.estimate for change in comparison.regressions] == [pytest.approx(0.2)]

    Path(first.report).with_name("run.json").unlink()
    damaged = finish(ordered("again", "2", production="1"))
    assert (damaged.verdict, damaged.against.outcome) == ("FAIL", "broken")


def test_a_verdict_edited_in_the_log_is_never_called_still_current(ordered, capsys):
    first = finish(ordered("week-1"))
    archive = Path(first.report).parents[3]
    entry = archive / "log/0000000000.json"
    entry.write_text(entry.read_text().replace('"FAIL"', '"PASS"'))
    (archive / "receipts" / entry.name).unlink()
    assert job.main(["corpus", run := ordered("week-2")]) != 0
    assert outcome(run, None) is None
    assert "does not have its log entry's verdict" in capsys.readouterr().err


def test_an_audit_does_not_stand_again_when_a_later_one_loses_its_claim(ordered, tmp_path, capsys):
    first, archive = finish(ordered("week-1")), open_store(tmp_path / "archive")
    later = appending.append(
        archive, log.find(archive, first.audit_id).model_copy(update={"audit_id": "f" * 32})
    )
    archive.delete(layout.claim_key(later, later.number))
    assert is_due(ordered("week-2"))
    assert f"a later audit, {later.audit_id}" in capsys.readouterr().err


def test_two_versions_do_not_make_each_other_due(ordered):
    first = [finish(ordered("week-1", n, {"version": n})) for n in "12"]
    again = [finish(ordered("week-2", n, {"version": n})) for n in "12"]
    assert [o.audited for o in first + again] == [True, True, False, False]
    assert [o.audit_id for o in again] == [o.audit_id for o in first]
    assert first[0].audit_id != first[1].audit_id


@pytest.mark.parametrize(
    ("cadence", "age", "expected"),
    [
        (7, 6.0, True),
        (7, 6.99, True),
        (7, 1, False),
        (14, 7, False),
        (14, 13, True),
        (30, 21, False),
        (30, 28, True),
    ],
)
def test_the_cadence_allows_for_a_late_start(fleet_of, cadence, age, expected):
    (order,) = weekly_orders(fleet_of(models={"m": {"model": "a/b", "cadence": f"{cadence}d"}}), None)
    last = Entry.model_construct(audit_id="a", recipe_hash="same", started="2030-01-07T06:00:00+00:00")
    now = datetime.fromisoformat(last.started) + timedelta(days=age)
    assert (due.decide(order, "same", last, now).standing is None) == expected
    assert due.decide(order.model_copy(update={"cadence_days": None}), "same", last, now).standing is None


def test_a_mistake_in_the_audit_is_told_by_its_line(ordered, tmp_path, capsys):
    assert job.main(["corpus", ordered("r", settings={"sede": 1, "repeats": 0})]) == 2
    line = (tmp_path / "decision.yaml").read_text().splitlines().index("sede: 1") + 1
    last = capsys.readouterr().err.splitlines()[-1]
    assert last.startswith("error: ")
    assert f"decision.yaml:{line}: unknown key sede. Did you mean seed?" in last


def test_a_missing_secret_is_named_without_a_traceback(ordered):
    run = ordered("r", model={"api_key_env": "ABSENT_KEY"})
    ran = subprocess.run(
        [sys.executable, "-m", "evenhand.fleet.job", "corpus", run], capture_output=True, text=True
    )
    assert ran.returncode == 2
    assert ran.stderr.startswith("error: screener needs ABSENT_KEY")


def test_any_name_stays_in_its_place_and_no_key_is_in_what_is_kept(fleet_of, tmp_path, monkeypatch, capsys):
    name, key, root = "../../{{ 7*7 }} $(id)/..", "key-6c41d9e07b", tmp_path / "a" / "b"
    evenhand.keygen(tmp_path / "signing")
    signing = (tmp_path / "signing").read_text()
    monkeypatch.setenv("EVENHAND_SIGNING_KEY", signing)
    monkeypatch.setenv("CHAT_KEY", key)
    with serve(planted.with_gap(0.3)) as server:
        audit = planted.audit(server, items=12, model={"api_key_env": "CHAT_KEY"}, size="quick")
        places = {"archive": str(root / "archive"), "runs": str(root / "runs")}
        fleet = fleet_of(audit, models={name: {"model": audit["model"]}}, **places)
        (order,) = weekly_orders(fleet, None)
        done = finish(place(order.model_copy(update={"version": "../1"}), fleet, "../run", None))
    assert {headers["authorization"] for headers in server.headers} == {f"Bearer {key}"}
    overview.refresh(fleet, None, None)
    assert evenhand.verify(root / "archive").ok
    assert {path.name for path in tmp_path.iterdir() if path.is_dir()} == {"a"}
    assert {path.relative_to(tmp_path).as_posix() for path in tmp_path.glob("a/*/*")} == {
        "a/b/archive",
        "a/b/runs",
    }

    with zipfile.ZipFile(evenhand.export(done.audit_id, root / "archive", tmp_path / "audit.zip")) as bundle:
        bundle.extractall(root / "bundle")
    kept = {"the log of the jobs": capsys.readouterr().err}
    for file in filter(Path.is_file, root.rglob("*")):
        is_table = file.suffix == ".parquet"
        kept[file] = str(pq.ParquetFile(file).read().to_pylist()) if is_table else file.read_text()
    assert {root / "archive/site/index.html", root / "bundle/run/audit.json"} <= kept.keys()
    assert [where for where, text in kept.items() if key in text or signing.splitlines()[1] in text] == []


def test_stages_out_of_turn_are_refused(ordered, tmp_path, capsys):
    assert job.main(["publish", ordered("r")]) == 2
    assert job.main(["corpus", str(tmp_path)]) == 2
    assert job.main(["corpse", str(tmp_path)]) == 2
    assert "publish comes after report" in capsys.readouterr().err
    assert not (tmp_path / "archive").exists()
