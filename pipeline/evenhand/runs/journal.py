"""Saves a shard's answers as they come, so that a kill loses only the last few seconds of them."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import pyarrow as pa

from evenhand.errors import EvenhandError
from evenhand.records import tables
from evenhand.records.hashing import digest
from evenhand.storage import parquet
from evenhand.storage.store import Store

SECONDS = 3.0

Row = dict[str, Any]

_SCHEMA = tables.RESPONSES.append(pa.field("cached", pa.bool_()))


class Journal:
    def __init__(self, store: Store, folder: str) -> None:
        self._store, self._folder = store, folder
        self._lock = threading.Lock()
        self._unsaved: list[Row] = []
        self._fault: EvenhandError | None = None
        self.rows: dict[str, Row] = {}
        for key in store.keys(folder):
            # Answers in a damaged part are simply asked for again.
            with suppress(parquet.Unreadable):
                self.rows |= {row["row_id"]: row for row in parquet.read_table(store, key).to_pylist()}

    def add(self, row: Row) -> None:
        with self._lock:
            self.rows[row["row_id"]] = row
            self._unsaved.append(row)
        if self._fault:
            raise self._fault

    @contextmanager
    def saving(self) -> Iterator[None]:
        """Saves from a thread of its own, since the model may hold this one for a long while."""
        done = threading.Event()
        thread = threading.Thread(target=self._save_until, args=(done,), daemon=True)
        thread.start()
        try:
            try:
                yield
            finally:
                done.set()
                thread.join()
        except BaseException:
            with suppress(EvenhandError):
                self._save()
            raise

    def discard(self) -> None:
        for key in self._store.keys(self._folder):
            self._store.delete(key)

    def _save_until(self, done: threading.Event) -> None:
        try:
            while not done.wait(SECONDS):
                self._save()
        except EvenhandError as fault:
            self._fault = fault

    def _save(self) -> None:
        with self._lock:
            rows = list(self._unsaved)
        if rows:
            key = f"{self._folder}/{digest(sorted(row['row_id'] for row in rows))}.parquet"
            parquet.create_table(self._store, key, tables.table(_SCHEMA, rows))
            with self._lock:
                del self._unsaved[: len(rows)]
