"""Installs the SQL rules for identifiers and values on a connection that has the spatial extension."""

from pathlib import Path

from landbruget.runtime.duck import Connection


def install(con: Connection) -> None:
    for name in ("identifiers.sql", "values.sql"):
        con.execute(Path(__file__).with_name(name).read_text(encoding="utf-8"))
