"""Encodes Arrow batches in the binary format of PostgreSQL's COPY, a column at a time."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from psycopg.adapt import Transformer
from psycopg.pq import Format

from landbruget.upload.connection import Connection

HEADER = b"PGCOPY\n\xff\r\n\0" + bytes(8)
TRAILER = b"\xff\xff"
FIXED = {
    "boolean": "u1",
    "smallint": ">i2",
    "integer": ">i4",
    "bigint": ">i8",
    "real": ">f4",
    "double precision": ">f8",
}
JSONB_VERSION = b"\x01"


def encode(pg: Connection, types: Sequence[str], batch: pa.RecordBatch) -> memoryview:
    """Return a batch as COPY rows: each has its number of values, then each value's length (-1 for null) and bytes."""
    pieces = [len(types).to_bytes(2)]
    for kind, column in zip(types, batch.columns, strict=True):
        values = _values(pg, kind, column)
        pieces += [_fixed(pc.binary_length(values).fill_null(-1).to_numpy().astype(">i4")), values]
    rows = pc.binary_join_element_wise(*pieces, b"", null_handling="replace")
    _, offsets, data = rows.buffers()
    return memoryview(data).cast("B")[: np.frombuffer(offsets, np.int32)[len(rows)]]


def _values(pg: Connection, kind: str, column: pa.Array) -> pa.Array:
    if kind in FIXED:
        numbers = column.fill_null(pa.scalar(0).cast(column.type)).to_numpy(zero_copy_only=False)
        values = _fixed(numbers.astype(FIXED[kind]))
        return pc.if_else(column.is_valid(), values, None) if column.null_count else values
    if kind == "text" or kind.startswith("geometry"):
        return column.cast(pa.binary())
    if kind == "jsonb":
        return pc.binary_join_element_wise(JSONB_VERSION, column.cast(pa.binary()), b"")
    # Decimals, dates and lists are left to psycopg.
    known, transformer = pg.adapters.types, Transformer(pg)
    transformer.set_dumper_types([known.get_oid(kind)] * len(column), Format.BINARY)
    return pa.array(transformer.dump_sequence(column.to_pylist(), ()), pa.binary())


def _fixed(numbers: NDArray[np.generic]) -> pa.Array:
    offsets = np.arange(len(numbers) + 1, dtype=np.int32) * numbers.itemsize
    return pa.Array.from_buffers(pa.binary(), len(numbers), [None, pa.py_buffer(offsets), pa.py_buffer(numbers)])
