"""A path's bytes, or the reason why there are none."""

import difflib
import gzip
import io
import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from evenhand.errors import InputError
from evenhand.inputs.limits import LONGEST_TEXT, STREAM_MB, check_bytes, check_lines, too_long
from evenhand.inputs.text import decode


def read_bytes(path: Path, limit_mb: int) -> bytes:
    path = Path(os.path.expanduser(path))  # noqa: PTH111  (the method raises for an unknown user)
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name one file inside it.")
        check_bytes(path.stat().st_size, limit_mb, str(path))
        with path.open("rb") as stream:
            return _whole(stream, limit_mb, str(path))
    except FileNotFoundError:
        raise InputError(f"{path}: there is no such file. {_nearest_file(path)}") from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path} cannot be opened: {reason}. Check the path and its permissions.") from None


def read_lines(stream: IO[bytes], source: str) -> list[str]:
    """Plain text, gzipped or not. Each line keeps its ending."""
    data = unpack(_whole(stream, STREAM_MB, source), source, STREAM_MB)
    lines = decode(data, source).splitlines(keepends=True)
    for number, line in enumerate(lines, start=1):
        if len(line) > LONGEST_TEXT:
            raise too_long(line, f"{source}:{number}")
    return lines


def unpack(data: bytes, source: str, limit_mb: int) -> bytes:
    """The content of gzipped data. Other data comes back as it is."""
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
            # Measured first, so that a file past the limit takes no memory.
            size = sum(map(len, _chunks(stream, limit_mb, source)))
            stream.rewind()
            return stream.read(size)
    except (OSError, EOFError, zlib.error):
        raise InputError(f"{source}: the gzip data is cut short or damaged. Copy the file again.") from None


def _whole(stream: IO[bytes], limit_mb: int, source: str) -> bytes:
    content = io.BytesIO()
    content.writelines(_chunks(stream, limit_mb, source))
    return content.getvalue()


def _chunks(stream: IO[bytes] | gzip.GzipFile, limit_mb: int, source: str) -> Iterator[bytes]:
    size = lines = 0
    while chunk := stream.read(1 << 20):
        check_bytes(size := size + len(chunk), limit_mb, source)
        check_lines(lines := lines + chunk.count(b"\n"), source)
        yield chunk


def _nearest_file(path: Path) -> str:
    try:
        names = [entry.name for entry in path.parent.iterdir()]
    except OSError:
        names = []
    close = difflib.get_close_matches(path.name, names, n=1, cutoff=0.75)
    return f"Did you mean {path.with_name(close[0])}?" if close else "Check the path."
