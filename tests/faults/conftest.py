from contextlib import ExitStack
from functools import cache

import pytest

from evenhand.models.hosted import waits
from tests.faults.subjects import subject_of


@pytest.fixture(scope="session")
def subjects(tmp_path_factory):
    with ExitStack() as stack:
        yield cache(lambda kind: stack.enter_context(subject_of(kind, tmp_path_factory.mktemp(kind))))


@pytest.fixture
def subject(subjects, request, monkeypatch):
    """A decision audit of two waves, unless the test names another kind."""
    monkeypatch.setattr(waits, "FIRST_DELAY", 0.001)
    chosen = subjects(getattr(request, "param", "decision"))
    chosen.server.requests.clear()
    yield chosen
    chosen.fault = None


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"
