"""A flat space of named objects, each of which appears whole or not at all."""

import errno
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from evenhand.errors import EvenhandError, InputError


class Store(Protocol):
    @property
    def uri(self) -> str: ...

    def read(self, key: str) -> bytes | None:
        """None if there is no such object."""

    def create(self, key: str, data: bytes) -> bool:
        """Writes the object only if it is absent. Of several writers at once, exactly one gets True."""

    def replace(self, key: str, data: bytes) -> None: ...

    def delete(self, key: str) -> None:
        """An absent object is not an error."""

    def keys(self, folder: str = "") -> list[str]:
        """Every key at any depth below the folder, sorted."""


def open_store(location: str | os.PathLike[str]) -> Store:
    if "://" in str(location):
        raise InputError(f"{location} is not a local folder. Give a path.")
    return Folder(Path(location))


class Folder:
    def __init__(self, root: Path) -> None:
        self._root = root.expanduser().absolute()
        if self._root.exists() and not self._root.is_dir():
            raise InputError(f"{root} is a file. Give a folder.")

    @property
    def uri(self) -> str:
        return str(self._root)

    def read(self, key: str) -> bytes | None:
        with self._faults("read", key):
            try:
                return (self._root / key).read_bytes()
            except FileNotFoundError:
                return None

    def create(self, key: str, data: bytes) -> bool:
        with self._faults("write", key), self._staged(key, data) as staged:
            try:
                # Unlike a rename, a link refuses to replace what is there.
                os.link(staged, self._root / key)
            except FileExistsError:
                return False
            except OSError as error:
                if error.errno not in (errno.EPERM, errno.ENOTSUP, errno.ENOSYS):
                    raise
                # Some mounts have no links. The run's lease is then what keeps writers apart.
                if (self._root / key).exists():
                    return False
                staged.replace(self._root / key)
            return True

    def replace(self, key: str, data: bytes) -> None:
        with self._faults("write", key), self._staged(key, data) as staged:
            staged.replace(self._root / key)

    def delete(self, key: str) -> None:
        with self._faults("delete", key):
            (self._root / key).unlink(missing_ok=True)

    def keys(self, folder: str = "") -> list[str]:
        found = (path for path in (self._root / folder).rglob("[!.]*") if path.is_file())
        return sorted(path.relative_to(self._root).as_posix() for path in found)

    @contextmanager
    def _staged(self, key: str, data: bytes) -> Iterator[Path]:
        """A leading dot hides a file that a kill leaves behind, from `keys` and from Parquet readers."""
        staged = (self._root / key).with_name(f".{uuid.uuid4().hex}")
        staged.parent.mkdir(parents=True, exist_ok=True)
        try:
            with staged.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            yield staged
        finally:
            staged.unlink(missing_ok=True)

    @contextmanager
    def _faults(self, verb: str, key: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise EvenhandError(
                f"cannot {verb} {self._root / key}: {error.strerror}. Put that right and run the command "
                "again; finished work is kept."
            ) from None
