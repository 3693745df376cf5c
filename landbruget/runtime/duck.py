"""DuckDB connections that load their extensions from wheels and never from the network."""

from collections.abc import Iterable, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

import duckdb

Connection = duckdb.DuckDBPyConnection
_verified: set[str] = set()


def connect(*extensions: str, **config: str | int | bool) -> Connection:
    """Open an in-memory database in UTC, with the named extensions."""
    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    # Checking an extension's signature takes 0.2 s, twenty times as long as loading it. Once a process is enough.
    con = duckdb.connect(config={**offline, "allow_unsigned_extensions": _verified.issuperset(extensions), **config})
    for name in extensions:
        root = files(f"duckdb_extension_{name}") / "extensions" / f"v{duckdb.__version__}"
        con.load_extension(str(root / f"{name}.duckdb_extension"))
    _verified.update(extensions)
    # In DuckDB 1.5.5 this optimiser silently drops every row of a join on a GEOMETRY column of a Parquet file.
    con.execute("SET disabled_optimizers = 'join_filter_pushdown'")
    con.execute("SET allow_unsigned_extensions = false; SET GLOBAL TimeZone = 'UTC'; SET enable_progress_bar = false")
    return con


def quote(identifier: str) -> str:
    """Quote an identifier for SQL."""
    return '"' + identifier.replace('"', '""') + '"'


def literal(value: str | Path) -> str:
    """Quote a string or path as an SQL literal."""
    return "'" + str(value).replace("'", "''") + "'"


def row_hash(types: Mapping[str, str]) -> str:
    """Return SQL that hashes some expressions, given their types.

    A list's length is added, since DuckDB hashes only its items and so sees neither `[]` nor where one list ends.
    """
    parts = (value + f", len({value})" * kind.endswith("]") for value, kind in types.items())
    return f"hash({', '.join(parts)})"


def parquet(paths: Iterable[Path]) -> str:
    """Return a table expression over Parquet files. Columns come from the files, never from folder names."""
    return f"read_parquet([{', '.join(map(literal, paths))}], hive_partitioning = false)"


def rows_if_any(con: Connection, query: str) -> list[tuple]:  # type: ignore[type-arg]
    """Return a query's rows, or none if its table does not exist yet."""
    try:
        return con.execute(query).fetchall()
    except duckdb.CatalogException:
        return []


def row(con: Connection, query: str) -> tuple:  # type: ignore[type-arg]
    """Return the single row of an aggregate query."""
    (only,) = con.execute(query).fetchall()
    return only


def records(con: Connection, query: str) -> list[dict[str, Any]]:
    """Return a query's rows as dictionaries."""
    result = con.execute(query)
    names = [name for name, *_ in result.description]
    return [dict(zip(names, values, strict=True)) for values in result.fetchall()]
