"""Opens a lake for queries, as it is now or as it was. For the `sql` command it is sandboxed to read only."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from difflib import get_close_matches
from itertools import chain
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import duckdb
from duckdb.sqltypes import DuckDBPyType

from landbruget.lake import damage, storage
from landbruget.lake.history import VersionHistory
from landbruget.lake.lake import CATALOG, Lake
from landbruget.runtime import duck
from landbruget.runtime.errors import LandbrugetError, UsageError
from landbruget.runtime.home import Home

if TYPE_CHECKING:
    from landbruget.query.own_files import OwnFile

When = int | str | date | None
MEMORY_LIMIT = "2GB"
BATCH_ROWS = 2048


def open_lake(home: Home, name: str, as_of: When = None) -> duck.Connection:
    """Return a read-only connection to a lake, at its latest snapshot or as of an earlier one."""
    lakes = sorted(catalog.parent.name for catalog in home.lakes.glob(f"*/{CATALOG}"))
    if lakes and name not in lakes and not storage.chosen(home):
        raise UsageError(
            f"There is no lake called {name!r} in {home.lakes}. Use --lake with one of {', '.join(lakes)}."
        )
    lake = Lake(home, name)
    con = lake.connect("spatial")
    version = [] if as_of is None else [f"SNAPSHOT_VERSION {VersionHistory.read(con).snapshot(as_of)}"]
    con.execute("USE memory; DETACH lake")
    # Hiding the catalog keeps its thirty tables out of SHOW ALL TABLES.
    lake.attach(con, lake.catalog, "READ_ONLY", "META_HIDDEN true", *version)
    con.execute("USE lake")
    return con


@contextmanager
def scratch_connection(lake: Lake) -> Iterator[duck.Connection]:
    """Open a connection for internal queries over a lake. It takes no work slot, so it never waits for a run."""
    with TemporaryDirectory(prefix="landbruget-") as spill, lake.connect() as con:
        # No join here is on geometry, so the optimiser that skips most of a large file is safe.
        con.execute(
            f"USE memory; SET temp_directory = {duck.literal(spill)}; SET memory_limit = '{MEMORY_LIMIT}'; "
            "RESET disabled_optimizers"
        )
        yield con


@contextmanager
def run_query(
    home: Home, name: str, query: str, as_of: When = None, files: Sequence["OwnFile"] = ()
) -> Iterator[duckdb.DuckDBPyRelation]:
    """Run a user's query in a sandbox and yield its result, which must be fetched inside the block."""
    with TemporaryDirectory(prefix="landbruget-sql-") as spill, open_lake(home, name, as_of) as con:
        for file in files:
            file.add_to(con)
        _sandbox(con, Lake(home, name), spill)
        try:
            _require_query(con, query)
            yield con.sql(query)
        except duckdb.Error as error:
            damage.blame(Lake(home, name), error)
            raise _explain_error(con, error) from None


def stream_rows(result: duckdb.DuckDBPyRelation) -> Iterator[tuple[Any, ...]]:
    """Return an iterator over a result's rows, fetched in batches."""
    first = result.fetchmany(BATCH_ROWS)  # at once, so that a query which fails prints no header
    return chain(first, chain.from_iterable(iter(lambda: result.fetchmany(BATCH_ROWS), [])))


def is_whole_number(kind: DuckDBPyType) -> bool:
    """Return whether a DuckDB type is an integer type."""
    return kind.id.endswith(("int", "integer"))


def _sandbox(con: duck.Connection, lake: Lake, spill: str) -> None:
    """Restrict the connection to the lake's data files, and lock its configuration.

    The files are listed one by one, not by folder, so that no SQL function can write or delete anything there.
    """
    files = con.execute(
        "SELECT DISTINCT record->>'file' FROM catalog.landbruget_versions WHERE record NOTNULL"
    ).fetchall()
    con.execute(f"""
        SET temp_directory = {duck.literal(spill)};
        SET memory_limit = '{MEMORY_LIMIT}';
        SET allowed_paths = [{", ".join(duck.literal(lake.data_path + file) for (file,) in files)}];
        SET enable_external_access = false;
        SET lock_configuration = true""")


def _require_query(con: duck.Connection, query: str) -> None:
    # PIVOT brings a statement that has no text, which creates a temporary type for its columns.
    statements = con.extract_statements(query)
    kinds = [s.type.name for s in statements if s.query or s.type != duckdb.StatementType.CREATE]
    if kinds != ["SELECT"]:
        raise UsageError(
            "`sql` only reads, so it takes one SELECT, DESCRIBE, SHOW or SUMMARIZE, but saw "
            f"{', '.join(kinds) or 'none'}. To save a result, add -o FILE.xlsx, or --format csv and redirect it."
        )
    if "enable_profiling" in query.lower():
        raise UsageError("`sql` only reads, and profiling can write a file. Use `landbruget.connect()` in Python.")


def _explain_error(con: duck.Connection, error: duckdb.Error) -> LandbrugetError:
    """Return a DuckDB error as a message for the user, with a suggestion if a table name is misspelt."""
    # A bucket's error comes through DuckDB, with its class before it and a traceback after.
    message = re.sub(r"(?s)^.*?(?:Storage|Unreachable)Error: (.*?)\n\nAt:.*", r"\1", str(error).strip())
    if isinstance(error, duckdb.PermissionException):
        message = "`sql` reads the lake and no other file or address. To join a file of your own, add --with NAME=FILE."
    elif isinstance(error, duckdb.CatalogException) and (asked := re.search(r"Table with name (\S+)", message)):
        tables = con.execute(
            "SELECT schema_name, table_name FROM duckdb_tables() "
            "WHERE database_name = 'lake' AND schema_name <> 'rejects' ORDER BY ALL"
        ).fetchall()
        like = get_close_matches(asked[1].strip('"').rpartition(".")[2].lower(), [name for _, name in tables], n=1)
        close = " or ".join(f"{schema}.{name}" for schema, name in tables if name in like)
        advice = f"Did you mean {close}?" if close else f"The tables are {', '.join(map('.'.join, tables))}."
        message = f"{message.splitlines()[0]} {advice}"
    return LandbrugetError(message)
