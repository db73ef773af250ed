"""Which models are in production. The log keeps every roster, so the archive can say what lacks an audit."""

from collections.abc import Iterable

from evenhand.archive import appending, index, log
from evenhand.archive.formats import Addendum
from evenhand.records.record import Record
from evenhand.storage.store import Store


class Duty(Record):
    """One audit that one model, or one version of it, must have."""

    model: str
    version: str | None = None
    audit_name: str
    owner: str | None = None
    cadence_days: float | None = None
    """How long an audit stands. Null where the fleet's entry cannot be read."""
    problem: str | None = None
    """Why the audit cannot be ordered."""


class Roster(Addendum):
    kind: str = "roster"
    model: str = ""
    audit_name: str = ""
    duties: tuple[Duty, ...]


def current(archive: Store) -> Roster | None:
    return next(reversed(log.addenda(archive, "", Roster)), None)


def record(archive: Store, duties: Iterable[Duty]) -> Roster:
    """A roster that is the same as the last adds nothing."""
    ordered = sorted(set(duties), key=lambda duty: duty.model_dump_json())
    entry = appending.append(archive, Roster(duties=tuple(ordered)))
    index.extend(archive, entry.number)
    return entry
