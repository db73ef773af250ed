"""One audit and the decisions about it as a zip file, which can be checked with nothing else at hand.

The log entry holds the manifest's hash, and the manifest each file's, so a signature on the entry covers all.
"""

import io
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from evenhand.archive import log, objects, signing, summary
from evenhand.archive.formats import Addendum, Contents, Entry, Link
from evenhand.archive.layout import MANIFEST, entry_key
from evenhand.archive.opened import sealed
from evenhand.errors import EvenhandError, InputError
from evenhand.records.hashing import sha256
from evenhand.records.parsing import parse
from evenhand.records.record import Record
from evenhand.report import markdown
from evenhand.runs.folder import RunFolder
from evenhand.storage.store import Store, open_store

INDEX, SUMS, SUMMARY, README = "bundle.json", "SHA256SUMS", "summary.md", "README.txt"

_MOST_BYTES = 8 * 2**30
_SUM = re.compile(r"^([0-9a-f]{64})  (.+)$", re.MULTILINE)
_README = """This is the evidence of one bias audit, made with Evenhand.

summary.md        the result, and the decisions recorded about it
run/report.html   the full report, which needs no network
run/              the prompts, answers and scores (Parquet), and the analysis (run.json)
manifest.json     the SHA-256 of each file in run/
log/              the audit's entry in its archive's log, with the SHA-256 of manifest.json; decisions

To check that no file is damaged:  sha256sum --check SHA256SUMS
To check the hashes and signatures, and compute the findings again from the answers:

    evenhand reproduce BUNDLE --trust PUBLIC_KEY

BUNDLE is the zip file or this folder. Get the public key from its owner, not with the bundle.
"""


class Index(Record):
    """The shape of `bundle.json`."""

    format: Literal[1] = 1
    evenhand_version: str
    """The one that made the bundle."""
    audit: int
    addenda: tuple[int, ...]
    """With `audit`, numbers of entries in the log."""


@dataclass(frozen=True)
class Bundle:
    entry: Entry
    addenda: Sequence[Addendum]
    run: RunFolder
    notes: Sequence[str]
    """What the check showed, and what it could not."""


def export(archive: Store, entry: Entry) -> bytes:
    """The same entries always give the same bytes."""
    addenda, key = summary.about(archive, entry), f"{entry.prefix}/{MANIFEST}"
    files = {MANIFEST: objects.fetch(archive, key, entry.manifest_sha256)}
    contents = parse(Contents, files[MANIFEST], f"{archive.uri}/{key}")
    files |= {f"run/{item.name}": objects.fetch(archive, item.key, item.sha256) for item in contents.objects}
    files |= {entry_key(own.number): log.stored(archive, own.number) for own in (entry, *addenda)}
    files |= {
        item.key: objects.fetch(archive, item.key, item.sha256) for own in addenda for item in own.objects
    }
    numbers = tuple(own.number for own in addenda)
    index = Index(evenhand_version=version("evenhand"), audit=entry.number, addenda=numbers)
    files |= {INDEX: f"{index.model_dump_json()}\n".encode(), README: _README.encode()}
    files[SUMMARY] = _summary(_run(f"{archive.uri}/{entry.prefix}", contents, files), entry, addenda)
    files[SUMS] = "".join(f"{sha256(data)}  {name}\n" for name, data in sorted(files.items())).encode()
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as bundle:
        for name, data in sorted(files.items()):
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            bundle.writestr(member, data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def is_bundle(path: Path) -> bool:
    return path.is_file() or (path / INDEX).is_file()


def open_bundle(path: Path, trusted: Collection[str] = ()) -> Bundle:
    """A zip file, or the folder that it was unpacked into. It raises, naming each file, unless all is as exported."""
    files = _read(path)
    index = parse(Index, files[INDEX], f"{path}/{INDEX}")
    listed = {name: digest for digest, name in _SUM.findall(files.get(SUMS, b"").decode(errors="replace"))}
    _raise(path, _unlike(files, listed, unlisted={SUMS}))
    names = [entry_key(number) for number in (index.audit, *index.addenda)]
    _raise(path, (f"{name} is missing" for name in (*names, MANIFEST) if name not in files))
    entry = parse(Entry, files[names[0]], f"{path}/{names[0]}")
    addenda = [_addendum(files[name], f"{path}/{name}") for name in names[1:]]
    contents = parse(Contents, files[MANIFEST], f"{path}/{MANIFEST}")
    hashes = {MANIFEST: entry.manifest_sha256} | {
        f"run/{item.name}": item.sha256 for item in contents.objects
    }
    hashes |= {item.key: item.sha256 for own in addenda for item in own.objects}
    _raise(path, _unlike(files, hashes, unlisted={INDEX, SUMS, SUMMARY, README, *names}))
    entries: dict[str, Link] = dict(zip(names, (entry, *addenda), strict=True))
    _raise(path, _unsigned(files, entries, trusted))
    _raise(
        path,
        (f"{entry_key(own.number)} is about another audit" for own in addenda if own.about != entry.audit_id),
    )
    run = _run(f"{path}/run", contents, files)
    notes = list(_notes(list(entries.values()), trusted))
    stored, expected = files.get(SUMMARY, b""), _summary(run, entry, addenda)
    if index.evenhand_version != version("evenhand"):
        # Another release may word it otherwise, but its heading ends with the verdict too.
        stored, expected = (own.partition(b"\n")[0].rpartition(b": ")[2] for own in (stored, expected))
        notes.append(f"{SUMMARY} is from Evenhand {index.evenhand_version}, so only its verdict was checked.")
    if stored != expected:
        _raise(path, iter([f"{SUMMARY} is not what the findings give"]))
    return Bundle(entry, addenda, run, notes)


def _run(uri: str, contents: Contents, files: Mapping[str, bytes]) -> RunFolder:
    return sealed(uri, contents.objects, lambda item: files[f"run/{item.name}"])


def _summary(run: RunFolder, entry: Entry, addenda: Sequence[Addendum]) -> bytes:
    return markdown.summary(run.findings(), summary.facts(entry, addenda)).encode()


def _read(path: Path) -> dict[str, bytes]:
    if path.is_dir():
        folder = open_store(path)
        return {key: folder.read(key) or b"" for key in folder.keys("")}
    try:
        with zipfile.ZipFile(path) as bundle:
            members = [member for member in bundle.infolist() if not member.is_dir()]
            if INDEX not in bundle.namelist() or sum(member.file_size for member in members) > _MOST_BYTES:
                raise zipfile.BadZipFile(f"it has no {INDEX}, or holds over {_MOST_BYTES // 2**30} GB")
            files = {member.filename: bundle.read(member) for member in members}
    except (zipfile.BadZipFile, OSError, RuntimeError, EOFError, zlib.error) as error:
        raise InputError(
            f"{path} cannot be read as a bundle ({error}). Give a file from `evenhand export`, or a run's folder."
        ) from None
    if len(files) < len(members):
        _raise(path, iter(["two files have the same name"]))
    return files


def _addendum(data: bytes, where: str) -> Addendum:
    entry = log.parsed(data, where)
    return entry if isinstance(entry, Addendum) else parse(Addendum, data, where)


def _unlike(
    files: Mapping[str, bytes], hashes: Mapping[str, str], unlisted: Collection[str]
) -> Iterator[str]:
    for name in sorted({*files, *hashes} - set(unlisted)):
        if name not in files:
            yield f"{name} is missing"
        elif name not in hashes:
            yield f"{name} was added"
        elif sha256(files[name]) != hashes[name]:
            yield f"{name} has changed"


def _unsigned(
    files: Mapping[str, bytes], entries: Mapping[str, Link], trusted: Collection[str]
) -> Iterator[str]:
    for name, entry in entries.items():
        if entry.signer and not signing.signed_by(files[name], entry.signer):
            yield f"{name} does not match its signature"
        elif trusted and entry.signer not in trusted:
            yield f"{name} is not signed by a key that you trust"


def _notes(entries: Sequence[Link], trusted: Collection[str]) -> Iterator[str]:
    yield "Every file of the audit matches the hashes in its log entry."
    signers = ", ".join(sorted({entry.signer for entry in entries if entry.signer}))
    if trusted:
        yield f"Every entry is signed by a key that you trust: {signers}."
    elif all(entry.signer for entry in entries):
        yield f"The entries are signed by {signers}. Anyone can make a key: give --trust with the owner's."
    else:
        yield "Not every entry is signed, so the hashes show damage, but not forgery."
    yield "A bundle cannot show that no decision was left out, or made since. Only the archive can."


def _raise(path: Path, problems: Iterator[str]) -> None:
    if found := list(problems):
        raise EvenhandError(
            "\n  ".join([f"{path} has been altered or damaged. Export it again.", *found[:50]])
        )
