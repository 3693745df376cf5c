"""Finds damage in a lake: on request in every file, and otherwise behind a query that has failed."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath

import duckdb

from landbruget.lake.lake import Lake
from landbruget.lake.versions import Version
from landbruget.runtime import duck
from landbruget.runtime.errors import DamagedFileError


def findings(lake: Lake) -> list[str]:
    """Check the file of every version, and return a message for each one that is damaged or missing."""
    state = lake.state()
    found = [lake.damage(version) for version in _versions(lake) if not lake.stores_soundly(version)]
    # A file may have been mended or expired while the others were read.
    return found if not found or lake.state() == state else findings(lake)


@contextmanager
def explained(lake: Lake) -> Iterator[None]:
    """Turn an error of DuckDB's into our own message, if a damaged catalog or data file is behind it."""
    try:
        yield
    except duckdb.Error as error:
        blame(lake, error)
        raise


def blame(lake: Lake, error: duckdb.Error) -> None:
    """Raise the error for the catalog if it is damaged, or for a damaged data file that is behind `error`."""
    if isinstance(error, duckdb.ProgrammingError) and not isinstance(error, duckdb.InvalidInputException):
        return
    for version in _versions(lake) if lake.state().id else ():
        if PurePosixPath(version.file).name in str(error) and not lake.stores_soundly(version):
            raise DamagedFileError(lake.damage(version)) from None
    # The Parquet decoder names no file, and gives its errors no class.
    for version in lake.state().versions.values() if type(error) is duckdb.Error else ():
        if not lake.stores_soundly(version):
            raise DamagedFileError(lake.damage(version)) from None


def _versions(lake: Lake) -> list[Version]:
    """Return every version. All of the catalog is read first, so that DuckDB checks each of its blocks."""
    with lake.connect() as con:
        try:
            for (name,) in con.execute(
                "SELECT table_name FROM duckdb_tables() WHERE database_name = 'catalog'"
            ).fetchall():
                con.execute(f"SELECT sum(hash(COLUMNS(*))) FROM catalog.{duck.quote(name)}")
            query = "SELECT record FROM catalog.landbruget_versions WHERE record NOTNULL ORDER BY snapshot, record"
            return [Version.from_json(record) for (record,) in con.execute(query).fetchall()]
        except duckdb.Error as error:
            raise lake.unreadable(error) from None
