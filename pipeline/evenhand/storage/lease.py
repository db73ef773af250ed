"""Keeps a second run out of a folder.

Each holder creates the next numbered lease, which only one can do, and renews it while it works. A
lease that is released, has expired, or belongs to a dead process on this machine can be succeeded.
A holder that wakes after its lease has passed on does no harm, since objects are created only once.
"""

import json
import os
import socket
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psutil

from evenhand.errors import EvenhandError
from evenhand.storage.store import Store

FOLDER = "leases"
SECONDS = 60.0

# This process's leases that are over, though the store may have been away when they were to be released.
_ended: set[str] = set()


@contextmanager
def lease(store: Store, seconds: float = SECONDS) -> Iterator[None]:
    token = uuid.uuid4().hex
    try:
        with _renewed(store, _acquire(store, seconds, token), seconds, token):
            yield
    finally:
        _ended.add(token)


@contextmanager
def _renewed(store: Store, number: int, seconds: float, token: str) -> Iterator[None]:
    done = threading.Event()

    def renew() -> None:
        while not done.wait(seconds / 4):
            # A fault of the store will reach the run through its own writes.
            with suppress(EvenhandError):
                store.replace(_key(number), _record(seconds, token))

    renewing = threading.Thread(target=renew, daemon=True)
    renewing.start()
    try:
        yield
    finally:
        done.set()
        renewing.join()
        with suppress(EvenhandError):
            store.replace(_key(number), json.dumps({"expires": 0}).encode())


def _acquire(store: Store, seconds: float, token: str) -> int:
    while True:
        number = len(store.keys(FOLDER))
        holder = _holder(store.read(_key(number - 1))) if number else None
        if holder:
            raise EvenhandError(
                f"another run is working in {store.uri} (process {holder['pid']} on {holder['host']}). Wait for "
                f"it, or use another folder. If it has died, its lease ends within {seconds:.0f} seconds."
            )
        if store.create(_key(number), _record(seconds, token)):
            return number
        if len(store.keys(FOLDER)) == number:
            raise EvenhandError(
                f"{store.uri}/{FOLDER} has been edited. If no run is working there, delete it."
            )


def _holder(data: bytes | None) -> dict[str, Any] | None:
    try:
        record: dict[str, Any] = json.loads(data or b"{}")
    except ValueError:
        return None
    if record.get("expires", 0) < time.time() or record.get("token") in _ended:
        return None
    if record["host"] == socket.gethostname() and not _alive(record["pid"]):
        return None
    return record


def _alive(pid: int) -> bool:
    try:
        return bool(psutil.Process(pid).status() != psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False


def _record(seconds: float, token: str) -> bytes:
    return json.dumps(
        {"host": socket.gethostname(), "pid": os.getpid(), "token": token, "expires": time.time() + seconds}
    ).encode()


def _key(number: int) -> str:
    return f"{FOLDER}/{number:06d}.json"
