"""Files that lie on a disk or in a bucket, and names that are safe in either."""

import posixpath
import re
import tempfile
from pathlib import Path

from evenhand.errors import InputError
from evenhand.inputs.document import Document, read_document
from evenhand.storage.store import S3Access, open_store


def beside(file: str, location: str) -> str:
    """A location that may be given from where a file lies."""
    if "://" in location:
        return location.rstrip("/")
    if "://" not in file or location.startswith(("/", "~")):
        return str(Path(file).parent / Path(location).expanduser())
    scheme, _, key = file.partition("://")
    bucket, _, key = key.partition("/")
    return f"{scheme}://{bucket}{posixpath.normpath(posixpath.join('/', posixpath.dirname(key), location))}"


def read(location: str, access: S3Access | None) -> Document:
    if "://" not in location:
        return read_document(Path(location))
    folder, _, name = location.rpartition("/")
    data = open_store(folder, access).read(name) if name and not folder.endswith("/") else None
    if data is None:
        raise InputError(f"{location}: there is no such file. Check the bucket and the key.")
    with tempfile.TemporaryDirectory() as scratch:
        (copy := Path(scratch, name)).write_bytes(data)
        return read_document(copy)


def slug(name: str, length: int = 48) -> str:
    """Readable, and harmless in a key, a command or a run id. Two names may share one, so add a hash."""
    return re.sub(r"[^A-Za-z0-9]+", "-", name)[:length].strip("-") or "x"
