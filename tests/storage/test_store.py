import json
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from evenhand import EvenhandError, InputError
from evenhand.storage.lease import lease
from evenhand.storage.store import open_store


@pytest.fixture(params=["folder", "bucket"])
def store(request, tmp_path):
    return open_store(tmp_path) if request.param == "folder" else request.getfixturevalue("s3").store()


def test_an_object_is_created_once_then_replaced_then_deleted(store):
    assert (store.read("a/b"), store.exists("a/b"), store.version("a/b"), store.keys()) == (
        None,
        False,
        None,
        [],
    )
    assert [store.create("a/b", data) for data in (b"one", b"one", b"two")] == [True, False, False]
    assert (store.read("a/b"), store.exists("a/b"), store.version("a/b")) == (b"one", True, None)
    store.replace("a/b", b"")
    assert (store.read("a/b"), store.exists("a/b")) == (b"", True)
    store.delete("a/b")
    store.delete("a/b")
    assert (store.read("a/b"), store.keys()) == (None, [])


def test_keys_are_those_below_a_folder_not_those_that_start_alike(store):
    stored = ["a-b/x", "a.json", "a/b/c", "a/m=a%2Fb", "a/z z+é", "ab/x"]
    for key in [*reversed(stored), "a/.hidden"]:
        store.create(key, key.encode())
    assert store.keys() == stored
    assert store.keys("a") == store.keys("a/") == ["a/b/c", "a/m=a%2Fb", "a/z z+é"]
    assert store.keys("a.json") == store.keys("absent") == []
    assert [store.read(key).decode() for key in stored] == stored


def test_a_folder_is_not_an_object(store):
    store.create("a/b", b"x")
    assert (store.read("a"), store.exists("a"), store.exists("a/b/c")) == (None, False, False)


@pytest.mark.parametrize("key", ["../x", "/x", "a//b", "a/./b", ""])
def test_a_key_cannot_lead_out_of_its_store(store, key):
    with pytest.raises(InputError, match="cannot name a stored object"):
        store.create(key, b"x")


@pytest.mark.parametrize(
    "location",
    [
        "gs://bucket/x",
        "s3://",
        "s3:///x",
        "s3://bucket/../x",
        "s3://id:hush@bucket",
        Path("s3://bucket/x"),
        "https://id:hush/1@host/x",
        "https://host/x?key=hush",
        Path("s3://id:hush@bucket"),
    ],
)
def test_an_address_that_is_neither_a_path_nor_a_bucket_is_refused(location):
    with pytest.raises(InputError) as refused:
        open_store(location)
    assert "hush" not in str(refused.value)


def test_of_many_writers_exactly_one_creates_an_object(store):
    with ThreadPoolExecutor(8) as pool:
        created = list(pool.map(lambda n: store.create("a/b", str(n).encode()), range(32)))
    assert created.count(True) == 1
    assert (store.keys(), store.read("a/b")) == (["a/b"], str(created.index(True)).encode())


def test_a_lease_keeps_a_second_run_out_until_it_is_released(store):
    with lease(store), pytest.raises(EvenhandError, match="another run is working"), lease(store):
        pass
    with lease(store):
        assert len(store.keys("leases")) == 2


def test_a_lease_from_another_machine_holds_until_it_expires(store):
    holder = {"host": "elsewhere", "pid": 1}
    store.create("leases/000000.json", json.dumps(holder | {"expires": time.time() + 600}).encode())
    with pytest.raises(EvenhandError, match="process 1 on elsewhere"), lease(store):
        pass
    store.replace("leases/000000.json", json.dumps(holder | {"expires": time.time() - 1}).encode())
    with lease(store):
        assert len(store.keys("leases")) == 2


def test_a_lease_is_renewed_while_it_is_held(store):
    with lease(store, seconds=0.2):
        first, deadline = store.read("leases/000000.json"), time.monotonic() + 30
        while store.read("leases/000000.json") == first and time.monotonic() < deadline:
            time.sleep(0.05)
        assert json.loads(store.read("leases/000000.json"))["expires"] > json.loads(first)["expires"]
