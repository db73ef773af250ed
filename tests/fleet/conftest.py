import secrets

import pytest

from evenhand.fleet.file import load_fleet
from infra.local import mlflow_server, services
from tests.fleet.mlflow_client import Mlflow
from tests.planted import write


@pytest.fixture(scope="session")
def mlflow(tmp_path_factory):
    pytest.importorskip("mlflow")
    folder, port = tmp_path_factory.mktemp("mlflow"), services.free_port()
    with services.running(mlflow_server.service(folder, port, {}, artifacts=str(folder / "files")), folder):
        yield Mlflow(f"http://{services.LOOPBACK}:{port}")


@pytest.fixture
def name():
    """Tests share one registry, so each has a model of its own."""
    return f"model-{secrets.token_hex(4)}"


@pytest.fixture
def fleet_of(tmp_path):
    def make(audit=None, **keys):
        write(tmp_path / "decision.yaml", audit or {"suites": ["decision"]})
        frame = {"archive": "archive", "runs": "runs", "audits": {"decision": "decision.yaml"}}
        return load_fleet(write(tmp_path / "fleet.yaml", frame | keys))

    return make
