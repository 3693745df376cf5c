"""The public part of a lake at one moment. Exports and the report read rows through nothing else."""

import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Self

import duckdb

from landbruget.lake import damage
from landbruget.lake.history import VersionHistory
from landbruget.lake.lake import Lake
from landbruget.lake.versions import State, Version
from landbruget.lake.workspace import workspace
from landbruget.query.public import public_rows
from landbruget.runtime import duck, progress
from landbruget.runtime.errors import LandbrugetError
from landbruget.schema.datasets import Dataset
from landbruget.schema.tables import Table


@dataclass(frozen=True, kw_only=True)
class Pinned(Lake):
    """A lake read through a copy of its catalog, so that it does not change while runs commit."""

    copy: Path

    @property
    def catalog(self) -> Path:
        return self.copy


@dataclass(frozen=True)
class Snapshot:
    """The public tables of a lake at one moment, with a connection and a scratch folder to work in."""

    dataset: Dataset
    lake: Lake
    state: State
    con: duck.Connection
    scratch: Path

    @classmethod
    def take(cls, dataset: Dataset, lake: Lake, con: duck.Connection, scratch: Path) -> Self:
        """Copy the lake's catalog, and return a snapshot that reads from the copy."""
        # A bucket's catalog is cached on this machine by its name, so each copy needs a unique one.
        copy = scratch / f"{uuid.uuid4().hex}.ducklake"
        if lake.state().id:
            shutil.copyfile(lake.catalog, copy)
        pinned = Pinned(**{field.name: getattr(lake, field.name) for field in fields(lake)}, copy=copy)
        return cls(dataset, pinned, pinned.state(), con, scratch)

    @cached_property
    def tables(self) -> dict[str, Table]:
        """The public tables that are built."""
        return {name: table for name, table in self.dataset.tables.items() if table.public and self.state.of(name)}

    def versions(self, name: str, partition: str | None = None) -> list[Version]:
        """Return a public table's current versions. A table without partitions ignores `partition`."""
        built = self.state.of(name) if name in self.tables else []
        return [version for version in built if partition is None or version.partition in (partition, "")]

    def with_inputs(self, versions: Iterable[Version]) -> list[Version]:
        """Return these versions and all that they were built from, which may be older than the current silver."""
        found, seen = list(versions), set[tuple[str, str, int | None]]()
        for version in found:  # which grows
            for table, partition, snapshot in set(version.inputs) - seen:
                seen.add((table, partition, snapshot))
                now = self.state.versions.get((table, partition))
                if now and now.snapshot == snapshot:
                    found.append(now)
                else:
                    found += [v for v in self._history.at(table, snapshot or 0) if v.partition == partition]
        return found

    @cached_property
    def _history(self) -> VersionHistory:
        return VersionHistory.of(self.lake)

    def rows(self, name: str, partition: str | None = None) -> str:
        """Return a table expression over a table's public columns. A table that is not built gives no rows."""
        table = self.dataset.tables[name]
        parts = [public_rows(table, self.lake.sound_file(version)) for version in self.versions(name, partition)]
        columns = ", ".join(column.quoted for column in table.public_columns)
        return f"({' UNION ALL '.join(parts) or f'SELECT {columns} FROM {self.lake.rows(table, [])}'})"


@contextmanager
def open_snapshot(dataset: Dataset, lake: Lake) -> Iterator[Snapshot]:
    """Wait for a work slot, and yield a snapshot of the lake."""
    progress.advance("files", "waiting for a turn")
    with lake.home.for_work() as home, workspace(home) as (con, scratch):
        progress.advance("files", "reading the lake")
        try:
            yield Snapshot.take(dataset, lake, con, scratch)
        except duckdb.Error as error:
            damage.blame(lake, error)
            raise LandbrugetError(
                f"Nothing was written, since a query failed: {str(error).splitlines()[0]} If the lake is damaged or "
                "was built by an older release, rebuild it with `landbruget run --replay`."
            ) from None
