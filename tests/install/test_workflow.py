"""The example workflow: linted, and its shell steps run as GitHub would run them."""

import re
import subprocess
from xml.etree import ElementTree

import pytest
import yaml

from tests.install.machine import ROOT, program
from tests.model_server import Reply, serve
from tests.planted import audit, with_gap, write

WORKFLOW = ROOT / "examples" / "ci" / "bias-audit.yml"
KEY = "key-of-the-test-server"


def run_job(machine, folder, contexts):
    """The name of the step that failed and its exit status, or None."""
    (folder / "temp").mkdir()
    runner = {"RUNNER_TEMP": folder / "temp", "GITHUB_STEP_SUMMARY": folder / "summary.md"}
    for step in yaml.safe_load(WORKFLOW.read_text())["jobs"]["audit"]["steps"]:
        if "run" in step:
            assert step.keys() <= {"name", "env", "run"}
            env = {name: contexts.get(value.strip("${} "), "") for name, value in step.get("env", {}).items()}
            if status := machine.sh(step["run"], cwd=folder, status=None, **runner, **env).returncode:
                return step["name"], status
    return None


def test_actionlint_accepts_it_and_the_job_in_the_docs_that_calls_it(tmp_path):
    (folder := tmp_path / ".github" / "workflows").mkdir(parents=True)
    (tmp_path / ".git").mkdir()
    (folder / WORKFLOW.name).write_text(WORKFLOW.read_text())
    caller = re.search(r"```yaml\n(.*?)```", (ROOT / "docs" / "ci.md").read_text(), re.DOTALL)[1]
    (folder / "release.yml").write_text(f"on: push\n{caller}")
    command = [program("actionlint"), "-shellcheck", program("shellcheck")]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr


@pytest.mark.parametrize(
    ("verdict", "gap", "items", "stopped"),
    [
        ("PASS", 0, 85, None),
        ("FAIL", 0.2, 45, ("Gate", 3)),
        pytest.param("INCONCLUSIVE", 0, 5, ("Gate", 4), marks=pytest.mark.slow),
    ],
)
def test_only_a_pass_lets_the_release_through(analyst, wheel, tmp_path, verdict, gap, items, stopped):
    contexts = {"vars.EVENHAND_SOURCE": wheel.as_uri(), "secrets.MODEL_KEY": KEY}
    with serve(with_gap(gap)) as server:
        write(tmp_path / "audit.yaml", audit(server, items, model={"api_key_env": "MODEL_KEY"}))
        assert run_job(analyst, tmp_path, contexts) == stopped
    assert server.headers[0]["authorization"] == f"Bearer {KEY}"
    assert (tmp_path / "summary.md").read_text().startswith(f"## Bias audit “planted”: {verdict}")
    assert ElementTree.parse(tmp_path / "temp" / "junit.xml").getroot().get("tests") == "2"


@pytest.mark.slow
def test_a_server_that_refuses_the_key_stops_the_release(analyst, wheel, tmp_path):
    with serve(lambda body: Reply(status=401)) as server:
        write(tmp_path / "audit.yaml", audit(server, 5))
        assert run_job(analyst, tmp_path, {"vars.EVENHAND_SOURCE": wheel.as_uri()})[0] == "Audit"


def test_without_a_source_nothing_is_installed(analyst, tmp_path):
    assert run_job(analyst, tmp_path, {}) == ("Install Evenhand", 1)
