"""A stranger's machine: a folder outside the checkout, and a shell that knows nothing of this environment."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def program(name):
    """From `make setup` or `make tools`."""
    places = os.pathsep.join([str(Path(sys.executable).parent), str(ROOT / ".tools" / "bin")])
    if not (found := shutil.which(name, path=places) or shutil.which(name)):
        # A skip is green in CI, where it would hide that these tests never ran.
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is absent; run `make tools setup`")
    return found


@dataclass
class Machine:
    home: Path
    env: dict

    @classmethod
    def at(cls, home):
        (tools := home / "bin").mkdir()
        (tools / "uv").symlink_to(program("uv"))
        (tools / "python3").symlink_to(Path(sys.executable).resolve())
        # The torch that is here already, so that no test fetches a CUDA build in place of a CPU's.
        (pin := home / "torch.txt").write_text(f"torch=={metadata.version('torch')}\n")
        path = [each for each in os.get_exec_path() if Path(each) != Path(sys.executable).parent]
        env = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("PYTHON", "VIRTUAL_ENV", "MAKE"))
        }
        env["PATH"] = os.pathsep.join([str(home / "venv" / "bin"), str(tools), *path])
        env |= {
            "PIP_CONSTRAINT": str(pin),
            "UV_CONSTRAINT": str(pin),
            "PIP_COMPILE": "0",
            "UV_SYSTEM_CERTS": "1",
        }
        if "PIP_FIND_LINKS" in env:
            env["UV_FIND_LINKS"] = env["PIP_FIND_LINKS"]
        return cls(home, env)

    def sh(self, script, *, cwd=None, status=0, **env):
        """`status` is the exit status that it must have, unless None."""
        ran = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script],
            cwd=cwd or self.home,
            env=self.env | {name: str(value) for name, value in env.items()},
            capture_output=True,
            text=True,
        )
        assert status in (None, ran.returncode), f"{script}\n{ran.stdout}\n{ran.stderr}"
        return ran

    def install(self, wanted, *, pip=False):
        self.sh(f"uv venv {'--seed' * pip} --python python3 venv")
        self.sh(f"uv pip install --python venv {shlex.quote(str(wanted))}")
        return self


def advised(ran):
    """The command that the error for a missing extra gives."""
    assert ran.returncode == 2, ran.stderr
    return re.search(r"To install it: (.*)", ran.stderr)[1]
