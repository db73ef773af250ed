"""A flat space of named objects, each of which appears whole or not at all."""

import errno
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Protocol, runtime_checkable

from evenhand.errors import EvenhandError, InputError


@dataclass(frozen=True)
class S3Access:
    """What is None comes from the standard AWS_* variables and files."""

    endpoint_url: str | None = None
    key_id: str | None = None
    secret: str | None = field(default=None, repr=False)
    region: str | None = None


class Store(Protocol):
    @property
    def uri(self) -> str: ...

    def read(self, key: str) -> bytes | None:
        """None if there is no such object."""

    def exists(self, key: str) -> bool: ...

    def version(self, key: str) -> str | None:
        """The id of the object's current version, in a bucket that keeps versions."""

    def create(self, key: str, data: bytes) -> bool:
        """Writes the object only if it is absent. Of several writers at once, exactly one gets True."""

    def replace(self, key: str, data: bytes) -> None: ...

    def delete(self, key: str) -> None:
        """An absent object is not an error."""

    def keys(self, folder: str = "") -> list[str]:
        """Every key at any depth below the folder, sorted. Names that start with a dot are left out."""

    def inventory(self) -> list[str]:
        """Every key, hidden ones too, sorted."""


@runtime_checkable
class Versioned(Protocol):
    """What a bucket can do and a folder cannot."""

    retain_until: datetime | None

    def retaining(self, until: datetime) -> Store | None:
        """The same store, which locks whatever it is asked to create. None if it has no Object Lock."""

    def read_version(self, key: str, version: str) -> bytes | None: ...

    def superseded(self, folder: str) -> dict[str, str]:
        """The first version's id, for each object below the folder that was overwritten or deleted."""


def open_store(location: str | os.PathLike[str], access: S3Access | None = None) -> Store:
    """Opens a path or s3://bucket/prefix. Nothing is contacted until the store is used."""
    text = os.fspath(location)
    if text.startswith("s3://"):
        from evenhand.storage.bucket import Bucket

        return Bucket(text, access or S3Access())
    # A Path turns s3://bucket into s3:/bucket, which would otherwise become a local folder.
    if "://" in text or text.startswith("s3:/"):
        raise InputError(
            f"{without_credentials(text)} is neither a folder nor a bucket. Give a path, or s3://bucket/prefix."
        )
    return Folder(Path(location))


def without_credentials(text: str) -> str:
    """A message, less the user, password and query string of any address in it."""
    return re.sub(r"(?<=:/)(/?)\S*@|\?[^\s\"']+", r"\1", text)


def inside(key: str) -> str:
    """The key, unless it could lead out of its store or mean one thing on disk and another in a bucket."""
    if any(part in ("", ".", "..") for part in key.split("/")):
        raise InputError(f"{key!r} cannot name a stored object: no part of it may be empty, '.' or '..'.")
    return key


def _sync(folder: Path) -> None:
    """Until its folder is on the disk, a power cut can lose a new file. Not every mount can be asked."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


class Folder:
    def __init__(self, root: Path) -> None:
        try:
            self._root = root.expanduser().absolute()
            nearest = next(path for path in (self._root, *self._root.parents) if path.exists())
        except (OSError, RuntimeError) as error:
            raise InputError(f"{root} cannot be a folder ({error}). Give another path.") from None
        if not nearest.is_dir():
            raise InputError(f"{nearest} is a file. Give a folder.")

    @property
    def uri(self) -> str:
        return str(self._root)

    def read(self, key: str) -> bytes | None:
        with self._faults("read", key):
            try:
                return (self._root / key).read_bytes()
            except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
                return None

    def exists(self, key: str) -> bool:
        with self._faults("read", key):
            return (self._root / key).is_file()

    def version(self, key: str) -> str | None:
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
            _sync(staged.parent)
            return True

    def replace(self, key: str, data: bytes) -> None:
        with self._faults("write", key), self._staged(key, data) as staged:
            staged.replace(self._root / key)

    def delete(self, key: str) -> None:
        with self._faults("delete", key):
            (self._root / key).unlink(missing_ok=True)

    def keys(self, folder: str = "") -> list[str]:
        top = self._root / inside(folder.removesuffix("/")) if folder else self._root
        found = (path for path in top.rglob("[!.]*") if path.is_file())
        return sorted(path.relative_to(self._root).as_posix() for path in found)

    def inventory(self) -> list[str]:
        """Links to folders are followed, as other readers follow them. One that leads back is a key itself."""

        def below(path: Path, above: frozenset[str]) -> Iterator[str]:
            with os.scandir(path) as items:
                for item in items:
                    if item.is_dir() and (real := os.path.realpath(item)) not in above:
                        yield from (f"{item.name}/{key}" for key in below(Path(item), above | {real}))
                    else:
                        yield item.name

        try:
            return sorted(below(self._root, frozenset())) if self._root.exists() else []
        except OSError as error:
            raise EvenhandError(f"cannot list {error.filename}: {error.strerror}. Put that right.") from None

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
        inside(key)
        try:
            yield
        except OSError as error:
            raise EvenhandError(
                f"cannot {verb} {self._root / key}: {error.strerror}. Put that right and run the command "
                "again; finished work is kept."
            ) from None
