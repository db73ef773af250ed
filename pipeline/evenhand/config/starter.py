"""Writes a commented audit file to start from."""

from importlib import resources
from pathlib import Path

from evenhand.errors import InputError


def write_starter(path: Path) -> Path:
    """A folder gets an `audit.yaml`. An existing file is never replaced."""
    path = path / "audit.yaml" if path.is_dir() else path
    text = (resources.files("evenhand.config") / "starter.yaml").read_text(encoding="utf-8")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise InputError(f"{path} exists already. Give another name, or edit that file.") from None
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}. Give another path.") from None
    return path
