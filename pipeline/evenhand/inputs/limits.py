"""How much is read. Each limit lies well above real use, and turns a wrong file into a quick refusal."""

from evenhand.errors import InputError

TABLE_MB = 2_000
DOCUMENT_MB = 10
STREAM_MB = 100
MOST_ROWS = 10_000_000
MOST_LINES = 50_000_000
MOST_VALUES = 200_000
LONGEST_TEXT = 1_000_000
DEEPEST = 50


def check_bytes(count: int, limit_mb: int, source: str) -> None:
    if count > limit_mb * 1_000_000:
        raise InputError(
            f"{source} holds more than {limit_mb:,} MB, the most that is read, packed or unpacked. "
            "Check that it is the right file, or make it smaller."
        )


def check_rows(count: int, source: str) -> None:
    if count > MOST_ROWS:
        raise InputError(
            f"{source} has more than {MOST_ROWS:,} rows, the most that is read. Split it, or draw a sample."
        )


def check_lines(count: int, source: str) -> None:
    if count > MOST_LINES:
        raise InputError(
            f"{source} has more than {MOST_LINES:,} lines, the most that is read. Split it, or draw a sample."
        )


def too_long(text: str, where: str) -> InputError:
    return InputError(
        f"{where}: a text has {len(text):,} characters; the limit is {LONGEST_TEXT:,}. "
        "Check that it is one text, and shorten or split it."
    )


def too_deep(where: str) -> InputError:
    return InputError(f"{where}: values nest more than {DEEPEST} deep here. Flatten them.")
