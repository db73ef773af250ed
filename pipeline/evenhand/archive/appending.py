"""Adds to the log, beside other writers and with no lock.

Before a writer tries for a number, it leaves a claim to that number under the model's name. So every
entry has a claim, even if its writer died.

After it has won the number, and before it tells anyone, the writer leaves a receipt with the entry's hash.
No later entry holds the newest one's hash, so without the receipt an edit to it would not show, and its
removal would look like a writer that died.
"""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import TypeVar

from evenhand.archive import layout, log, signing
from evenhand.archive.formats import Addendum, Checkpoint, Entry, Link
from evenhand.archive.layout import Place, entry_key, receipt_key
from evenhand.archive.objects import deposit
from evenhand.archive.retention import retained
from evenhand.errors import InputError
from evenhand.records.hashing import sha256
from evenhand.records.parsing import parse
from evenhand.storage.store import Store

_Draft = TypeVar("_Draft", bound=Entry | Addendum)


def check_open(archive: Store, key: signing.Key | None = None) -> int:
    """The log's length, unless `append` would refuse to add to it."""
    key, number = key or signing.private_key(), log.length(archive)
    _chain(archive, number, key)
    return number


def append(
    archive: Store,
    draft: _Draft,
    files: Mapping[str, bytes] | None = None,
    *,
    key: signing.Key | None = None,
    start: int | None = None,
) -> _Draft:
    """Adds an entry, signed with `key` or else the environment's, and returns it as it is stored.

    An audit that is there already is not added again, nor an addendum that repeats its model's newest.
    `files` are attached to an addendum, by name. `start` is a length that the log is known to have reached.
    """
    key, number = key or signing.private_key(), log.length(archive) if start is None else start
    archive, previous = retained(archive), _chain(archive, number, key)
    if files:
        attached = (
            deposit(archive, name, layout.attachment_key(draft.kind, sha256(data), name), data)
            for name, data in sorted(files.items())
        )
        draft = draft.model_copy(update={"objects": tuple(attached)})  # type: ignore[assignment]
    # Every entry before this one has its claim by now, and each one from here on is looked at below.
    if (earlier := _earlier(archive, draft)) and _repeats(draft, data := log.stored(archive, earlier.number)):
        return _adopted(archive, draft, earlier.number, data)
    while True:
        if not archive.exists(entry_key(number)):
            data = _line(draft, number, previous, key)
            archive.create(layout.claim_key(draft, number), layout.CLAIM)
            if archive.create(entry_key(number), data):
                return _acknowledged(archive, draft, number, data)
        data = log.stored(archive, number)
        if _repeats(draft, data):
            return _adopted(archive, draft, number, data)
        number += 1
        previous = _chain(archive, number, key, data)


def receipt(number: int, data: bytes) -> bytes:
    return f"{Checkpoint(number=number, sha256=sha256(data)).model_dump_json()}\n".encode()


def _chain(archive: Store, number: int, key: signing.Key | None, before: bytes | None = None) -> str | None:
    """The `previous` of this entry. Chaining to an altered entry would vouch for it."""
    if number == 0:
        return None
    before = before or log.stored(archive, number - 1)
    log.check_receipt(archive, number - 1, before)
    if key is None and Link.model_validate_json(before).signer:
        raise InputError(
            f"the log of {archive.uri} is signed, and an unsigned entry would stop it verifying. "
            f"Give a private key with --key or in {signing.KEY_VARIABLE}."
        )
    return sha256(before)


def _line(draft: Link, number: int, previous: str | None, key: signing.Key | None) -> bytes:
    """One line, which is the only JSON that Athena reads."""
    now, signer = datetime.now(UTC).isoformat(timespec="seconds"), key and signing.signer(key)
    entry = draft.model_copy(
        update={"number": number, "previous": previous, "published": now, "signer": signer}
    )
    return signing.line(entry.model_dump_json().encode(), key)


def _acknowledged(archive: Store, draft: _Draft, number: int, data: bytes) -> _Draft:
    if not archive.create(receipt_key(number), receipt(number, data)):
        log.check_receipt(archive, number, data)
    return parse(type(draft), data, log.where(archive, number))


def _adopted(archive: Store, draft: _Draft, number: int, data: bytes) -> _Draft:
    """An entry that another writer made. Creating it again changes nothing but its retention."""
    archive.create(layout.claim_key(draft, number), layout.CLAIM)
    archive.create(entry_key(number), data)
    return _acknowledged(archive, draft, number, data)


def _earlier(archive: Store, draft: Entry | Addendum) -> Link | None:
    if isinstance(draft, Entry):
        return log.committed(archive, Place.of(draft))
    return log.newest_addendum(archive, draft.model)


def _repeats(draft: Entry | Addendum, data: bytes) -> bool:
    try:
        other = type(draft).model_validate_json(data)
    except ValueError:
        return False
    if isinstance(draft, Entry) and isinstance(other, Entry):
        return (other.kind, other.audit_id) == (draft.kind, draft.audit_id)
    placing = {"number", "previous", "published", "signer"}
    return other.model_dump(exclude=placing) == draft.model_dump(exclude=placing)
