import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from evenhand import EvenhandError
from evenhand.storage.lease import lease
from evenhand.storage.store import open_store


@pytest.fixture
def store(tmp_path):
    return open_store(tmp_path)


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
