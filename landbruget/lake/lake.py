"""Where a lake's files are, and how to read what it has published."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import duckdb

from landbruget.lake.versions import State, Version
from landbruget.runtime import duck
from landbruget.runtime.errors import LandbrugetError
from landbruget.runtime.home import Home
from landbruget.schema.tables import Table

FORMAT = 1


@dataclass(frozen=True)
class Lake:
    home: Home
    name: str = "denmark"

    @property
    def path(self) -> Path:
        return self.home.lakes / self.name

    @property
    def catalog(self) -> Path:
        return self.path / "catalog.ducklake"

    @property
    def data(self) -> Path:
        return self.path / "data"

    def folder(self, name: str) -> Path:
        return self.home.folder(f"{self.home.lakes.name}/{self.name}/{name}")

    def state(self) -> State:
        file = self.catalog.stat() if self.catalog.exists() else None
        return _state(self, (file.st_ino, file.st_mtime_ns, file.st_ctime_ns, file.st_size)) if file else State()

    def load_state(self) -> State:
        """Read anew, as a commit must."""
        if not self.catalog.exists():
            return State()
        with duck.connect() as con:
            try:
                con.execute(f"ATTACH {duck.literal(self.catalog)} AS catalog (TYPE duckdb, READ_ONLY)")
                return self.read_state(con, "catalog")
            except duckdb.Error as error:
                raise LandbrugetError(
                    f"{self.catalog} is not a readable catalog ({error}). Restore it from a backup, or move "
                    "it away and rebuild it from bronze with `landbruget run --replay`."
                ) from None

    def read_state(self, con: duck.Connection, database: str) -> State:
        lake_id, found = duck.row(con, f"SELECT id, format FROM {database}.landbruget_lake")
        if found != FORMAT:
            raise LandbrugetError(
                f"{self.path} has lake format {found}, and this release reads format {FORMAT}. Upgrade landbruget."
            )
        (snapshot,) = duck.row(con, f"SELECT max(snapshot_id) FROM {database}.ducklake_snapshot")
        records = con.execute(f"SELECT record FROM {database}.landbruget_versions WHERE current").fetchall()
        return State(lake_id, snapshot).updated(Version.from_json(record) for (record,) in records)

    def attach(self, con: duck.Connection, catalog: Path, *options: str) -> None:
        """Attach a catalog file as `lake`. The data folder is named anew, so that a lake can be moved."""
        data = duck.literal(f"{self.data}/")
        settings = [f"DATA_PATH {data}", "OVERRIDE_DATA_PATH true", "METADATA_CATALOG 'catalog'", *options]
        con.execute(f"ATTACH {duck.literal(f'ducklake:{catalog}')} AS lake ({', '.join(settings)})")

    def connect(self, *extensions: str) -> duck.Connection:
        """A read-only connection to the catalog as it is now. Writers never block it or change what it sees."""
        if not self.catalog.exists():
            raise LandbrugetError(
                f"Nothing is published in {self.path} yet. Fill it with `landbruget run` or "
                "`landbruget import`, or try `landbruget demo`."
            )
        con = duck.connect("ducklake", *extensions)
        self.attach(con, self.catalog, "READ_ONLY")
        self.read_state(con, "catalog")
        con.execute("USE lake")
        return con

    def rows(self, table: Table, versions: Sequence[Version]) -> str:
        """A table expression over the given partitions. With none, it has the declared columns and no rows."""
        if versions:
            return duck.parquet(self.data / version.file for version in versions)
        nulls = ", ".join(f"NULL::{c.type} AS {duck.quote(c.name)}" for c in table.stored_columns)
        return f"(SELECT {nulls} WHERE false)"

    def show(self, con: duck.Connection, tables: Iterable[tuple[Table, Sequence[Version]]]) -> None:
        """Make the given partitions, committed or not, visible under their tables' names."""
        for table, versions in tables:
            con.execute(f"CREATE SCHEMA IF NOT EXISTS {table.schema}")
            con.execute(f"CREATE OR REPLACE VIEW {table.name} AS FROM {self.rows(table, versions)}")


@lru_cache(maxsize=8)
def _state(lake: Lake, _file: tuple[int, ...]) -> State:
    """Every commit makes a new file, so the same file holds the same state. Opening it takes 20 ms."""
    return lake.load_state()
