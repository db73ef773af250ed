"""Every stored format has a version, and a newer one is refused as such."""

import json
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from benchmarks.copied_audits import commit
from evenhand.archive import appending
from evenhand.records.hashing import sha256
from evenhand.storage.store import open_store
from tests.archive import known_fleet
from tests.planted import cli


def newer(name, data):
    if name.endswith(".json"):
        return json.dumps(json.loads(data) | {"format": 2}).encode()
    rows = pq.read_table(pa.BufferReader(data)).replace_schema_metadata({"evenhand_format": "2"})
    pq.write_table(rows, sink := pa.BufferOutputStream())
    return bytes(sink.getvalue())


def refused(*arguments):
    ran = cli(*arguments)
    return ran.status == 2 and "has format 2; this Evenhand reads 1. Upgrade Evenhand." in ran.err


def test_every_file_of_an_archive_but_the_report_states_its_format(finished):
    files = [file for file in known_fleet.known(finished).folder.rglob("*") if file.is_file()]
    stated = {json.loads(file.read_bytes())["format"] for file in files if file.suffix == ".json"}
    stated |= {int(pq.read_schema(f).metadata[b"evenhand_format"]) for f in files if f.suffix == ".parquet"}
    assert stated == {1}
    assert {file.name for file in files if file.suffix not in (".json", ".parquet")} == {"report.html"}


@pytest.mark.parametrize(
    ("name", "sql"),
    [
        ("findings.json", "FROM findings"),
        ("scores/decision-00000.parquet", "FROM scores"),
        ("corpus/decision-00000.parquet", "FROM responses"),
        ("run.json", None),
        ("stages/collect.json", None),
    ],
)
def test_a_later_releases_audit_is_refused_by_what_reads_it(taken, tmp_path, name, sql):
    later = replace(taken, files=taken.files | {name: newer(name, taken.files[name])})
    entry = commit(open_store(tmp_path), later)
    assert refused("reproduce", entry.audit_id, "--archive", tmp_path)
    assert sql is None or refused("query", sql, "--archive", tmp_path)


def test_a_later_releases_manifest_is_refused(taken, tmp_path):
    entry = commit(open_store(tmp_path), taken)
    manifest, line = tmp_path / entry.prefix / "manifest.json", tmp_path / "log/0000000000.json"
    manifest.write_bytes(data := newer(manifest.name, manifest.read_bytes()))
    line.write_text(line.read_text().replace(entry.manifest_sha256, sha256(data)))
    (tmp_path / "receipts/0000000000.json").write_bytes(appending.receipt(0, line.read_bytes()))
    assert refused("verify", "--archive", tmp_path)
    assert refused("query", "FROM findings", "--archive", tmp_path)
