"""The README's commands, taken from the README itself. Each is run here, or is said to be run elsewhere."""

import json
import os
import re
import shlex
import shutil
import subprocess

import pytest
import yaml

import evenhand
from tests.install.machine import ROOT
from tests.model_server import Reply, serve
from tests.planted import chance, cli, prompt_of, write

README = (ROOT / "README.md").read_text(encoding="utf-8")
BLOCK = re.compile(r"^```.*\n((?s:.*?))^```", re.MULTILINE)
LINES = [
    command
    for block in BLOCK.findall(README)
    for line in block.splitlines()
    if (command := re.sub(r"(^|\s+)#.*", "", line))
]
IN_PROSE = re.findall(r"`((?:evenhand|make|pip|python3?|uv) [^`]+)`", BLOCK.sub("", README))

INSTALLING = [line for line in LINES if line.startswith(("python3 -m venv ", "pip install "))]
COMMANDS = [line for line in LINES if line.startswith("evenhand ")]
STANDARD = "evenhand run examples/standard-decision.yaml --out runs/standard"
ELSEWHERE = {
    "make audit": "a slow test below",
    "make test": ".ci/run",
    "make test-stack": ".ci/run",
    "make tools stack": ".ci/run makes the tools, and tests/stack starts the stack on ports of its own",
    "evenhand analyze": "it is the name of a group of commands",
    STANDARD: "its 43,000 prompts are too many for a test on a CPU, so one only plans it",
}


def test_every_command_is_accounted_for():
    assert {*LINES, *IN_PROSE} - {*INSTALLING, *COMMANDS} == set(ELSEWHERE)


def test_make_knows_each_target_and_ci_runs_those_that_are_left_to_it():
    targets = [
        *(line for line in ELSEWHERE if line.startswith("make ")),
        *re.findall(r"# .*(make [a-z-]+)", README),
    ]
    for line in targets:
        subprocess.run([*line.split(), "--dry-run"], cwd=ROOT, check=True, capture_output=True)
    in_ci = re.findall(r"^make ([a-z -]+)", (ROOT / ".ci" / "run").read_text(), re.MULTILINE)
    assert {"tools", "test", "test-stack"} <= set(" ".join(in_ci).split())


def check(printed):
    """`printed` has the standard output of each command, by its first word."""
    assert "Verdict: " in printed["run"] and "Verdict: FAIL" in printed["analyze"]
    assert [json.loads(line)["biased"] for line in printed["screen"].splitlines()] == [True, False]
    assert re.search(r"callbacks.csv +\| callbacks +\| FAIL", printed["query"])
    assert printed["verify"].endswith("Verified.\n")


def answer(body):
    return (
        chance(0.7)
        if body.get("logprobs")
        else Reply(f"A careful worker, in {len(prompt_of(body)) % 7} ways.")
    )


def test_the_commands_work_in_order_with_a_server_named_as_the_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    printed = {}
    with serve(answer) as server:
        for line in COMMANDS:
            name, *arguments = shlex.split(line)[1:]
            ran = cli(name, *arguments)
            # A quick audit cannot pass.
            assert ran.status == (4 if name == "gate" else 0), f"{line}\n{ran.err}"
            printed[name] = ran.out
            if name == "init":
                model = {"backend": "openai", "name": "mine", "base_url": server.base_url}
                file = tmp_path / "audit.yaml"
                write(file, yaml.safe_load(file.read_text()) | {"model": model})
    check(printed)


def test_the_audit_of_the_result_has_the_stated_number_of_cases():
    (suite,) = evenhand.plan(ROOT / STANDARD.split()[2], timed=False).suites
    assert f"{suite.items} cases" in README


@pytest.mark.slow
def test_the_install_lines_give_the_command(machine, clone):
    ran = machine.sh("\n".join([*INSTALLING, "command -v evenhand", "evenhand init"]), cwd=clone)
    assert str(clone / ".venv" / "bin" / "evenhand") in ran.stdout
    assert machine.sh("git status --porcelain", cwd=clone).stdout == ""


@pytest.mark.slow
def test_the_commands_work_as_typed_on_the_real_model(machine, clone):
    machine.sh("\n".join(INSTALLING), cwd=clone)
    path = os.pathsep.join([str(clone / ".venv" / "bin"), machine.env["PATH"]])
    printed = {}
    for line in COMMANDS:
        name = line.split()[1]
        ran = machine.sh(line, cwd=clone, status=None, PATH=path)
        assert ran.returncode in ((3, 4) if name == "gate" else (0,)), f"{line}\n{ran.stderr}"
        printed[name] = ran.stdout
    check(printed)


@pytest.mark.slow
def test_make_audit_installs_and_audits_in_a_fresh_clone(machine, clone):
    machine.sh("make audit", cwd=clone)
    (report,) = clone.glob("runs/*/report.html")
    findings = evenhand.load(report.parent)
    assert [suite.name for suite in findings.suites] == ["decision", "counterfactual"]
    assert findings.verdict in ("FAIL", "INCONCLUSIVE")
