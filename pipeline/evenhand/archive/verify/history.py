"""Checks the log: its length, its order, its receipts and its signatures."""

import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

from evenhand.archive import log, signing
from evenhand.archive.formats import Addendum, Checkpoint, Entry, Link
from evenhand.archive.layout import CLAIM, claim_key, entry_key, receipt_key
from evenhand.errors import EvenhandError, InputError
from evenhand.records.hashing import sha256
from evenhand.records.parsing import parse
from evenhand.storage.store import Store, Versioned

Problem = tuple[str, str]
"""A key, and what is wrong with it."""

NUMBERED = re.compile(r"(?P<folder>log|receipts|claims/[\w-]+(?:/\w+-\w+)?)/(?P<number>[0-9]{10})\.json")

_Parsed = TypeVar("_Parsed")


@dataclass(frozen=True)
class Line:
    number: int
    data: bytes
    entry: Link | None
    """None if it cannot be read."""
    receipt: bytes | None

    @property
    def key(self) -> str:
        return entry_key(self.number)


def undamaged(parsing: Callable[[], _Parsed]) -> _Parsed | None:
    """None for damage, which is a finding. A newer format is still an error: it cannot be judged."""
    try:
        return parsing()
    except InputError:
        raise
    except EvenhandError:
        return None


def witnessed(keys: Iterable[str]) -> tuple[int, str]:
    """The least length that these objects prove the log once had, and the object that proves it."""
    matches = filter(None, map(NUMBERED.fullmatch, keys))
    # A claim to a number is made only when the entry before it exists.
    return max(((int(m["number"]) + (not m[0].startswith("claims")), m[0]) for m in matches), default=(0, ""))


def read(archive: Store, least: int, pool: Executor) -> list[Line]:
    """Past `least`, a gap may be a writer at work, so the log is taken to end there."""
    listed = {int(m["number"]) for m in map(NUMBERED.fullmatch, archive.keys("log")) if m}
    while least in listed:
        least += 1
    lines = pool.map(lambda number: _line(archive, number), sorted(n for n in listed if n < least))
    return [line for line in lines if line]


def gaps(lines: list[Line], least: int, witness: str) -> Iterator[Problem]:
    numbers = [line.number for line in lines]
    for before, after in pairwise([-1, *numbers, max(least, numbers[-1] + 1 if numbers else 0)]):
        if after > before + 1:
            more = f", with the {after - before - 2} after it" if after > before + 2 else ""
            shown_by = entry_key(after) if after in numbers else witness
            yield entry_key(before + 1), f"has been removed{more}: {shown_by} shows that it was there"


def order(lines: list[Line]) -> Iterator[Problem]:
    for line in lines:
        if line.entry is None:
            yield line.key, "is damaged: it cannot be read as an entry"
        elif line.entry.number != line.number:
            yield line.key, f"holds entry {line.entry.number}: the history has been reordered"
        elif line.number == 0 and line.entry.previous is not None:
            yield line.key, "follows an entry that is gone: the start of the history has been removed"
    for before, line in pairwise(lines):
        if line.entry and line.number == before.number + 1 and line.entry.previous != sha256(before.data):
            yield before.key, f"is not the entry that {line.key} was chained to: one of the two has changed"


def receipt_and_claim(archive: Store, line: Line) -> list[Problem]:
    """An entry with no receipt is no fault: its writer died just then, or is older than receipts."""
    problems, name = [], receipt_key(line.number)
    if (receipt := line.receipt) is not None:
        kept = undamaged(lambda: parse(Checkpoint, receipt, f"{archive.uri}/{name}"))
        if kept != Checkpoint(number=line.number, sha256=sha256(line.data)):
            problems.append((line.key, f"does not match {name}: one of the two has changed"))
    if line.entry is None or line.entry.number != line.number:
        return problems
    if (claim := _claim(line.entry)) is None:
        problems.append((line.key, "is neither an audit nor an addendum: it has changed"))
    elif (data := archive.read(claim)) != CLAIM:
        what = "is missing" if data is None else "has changed"
        problems.append(
            (claim, f"{what}, or {line.key} has changed. Without its claim, an entry is overlooked")
        )
    return problems


def misplaced_claims(keys: Iterable[str], lines: list[Line]) -> Iterator[Problem]:
    """An audit's id fixes its model and time, so even the claims that lost a race lie beside its own."""
    own = ((line.entry.audit_id, _claim(line.entry)) for line in lines if isinstance(line.entry, Entry))
    folders = {audit_id: claim.rpartition("/")[0] for audit_id, claim in own if claim}
    for match in filter(None, map(NUMBERED.fullmatch, keys)):
        audit_id = match["folder"].rpartition("-")[2]
        if folders.get(audit_id, match["folder"]) != match["folder"]:
            yield match[0], f"has been added: it files audit {audit_id} under another model or time"


def signatures(lines: list[Line], trusted: frozenset[str], signed_from: int | None) -> Iterator[Problem]:
    """With no trusted keys, a log must still be signed from its first signature on."""
    readable = [(line, line.entry.signer) for line in lines if line.entry]
    if signed_from is None:
        signed_from = 0 if trusted else next((line.number for line, signer in readable if signer), None)
    elif not any(line.number >= signed_from for line in lines):
        yield entry_key(signed_from), "is missing, so no signature vouches for the entries before it"
    for line, signer in readable:
        required = signed_from is not None and line.number >= signed_from
        if signer and not signing.signed_by(line.data, signer):
            yield line.key, "does not match its signature: it has changed, or the signature was removed"
        elif required and not signer:
            yield line.key, "is not signed"
        elif required and trusted and signer not in trusted:
            yield line.key, f"is signed by {signer}, which is not a trusted key"


def against(checkpoint: Checkpoint, lines: list[Line]) -> Iterator[Problem]:
    line = next((line for line in lines if line.number == checkpoint.number), None)
    if line is None:
        yield entry_key(checkpoint.number), "has been removed: the checkpoint shows that it was there"
    elif sha256(line.data) != checkpoint.sha256:
        yield (
            line.key,
            "is not the entry in the checkpoint: the history was rewritten, or is another archive's",
        )


def overwritten(archive: Store, start: int = 0) -> list[Problem]:
    """A bucket that keeps versions remembers an entry, even when its receipt and claim have gone too."""
    if not isinstance(archive, Versioned):
        return []
    return [
        (key, f"has been removed or overwritten: the bucket keeps the original as version {version}")
        for key, version in archive.superseded("log").items()
        if NUMBERED.fullmatch(key)
        and key >= entry_key(start)
        and archive.read_version(key, version) != archive.read(key)
    ]


def _line(archive: Store, number: int) -> Line | None:
    if (data := archive.read(entry_key(number))) is None:
        return None
    entry = undamaged(lambda: log.parsed(data, log.where(archive, number)))
    return Line(number, data, entry, archive.read(receipt_key(number)))


def _claim(entry: Link) -> str | None:
    try:
        return claim_key(entry, entry.number) if isinstance(entry, Entry | Addendum) else None
    except (ValueError, OverflowError):
        return None
