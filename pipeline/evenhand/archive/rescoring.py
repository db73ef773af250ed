"""Adds a rescored audit to the archive, beside its origin, which stays as it is."""

import tempfile
from collections.abc import Mapping

from evenhand.archive import appending
from evenhand.archive.formats import Entry
from evenhand.archive.layout import check_name
from evenhand.archive.opened import open_audit
from evenhand.archive.publish import publish
from evenhand.archive.signing import Key
from evenhand.errors import InputError
from evenhand.runs.folder import RunFolder
from evenhand.runs.rescore import rescore as rescore_run
from evenhand.storage.store import Store


def rescore(
    archive: Store,
    origin: Entry,
    wanted: Mapping[str, float | None],
    reason: str,
    key: Key | None = None,
    retain_days: int | None = None,
) -> Entry:
    check_name("reason", reason)
    if origin.origin:
        raise InputError(
            f"audit {origin.audit_id} was itself rescored. Rescore {origin.origin}, so that the record lists every "
            "departure from the terms that were fixed before the model was asked."
        )
    appending.check_open(archive, key)
    with tempfile.TemporaryDirectory(prefix="evenhand-") as scratch:
        rescore_run(open_audit(archive, origin), run := RunFolder(scratch), origin.audit_id, wanted, reason)
        filed = origin.model_dump(include={"model", "version", "audit_name", "owner"})
        return publish(run, archive, **filed, key=key, retain_days=retain_days)
