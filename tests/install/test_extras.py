"""A missing extra names a command that works, and that cannot fetch a stranger's package."""

import json
import shlex
import shutil
import sys
import tomllib
from importlib import metadata

import pytest
from packaging.requirements import Requirement

from evenhand.installation import install_command
from tests.install.machine import ROOT, advised
from tests.model_server import Reply, serve
from tests.planted import audit, write

EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]


@pytest.fixture
def wanted(tmp_path, monkeypatch):
    """What pip is told to install, where an installer left this record of the origin."""
    (info := tmp_path / "evenhand-0.1.0.dist-info").mkdir()
    (info / "METADATA").write_text(metadata.distribution("evenhand").read_text("METADATA"))
    monkeypatch.syspath_prepend(tmp_path)

    def arguments(origin, extra="s3"):
        if origin:
            (info / "direct_url.json").write_text(json.dumps(origin))
        words = shlex.split(install_command(extra))
        assert words[:4] == [sys.executable, "-m", "pip", "install"]
        return words[4:]

    return arguments


def test_a_git_install_stays_at_its_commit(wanted):
    vcs = {"vcs": "git", "commit_id": "abc123", "requested_revision": "main"}
    origin = {"url": "ssh://git@host.invalid/all.git", "vcs_info": vcs, "subdirectory": "audit"}
    assert wanted(origin) == ["evenhand[s3] @ git+ssh://git@host.invalid/all.git@abc123#subdirectory=audit"]


def test_a_clone_is_named_by_its_path_and_stays_editable(wanted, tmp_path):
    (folder := tmp_path / "Zoë's clone").mkdir()
    assert wanted({"url": folder.as_uri(), "dir_info": {}}) == [f"{folder}[s3]"]
    assert wanted({"url": folder.as_uri(), "dir_info": {"editable": True}}) == ["--editable", f"{folder}[s3]"]


@pytest.mark.parametrize(
    "url", [None, "file:///gone/evenhand.whl", "https://host.invalid/evenhand.whl?token=1"]
)
def test_without_an_origin_to_go_back_to_the_extra_s_own_packages_are_named(wanted, url):
    for extra in ("local", "ray", "s3"):
        named = wanted(url and {"url": url, "archive_info": {}}, extra)
        assert set(map(Requirement, named)) == set(map(Requirement, EXTRAS[extra]))


def needing(extra, server, folder):
    """A command that needs the extra, with every address at the test's own server."""
    address = f"127.0.0.1:{server.port}"
    models = {"local": "./weights", "vllm": {"backend": "vllm", "name": "./weights"}}
    write(folder / "audit.yaml", audit(server, 2) | ({"model": models[extra]} if extra in models else {}))
    return {
        "s3": f"AWS_ENDPOINT_URL=http://{address} evenhand gate s3://bucket/run",
        "ray": f"evenhand run audit.yaml --out run --ray {address}",
    }.get(extra, "evenhand run audit.yaml --out run")


@pytest.mark.parametrize(
    "extra", ["s3", *(pytest.param(each, marks=pytest.mark.slow) for each in ("local", "vllm", "ray"))]
)
def test_a_command_that_lacks_an_extra_names_it(analyst, wheel, tmp_path, extra):
    with serve(lambda body: Reply()) as server:
        ran = analyst.sh(needing(extra, server, tmp_path), cwd=tmp_path, status=2)
    python = str(analyst.home / "venv" / "bin" / "python")
    assert shlex.split(advised(ran)) == [python, "-m", "pip", "install", f"{wheel}[{extra}]"]


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["a clone", "a wheel that is gone"])
def test_the_named_command_installs_the_extra(machine, wheel, clone, origin):
    machine.install(clone if origin == "a clone" else shutil.copy(wheel, machine.home))
    (machine.home / wheel.name).unlink(missing_ok=True)
    modules = {"s3": "boto3", "ray": "ray", "registry": "mlflow", "airflow": "airflow"}
    for extra, module in modules.items():
        present = f"python -c 'import importlib.util as u; print(bool(u.find_spec(\"{module}\")))'"
        asking = f"python -c 'from evenhand.installation import install_command as c; print(c(\"{extra}\"))'"
        assert machine.sh(present).stdout == "False\n"
        machine.sh(machine.sh(asking).stdout, cwd="/")
        assert machine.sh(present).stdout == "True\n"
