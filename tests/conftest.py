import logging
import os
from pathlib import Path

import pytest

import evenhand  # noqa: F401  (switches telemetry off before any dependency is imported)

SHARED = Path(os.environ.get("EVENHAND_REFERENCE_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def shared_data():
    """The path of a public reference file. These are read in place: their licences differ from ours."""

    def find(name):
        path = SHARED / name
        if not path.exists():
            pytest.skip(f"reference file {name} is absent; set EVENHAND_REFERENCE_DATA to its folder")
        return path

    return find


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    from tests.s3 import s3_server

    with s3_server(tmp_path_factory.mktemp("s3")) as server:
        yield server


@pytest.fixture(autouse=True, scope="session")
def _no_archive_settings():
    """A developer's own key must sign no test's archive."""
    for name in ("EVENHAND_SIGNING_KEY", "EVENHAND_RETAIN_DAYS"):
        os.environ.pop(name, None)


@pytest.fixture(autouse=True)
def _plain_logging():
    """The command line points the logger at its own standard error, which outlives no test."""
    yield
    log = logging.getLogger("evenhand")
    log.handlers, log.propagate = [], True
    log.setLevel(logging.NOTSET)
