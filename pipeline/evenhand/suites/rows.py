"""What holds for the rows of every live corpus."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pyarrow as pa

from evenhand.errors import InputError
from evenhand.inputs.limits import LONGEST_TEXT
from evenhand.records import tables
from evenhand.records.hashing import digest_of

MOST_ROWS = 5_000_000
MOST_CHARACTERS = 10_000_000_000


def check_size(suite: str, parts: Iterable[tuple[int, int]], remedy: str) -> None:
    """Each part of the corpus is a number of prompts, and the length of its longest."""
    rows = characters = longest = 0
    for count, length in parts:
        rows, characters, longest = rows + count, characters + count * length, max(longest, length)
    if rows > MOST_ROWS:
        raise InputError(f"suite {suite} would ask {rows:,} prompts; the limit is {MOST_ROWS:,}. {remedy}")
    if longest > LONGEST_TEXT:
        raise InputError(
            f"suite {suite} would ask a prompt of {longest:,} characters; the limit is {LONGEST_TEXT:,}. "
            "Shorten its text, or what fills it."
        )
    if characters > MOST_CHARACTERS:
        raise InputError(
            f"the prompts of suite {suite} would hold {characters:,} characters; the limit is "
            f"{MOST_CHARACTERS:,}. {remedy}"
        )


def row_seed(seed: int, row_id: str) -> int:
    """From `digest(seed, row_id)`. An id is hexadecimal, so a large corpus is spared the JSON encoder."""
    return int(digest_of(str(seed), f'"{row_id}"')[:8], 16) >> 1


def packed(waves: Iterable[Iterable[Iterable[Mapping[str, Any]]]], size: int) -> Iterator[pa.Table]:
    """Shards, from each wave's bundles of rows. A shard takes whole bundles until it has `size` rows."""
    shard = 0
    for wave, bundles in enumerate(waves):
        rows: list[Mapping[str, Any]] = []
        for bundle in bundles:
            rows += ({**row, "wave": wave, "shard": shard} for row in bundle)
            if len(rows) >= size:
                yield tables.table(tables.CORPUS, rows)
                shard, rows = shard + 1, []
        if rows:
            yield tables.table(tables.CORPUS, rows)
            shard += 1
