"""The public part of a lake at one moment. Exports and the report read rows through nothing else."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb

from landbruget.lake.lake import Lake
from landbruget.lake.versions import State, Version
from landbruget.lake.workspace import workspace
from landbruget.publish.outgoing import public_rows
from landbruget.runtime import duck
from landbruget.runtime.errors import LandbrugetError
from landbruget.schema.datasets import Dataset
from landbruget.schema.tables import Table


@dataclass(frozen=True)
class Snapshot:
    dataset: Dataset
    lake: Lake
    state: State
    con: duck.Connection
    scratch: Path

    @property
    def tables(self) -> dict[str, Table]:
        """The public tables that are built."""
        return {name: table for name, table in self.dataset.tables.items() if table.public and self.state.of(name)}

    def versions(self, name: str, partition: str | None = None) -> list[Version]:
        """Of a public table. One without partitions ignores `partition`."""
        built = self.state.of(name) if name in self.tables else []
        return [version for version in built if partition is None or version.partition in (partition, "")]

    def rows(self, name: str, partition: str | None = None) -> str:
        """A table expression over the public columns. What is not built has those columns and no rows."""
        table = self.dataset.tables[name]
        parts = [public_rows(table, self.lake.file(version.file)) for version in self.versions(name, partition)]
        columns = ", ".join(column.quoted for column in table.public_columns)
        return f"({' UNION ALL '.join(parts) or f'SELECT {columns} FROM {self.lake.rows(table, [])}'})"


@contextmanager
def opened(dataset: Dataset, lake: Lake) -> Iterator[Snapshot]:
    """Published files never change, so a run that commits meanwhile alters nothing that is read here."""
    with workspace(lake.home) as (con, scratch):
        try:
            yield Snapshot(dataset, lake, lake.state(), con, scratch)
        except duckdb.Error as error:
            raise LandbrugetError(
                f"Nothing was written, since a query failed: {str(error).splitlines()[0]} If the lake is damaged or "
                "was built by an older release, rebuild it with `landbruget run --replay`."
            ) from None
