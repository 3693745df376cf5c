"""Reads the rows to upload from the lake, and converts their values for PostgreSQL."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from landbruget.runtime import duck
from landbruget.runtime.errors import GateError
from landbruget.schema.columns import Column
from landbruget.upload.layout import SHAPES, postgres_type

if TYPE_CHECKING:
    import pyarrow as pa

BATCH_ROWS = 8192


def _column_list(names: Sequence[str]) -> str:
    return ", ".join(map(duck.quote, names))


def count_unique(con: duck.Connection, label: str, rows: str, key: list[str]) -> int:
    """Return the number of rows, after checking that every key is present and unique."""
    whole = " AND ".join(f"{duck.quote(column)} IS NOT NULL" for column in key)
    count, keys = duck.row(con, f"SELECT count(*), count(DISTINCT ({_column_list(key)})) FILTER ({whole}) FROM {rows}")
    if count != keys:
        raise GateError(
            f"{label}: expected each key ({', '.join(key)}) once, but {count - keys:,} of {count:,} rows repeat one "
            "or lack it. Nothing was uploaded. Correct the table and rebuild it."
        )
    return count


def deleted_keys(old: str, new: str, key: list[str]) -> str:
    """Return a table expression over the keys that are in `old` but not in `new`."""
    return f"(SELECT {_column_list(key)} FROM {old} ANTI JOIN {new} USING ({_column_list(key)}))"


def batches(con: duck.Connection, columns: Sequence[Column], rows: str) -> Iterator["pa.RecordBatch"]:
    """Yield these columns of a table expression as Arrow batches. It occupies `con` until the last one.

    Geometry is valid WKB in EPSG:4326, longitude first. Nested values are JSON text.
    """
    values = ", ".join(f"{_value_sql(column)} AS {column.quoted}" for column in columns)
    for batch in con.execute(f"SELECT {values} FROM {rows}").to_arrow_reader(BATCH_ROWS):
        yield _in_degrees(batch, columns) if any(column.shape for column in columns) else batch


def _in_degrees(batch: "pa.RecordBatch", columns: Sequence[Column]) -> "pa.RecordBatch":
    from landbruget.geometry.degrees import to_degrees

    for place, column in enumerate(columns):
        if column.shape:
            batch = batch.set_column(place, column.name, to_degrees(batch.column(place)))
    return batch


def _value_sql(column: Column) -> str:
    name = column.quoted
    if column.shape:
        return f"ST_AsWKB(ST_Multi({name}))::BLOB" if column.shape in SHAPES else f"ST_AsWKB({name})::BLOB"
    # PostgreSQL's text cannot hold a NUL character.
    if column.type == "VARCHAR":
        return f"replace({name}, chr(0), chr(65533))"
    if column.type == "VARCHAR[]":
        return f"[replace(item, chr(0), chr(65533)) FOR item IN {name}]"
    if postgres_type(column) == "jsonb":
        # Escaped backslashes are respelt first, so that what follows one is not taken for an escape.
        return rf"nullif(replace(replace(to_json({name})::VARCHAR, '\\', '\u005c'), '\u0000', '\ufffd'), 'null')"
    return name
