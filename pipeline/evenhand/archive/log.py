"""Reads the hash-chained log. An audit or a decision is in the archive only when an entry holds it.

A model's entries are found by their claims, without reading the log through. A claim proves nothing: it
only says which entry to look at.
"""

import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from types import EllipsisType
from typing import TypeVar

from evenhand.archive import layout
from evenhand.archive.formats import KINDS, Addendum, Checkpoint, Entry, Link
from evenhand.archive.layout import Place, entry_key, receipt_key
from evenhand.errors import EvenhandError, InputError
from evenhand.records.hashing import sha256
from evenhand.records.parsing import parse
from evenhand.storage.store import Store

_AUDIT_CLAIM = re.compile(r"claims/\w+/(?P<started>\w+)-(?P<audit_id>\w+)/(?P<number>\d+)\.json")
_NUMBERED = re.compile(r".*/(\d+)\.json")
_READS = 8
_SHORTEST_ID = 8

_Kind = TypeVar("_Kind", bound=Addendum)


def latest(
    archive: Store, model: str, audit_name: str, *, version: str | EllipsisType | None = ...
) -> Entry | None:
    """The audit that started last; of two that started together, the one published last.

    It is of any version unless one is given. A rescored audit does not count: it asked the model nothing.
    """
    audits = _claimed(archive, archive.keys(layout.series(model, audit_name)))
    return next((entry for entry in audits if not entry.origin and version in (..., entry.version)), None)


def committed(archive: Store, place: Place) -> Entry | None:
    return next(_claimed(archive, archive.keys(place.claims)), None)


def find(archive: Store, audit_id: str) -> Entry:
    """The audit with this id, or with an id that starts so."""
    if len(audit_id) < _SHORTEST_ID:
        raise InputError(
            f"{audit_id!r} is too short for an audit's id. Give {_SHORTEST_ID} characters or more."
        )
    matches = filter(None, map(_AUDIT_CLAIM.fullmatch, archive.keys("claims")))
    found = list(_claimed(archive, [m[0] for m in matches if m["audit_id"].startswith(audit_id)]))
    if len(found) > 1:
        raise InputError(f"several audits in {archive.uri} start with {audit_id}. Give the whole id.")
    if not found:
        raise InputError(
            f"{archive.uri} has no audit {audit_id}. Give an id that `evenhand publish` or `evenhand query` printed."
        )
    return found[0]


def addenda(archive: Store, model: str, shape: type[_Kind]) -> list[_Kind]:
    """Those of one kind about one model, oldest first. `Addendum` gives every kind."""
    kind = shape.model_fields["kind"].default
    found = [
        entry if isinstance(entry, shape) else parse(shape, data, where(archive, entry.number))
        for entry, data in _addenda(archive, model)
        if shape is Addendum or entry.kind == kind
    ]
    return found[::-1]


def newest_addendum(archive: Store, model: str) -> Addendum | None:
    return next((entry for entry, _ in _addenda(archive, model)), None)


def entries(archive: Store, start: int = 0, stop: int | None = None) -> list[Link]:
    """In order, each as the class of its kind."""
    return [entry for entry, _ in _read(archive, range(start, length(archive) if stop is None else stop))]


def since(archive: Store, start: int) -> list[Link]:
    """Every entry from this one on, with no reliance on claims. It raises if one was removed or edited."""
    keys = map(_NUMBERED.fullmatch, (*archive.keys("log"), *archive.keys("receipts")))
    known = {number for key in keys if key and (number := int(key[1])) >= start}
    # If there is a gap, one of these numbers is in it.
    read = _read(archive, range(start, start + len(known)))
    for (entry, data), (following, _) in pairwise(read):
        if following.previous != sha256(data):
            raise _altered(archive, entry.number, "is not the entry that the next was chained to")
    for newest, data in read[-1:]:
        check_receipt(archive, newest.number, data)
    return [entry for entry, _ in read]


def report_uri(archive: Store, entry: Entry) -> str:
    return f"{archive.uri}/{entry.prefix}/report.html"


def length(archive: Store) -> int:
    """How many entries there are, in about 2 log2(n) looks: doubling, then halving."""
    present, absent = -1, 0
    while archive.exists(entry_key(absent)):
        present, absent = absent, 2 * absent + 1
    while absent - present > 1:
        middle = (present + absent) // 2
        present, absent = (middle, absent) if archive.exists(entry_key(middle)) else (present, middle)
    # In this order, entries that others add meanwhile cannot look like a gap.
    later = archive.exists(entry_key(absent + 1)) or archive.exists(receipt_key(absent))
    if later and not archive.exists(entry_key(absent)):
        raise _missing(archive, absent)
    return absent


def parsed(data: bytes, source: str) -> Link:
    """An entry of a kind that is not known here is an `Addendum` if it has that shape, and else a `Link`."""
    link = parse(Link, data, source)
    if link.kind in KINDS:
        return parse(KINDS[link.kind], data, source)
    try:
        return Addendum.model_validate_json(data)
    except ValueError:
        return link


def stored(archive: Store, number: int) -> bytes:
    """An entry's bytes, unless it is missing, damaged, out of place or of a newer format."""
    if (data := archive.read(entry_key(number))) is None:
        raise _missing(archive, number)
    if (stated := parse(Link, data, where(archive, number)).number) != number:
        raise _altered(archive, number, f"holds entry {stated}")
    return data


def check_receipt(archive: Store, number: int, data: bytes) -> None:
    kept = archive.read(name := receipt_key(number))
    if kept is not None and parse(Checkpoint, kept, f"{archive.uri}/{name}").sha256 != sha256(data):
        raise _altered(archive, number, "does not match its receipt")


def where(archive: Store, number: int) -> str:
    return f"{archive.uri}/{entry_key(number)}"


def _read(archive: Store, numbers: range) -> list[tuple[Link, bytes]]:
    with ThreadPoolExecutor(_READS) as pool:
        lines = zip(numbers, pool.map(partial(stored, archive), numbers), strict=True)
        return [(parsed(data, where(archive, number)), data) for number, data in lines]


def _addenda(archive: Store, model: str) -> Iterator[tuple[Addendum, bytes]]:
    """Newest first. One that was edited or removed is an error: it may have withdrawn a waiver."""
    claims = filter(None, map(_NUMBERED.fullmatch, archive.keys(layout.addenda(model))))
    for number in sorted({int(claim[1]) for claim in claims}, reverse=True):
        if archive.exists(receipt_key(number)) or archive.exists(entry_key(number)):
            check_receipt(archive, number, data := stored(archive, number))
            if isinstance(entry := parsed(data, where(archive, number)), Addendum) and entry.model == model:
                yield entry, data


def _claimed(archive: Store, keys: Iterable[str]) -> Iterator[Entry]:
    """The audits that won these claims, newest first."""
    matches = filter(None, map(_AUDIT_CLAIM.fullmatch, keys))
    claims = sorted(((m["started"], int(m["number"]), m[0]) for m in matches), reverse=True)
    for _, number, claim in claims:
        if (data := archive.read(entry_key(number))) is not None:
            entry = parsed(data, where(archive, number))
            if not isinstance(entry, Entry) or not claim.endswith(f"-{entry.audit_id}/{number:010d}.json"):
                continue
            check_receipt(archive, number, data)
            # A claim under another time or model would make this audit the latest there.
            if claim == layout.claim_key(entry, number):
                yield entry


def _altered(archive: Store, number: int, sign: str) -> EvenhandError:
    return EvenhandError(
        f"{where(archive, number)} {sign}: the log has been altered. Restore it from a copy."
    )


def _missing(archive: Store, number: int) -> EvenhandError:
    return EvenhandError(
        f"{where(archive, number)} is missing from the log. Run `evenhand verify`, and restore it from a copy."
    )
