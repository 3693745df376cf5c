"""The rows and columns that may leave the lake. Exports, the site and uploads all read through this."""

from pathlib import Path

from landbruget.runtime import duck
from landbruget.schema.tables import Table


def public_rows(table: Table, file: Path) -> str:
    """Return a table expression over one partition's public columns. A history table gives its current rows."""
    columns = ", ".join(f"{c.quoted}::{c.type} AS {c.quoted}" for c in table.public_columns)
    current = "valid_to IS NULL" if table.keeps_history else "true"
    return f"(SELECT {columns} FROM {table.with_all_columns(duck.parquet([file]))} WHERE {current})"
