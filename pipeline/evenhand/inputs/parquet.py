"""Parquet."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.parquet as pq

from evenhand.errors import InputError
from evenhand.inputs.cells import Columns, to_cell
from evenhand.inputs.header import positions


def read_parquet(data: bytes, wanted: Sequence[str], source: str) -> Columns:
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        present = file.schema_arrow.names
        names = [present[index] for index in positions(present, wanted, source)]
        table = file.read(columns=list(dict.fromkeys(names)))
        cells = {column: _cells(table[name]) for column, name in zip(wanted, names, strict=True)}
    except (pa.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
        raise InputError(f"{source} is not readable Parquet ({error}). Copy or write it again.") from None
    return Columns(cells, lambda row: f"{source}, row {row + 1}")


def _cells(column: pa.ChunkedArray) -> list[str]:
    if pa.types.is_float32(column.type):
        # Widening directly would turn 0.1 into 0.10000000149.
        column = column.cast(pa.string()).cast(pa.float64())
    return [to_cell(value) for value in column.to_pylist()]
