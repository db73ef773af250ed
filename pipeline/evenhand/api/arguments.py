"""What the public functions accept."""

import os
from collections.abc import Sequence
from pathlib import Path

from evenhand.errors import InputError

Location = str | os.PathLike[str]
Names = str | Sequence[str]


def locations(given: Location | Sequence[Location]) -> tuple[Location, ...]:
    return (given,) if isinstance(given, str | os.PathLike) else tuple(given)


def local(given: Location) -> Path:
    """As in a shell, the ~ of an unknown user stays as it is."""
    return Path(os.path.expanduser(given))  # noqa: PTH111  (the method raises for an unknown user)


def write_file(given: Location, data: bytes) -> None:
    if "://" in os.fspath(given):
        raise InputError(f"cannot write {given}: it is not a local file. Give a path.")
    try:
        local(given).parent.mkdir(parents=True, exist_ok=True)
        local(given).write_bytes(data)
    except OSError as error:
        raise InputError(f"cannot write {given}: {error.strerror}. Give another path.") from None


def names(given: Names) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)
