"""Publishes a run: its files, then their manifest, then the log entry that commits them."""

import platform
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from importlib import metadata

from evenhand.archive import log
from evenhand.archive.formats import Archived, Contents, Entry, sha256
from evenhand.archive.layout import MANIFEST, Place
from evenhand.archive.snapshot import Snapshot, take
from evenhand.errors import EvenhandError, InputError
from evenhand.records.hashing import digest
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
) -> Entry:
    """The run's entry, new or from an earlier time. The model and the audit's name default to the run's own."""
    for what, name in {"model": model, "version": version, "audit name": audit_name, "owner": owner}.items():
        _check_name(what, name)
    # An archive that cannot be reached is reported before the slow checks.
    log.length(archive)
    snapshot = take(run)
    manifest = snapshot.manifest
    model, audit_name = model or manifest.subject.name, audit_name or manifest.name
    hashes = [sha256(snapshot.files[name]) for name in (folder.MANIFEST, folder.FINDINGS)]
    place = Place(digest(model, version, audit_name, *hashes), model, audit_name, _started(run, snapshot))
    contents = _store_manifest(archive, place, snapshot, _store_files(archive, place, snapshot))
    contents_version = archive.version(place.key(MANIFEST))

    def entry_at(number: int, previous: str | None) -> Entry:
        return Entry(
            number=number,
            previous=previous,
            published=datetime.now(UTC).isoformat(timespec="seconds"),
            audit_id=place.audit_id,
            model=place.model,
            version=version,
            audit_name=place.audit_name,
            owner=owner,
            verdict=snapshot.findings.verdict,
            started=manifest.started,
            recipe_hash=digest(manifest.recipe),
            prefix=place.prefix,
            partition=place.partition,
            manifest_sha256=sha256(contents),
            manifest_version_id=contents_version,
        )

    entry = log.append(archive, place, entry_at)
    if entry.manifest_sha256 != sha256(contents):
        raise _differs(archive, place.key(MANIFEST))
    return entry


def _store_files(archive: Store, place: Place, snapshot: Snapshot) -> tuple[Archived, ...]:
    def store(name: str) -> Archived:
        key, data = place.key(name), snapshot.files[name]
        if not archive.create(key, data) and archive.read(key) != data:
            raise _differs(archive, key)
        return Archived(
            name=name, key=key, sha256=sha256(data), size=len(data), version_id=archive.version(key)
        )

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
    data = archive.read(key) or b""
    earlier = parse(Contents, data, f"{archive.uri}/{key}").objects
    if {(item.key, item.sha256) for item in earlier} != {(item.key, item.sha256) for item in objects}:
        raise _differs(archive, key)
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


def _check_name(what: str, name: str | None) -> None:
    # Bytes of a command line that are not UTF-8 arrive as surrogates, which JSON and S3 cannot hold.
    if name is not None and (not name.strip() or any("\ud800" <= letter <= "\udfff" for letter in name)):
        raise InputError(f"the {what} {name!r} is blank or is not UTF-8 text. Give another, or leave it out.")


def _differs(archive: Store, key: str) -> EvenhandError:
    return EvenhandError(
        f"{archive.uri}/{key} already exists with other contents, and nothing in an archive is overwritten. "
        "Either it or the run folder has been changed: restore that one from a copy."
    )
