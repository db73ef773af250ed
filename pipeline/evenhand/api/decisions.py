"""What people decide about an archived audit. Each function returns the number of its entry in the log."""

from __future__ import annotations

import logging
from contextlib import suppress
from datetime import date
from typing import TYPE_CHECKING

from evenhand.api.arguments import Location
from evenhand.errors import InputError

if TYPE_CHECKING:
    from evenhand.archive.formats import Addendum
    from evenhand.storage.store import Store


def sign_off(
    audit_id: str,
    archive: Location,
    *,
    audited_by: str,
    reviewed_by: str,
    next_due: date | str,
    note: str | None = None,
    key: Location | None = None,
    retain_days: int | None = None,
) -> int:
    """Record who did and who reviewed an audit, and the day by which the next is due."""
    from evenhand.archive import decisions, log
    from evenhand.storage.store import open_store

    store, due = open_store(archive), _day(next_due, "next due date")
    audit = log.find(store, audit_id)
    draft = decisions.sign_off(audit, audited_by=audited_by, reviewed_by=reviewed_by, next_due=due, note=note)
    return _append(store, draft, key, retain_days)


def waive(
    audit_id: str,
    archive: Location,
    *,
    reason: str,
    approver: str,
    expires: date | str,
    suite: str | None = None,
    check: str | None = None,
    measure: str | None = None,
    key: Location | None = None,
    retain_days: int | None = None,
) -> int:
    """Accept one finding that did not pass, to the end of `expires` in UTC. Its verdict does not change."""
    from evenhand.archive import decisions, log
    from evenhand.report.text import one_line
    from evenhand.storage.store import open_store

    store, last_day = open_store(archive), _day(expires, "expiry")
    audit = log.find(store, audit_id)
    finding = decisions.to_waive(store, audit, suite, check, measure)
    draft = decisions.waiver(audit, finding, reason=reason, approver=approver, expires=last_day)
    number = _append(store, draft, key, retain_days)
    said = f"Accepted: {finding.verdict} {finding.suite}/{finding.check}/{finding.measure}. {finding.summary}"
    logging.getLogger("evenhand").info("%s", one_line(said))
    return number


def withdraw(
    entry: int,
    archive: Location,
    *,
    reason: str,
    by: str,
    key: Location | None = None,
    retain_days: int | None = None,
) -> int:
    """End the sign-off or waiver with this entry number. It stays in the log."""
    from evenhand.archive import decisions
    from evenhand.storage.store import open_store

    store = open_store(archive)
    return _append(store, decisions.withdrawal(store, entry, reason=reason, by=by), key, retain_days)


def _append(store: Store, draft: Addendum, key: Location | None, retain_days: int | None) -> int:
    from evenhand.archive import appending, index, retention, signing

    entry = appending.append(retention.retained(store, retain_days), draft, key=signing.private_key(key))
    index.extend(store, entry.number)
    return entry.number


def _day(given: date | str, what: str) -> date:
    if isinstance(given, date):
        return date(given.year, given.month, given.day)
    with suppress(ValueError):
        return date.fromisoformat(given)
    raise InputError(f"the {what} {given!r} is not a date. Write it as YYYY-MM-DD.")
