import shutil

import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

import evenhand
from benchmarks.archive_year import Counted
from evenhand.archive import appending, index, index_rows, roster
from evenhand.archive.index_rows import SCHEMAS
from evenhand.errors import EvenhandError, InputError
from evenhand.storage.store import open_store
from tests.planted import cli

BLOCK = "index/findings/0000000000-0000000007.parquet"
FINDINGS = "FROM findings ORDER BY ALL"


def rewrite(file, change=lambda rows: rows, **stamp):
    rows = pq.read_table(file)
    metadata = rows.schema.metadata | {key.encode(): value for key, value in stamp.items()}
    pq.write_table(change(rows).replace_schema_metadata(metadata), file)


def all_pass(rows):
    return rows.set_column(4, "verdict", pc.replace_substring(rows["verdict"], "FAIL", "PASS"))


def add_rosters(archive, numbers):
    """The cheapest entries there are. Each is appended with no look at those before."""
    for number in numbers:
        index.extend(archive, appending.append(archive, roster.Roster(model=str(number), duties=())).number)


def test_publishing_keeps_the_index_and_it_agrees_with_the_audits(known):
    spans = ("0000000000-0000000007", "0000000008-0000000015")
    assert known.store.keys("index") == [
        f"index/{table}/{span}.parquet" for table in sorted(SCHEMAS) for span in spans
    ]
    assert index.disagreements(known.store) == []


@pytest.mark.parametrize(
    ("damage", "problem"),
    [
        (lambda file: shutil.rmtree(file.parents[1]), None),
        (lambda file: file.unlink(), None),
        (lambda file: file.write_bytes(file.read_bytes()[:-9]), "is damaged"),
        (lambda file: shutil.copy(file.with_name("0000000008-0000000015.parquet"), file), "is not the block"),
        (lambda file: rewrite(file, all_pass, last="0" * 64), "that the log does not have"),
    ],
    ids=["no index", "no block", "cut short", "misplaced", "of another log"],
)
def test_an_absent_or_unsound_block_changes_no_answer(known, copy, caplog, damage, problem):
    damage(copy / BLOCK)
    assert evenhand.query(FINDINGS, copy) == evenhand.query(FINDINGS, known.folder)
    found = index.disagreements(open_store(copy))
    assert (
        [key for key, said in found if problem in said]
        == ([BLOCK] if problem else [])
        == [key for key, _ in found]
    )
    assert (BLOCK in caplog.text) == bool(problem)


@pytest.mark.parametrize(
    "change", [all_pass, lambda rows: rows.slice(0, 3), lambda rows: rows.take([0, 1, 2, 2])]
)
def test_a_forged_block_is_named_and_a_rebuild_mends_it(known, copy, change):
    rewrite(copy / BLOCK, change)
    (copy / "index/notes.txt").write_text("mine")
    assert index.disagreements(open_store(copy)) == [
        (BLOCK, "disagrees with the audits, from entry 1"),
        ("index/notes.txt", "is no part of the index"),
    ]
    assert cli("index", "--archive", copy, "--rebuild").status == 0
    assert index.disagreements(open_store(copy)) == []
    assert evenhand.query(FINDINGS, copy) == evenhand.query(FINDINGS, known.folder)


def test_a_block_beyond_the_logs_end_is_not_used_and_is_named(copy):
    for file in (*copy.glob("log/000000001[4-7].json"), *copy.glob("receipts/000000001[4-7].json")):
        file.unlink()
    assert "tales" not in evenhand.query("FROM findings", copy)["model"].to_pylist()
    assert [key[-18:] for key, _ in index.disagreements(open_store(copy))] == ["0000000015.parquet"] * len(
        SCHEMAS
    )


def test_an_altered_audit_is_never_indexed_nor_left_out_nor_blamed_on_the_index(known, copy):
    file = copy / known.support.prefix / "findings.json"
    file.write_text(file.read_text().replace("FAIL", "PASS"))
    assert index.disagreements(open_store(copy)) == []
    ran = cli("index", "--archive", copy, "--rebuild")
    assert (ran.status, str(file) in ran.err) == (1, True)
    assert evenhand.query(FINDINGS, copy) == evenhand.query(FINDINGS, known.folder)
    shutil.rmtree(copy / "index")
    with pytest.raises(EvenhandError, match=r"findings\.json has changed"):
        evenhand.query(FINDINGS, copy)


@pytest.mark.parametrize("newer", ["block", "entry"])
def test_a_newer_format_is_refused(copy, newer):
    if newer == "block":
        rewrite(copy / BLOCK, evenhand_format="2")
    else:
        entry = copy / "log/0000000017.json"
        entry.write_text(entry.read_text().replace('"format":1', '"format":2'))
    with pytest.raises(InputError, match="has format 2; this Evenhand reads 1"):
        evenhand.query(FINDINGS, copy)


def test_blocks_merge_though_a_writer_died_before_one(copy):
    archive = open_store(copy)
    (copy / BLOCK).unlink()
    add_rosters(archive, range(18, 75))
    entries = [index_rows.of_entry(archive, number) for number in range(75)]
    for table in SCHEMAS:
        counted = Counted(archive)
        assert index.Index(counted, 75).table(table) == index_rows.table(table, entries)
        # A block of 64 and one of 8, each with its last entry, and three entries.
        assert counted.calls == {"read": 7}
    shutil.rmtree(copy / "index")
    assert "75 entries" in cli("index", "--archive", copy).out
    assert archive.keys("index/log") == [
        "index/log/0000000000-0000000063.parquet",
        "index/log/0000000064-0000000071.parquet",
    ]
    # A publisher does not pay for an archive that has no index.
    shutil.rmtree(copy / "index")
    index.extend(archive, 63)
    assert archive.keys("index/log") == ["index/log/0000000056-0000000063.parquet"]


def test_an_index_that_cannot_be_written_does_not_fail_a_writer(tmp_path, caplog):
    (tmp_path / "index").write_text("in the way")
    add_rosters(open_store(tmp_path), range(8))
    assert "The index was not extended" in caplog.text
    assert evenhand.query("FROM log", tmp_path).num_rows == 8
