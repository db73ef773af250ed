"""Airflow reads its settings, and takes over logging, when it is first imported."""

import atexit
import json
import logging
import os
import shutil
import tempfile
from importlib import import_module
from pathlib import Path

import pytest
import yaml

HOME = Path(tempfile.mkdtemp(prefix="airflow-"))
atexit.register(shutil.rmtree, HOME, ignore_errors=True)
(HOME / "airflow.cfg").write_text(
    f"[core]\ndags_folder = {Path(__file__).parents[2] / 'dags'}\nload_examples = False\n"
    "dagbag_import_timeout = 300\n"
)
# A developer's own settings could point these tests at a real database.
for name in [name for name in os.environ if name.startswith("AIRFLOW_")]:
    del os.environ[name]
os.environ["AIRFLOW_HOME"] = str(HOME)

_root = logging.getLogger()
_handlers, _level = list(_root.handlers), _root.level
import_module("airflow")
_root.handlers = _handlers
_root.setLevel(_level)


@pytest.fixture
def connect(monkeypatch):
    def define(name, **fields):
        monkeypatch.setenv(f"AIRFLOW_CONN_{name.upper()}", json.dumps({"conn_type": "generic", **fields}))

    return define


@pytest.fixture
def fleet(tmp_path, monkeypatch):
    """Registered models whose names begin with `screener` must pass two audits."""
    from evenhand.fleet.file import load_fleet

    (tmp_path / "audit.yaml").write_text("suites: [{kind: decision}]\n")
    hosted = {
        "backend": "openai",
        "name": "chat",
        "base_url": "http://127.0.0.1:1/v1",
        "api_key_env": "CHAT_KEY",
    }
    content = {
        "archive": "archive",
        "runs": "runs",
        "since": "2020-01-01",
        "audits": {"hiring": "audit.yaml", "lending": "audit.yaml"},
        "models": {"chat": {"model": hosted, "audits": "hiring", "owner": "support"}, "typo": {"modle": "x"}},
        "registry": {"names": "screener*", "owner": "talent"},
    }
    (file := tmp_path / "fleet.yaml").write_text(yaml.safe_dump(content))
    monkeypatch.setenv("AIRFLOW_VAR_EVENHAND_FLEET", str(file))
    return load_fleet(file)


@pytest.fixture(scope="package")
def mlflow(tmp_path_factory):
    from infra.local import mlflow_server
    from infra.local.services import free_port, running

    folder, port = tmp_path_factory.mktemp("mlflow"), free_port()
    with running(mlflow_server.service(folder, port, {}, artifacts=str(folder / "artifacts")), folder):
        yield f"http://127.0.0.1:{port}"
