"""Parquet tables as objects in a store."""

import pyarrow as pa
import pyarrow.parquet as pq

from evenhand.errors import EvenhandError
from evenhand.records.parsing import refuse_newer
from evenhand.storage.store import Store

_SMALL_ROWS, _SMALL_BYTES = 10_000, 1_000_000


class Unreadable(EvenhandError):
    """The store answered, and the table is missing or damaged."""


def create_table(store: Store, key: str, table: pa.Table) -> bool:
    return store.create(key, encoded(table))


def encoded(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    # A shard is smaller, and quicker to read, without dictionaries.
    large = len(table) > _SMALL_ROWS
    pq.write_table(table, sink, compression="zstd", write_page_checksum=True, use_dictionary=large)
    return bytes(sink.getvalue())


def read_table(store: Store, key: str) -> pa.Table:
    data = store.read(key)
    try:
        if data is not None:
            file = pq.ParquetFile(pa.BufferReader(data), page_checksum_verification=True)
            refuse_newer(f"{store.uri}/{key}", (file.metadata.metadata or {}).get(b"evenhand_format"))
            return file.read(use_threads=len(data) > _SMALL_BYTES)
    except (pa.ArrowException, OSError, UnicodeError):
        pass
    raise Unreadable(
        f"{store.uri}/{key} is {'missing' if data is None else 'damaged'}. Restore it from a copy. In an "
        "unfinished run you can also delete it and run again, which makes it anew."
    )
