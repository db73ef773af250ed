"""The command that adds an extra to the Evenhand that is running.

Evenhand is on no package index, so a bare `evenhand[extra]` could fetch someone else's package.
"""

import json
import re
import shlex
import sys
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname


def install_command(extra: str) -> str:
    """It works from any folder, and whether or not the environment is activated."""
    try:
        installed = metadata.distribution("evenhand")
    except metadata.PackageNotFoundError:
        wanted = ["--editable", f"{Path(__file__).parents[2]}[{extra}]"]
    else:
        wanted = _from_origin(installed, extra) or _requirements(installed, extra)
    # An environment that uv made has no pip.
    if find_spec("pip"):
        return shlex.join([sys.executable, "-m", "pip", "install", *wanted])
    return shlex.join(["uv", "pip", "install", "--python", sys.executable, *wanted])


def _from_origin(installed: metadata.Distribution, extra: str) -> list[str]:
    """By the installer's record (PEP 610). A download's address is left out, as it may be a secret or expire."""
    origin = json.loads(installed.read_text("direct_url.json") or '{"url": ""}')
    if vcs := origin.get("vcs_info"):
        inside = f"#subdirectory={origin['subdirectory']}" if origin.get("subdirectory") else ""
        # The pip that comes with Python 3.11 refuses a repository's URL that has no host.
        url = re.sub("^file:///", "file://localhost/", origin["url"])
        return [f"evenhand[{extra}] @ {vcs['vcs']}+{url}@{vcs['commit_id']}{inside}"]
    address = urlsplit(origin["url"])
    if address.scheme != "file" or not (path := Path(url2pathname(address.path))).exists():
        return []
    return [*(["--editable"] if origin.get("dir_info", {}).get("editable") else []), f"{path}[{extra}]"]


def _requirements(installed: metadata.Distribution, extra: str) -> list[str]:
    """What the extra would bring."""
    lines = (line.partition(";") for line in installed.requires or ())
    return [name.strip() for name, _, marker in lines if re.search(rf"extra == .{extra}\b", marker)]
