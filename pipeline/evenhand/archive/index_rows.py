"""What the index holds of each entry of the log. It is read from the log and the audits, never from elsewhere."""

import json
from collections.abc import Iterable
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.json

from evenhand.archive import log, objects
from evenhand.archive.formats import Entry
from evenhand.archive.layout import entry_key
from evenhand.errors import EvenhandError
from evenhand.records.findings import Findings
from evenhand.records.hashing import sha256
from evenhand.records.parsing import parse
from evenhand.storage.store import Store

_OF_THE_RUN = ("subject", "size", "seed", "evenhand_version")

Rows = dict[str, list[dict[str, Any]]]


def _columns(kind: pa.DataType, *names: str) -> list[pa.Field]:
    return [pa.field(name, kind) for name in names]


_text, _real, _whole = (partial(_columns, kind) for kind in (pa.string(), pa.float64(), pa.int64()))
_CHECK = [*_whole("entry"), *_text("suite", "check", "measure")]

# Written out, not taken from the run's tables: a change here needs a new format of the index.
SCHEMAS = {
    "log": pa.schema([*_whole("entry"), *_text("kind", "sha256", "record", "run")]),
    "findings": pa.schema(
        [
            *_CHECK,
            *_text("verdict", "scale", "unit"),
            *_real("estimate", "low", "high", "tolerance"),
            pa.field("detected", pa.bool_()),
            *_real("p_value"),
            *_text("lowest", "highest"),
            *_whole("items"),
            *_text("summary", "reason"),
        ]
    ),
    "groups": pa.schema([*_CHECK, *_text("group"), *_whole("n", "missing"), *_real("mean")]),
    "files": pa.schema([*_whole("entry"), *_text("name", "key", "sha256", "version_id"), *_whole("size")]),
}


def of_entry(archive: Store, number: int) -> Rows:
    """Raises if the entry, its manifest or its findings are not what was committed."""
    data = log.stored(archive, number)
    entry = log.parsed(data, log.where(archive, number))
    logged = {"entry": number, "kind": entry.kind, "sha256": sha256(data), "record": data.decode("utf-8-sig")}
    if not isinstance(entry, Entry):
        return {"log": [logged]}
    files = {file.name: file for file in objects.contents(archive, entry).objects}
    if (file := files.get("findings.json")) is None:
        raise EvenhandError(
            f"{archive.uri}/{entry.prefix} was published with no findings. Run `evenhand verify`."
        )
    data = objects.fetch(archive, file.key, file.sha256)
    findings = parse(Findings, data, f"{archive.uri}/{file.key}")
    if findings.verdict != entry.verdict:
        raise EvenhandError(
            f"{archive.uri}/{entry_key(number)} does not have its audit's verdict. Run `evenhand verify`."
        )
    found: list[dict[str, Any]] = [dict(vars(finding), entry=number) for finding in findings.findings]
    # As it was written: a later release's records have more keys, and would disagree with this index.
    run = {key: value for key, value in json.loads(data).items() if key in _OF_THE_RUN}
    return {
        "log": [logged | {"run": json.dumps(run)}],
        "findings": found,
        "groups": [row | vars(figure) for row in found for figure in row["groups"]],
        "files": [dict(vars(file), entry=number) for file in files.values()],
    }


def table(name: str, entries: Iterable[Rows]) -> pa.Table:
    """By way of JSON: to convert Python's own objects, Arrow imports pandas, which takes longer than a query."""
    schema, columns = SCHEMAS[name], SCHEMAS[name].names
    lines = [
        json.dumps({key: row.get(key) for key in columns}) for rows in entries for row in rows.get(name, ())
    ]
    text = "\n".join(lines or ["{}"]).encode()
    read = pyarrow.json.read_json(
        pa.BufferReader(text),
        pyarrow.json.ReadOptions(use_threads=False, block_size=len(text) + 1),
        pyarrow.json.ParseOptions(explicit_schema=schema),
    )
    return read.slice(0, len(lines))
