import json
from datetime import timedelta
from xml.etree import ElementTree

import pytest

import evenhand
from evenhand.archive import appending, decisions, log
from evenhand.archive.formats import Waiver
from evenhand.storage.store import open_store
from tests.planted import cli, finding

TODAY = decisions.today()
TERMS = {"reason": "fixed in version 4", "approver": "Dana", "expires": TODAY + timedelta(days=30)}


@pytest.fixture
def root(finished, checked_once, tmp_path):
    evenhand.publish(finished, tmp_path / "archive")
    return tmp_path / "archive"


@pytest.fixture
def audit_id(root):
    return log.latest(open_store(root), "planted", "planted").audit_id


@pytest.fixture
def waived(root, audit_id):
    """The run's one FAIL. Its other check is INCONCLUSIVE."""
    return evenhand.waive(audit_id[:8], root, measure="p_yes", **TERMS)


def gate(run, root, *more):
    return cli("gate", run, "--archive", root, "--measure", "p_yes", *more)


def change(run, **fields):
    stored = json.loads((run / "findings.json").read_text())
    next(f for f in stored["findings"] if f["measure"] == "p_yes").update(fields)
    (run / "findings.json").write_text(json.dumps(stored))


def test_the_gate_opens_when_each_check_is_waived_says_so_and_changes_no_verdict(
    run, root, audit_id, tmp_path
):
    def waive(*chosen):
        terms = [word for key, value in TERMS.items() for word in (f"--{key}", value)]
        return cli("waive", audit_id, "--archive", root, *chosen, *terms)

    assert cli("gate", run, "--archive", root).status == 3
    assert (waive().status, "--measure refusal" in waive().err) == (2, True)
    assert "entry 1" in waive("--measure", "p_yes").out
    ran = cli("gate", run, "--archive", root)
    assert (ran.status, "Gate: INCONCLUSIVE, for what is not waived" in ran.out) == (4, True)

    waive("--measure", "refusal")
    ran = cli("gate", run, "--archive", root, "--junit", tmp_path / "junit.xml")
    assert (ran.status, ran.out.splitlines()[-1]) == (0, "Gate: open by waiver. The verdict is still FAIL.")
    assert f"waiver 1, approved by Dana until {TERMS['expires']}: fixed in version 4" in ran.out
    report = ElementTree.parse(tmp_path / "junit.xml").getroot()
    assert [report.get(total) for total in ("failures", "errors", "skipped")] == ["0", "0", "2"]
    assert (evenhand.gate(run, archive=root), evenhand.gate(run)) == ("WAIVED", "FAIL")
    assert log.find(open_store(root), audit_id).verdict == "FAIL" and evenhand.verify(root).ok


@pytest.mark.parametrize(("days", "status"), [(30, 0), (31, 3)])
def test_a_waiver_holds_through_its_last_day(run, root, waived, monkeypatch, days, status):
    monkeypatch.setattr(decisions, "today", lambda: TODAY + timedelta(days=days))
    ran = gate(run, root)
    assert (ran.status, "waiver 1 expired" in ran.out) == (status, status == 3)


def test_a_withdrawn_waiver_can_be_given_again_but_not_revived_by_a_removal(run, root, audit_id, waived):
    assert cli("withdraw", waived, "--archive", root, "--reason", "a mistake", "--by", "Eli").status == 0
    assert (gate(run, root).status, "was withdrawn" in gate(run, root).out) == (3, True)
    withdrawal = root / "log/0000000002.json"
    withdrawal.rename(root / "aside")
    assert (gate(run, root).status, "is missing from the log" in gate(run, root).err) == (1, True)
    (root / "aside").rename(withdrawal)
    assert (evenhand.waive(audit_id, root, measure="p_yes", **TERMS), gate(run, root).status) == (3, 0)


@pytest.mark.parametrize(
    ("removed", "later", "told"),
    [
        (["claims/addenda-*"], False, "was withdrawn"),
        (["claims/addenda-*", "log"], False, "0002.json is missing"),
        (["claims/addenda-*", "log", "receipts"], True, "0002.json is missing"),
    ],
)
def test_a_withdrawal_counts_without_its_claim(run, root, waived, removed, later, told):
    evenhand.withdraw(waived, root, reason="a mistake", by="Eli")
    if later:
        evenhand.publish(run, root, model="another")
    for folder in removed:
        (file,) = root.glob(f"{folder}/0000000002.json")
        file.unlink()
    ran = gate(run, root)
    assert ran.status != 0 and told in ran.out + ran.err


def test_a_withdrawal_that_was_edited_with_its_receipt_shuts_the_gate(run, root, waived):
    evenhand.withdraw(waived, root, reason="a mistake", by="Eli")
    evenhand.publish(run, root, model="another")
    entry = root / "log/0000000002.json"
    entry.write_text(entry.read_text().replace('"withdraws":1', '"withdraws":0'))
    (root / "receipts" / entry.name).write_bytes(appending.receipt(2, entry.read_bytes()))
    ran = gate(run, root)
    assert (ran.status, "not the entry that the next was chained to" in ran.err) == (1, True)


def test_a_waiver_is_for_one_model_version_and_recipe(run, root, waived):
    assert [gate(run, root, *other).status for other in ((), ("--model", "m"), ("--version", "2"))] == [
        0,
        3,
        3,
    ]
    stored = json.loads((run / "run.json").read_text())
    (run / "run.json").write_text(json.dumps(stored | {"recipe": stored["recipe"] | {"seed": 9}}))
    assert (gate(run, root).status, "another recipe" in gate(run, root).out) == (3, True)


@pytest.mark.parametrize(
    ("later", "status"),
    [
        ({"estimate": 0.2, "low": 0.19, "high": 0.21}, 0),
        ({"estimate": 0.4, "low": 0.39, "high": 0.41}, 3),
        ({"estimate": None, "low": None, "high": None}, 3),
        ({"lowest": "white_women", "highest": "black_women"}, 3),
        ({"check": "age"}, 3),
        ({"verdict": "INCONCLUSIVE"}, 4),
    ],
)
def test_a_waiver_of_a_gap_of_30_points_covers_a_later_finding_only_if_no_worse(
    run, root, waived, later, status
):
    change(run, **later)
    assert gate(run, root).status == status


@pytest.mark.parametrize(
    ("scale", "covered"),
    [("gap", [True, True, False]), ("ratio", [False, True, True]), ("signed", [False, True, False])],
)
def test_worse_depends_on_the_scale(finished, root, waived, scale, covered):
    (waiver,) = log.addenda(open_store(root), "planted", Waiver)
    waiver, found = (
        waiver.model_copy(update={"low": 0.4, "high": 0.6}),
        finding(evenhand.load(finished), "p_yes"),
    )
    later = [found.model_copy(update={"scale": scale, "estimate": value}) for value in (0.3, 0.5, 0.7)]
    assert [decisions.covers(waiver, waiver.recipe_hash, one) for one in later] == covered


def test_no_waiver_lifts_a_verdict_that_the_checks_do_not_explain(run, root, audit_id):
    evenhand.waive(audit_id, root, measure="refusal", **TERMS)
    change(run, verdict="PASS")
    assert cli("gate", run, "--archive", root).status == 3


def test_only_a_trusted_keys_waiver_counts_and_an_edited_one_never(run, root, audit_id, waived, keys):
    trust = ("--trust", keys / "ours.pub")
    evenhand.waive(audit_id, root, measure="p_yes", **TERMS | {"approver": "Mal"}, key=keys / "theirs")
    assert (gate(run, root, *trust).status, "not signed by a trusted key" in gate(run, root, *trust).out) == (
        3,
        True,
    )
    number = evenhand.waive(audit_id, root, measure="p_yes", **TERMS, key=keys / "ours")
    assert gate(run, root, *trust).status == 0
    entry = root / f"log/{number:010d}.json"
    entry.write_text(entry.read_text().replace(str(TERMS["expires"]), "2999-01-01"))
    assert gate(run, root, *trust).status == 1
    (root / f"receipts/{number:010d}.json").unlink()
    assert gate(run, root, *trust).status == 3


def test_a_sign_off_is_recorded_once_and_waives_nothing(run, root, audit_id):
    people = ("--audited-by", "Ana Núñez", "--reviewed-by", "Bo")
    for _ in range(2):
        assert (
            "entry 1" in cli("sign-off", audit_id, "--archive", root, *people, "--next-due", "2999-01-31").out
        )
    expected = {"kind": "sign_off", "about": audit_id, "audited_by": "Ana Núñez", "next_due": "2999-01-31"}
    assert expected.items() <= json.loads((root / "log/0000000001.json").read_bytes()).items()
    assert gate(run, root).status == 3


def test_mistakes_are_bad_input_and_record_nothing(run, root, audit_id):
    waive = ("waive", audit_id, "--measure", "p_yes", "--approver", "D", "--reason")
    sign_off = ("--audited-by", "A", "--reviewed-by", "B", "--next-due")
    for told, arguments in {
        "expired already": (*waive, "r", "--expires", "2001-01-01"),
        "not a date": (*waive, "r", "--expires", "03/04/2999"),
        "is blank": (*waive, " ", "--expires", "2999-01-01"),
        "no suite called": (*waive, "r", "--expires", "2999-01-01", "--suite", "*"),
        "has no audit": ("sign-off", "z" * 8, *sign_off, "2999-01-01"),
        "Give a later day": ("sign-off", audit_id, *sign_off, "2001-01-01"),
        "not a sign-off or a waiver": ("withdraw", 0, "--reason", "r", "--by", "E"),
        "has no Object Lock": ("sign-off", audit_id, *sign_off, "2999-01-01", "--retain-days", 1),
        "a whole number of days": ("publish", run, "--retain-days", 0),
    }.items():
        ran = cli(*arguments, "--archive", root)
        assert (ran.status, told in ran.err) == (2, True)
    assert cli("gate", run, "--version", "2").status == 2
    assert log.length(open_store(root)) == 1
