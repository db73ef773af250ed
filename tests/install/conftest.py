import shutil
import tarfile

import pytest

from tests.install.machine import ROOT, Machine


@pytest.fixture(scope="session")
def dist(tmp_path_factory):
    """The wheel is built from the source distribution, so it lacks whatever that lacks."""
    builder = Machine.at(tmp_path_factory.mktemp("build"))
    builder.sh('uv build --python python3 --out-dir dist "$SOURCE"', SOURCE=ROOT)
    return builder.home / "dist"


@pytest.fixture(scope="session")
def wheel(dist):
    return next(dist.glob("*.whl"))


@pytest.fixture(scope="session")
def analyst(tmp_path_factory, wheel):
    """The wheel with no extra."""
    machine = Machine.at(tmp_path_factory.mktemp("analyst")).install(wheel, pip=True)
    yield machine
    shutil.rmtree(machine.home)


@pytest.fixture
def machine(tmp_path):
    yield Machine.at(tmp_path)
    # Pytest keeps its last folders, and an environment takes gigabytes.
    for environment in [found.parent for found in tmp_path.glob("**/pyvenv.cfg")]:
        shutil.rmtree(environment)


@pytest.fixture
def clone(machine, dist):
    """A git repository of the source as it is now, committed or not."""
    with tarfile.open(next(dist.glob("*.tar.gz"))) as archive:
        archive.extractall(machine.home, filter="data")
    folder = next(machine.home.glob("evenhand-*")).rename(machine.home / "clone")
    commit = "git -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit"
    machine.sh(f"git init --quiet && git add --all && {commit} --quiet --message Source", cwd=folder)
    return folder
