import hashlib
import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from evenhand import EvenhandError, InputError
from evenhand.archive.appending import append
from evenhand.archive.formats import Addendum, Entry, Waiver
from evenhand.archive.log import addenda, find, latest, length
from evenhand.archive.verify.whole import verify
from evenhand.storage.store import open_store


def commit(archive, audit_id, model="m", audit_name="a", started="2026-01-01T00:00:00+00:00", **fields):
    named = {"audit_id": audit_id, "model": model, "audit_name": audit_name}
    rest = dict.fromkeys(("recipe_hash", "prefix", "partition", "manifest_sha256"), "")
    return append(archive, Entry(verdict="PASS", started=started, **named, **rest, **fields))


def other(number, **fields):
    return json.dumps(
        {"kind": "other", "number": number, "previous": None, "published": "", **fields}
    ).encode()


class Counted:
    def __init__(self, store):
        self.store, self.uri, self.calls, self.listed = store, store.uri, Counter(), 0

    def __getattr__(self, name):
        self.calls[name] += 1
        return getattr(self.store, name)

    def keys(self, folder=""):
        found = self.store.keys(folder)
        self.listed += len(found)
        return found


def test_racing_publishers_leave_an_unbroken_chain_with_each_audit_once(archive):
    with ThreadPoolExecutor(8) as pool:
        entries = list(pool.map(lambda n: commit(archive, f"id{n // 2}", model=f"m{n // 2}"), range(32)))
    stored = [archive.read(key) for key in archive.keys("log")]
    log = [json.loads(data) for data in stored]
    assert [entry["number"] for entry in log] == list(range(16))
    assert [entry["previous"] for entry in log] == [
        None,
        *(hashlib.sha256(d).hexdigest() for d in stored[:-1]),
    ]
    assert entries[::2] == entries[1::2] == [latest(archive, f"m{n}", "a") for n in range(16)]


def test_the_length_is_found_at_every_size(tmp_path):
    archive = open_store(tmp_path)
    for number in range(35):
        assert length(archive) == number
        commit(archive, f"id{number}")


def test_latest_is_the_audit_of_that_model_and_name_that_started_last(archive):
    commit(archive, "first", started="2026-03-01T00:00:00+00:00")
    newest = commit(archive, "again", started="2026-03-01T00:00:00+00:00")
    commit(archive, "backfilled", started="2025-01-01T00:00:00+00:00")
    commit(archive, "other", model="m2", started="2027-01-01T00:00:00+00:00")
    commit(archive, "another", audit_name="a2", started="2027-01-01T00:00:00+00:00")
    assert (latest(archive, "m", "a"), latest(archive, "m2", "a2")) == (newest, None)


def test_latest_can_be_of_one_version_and_is_never_a_rescored_audit(tmp_path):
    archive = open_store(tmp_path)
    unversioned, first, second = (commit(archive, f"id{n}", version=n) for n in (None, "1", "2"))
    commit(archive, "rescored", version="1", origin="id1")
    assert [latest(archive, "m", "a", version=n) for n in (None, "1", "3")] == [unversioned, first, None]
    assert latest(archive, "m", "a") == second


def test_an_audit_is_found_by_the_start_of_its_id(tmp_path):
    archive = open_store(tmp_path)
    first, _ = (commit(archive, f"abcdefgh{n}", model=f"m{n}") for n in range(2))
    assert find(archive, "abcdefgh0") == first
    for given, told in {"abcdefgh": "several", "abc": "too short", "zzzzzzzz": "has no audit"}.items():
        with pytest.raises(InputError, match=told):
            find(archive, given)


class Review(Addendum):
    kind: str = "review"
    decided: int


def test_addenda_of_a_new_kind_keep_their_files_and_a_retry_adds_nothing(archive):
    def review(decided):
        return append(archive, Review(model="m", audit_name="a", decided=decided), {"rows.csv": b"a,b"})

    with ThreadPoolExecutor(4) as pool:
        (first,) = set(pool.map(review, [1] * 4))
    assert [first.number, review(2).number, review(1).number] == [0, 1, 2]
    assert [entry.decided for entry in addenda(archive, "m", Review)] == [1, 2, 1]
    assert archive.read(first.objects[0].key) == b"a,b"
    assert addenda(archive, "m", Waiver) == addenda(archive, "another", Review) == []
    assert verify(archive)[0].ok
    archive.replace(first.objects[0].key, b"a,c")
    assert {problem.key for problem in verify(archive)[0].problems} == {first.objects[0].key}


def test_a_log_of_5200_entries_is_neither_listed_nor_read_through(tmp_path):
    first = commit(open_store(tmp_path), "first")
    for number in range(1, 5200):
        (tmp_path / f"log/{number:010d}.json").write_bytes(other(number))
    writer, reader = Counted(open_store(tmp_path)), Counted(open_store(tmp_path))
    assert commit(writer, "last", model="m2").number == 5200
    # Finding the end takes 2 log2(5200) looks, or 26.
    assert (writer.calls.total() < 40, writer.listed) == (True, 0)
    assert (latest(reader, "m", "a"), reader.calls, reader.listed) == (first, {"read": 2}, 1)


def test_a_signed_entry_of_another_kind_is_chained_to(archive):
    archive.create("log/0000000000.json", data := other(0, signature="c2ln"))
    assert commit(archive, "id").previous == hashlib.sha256(data).hexdigest()


@pytest.mark.parametrize(
    ("entries", "error", "told"),
    [
        ({0: other(0, format=2)}, InputError, "has format 2"),
        ({0: b"{"}, EvenhandError, "is damaged"),
        ({0: other(7)}, EvenhandError, "holds entry 7"),
        ({0: other(0), 2: other(2)}, EvenhandError, "0000000001.json is missing"),
    ],
)
def test_nothing_is_added_to_a_log_whose_end_cannot_be_trusted(tmp_path, entries, error, told):
    archive = open_store(tmp_path)
    for number, data in entries.items():
        archive.create(f"log/{number:010d}.json", data)
    with pytest.raises(error, match=told):
        commit(archive, "id")
    assert len(archive.keys()) == len(entries)
