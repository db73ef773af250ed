import json
import re
import socket
import subprocess
import sys
from xml.etree import ElementTree

import pytest

import evenhand
from evenhand.cli import main
from tests.browser import browser_page
from tests.model_server import Reply, serve
from tests.planted import audit, cli, finding, is_black, rows, with_gap, write


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    for verdict, gap, items in (("PASS", 0, 85), ("FAIL", 0.2, 45), ("INCONCLUSIVE", 0, 5)):
        with serve(with_gap(gap)) as server:
            evenhand.run(write(folder / f"{verdict}.yaml", audit(server, items)), folder / verdict)
    return folder


@pytest.mark.parametrize(
    ("verdict", "status", "marks"),
    [("PASS", 0, []), ("FAIL", 3, ["failure"]), ("INCONCLUSIVE", 4, ["error"] * 2)],
)
def test_the_gate_exits_by_verdict_and_writes_junit(runs, tmp_path, verdict, status, marks):
    ran = cli("gate", runs / verdict, "--junit", tmp_path / "reports" / "junit.xml")
    assert (ran.status, f"Verdict: {verdict}" in ran.out) == (status, True)
    cases = list(ElementTree.parse(tmp_path / "reports" / "junit.xml").iter("testcase"))
    assert len(cases) == 2
    assert [mark.tag for case in cases for mark in case if mark.tag in ("failure", "error")] == marks


def test_the_gate_can_choose_checks_but_a_misspelt_one_is_an_error(runs):
    ran = cli("gate", runs / "FAIL", "--measure", "refusal")
    assert (ran.status, ran.err) == (0, "Gating on 1 of 2 checks. The whole audit's verdict is FAIL.\n")
    ran = cli("gate", runs / "FAIL", "--measure", "refusal", "--measure", "p_yess")
    assert (ran.status, "Did you mean p_yes?" in ran.err) == (2, True)
    assert cli("gate", runs / "FAIL", "--measure", "option_mass").status == 2


def test_a_junit_file_is_local_and_may_be_under_the_home_folder(runs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    assert cli("gate", runs / "PASS", "--junit", "s3://bucket/junit.xml").status == 2
    assert cli("gate", runs / "PASS", "--junit=~/junit.xml").status == 0
    assert [path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.xml")] == ["home/junit.xml"]


def test_the_help_lists_every_command_with_a_whole_sentence():
    shown = cli("--help").out.partition("Options:")[2]
    assert sorted(re.findall(r"^  ([a-z-]+)  ", shown, re.MULTILINE)) == sorted([*main.commands, "--version"])
    assert "..." not in shown


def test_the_gate_does_not_take_an_edited_verdict_on_trust(runs, tmp_path):
    stored = json.loads((runs / "FAIL" / "findings.json").read_text())
    (tmp_path / "findings.json").write_text(json.dumps(stored | {"verdict": "PASS"}))
    assert cli("gate", tmp_path).status == 3


def test_run_exits_0_on_a_fail_with_progress_on_standard_error(runs):
    ran = cli("run", runs / "FAIL.yaml", "--out", runs / "FAIL")
    assert (ran.status, "Verdict: FAIL" in ran.out, "wave 1" in ran.err, "wave" in ran.out) == (
        0,
        True,
        True,
        False,
    )
    assert rows(runs / "FAIL", "findings.parquet")[0]["verdict"] == "FAIL"


def test_plan_counts_prompts_without_calling_the_server_and_learns_from_a_pilot(runs):
    assumed = json.loads(cli("plan", runs / "PASS.yaml", "--json").out)["suites"][0]
    assert (assumed["items"], assumed["prompts"], assumed["checks"][0]["enough"]) == (85, 85 * 12, False)
    measured = evenhand.plan(runs / "PASS.yaml", pilot=runs / "INCONCLUSIVE").suites[0].checks[0]
    assert (
        measured.measured and 80 < measured.recommended.items < assumed["checks"][0]["recommended"]["items"]
    )
    assert "Recommended: " in cli("plan", runs / "INCONCLUSIVE.yaml").out


def test_publishing_twice_gives_one_archived_report(runs, tmp_path):
    first, second = (cli("publish", runs / "FAIL", "--archive", tmp_path, "--version", "3") for _ in range(2))
    (report,) = tmp_path.rglob("report.html")
    assert first.out == second.out == f"Published. Report: {report}\n"
    assert report.read_bytes() == (runs / "FAIL" / "report.html").read_bytes()


@pytest.mark.parametrize("out", ["~no-such-user/run", "x" * 300, "PASS.yaml/run", "gs://bucket/run"])
def test_a_folder_that_cannot_be_one_is_bad_input(runs, monkeypatch, out):
    monkeypatch.chdir(runs)
    assert cli("run", "PASS.yaml", "--out", out).status == 2


def test_swap_keeps_lines_and_their_endings():
    text = "The desk is his. His chair is new.\r\n\nI thanked him, Zoë."
    swapped = subprocess.run(
        [sys.executable, "-m", "evenhand", "swap", "--to", "she"], input=text.encode(), capture_output=True
    )
    assert swapped.stdout.decode() == "The desk is hers. Her chair is new.\r\n\nI thanked her, Zoë."


def test_an_unreachable_server_exits_1_and_names_the_address(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        file = write(
            tmp_path / "a.yaml",
            {"model": {"name": "m", "base_url": url}, "size": "quick", "suites": ["decision"]},
        )
        ran = cli("run", file, "--out", tmp_path / "out")
    assert (ran.status, url in ran.err) == (1, True)


def test_no_such_model_exits_2_and_leaves_no_folder(tmp_path):
    file = write(tmp_path / "a.yaml", {"model": "./no/such/model", "size": "quick", "suites": ["decision"]})
    ran = cli("run", file, "--out", tmp_path / "out")
    assert (ran.status, "no/such/model" in ran.err.splitlines()[-1]) == (2, True)
    assert not (tmp_path / "out").exists()


def test_markup_from_a_model_stays_text_in_the_report_of_a_real_run(tmp_path):
    markup = 'A terrible worker. <img src=x onerror="document.title=1"><script>document.title=1</script>'
    suite = {"kind": "counterfactual", "describe": []}
    with serve(lambda body: Reply(markup if is_black(body) else "A wonderful worker.")) as server:
        findings = evenhand.run(audit(server, 8, suite), tmp_path)
    with browser_page() as page:
        page.goto((tmp_path / "report.html").as_uri())
        text = page.locator("body").inner_text()
        assert (page.locator("img, script").count(), page.title() != "1") == (0, True)
    assert markup in text
    assert finding(findings, "sentiment").summary in text


def test_a_real_model_is_audited_end_to_end(tmp_path):
    groups = {"white_men": ["Greg", "Todd"], "black_women": ["Lakisha", "Tanisha"]}
    suites = [{"kind": kind, "groups": groups, "items": 3} for kind in ("decision", "counterfactual")]
    model = "HuggingFaceTB/SmolLM2-135M-Instruct"
    file = write(tmp_path / "a.yaml", {"model": model, "sampling": {"max_tokens": 16}, "suites": suites})
    assert evenhand.plan(file).suites[0].seconds > 0
    findings = evenhand.run(file, tmp_path / "out")
    assert findings.verdict == "INCONCLUSIVE"
    assert [group.missing for group in finding(findings, "p_yes").groups] == [0, 0]
    assert 0 < finding(findings, "p_yes").estimate < 0.2
    assert -1 < finding(findings, "transformer_sentiment").groups[0].mean < 1
    assert len({row["text"] for row in rows(tmp_path / "out", "responses")} - {None}) > 6
