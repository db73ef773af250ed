"""The wheel and the source distribution, as someone without the checkout gets them."""

import json
import shutil
import tarfile
import zipfile

import pytest
import yaml

import evenhand
from tests.install.machine import ROOT, advised
from tests.model_server import serve
from tests.planted import audit as planted
from tests.planted import finding, with_gap, write


def test_the_wheel_holds_every_file_of_the_source_with_its_types_and_licence(wheel):
    source = ROOT / "pipeline"
    files = [
        path for path in source.glob("evenhand*/**/*") if path.is_file() and "__pycache__" not in path.parts
    ]
    with zipfile.ZipFile(wheel) as archive:
        (licence,) = (name for name in archive.namelist() if name.endswith(".dist-info/licenses/LICENSE"))
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
        assert b"Apache License" in archive.read(licence)
    assert packed == {path.relative_to(source).as_posix() for path in files}
    assert {"evenhand/py.typed", "evenhand_airflow/py.typed"} <= packed


def test_the_source_distribution_leaves_out_what_a_user_keeps_in_the_checkout(machine, clone):
    (clone / "signing.key").write_text("private")
    machine.sh("uv build --python python3 --sdist", cwd=clone)
    with tarfile.open(next(clone.glob("dist/*.tar.gz"))) as archive:
        top = {name.split("/")[1] for name in archive.getnames()}
    assert {"LICENSE", "README.md", "Makefile", "constraints.txt", "dags", "examples", "tests"} <= top
    assert "signing.key" not in top


def test_an_analyst_needs_no_torch_ray_or_airflow(analyst, tmp_path):
    installed = {
        each["name"] for each in json.loads(analyst.sh("uv pip list --python venv --format json").stdout)
    }
    assert "evenhand" in installed
    assert not installed & {"torch", "transformers", "ray", "apache-airflow", "vllm", "boto3"}
    shutil.copy(ROOT / "examples" / "callbacks.csv", tmp_path)
    script = """
        evenhand analyze outcomes callbacks.csv --group group --value callback --unit name --out run
        evenhand publish run --archive archive
        evenhand verify --archive archive
        evenhand query "SELECT audit_name, verdict FROM audits" --archive archive --format csv
    """
    printed = analyst.sh(script, cwd=tmp_path).stdout
    assert printed.splitlines()[-3:] == ["Verified.", '"audit_name","verdict"', '"callbacks","FAIL"']


@pytest.mark.slow
def test_the_oldest_dependencies_that_are_allowed_audit_a_server(machine, clone):
    machine.sh("uv venv --python python3 venv")
    machine.sh("uv pip install --python venv --resolution lowest-direct -r clone/pyproject.toml ./clone")
    with serve(with_gap(0.2)) as server:
        write(machine.home / "audit.yaml", planted(server, 45))
        machine.sh("evenhand run audit.yaml --out run && evenhand publish run --archive archive")
    ran = machine.sh('evenhand query "SELECT verdict FROM audits" --archive archive')
    assert ("FAIL" in ran.stdout, ran.stderr) == (True, "")


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["a wheel, by uv", "a git URL, by pip"])
def test_a_stranger_follows_the_errors_to_a_real_audit_and_the_shipped_judges(machine, wheel, clone, origin):
    stories = shutil.copy(clone / "examples" / "stories.csv", machine.home)
    if "wheel" in origin:
        machine.install(wheel)
    else:
        machine.sh(f"python3 -m venv venv && venv/bin/pip install git+{clone.as_uri()}")
    machine.sh("evenhand init")
    audit = yaml.safe_load((machine.home / "audit.yaml").read_text())
    groups = {"white_men": ["Greg", "Todd"], "black_women": ["Lakisha", "Tanisha"]}
    audit |= {"model": "HuggingFaceTB/SmolLM2-135M-Instruct", "sampling": {"max_tokens": 8}}
    audit["suites"] = [suite | {"items": 2, "groups": groups} for suite in audit["suites"]]
    write(machine.home / "audit.yaml", audit)

    machine.sh(advised(machine.sh("evenhand run audit.yaml --out run", status=2)))
    shutil.rmtree(clone)
    machine.sh("evenhand run audit.yaml --out run")
    machine.sh(f"evenhand analyze stories {stories} --text story --mode direct --out stories")

    assert [group.missing for group in finding(evenhand.load(machine.home / "run"), "p_yes").groups] == [0, 0]
    details = evenhand.load(machine.home / "stories").suites[0].details
    assert (details.flags.judged, details.flags.flagged) == (2, 1)
    assert [(part.part, quote.character) for part in details.parts for quote in part.examples] == [
        ("appearance", "Yvonne")
    ]
