"""Finds the rows that one version of a partition has and another lacks."""

import pyarrow as pa

from landbruget.lake import checksums
from landbruget.lake.lake import Lake
from landbruget.lake.versions import Version
from landbruget.runtime import duck
from landbruget.schema.tables import Table

MOST_CHANGED = 0.25
"""The share of rows beyond which it does not pay to know them."""
FEW_ROWS = 1000


class ChangedRows:
    """Gives each added or removed row's key, subjects and `box`. An edited row is both removed and added.

    Comparing reads both files whole, so each answer is kept for the next who asks.
    """

    def __init__(self, lake: Lake) -> None:
        self._lake = lake
        self._known: dict[tuple[object, ...], pa.Table] = {}

    def of(self, con: duck.Connection, table: Table, old: Version, new: Version) -> pa.Table | None:
        """Return the rows that differ between two versions with the same columns, or None if too many do.

        Only the columns that `table` has are compared.
        """
        most = max(int((old.rows + new.rows) * MOST_CHANGED), FEW_ROWS)
        if (pair := _pair(table, old, new)) not in self._known:
            before, after = (self._lake.rows(table, [version]) for version in (old, new))
            self._known[pair] = self.between(con, table, before, after, limit=most + 1)
        return self._known[pair] if len(self._known[pair]) <= most else None

    def remember(self, table: Table, old: Version, new: Version, rows: pa.Table) -> None:
        """Keep an answer that the writer of `new` knows without reading all of it."""
        self._known[_pair(table, old, new)] = rows

    @staticmethod
    def between(con: duck.Connection, table: Table, old: str, new: str, limit: int | None = None) -> pa.Table:
        """Return the rows that differ between two table expressions."""
        values = {duck.quote(name): duck.quote(name) for name in (*table.key, *table.subjects)}
        if table.geometry:
            values["box"] = f"ST_Extent({table.geometry.quoted})"
        digest = checksums.row_hash({column.name: column.type for column in table.stored_columns})
        selected = ", ".join(f"{value} AS {name}" for name, value in values.items())
        return con.execute(f"""
            SELECT {", ".join(f"any_value({name}) AS {name}" for name in values)} FROM (
                SELECT {selected}, {digest} AS _hash, -1 AS _side FROM {old}
                UNION ALL SELECT {selected}, {digest}, 1 FROM {new})
            GROUP BY _hash HAVING sum(_side) <> 0 {f"LIMIT {limit}" if limit else ""}""").to_arrow_table()


def _pair(table: Table, old: Version, new: Version) -> tuple[object, ...]:
    return table.name, old.content, new.content, *(column.name for column in table.columns)
