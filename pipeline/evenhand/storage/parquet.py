"""Parquet tables as objects in a store."""

import pyarrow as pa
import pyarrow.parquet as pq

from evenhand.errors import EvenhandError
from evenhand.storage.store import Store


def create_table(store: Store, key: str, table: pa.Table) -> bool:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd", write_page_checksum=True)
    return store.create(key, sink.getvalue().to_pybytes())


def read_table(store: Store, key: str) -> pa.Table:
    data = store.read(key)
    try:
        if data is not None:
            return pq.ParquetFile(pa.BufferReader(data), page_checksum_verification=True).read()
    except (pa.ArrowException, OSError):
        pass
    raise EvenhandError(
        f"{store.uri}/{key} is {'missing' if data is None else 'damaged'}. Restore it from a copy. In an "
        "unfinished run you can also delete it and run again, which makes it anew."
    )
