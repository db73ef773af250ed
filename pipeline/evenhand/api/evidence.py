"""Comparing, reproducing, rescoring and exporting finished audits.

An audit is given as a run folder, a bundle, or, with `archive`, the id of an audit there.
"""

from __future__ import annotations

import logging
import os
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from evenhand.api.arguments import Location, Names, local, locations, names
from evenhand.errors import InputError

if TYPE_CHECKING:
    from evenhand.records.changes import Comparison
    from evenhand.records.reproduction import Reproduction
    from evenhand.runs.folder import RunFolder


def compare(before: Location, after: Location, *, archive: Location | None = None) -> Comparison:
    """Test whether each gap grew from one audit to another, on the probes that both asked."""
    old, new = (_open(audit, archive).run for audit in (before, after))

    from evenhand.runs.compare import compare as compare_runs

    return compare_runs(old, new)


def reproduce(
    audit: Location, *, archive: Location | None = None, trust: Location | Sequence[Location] = ()
) -> Reproduction:
    """Compute an audit's scores and findings again from its responses, with no model, and compare them.

    `trust` are files of public keys, one of which must have signed each entry of a bundle.
    """
    from evenhand.archive import signing

    opened = _open(audit, archive, signing.trusted(locations(trust)))

    from evenhand.runs.reproduce import reproduce as reproduce_run

    found = reproduce_run(opened.run)
    return found.model_copy(update={"notes": (*opened.notes, *found.notes)})


def rescore(
    audit_id: str,
    archive: Location,
    *,
    reason: str,
    tolerances: Mapping[str, float] | None = None,
    measures: Names = (),
    key: Location | None = None,
    retain_days: int | None = None,
) -> str:
    """Judge an archived audit's responses on other terms, as a new record, and return that record's id.

    Measures are named as MEASURE or SUITE/MEASURE. `measures` get a verdict at their usual tolerance.
    """
    from evenhand.archive import log, signing
    from evenhand.storage.store import open_store

    store, signer = open_store(archive), signing.private_key(key)
    origin = log.find(store, audit_id)

    from evenhand.archive import rescoring

    wanted = {**dict.fromkeys(names(measures)), **(tolerances or {})}
    entry = rescoring.rescore(store, origin, wanted, reason, signer, retain_days)
    logging.getLogger("evenhand").info("Report: %s", log.report_uri(store, entry))
    return entry.audit_id


def export(audit_id: str, archive: Location, out: Location) -> Path:
    """Write an archived audit, with the decisions about it, as one zip file that `reproduce` can check alone."""
    from evenhand.archive import bundle, log
    from evenhand.storage.store import open_store

    path, store = local(out), open_store(archive)
    if "://" in os.fspath(out) or path.is_dir():
        raise InputError(f"{os.fspath(out)} is not a file's path. Give one, such as audit.zip.")
    if path.resolve().is_relative_to(Path(store.uri).resolve()):
        raise InputError(
            f"{path} is inside the archive, which is only added to by its log. Give another path."
        )
    data, folder = bundle.export(store, log.find(store, audit_id)), open_store(path.resolve().parent)
    if not folder.create(name := path.resolve().name, data) and folder.read(name) != data:
        raise InputError(f"{path} already exists, and is not overwritten. Give another path.")
    return path


def summary(audit: Location, *, archive: Location | None = None, against: Location | None = None) -> str:
    """An audit in Markdown. `against` is an earlier audit, from which to show the change."""
    from evenhand.report import markdown

    opened, comparison = _open(audit, archive), None
    if against is not None:
        from evenhand.runs.compare import compare as compare_runs

        comparison = compare_runs(_open(against, archive).run, opened.run)
    return markdown.summary(opened.run.findings(), opened.facts, comparison)


@dataclass(frozen=True)
class _Opened:
    run: RunFolder
    facts: Sequence[tuple[str, str]] = ()
    notes: Sequence[str] = ()


def _open(audit: Location, archive: Location | None, trusted: Collection[str] = ()) -> _Opened:
    from evenhand.archive import bundle, log, opened
    from evenhand.archive.summary import about, facts
    from evenhand.runs.folder import RunFolder
    from evenhand.storage.store import open_store

    given = os.fspath(audit)
    path = local(given)
    if os.path.lexists(path) and bundle.is_bundle(path):
        found = bundle.open_bundle(path, trusted)
        return _Opened(found.run, facts(found.entry, found.addenda), found.notes)
    if trusted:
        raise InputError(
            f"--trust is for a bundle, and {given} is not one. For an archive, use `evenhand verify`."
        )
    if re.fullmatch(r"[0-9a-fA-F]+", given) and not os.path.lexists(path):
        if archive is None:
            raise InputError(f"there is no folder {given}. If it is an archived audit's id, give --archive.")
        entry = log.find(store := open_store(archive), given.lower())
        return _Opened(opened.open_audit(store, entry), facts(entry, about(store, entry)))
    (run := RunFolder(audit)).findings()
    return _Opened(run)
