"""Bytes to text."""

import codecs
import re

from evenhand.errors import InputError

# UTF-32's little-endian mark begins with UTF-16's, so it has to be tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "UTF-32-LE"),
    (codecs.BOM_UTF32_BE, "UTF-32-BE"),
    (codecs.BOM_UTF16_LE, "UTF-16-LE"),
    (codecs.BOM_UTF16_BE, "UTF-16-BE"),
    (codecs.BOM_UTF8, "UTF-8"),
)
_BINARY = {
    b"%PDF-": "a PDF",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"PK\x03\x04": "a zip archive or an Office document",
    b"\xd0\xcf\x11\xe0": "an old (.xls) or password-protected Office document",
    b"\x1f\x8b": "a gzip archive",
    b"\xfd7zXZ": "an xz archive",
    b"\x28\xb5\x2f\xfd": "a Zstandard archive",
    b"SQLite format 3": "an SQLite database",
    b"{\\rtf": "a rich-text document",
}
_SAMPLE = 65_536
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
# Western words never have this many accented letters in a row; other scripts' code pages do.
_OTHER_SCRIPT = re.compile(rb"[\xc0-\xff]{5}")
# É or ß before a curly quote or a no-break space is also UTF-8, for a phonetic sign or an N'Ko letter.
_BY_CHANCE = re.compile(r"[\u0240-\u027f\u07c0-\u07ff]")


def decode(data: bytes, source: str) -> str:
    """Read UTF-8, UTF-16 (with or without its mark) or, failing those, Windows-1252."""
    for start, kind in _BINARY.items():
        if data.startswith(start):
            raise InputError(f"{source} is {kind}, not text. Save or export its content as UTF-8 text.")
    declared = next((name for mark, name in _MARKS if data.startswith(mark)), None) or _unmarked_utf16(data)
    encoding = declared or "UTF-8"
    _refuse_binary(data[:_SAMPLE].decode(encoding, "replace"), source)
    try:
        return data.decode(encoding).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        if declared or _partly_utf8(data):
            line = count_lines(data[: error.start].decode(encoding, "replace"))
            raise InputError(
                f"{source}:{line}: byte {data[error.start]:#04x} is not {encoding}, though other parts are. "
                "The file is damaged or mixes encodings: correct the line and save it as UTF-8."
            ) from None
    return _windows_1252(data, source)


def count_lines(text: str) -> int:
    """The number of the line on which `text` ends."""
    return 1 + text.count("\n") + text.count("\r") - text.count("\r\n")


def whole_characters(text: str) -> str:
    """Join the surrogate pairs that escapes leave behind. A lone half cannot be stored, so it is replaced."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _unmarked_utf16(data: bytes) -> str | None:
    sample = data[:_SAMPLE]
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if max(even, odd) <= max(1, len(sample) / 10, 4 * min(even, odd)):
        return None
    return "UTF-16-LE" if odd > even else "UTF-16-BE"


def _refuse_binary(sample: str, source: str) -> None:
    if len(_CONTROL.findall(sample)) > max(2, len(sample) / 50):
        raise InputError(f"{source} holds binary data, not text. Save or export its content as UTF-8 text.")


def _partly_utf8(data: bytes) -> bool:
    """Windows-1252 forms a valid UTF-8 sequence by chance now and then, but not one time in twenty."""
    valid = data.decode("utf-8", "ignore")
    stray_bytes = len(data) - len(valid.encode())
    sequences = len(valid) - len(valid.encode("ascii", "ignore")) - len(_BY_CHANCE.findall(valid))
    return sequences * 20 >= stray_bytes


def _windows_1252(data: bytes, source: str) -> str:
    if foreign := _OTHER_SCRIPT.search(data):
        position = foreign.start()
    else:
        try:
            return data.decode("cp1252")
        except UnicodeDecodeError as error:
            position = error.start
    line = count_lines(data[:position].decode("latin-1"))
    raise InputError(f"{source}:{line}: the encoding is not UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
