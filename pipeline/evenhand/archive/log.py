"""The hash-chained log. An audit is in the archive only when an entry names it.

Before a publisher tries for a number, it leaves a claim to that number under the audit's model and name.
So every entry has a claim, even if its publisher died, and an audit is found without reading the log
through. A claim proves nothing: it only says which entry to look at.
"""

import re
from collections.abc import Callable

from evenhand.archive.formats import AUDIT, Entry, Link, sha256
from evenhand.archive.layout import Place, entry_key, series
from evenhand.errors import EvenhandError
from evenhand.records.parsing import parse
from evenhand.storage.store import Store

__all__ = ["Entry", "append", "committed", "latest", "length", "report_uri"]

_CLAIM = re.compile(r"claims/\w+/(?P<started>\w+)-(?P<audit_id>\w+)/(?P<number>\d+)\.json")


def latest(archive: Store, model: str, audit_name: str) -> Entry | None:
    """The committed audit that started last; of two that started together, the one published last."""
    return _newest(archive, series(model, audit_name))


def committed(archive: Store, place: Place) -> Entry | None:
    return _newest(archive, place.claims)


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
    if archive.exists(entry_key(absent + 1)) and not archive.exists(entry_key(absent)):
        raise _missing(archive, absent)
    return absent


def append(archive: Store, place: Place, entry_at: Callable[[int, str | None], Entry]) -> Entry:
    """Commits the audit, unless another publisher has. `entry_at` is given the number and the previous hash."""
    number = length(archive)
    # Every entry before this one has its claim by now, and each one from here on is looked at below.
    if entry := committed(archive, place):
        return entry
    previous = sha256(_stored(archive, number - 1)) if number else None
    while True:
        if not archive.exists(entry_key(number)):
            entry = entry_at(number, previous)
            archive.create(f"{place.claims}/{number:010d}.json", b'{"format":1}\n')
            # On one line, which is the only JSON that Athena reads.
            if archive.create(entry_key(number), f"{entry.model_dump_json()}\n".encode()):
                return entry
        data = _stored(archive, number)
        if (entry := _audit(archive, number, data)) and entry.audit_id == place.audit_id:
            return entry
        number, previous = number + 1, sha256(data)


def _newest(archive: Store, folder: str) -> Entry | None:
    matches = filter(None, map(_CLAIM.fullmatch, archive.keys(folder)))
    claims = sorted(((m["started"], int(m["number"]), m["audit_id"]) for m in matches), reverse=True)
    for _, number, audit_id in claims:
        data = archive.read(entry_key(number))
        if data is not None and (entry := _audit(archive, number, data)) and entry.audit_id == audit_id:
            return entry
    return None


def _audit(archive: Store, number: int, data: bytes) -> Entry | None:
    """None for an entry of another kind."""
    where = f"{archive.uri}/{entry_key(number)}"
    return parse(Entry, data, where) if parse(Link, data, where).kind == AUDIT else None


def _stored(archive: Store, number: int) -> bytes:
    """Nothing is chained to an entry that is damaged, out of place or of a newer format."""
    data, where = archive.read(entry_key(number)), f"{archive.uri}/{entry_key(number)}"
    if data is None:
        raise _missing(archive, number)
    if (stated := parse(Link, data, where).number) != number:
        raise EvenhandError(
            f"{where} holds entry {stated}: the log has been altered. Restore it from a copy."
        )
    return data


def _missing(archive: Store, number: int) -> EvenhandError:
    return EvenhandError(
        f"{archive.uri}/{entry_key(number)} is missing from the log, so nothing more is added. Restore it from a copy."
    )
