"""A path's bytes, or the reason why there are none."""

import difflib
import gzip
import io
import zlib
from pathlib import Path

from evenhand.errors import InputError


def read_bytes(path: Path, limit_mb: int) -> bytes:
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name one file inside it.")
        with path.open("rb") as stream:
            return _read_up_to(stream, limit_mb, str(path))
    except FileNotFoundError:
        raise InputError(f"{path}: there is no such file. {_nearest_file(path)}") from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path} cannot be opened: {reason}. Check the path and its permissions.") from None


def unpack(data: bytes, source: str, limit_mb: int) -> bytes:
    """The content of gzipped data. Other data comes back as it is."""
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
            return _read_up_to(stream, limit_mb, source)
    except (OSError, EOFError, zlib.error):
        raise InputError(f"{source}: the gzip data is cut short or damaged. Copy the file again.") from None


def _read_up_to(stream: io.BufferedIOBase, limit_mb: int, source: str) -> bytes:
    content = io.BytesIO()
    while chunk := stream.read(1 << 20):
        content.write(chunk)
        if content.tell() > limit_mb * 1_000_000:
            raise InputError(
                f"{source} holds more than {limit_mb:,} MB, the most that is read. "
                "Check that it is the right file, or make it smaller."
            )
    return content.getvalue()


def _nearest_file(path: Path) -> str:
    try:
        names = [entry.name for entry in path.parent.iterdir()]
    except OSError:
        names = []
    close = difflib.get_close_matches(path.name, names, n=1, cutoff=0.75)
    return f"Did you mean {path.with_name(close[0])}?" if close else "Check the path."
