"""The shapes of the log's entries, of an audit's manifest and of a checkpoint."""

from datetime import date
from typing import Literal

from evenhand.records.findings import Record, Verdict

AUDIT = "audit"
SIGN_OFF = "sign_off"
WAIVER = "waiver"
WITHDRAWAL = "withdrawal"


class Link(Record):
    """What every entry of the log has, whatever its kind. `appending.append` fills in all but the first two."""

    format: Literal[1] = 1
    kind: str
    number: int = -1
    """Counts from 0, with no gaps."""
    previous: str | None = None
    """The SHA-256 of the stored bytes of the entry before; null in the first."""
    published: str = ""
    """ISO 8601, UTC, by the publisher's clock."""
    signer: str | None = None
    """The public key that signed it. The stored line then ends with a `signature`."""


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
    origin: str | None = None
    """The id of the audit whose responses were scored again to make this one."""


class Archived(Record):
    name: str
    """Its path in the run folder, or an attachment's name."""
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


class Addendum(Link):
    """Any entry that is not an audit. A new kind is a subclass with its own `kind` and fields."""

    model: str
    version: str | None = None
    audit_name: str
    about: str | None = None
    """The audit that it concerns. Not called `audit_id`, so that a join on the log finds each audit once."""
    objects: tuple[Archived, ...] = ()
    """Its attached files, filled in by `appending.append`."""


class SignOff(Addendum):
    kind: str = SIGN_OFF
    audited_by: str
    reviewed_by: str
    next_due: date
    note: str | None = None


class Waiver(Addendum):
    """Accepts one finding that did not pass. The finding's verdict stays as it is."""

    kind: str = WAIVER
    suite: str
    check: str
    measure: str
    reason: str
    approver: str
    expires: date
    """The last day on which it holds, in UTC."""
    recipe_hash: str
    verdict: Verdict
    lowest: str | None = None
    highest: str | None = None
    low: float | None = None
    high: float | None = None
    """These five are the finding as it was accepted. A later audit is covered only if it is no worse."""


class Withdrawal(Addendum):
    kind: str = WITHDRAWAL
    withdraws: int
    """The entry number of a sign-off or a waiver."""
    reason: str
    withdrawn_by: str


KINDS: dict[str, type[Entry | Addendum]] = {
    AUDIT: Entry,
    SIGN_OFF: SignOff,
    WAIVER: Waiver,
    WITHDRAWAL: Withdrawal,
}


class Checkpoint(Record):
    """Says that the log reached this entry. Through the chain, it fixes every entry before it too."""

    format: Literal[1] = 1
    number: int
    sha256: str
