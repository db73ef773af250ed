"""New versions and moved aliases, each as one event however often and by whatever route it is seen.

Events are derived from the registry's state, and a webhook only says where to look. The registry keeps no
history of aliases, so each model has a numbered log of the moves seen so far. Its next entry can be created
only once, which is how a poll and a webhook that see the same move agree on one id.
"""

import json
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from evenhand.errors import EvenhandError, InputError
from evenhand.fleet.file import Fleet
from evenhand.fleet.locations import slug
from evenhand.fleet.registry import Registry, Version
from evenhand.records.findings import Record
from evenhand.records.hashing import digest
from evenhand.storage.store import S3Access, Store, open_store

FOLDER = "_registry"

_START = "start.json"
_DELIVERED = "delivered"
_ALIASES = "aliases"
_WEEK_SECONDS = 7 * 86_400
_YEAR_2020 = 1_577_836_800

_Aliases = dict[str, tuple[str, int]]
"""The number and the creation time of the version that each alias points at."""


@dataclass(frozen=True)
class Event:
    model: str
    version: str
    alias: str | None
    id: str
    """A valid Airflow run id."""


class _Move(Record):
    alias: str
    aliases: _Aliases
    """All the model's aliases after the move. If `alias` is not among them, it was deleted."""
    seen: int


def poll(fleet: Fleet, registry: Registry, access: S3Access | None) -> list[Event]:
    """Every event that is not yet marked as delivered."""
    if not fleet.uses_registry:
        return []
    store = _store(fleet, access)
    start = _start(fleet, store)
    delivered = {_token(key) for key in store.keys(_DELIVERED)}
    versions = {(v.model, v.number): v for v in registry.versions() if fleet.rule_for(v.model)}
    events = [_of_version(v) for v in versions.values() if v.ready and v.created >= start]
    for model in registry.models():
        if fleet.rule_for(model.name):
            seen = _pointed_at({a: versions.get((model.name, n)) for a, n in model.aliases.items()})
            events += _alias_events(model.name, seen, registry, store, delivered)
    return [event for event in events if _token(event.id) not in delivered]


def from_webhook(body: bytes, fleet: Fleet, registry: Registry, access: S3Access | None) -> list[Event]:
    """The undelivered events that the registry confirms for the version or the alias that the body names."""
    entity, data = _hint(body)
    model = data.get("name")
    if entity not in ("model_version", "model_version_alias") or not model or not fleet.rule_for(model):
        return []
    store = _store(fleet, access)
    start = _start(fleet, store)
    if entity == "model_version_alias":
        delivered = {_token(key) for key in store.keys(_DELIVERED)}
        events = _alias_events(model, None, registry, store, delivered)
        return [event for event in events if event.alias == data.get("alias")]
    number = data.get("version", "")
    version = registry.version(model, number) if number.isascii() and number.isdecimal() else None
    if not (version and version.model == model and version.ready and version.created >= start):
        return []
    event = _of_version(version)
    return [] if store.exists(f"{_DELIVERED}/{event.id}") else [event]


def mark_delivered(event: Event, fleet: Fleet, access: S3Access | None) -> None:
    """Call it once the event's run exists. A crash in between repeats the event, under the same id."""
    record = {"model": event.model, "version": event.version, "alias": event.alias}
    _store(fleet, access).create(f"{_DELIVERED}/{event.id}", json.dumps(record).encode())


def _store(fleet: Fleet, access: S3Access | None) -> Store:
    return open_store(f"{fleet.runs}/{FOLDER}", access)


def _hint(body: bytes) -> tuple[str, dict[str, str]]:
    try:
        payload = json.loads(body)
        fields = {key: str(value) for key, value in payload["data"].items() if isinstance(value, str | int)}
        return str(payload["entity"]), fields
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InputError("the body is not an MLflow webhook's: it needs entity and data, in JSON.") from None


def _start(fleet: Fleet, store: Store) -> int:
    """When the fleet was set up, in milliseconds. Later edits of the file do not move it."""
    if fleet.since:
        return int(fleet.since.timestamp() * 1000)
    if (data := store.read(_START)) is None:
        store.create(_START, str(int(_written(fleet.reading.location) * 1000)).encode())
        data = store.read(_START)
    try:
        return int(data or b"")
    except ValueError:
        raise EvenhandError(f"{store.uri}/{_START} is damaged. Set `since` in the fleet file.") from None


def _written(file: str) -> float:
    now = time.time()
    with suppress(OSError):
        # Reproducible builds give every file a date long past.
        if "://" not in file and (modified := Path(file).stat().st_mtime) > _YEAR_2020:
            return min(modified, now)
    return now - _WEEK_SECONDS


def _token(event_id: str) -> str:
    """The end of an id, which is unique alone. A move's is known without reading its entry."""
    return event_id.rpartition("__")[2]


def _of_version(version: Version) -> Event:
    token = digest(version.model, version.number, version.created)[:16]
    return Event(
        version.model, version.number, None, f"version__{slug(version.model)}__v{version.number}__{token}"
    )


def _pointed_at(versions: Mapping[str, Version | None]) -> _Aliases:
    return {alias: (v.number, v.created) for alias, v in versions.items() if v and v.ready}


def _alias_events(
    model: str, seen: _Aliases | None, registry: Registry, store: Store, delivered: Collection[str]
) -> list[Event]:
    log = digest(model)[:16]
    events = []
    for number in range(_record_moves(model, log, seen, registry, store)):
        if (token := f"{log}-{number}") in delivered:
            continue
        move = _move(store, log, number)
        if move.alias not in move.aliases:
            continue
        target = move.aliases[move.alias]
        version = registry.version(model, target[0])
        if version and version.created == target[1]:
            # The time keeps ids apart from earlier ones if the log is ever lost.
            name = f"alias__{slug(model)}__{slug(move.alias)}__v{version.number}__{move.seen}__{token}"
            events.append(Event(model, version.number, move.alias, name))
    return events


def _record_moves(model: str, log: str, seen: _Aliases | None, registry: Registry, store: Store) -> int:
    """Brings the log up to date, and returns its length."""
    length = len(store.keys(f"{_ALIASES}/{log}"))
    while True:
        known = _move(store, log, length - 1).aliases if length else {}
        if known == seen:
            return length
        # Asked after the log was read: an older look could undo a move that another process has recorded.
        registered = registry.model(model)
        aliases = registered.aliases if registered and registered.name == model else {}
        seen = _pointed_at({alias: registry.version(model, number) for alias, number in aliases.items()})
        if known == seen:
            return length
        alias = min(name for name in known | seen if known.get(name) != seen.get(name))
        moved = {name: target for name, target in known.items() if name != alias}
        if alias in seen:
            moved[alias] = seen[alias]
        entry = _Move(alias=alias, aliases=moved, seen=int(time.time()))
        store.create(_key(log, length), entry.model_dump_json().encode())
        length += 1


def _move(store: Store, log: str, number: int) -> _Move:
    try:
        return _Move.model_validate_json(store.read(_key(log, number)) or b"")
    except ValueError:
        raise EvenhandError(
            f"{store.uri}/{_key(log, number)} is missing or damaged. Restore it, or delete {store.uri} to "
            "start the record of events afresh."
        ) from None


def _key(log: str, number: int) -> str:
    return f"{_ALIASES}/{log}/{number:06d}.json"
