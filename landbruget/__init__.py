"""Danish public data on agriculture as complete, traceable tables."""

from datetime import date
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def connect(
    lake: str = "denmark", *, demo: bool = False, as_of: int | str | date | None = None
) -> "DuckDBPyConnection":
    """A DuckDB connection with spatial functions that can read the lake but not change it.

    `as_of` is a snapshot number, a date (the end of that day) or a time, in UTC unless it names a zone.
    """
    from landbruget.query.sql import open_lake
    from landbruget.runtime.home import Home

    return open_lake(Home.locate(demo=demo), lake, as_of)
