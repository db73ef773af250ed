"""Text from users and models, made fit to show."""

import re

from rich.cells import cell_len, set_cell_size

# Control characters drive terminals and are illegal in XML; bidirectional overrides would reorder the
# report's own words around them; a lone surrogate cannot be encoded at all.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Without control characters, other than tabs and line feeds."""
    return _UNSAFE.sub("", text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def encodable(text: str, encoding: str) -> str:
    """On one line, and with a ? for what a pipe's encoding lacks, which must not cost the reader the rest."""
    return one_line(text).encode(encoding, "replace").decode(encoding)


def shorten(text: str, cells: int) -> str:
    """At most `cells` wide, where an East Asian character takes two."""
    line = one_line(text)
    return line if cell_len(line) <= cells else set_cell_size(line, cells - 1).rstrip() + "…"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"
