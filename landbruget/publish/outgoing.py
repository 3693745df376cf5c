"""The lake's side of an upload: which rows leave, and in what form."""

from collections.abc import Sequence
from pathlib import Path

from landbruget.publish.layout import listed
from landbruget.runtime import duck
from landbruget.runtime.errors import GateError
from landbruget.schema.columns import Column
from landbruget.schema.tables import Mode, Table

DIMENSIONS = {"line": 2, "polygon": 3}


def public_rows(table: Table, file: Path) -> str:
    """A table expression over one partition's public columns. Of a history, only the current rows leave."""
    columns = ", ".join(f"{c.quoted}::{c.type} AS {c.quoted}" for c in table.public_columns)
    current = "valid_to IS NULL" if table.mode is Mode.HISTORY else "true"
    return f"(SELECT {columns} FROM {duck.parquet([file])} WHERE {current})"


def count_unique(con: duck.Connection, label: str, rows: str, key: list[str]) -> int:
    """The number of rows, once it is certain that the database will take each one's key."""
    whole = " AND ".join(f"{duck.quote(column)} IS NOT NULL" for column in key)
    count, keys = duck.row(con, f"SELECT count(*), count(DISTINCT ({listed(key)})) FILTER ({whole}) FROM {rows}")
    if count != keys:
        raise GateError(
            f"{label}: expected each key ({', '.join(key)}) once, but {count - keys:,} of {count:,} rows repeat one "
            "or lack it. Nothing was uploaded. Correct the table and rebuild it."
        )
    return count


def changed(table: Table, old: str, new: str, key: list[str]) -> str:
    """The rows of `new` that `old` lacks or holds otherwise. Only keys and hashes are held in memory."""
    digest = f"hash({', '.join(column.quoted for column in table.public_columns)}) AS _hash"
    return f"""(
        FROM (SELECT *, {digest} FROM {new})
        ANTI JOIN (SELECT {listed(key)}, {digest} FROM {old}) USING ({listed(key)}, _hash))"""


def vanished(old: str, new: str, key: list[str]) -> str:
    return f"(SELECT {listed(key)} FROM {old} ANTI JOIN {new} USING ({listed(key)}))"


def for_postgres(columns: Sequence[Column], rows: str) -> str:
    """A query that gives these columns as they are sent, geometry as WKB in longitude and latitude."""
    moved = ", ".join(
        f"ST_Transform({c.quoted}, 'EPSG:25832', 'EPSG:4326', always_xy := true) AS {c.quoted}" if c.shape else c.quoted
        for c in columns
    )
    return f"SELECT {', '.join(map(_sent, columns))} FROM (SELECT {moved} FROM {rows})"


def _sent(column: Column) -> str:
    name = column.quoted
    if column.shape:
        # Straight edges in metres are not straight in degrees, so a vertex that touched an edge may now cross it.
        repaired = f"ST_MakeValid({name})"
        if column.shape in DIMENSIONS:
            repaired = f"ST_CollectionExtract({repaired}, {DIMENSIONS[column.shape]})"
        valid = f"CASE WHEN ST_IsValid({name}) THEN {name} ELSE {repaired} END"
        return f"ST_AsWKB(ST_Multi({valid}))" if column.shape in DIMENSIONS else f"ST_AsWKB({valid})"
    # PostgreSQL's text cannot hold a NUL character.
    if column.type == "VARCHAR":
        return f"replace({name}, chr(0), chr(65533))"
    if column.type == "VARCHAR[]":
        return f"[replace(item, chr(0), chr(65533)) FOR item IN {name}]"
    return name
