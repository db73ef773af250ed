"""The shapes of a log entry and of an audit's manifest."""

import hashlib
from typing import Literal

from evenhand.records.findings import Record, Verdict

AUDIT = "audit"


class Link(Record):
    """What every entry of the log has, whatever its kind."""

    format: Literal[1] = 1
    kind: str
    number: int
    """Counts from 0, with no gaps."""
    previous: str | None
    """The SHA-256 of the stored bytes of the entry before; null in the first."""
    published: str
    """ISO 8601, UTC, by the publisher's clock."""


class Entry(Link):
    """Commits one audit."""

    kind: str = AUDIT
    audit_id: str
    model: str
    version: str | None = None
    audit_name: str
    owner: str | None = None
    verdict: Verdict
    started: str
    recipe_hash: str
    prefix: str
    """The folder that holds the audit's manifest, report and other documents."""
    partition: str
    """The folder that holds its rows, under each table's."""
    manifest_sha256: str
    manifest_version_id: str | None = None


class Archived(Record):
    name: str
    """Its path in the run folder."""
    key: str
    """Its path in the archive."""
    sha256: str
    size: int
    version_id: str | None = None
    """Null except in a bucket that keeps versions."""


class Contents(Record):
    """The shape of `manifest.json`."""

    format: Literal[1] = 1
    audit_id: str
    evenhand_version: str
    """The one that ran the audit."""
    recomputed: bool
    """Whether the publisher computed the findings again. One of another version only validates."""
    software: dict[str, str]
    """Versions installed where the audit was published."""
    objects: tuple[Archived, ...]


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
