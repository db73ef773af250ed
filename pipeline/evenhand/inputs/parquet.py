"""Parquet."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.parquet as pq

from evenhand.errors import InputError
from evenhand.inputs.cells import Columns, to_cell
from evenhand.inputs.header import positions
from evenhand.inputs.limits import TABLE_MB, check_bytes, check_rows

# Few, since one stored text may be repeated in every row.
_MEASURED_ROWS = 256


def read_parquet(data: bytes, wanted: Sequence[str], source: str) -> Columns:
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        present = file.schema_arrow.names
        names = [present[index] for index in positions(present, wanted, source)]
        distinct = list(dict.fromkeys(names))
        _check_size(file, distinct, source)
        table = file.read(columns=distinct)
        cells = {column: _cells(table[name]) for column, name in zip(wanted, names, strict=True)}
    except (pa.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
        raise InputError(f"{source} is not readable Parquet ({error}). Copy or write it again.") from None
    return Columns(cells, lambda row: f"{source}, row {row + 1}")


def _check_size(file: pq.ParquetFile, names: list[str], source: str) -> None:
    """Parquet stores a repeated value once, so only decoding shows how large a column is."""
    check_rows(file.metadata.num_rows, source)
    size = 0
    for batch in file.iter_batches(_MEASURED_ROWS, columns=names, use_threads=False):
        size += sum(_decoded(column).nbytes for column in batch.columns)
        check_bytes(size, TABLE_MB, source)


def _decoded(column: pa.Array) -> pa.Array:
    return column.dictionary_decode() if pa.types.is_dictionary(column.type) else column


def _cells(column: pa.ChunkedArray) -> list[str]:
    if pa.types.is_float32(column.type):
        # Widening directly would turn 0.1 into 0.10000000149.
        column = column.cast(pa.string()).cast(pa.float64())
    return [to_cell(value) for value in column.to_pylist()]
