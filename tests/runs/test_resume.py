import json
import os
import shutil

import pytest

import evenhand
from evenhand.runs.conclude import compute
from evenhand.runs.folder import RunFolder
from evenhand.runs.validate import validate
from tests.model_server import serve
from tests.planted import audit, cli, with_gap, write


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and path.parent.name != "leases"]
    return {path: path.read_bytes() for path in files}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    with serve(with_gap(0.1)) as server:
        evenhand.run(audit(server, 10), folder)
    return folder, server


def test_a_finished_run_is_left_as_it_is_and_needs_no_server(finished):
    folder, server = finished
    before = contents(folder)
    assert evenhand.run(audit(server, 10, model={"concurrency": 3}), folder) == evenhand.load(folder)
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ({"system_prompt": "Be kind."}, 'system_prompt: was the default, now "Be kind."'),
        ({"sampling": {"temperature": 0.5}}, "sampling.temperature: was the default, now 0.5"),
        ({"suite": {"tolerance": 0.2}}, "suites.0.tolerance"),
        ({"model": {"name": "other"}}, 'model.name: was "planted", now "other"'),
    ],
)
def test_a_changed_recipe_is_refused_with_the_changed_fields(finished, tmp_path, change, told):
    folder, server = finished
    before = contents(folder)
    ran = cli("run", write(tmp_path / "audit.yaml", audit(server, 10, **change)), "--out", folder)
    assert (ran.status, told in ran.err) == (2, True), ran.err
    assert contents(folder) == before


def test_a_folder_with_someone_elses_report_is_refused(finished, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(evenhand.InputError, match=r"already has report\.html"):
        evenhand.run(audit(finished[1], 10), tmp_path)
    assert os.listdir(tmp_path) == ["report.html"]  # noqa: PTH208


def test_findings_are_recomputed_identically_from_the_stored_tables(finished, tmp_path):
    folder = RunFolder(shutil.copytree(finished[0], tmp_path / "copy"))
    assert compute(folder.manifest(), validate(folder)) == evenhand.load(finished[0])


def test_a_newer_format_is_refused(finished, tmp_path):
    stored = json.loads((finished[0] / "findings.json").read_text())
    (tmp_path / "findings.json").write_text(json.dumps(stored | {"format": 2}))
    with pytest.raises(evenhand.InputError, match=r"has format 2.*Upgrade"):
        evenhand.load(tmp_path)
