"""Publishes a run: its files, then their manifest, then the log entry that commits them."""

import platform
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from importlib import metadata

from evenhand.archive import appending, index, layout
from evenhand.archive.formats import Archived, Contents, Entry
from evenhand.archive.layout import MANIFEST, Place, check_name
from evenhand.archive.objects import deposit, differs
from evenhand.archive.retention import retained
from evenhand.archive.signing import Key
from evenhand.archive.snapshot import Snapshot, take
from evenhand.errors import InputError
from evenhand.records.hashing import digest, sha256
from evenhand.records.parsing import parse
from evenhand.runs import folder
from evenhand.runs.folder import RunFolder
from evenhand.storage.store import Store

_UPLOADS = 8
_SOFTWARE = (
    *("evenhand", "great-expectations", "numpy", "pandas", "pyarrow", "scipy"),
    *("openai", "ray", "textblob", "torch", "transformers", "vaderSentiment", "vllm"),
)


def publish(
    run: RunFolder,
    archive: Store,
    *,
    model: str | None = None,
    version: str | None = None,
    audit_name: str | None = None,
    owner: str | None = None,
    origin: str | None = None,
    key: Key | None = None,
    retain_days: int | None = None,
) -> Entry:
    """The run's entry, new or from an earlier time. The model and the audit's name default to the run's own."""
    for what, name in {"model": model, "version": version, "audit name": audit_name, "owner": owner}.items():
        check_name(what, name)
    # An archive that cannot be reached or added to is reported before the slow checks.
    length, locking = appending.check_open(archive, key), retained(archive, retain_days)
    snapshot = take(run)
    manifest = snapshot.manifest
    origin = manifest.origin.audit_id if manifest.origin else origin
    model, audit_name = model or manifest.subject.name, audit_name or manifest.name
    hashes = [sha256(snapshot.files[name]) for name in (folder.MANIFEST, folder.FINDINGS)]
    audit_id = layout.audit_id(model, version, audit_name, origin, *hashes)
    place = Place(audit_id, model, audit_name, _started(run, snapshot))
    _check_earlier(archive, place, snapshot)
    contents = _store_manifest(locking, place, snapshot, _store_files(locking, place, snapshot))
    draft = Entry(
        audit_id=audit_id,
        model=model,
        version=version,
        audit_name=audit_name,
        owner=owner,
        verdict=snapshot.findings.verdict,
        started=manifest.started,
        recipe_hash=digest(manifest.recipe),
        prefix=place.prefix,
        partition=place.partition,
        manifest_sha256=sha256(contents),
        manifest_version_id=archive.version(place.key(MANIFEST)),
        origin=origin,
    )
    entry = appending.append(locking, draft, key=key, start=length)
    if entry.manifest_sha256 != sha256(contents):
        raise differs(archive, place.key(MANIFEST))
    index.extend(archive, entry.number)
    return entry


def _store_files(archive: Store, place: Place, snapshot: Snapshot) -> tuple[Archived, ...]:
    def store(name: str) -> Archived:
        return deposit(archive, name, place.key(name), snapshot.files[name])

    with ThreadPoolExecutor(_UPLOADS) as pool:
        return tuple(pool.map(store, snapshot.files))


def _store_manifest(archive: Store, place: Place, snapshot: Snapshot, objects: tuple[Archived, ...]) -> bytes:
    """An earlier attempt's manifest stands if it lists the same files: its software may have been older."""
    contents = Contents(
        audit_id=place.audit_id,
        evenhand_version=snapshot.manifest.evenhand_version,
        recomputed=snapshot.recomputed,
        software=_software(),
        objects=objects,
    )
    key, data = place.key(MANIFEST), f"{contents.model_dump_json(indent=1)}\n".encode()
    if archive.create(key, data):
        return data
    if (earlier := _check_earlier(archive, place, snapshot)) is None:
        raise differs(archive, key)
    # Changes nothing but its retention.
    archive.create(key, earlier)
    return earlier


def _check_earlier(archive: Store, place: Place, snapshot: Snapshot) -> bytes | None:
    """An earlier manifest, if any. Were it to list other files, these would be added to a committed audit."""
    if (data := archive.read(key := place.key(MANIFEST))) is not None:
        listed = {(item.key, item.sha256) for item in parse(Contents, data, f"{archive.uri}/{key}").objects}
        if listed != {(place.key(name), sha256(file)) for name, file in snapshot.files.items()}:
            raise differs(archive, key)
    return data


def _software() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for name in _SOFTWARE:
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found


def _started(run: RunFolder, snapshot: Snapshot) -> datetime:
    try:
        return datetime.fromisoformat(snapshot.manifest.started)
    except ValueError:
        raise InputError(
            f"{run.store.uri}/{folder.MANIFEST} is damaged (started is not a time). Restore it from a copy."
        ) from None
