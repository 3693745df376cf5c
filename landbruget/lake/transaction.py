"""Partitions that are written and measured, outside any lock, but not yet published."""

import re
import shutil
import threading
import uuid
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Self

import duckdb
from tenacity import retry, retry_if_exception_type, stop_after_attempt

from landbruget.lake import catalog, checksums
from landbruget.lake.lake import Lake
from landbruget.lake.versions import PartitionKey, State, Version
from landbruget.runtime import duck
from landbruget.runtime.errors import ConflictError, GateError
from landbruget.runtime.files import flush
from landbruget.schema.tables import LINEAGE, Table

# DuckLake refuses geometry in the older GeoParquet layout. Small row groups bound a reader's memory.
PARQUET = "FORMAT parquet, GEOPARQUET_VERSION 'V2', COMPRESSION zstd, ROW_GROUP_SIZE 30720"
GROUP_BYTES = "ROW_GROUP_SIZE_BYTES '32MB'"
"""Each writing thread holds a whole group, which cannot be spilled."""

redo_on_conflict = retry(retry=retry_if_exception_type(ConflictError), stop=stop_after_attempt(8), reraise=True)


class LakeTransaction:
    """An uncommitted change to the lake. On leaving the block, files that were not published are removed."""

    def __init__(self, lake: Lake) -> None:
        self.lake = lake
        self.base = lake.state()
        self.state: State = self.base
        """The lake as it will be."""
        self._tables: dict[str, Table] = {}
        self._files: set[Path] = set()
        self._dropped: set[PartitionKey] = set()
        self._sound: dict[str, bool] = {}
        self._changing = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if not self._files:
            return
        # Asking the catalog, not memory, keeps a file whose commit landed just before an interrupt.
        # A bucket has its own copy of any such file, and is left to `maintain`.
        landed = () if self.lake.published.location else self.lake.load_state(self.lake.catalog).versions.values()
        self._keep_only(landed)

    def _keep_only(self, versions: Iterable[Version]) -> None:
        for file in self._files - {self.lake.data / version.file for version in versions}:
            file.unlink(missing_ok=True)
        self._files.clear()

    def catch_up(self, tables: Collection[str]) -> None:
        """See these tables as they are published now. The change must not have read or written them yet."""
        now = [version for version in self.lake.state().versions.values() if version.table in tables]
        with self._changing:
            self.base, self.state = (state.without(tables).updated(now) for state in (self.base, self.state))

    def write(self, con: duck.Connection, table: Table, partition: str, query: str) -> Version:
        """Write a query's rows with the declared columns and types, and measure them."""
        path = self._new_file(table, partition)
        # A negative level leaves out the entropy coding, which takes a third of the time and gains little on outlines.
        level = -1 if table.geometry and table.geometry.shape != "point" else 1
        options = f"{PARQUET}, {GROUP_BYTES}, COMPRESSION_LEVEL {level}"
        try:
            con.execute(f"COPY ({as_stored(table, query)}) TO {duck.literal(path)} ({options})")
        except duckdb.BinderException:
            _require_columns(con, table, query)
            raise
        flush(path)
        return _measure(con, table, partition, path, path.relative_to(self.lake.data).as_posix())

    def _new_file(self, table: Table, partition: str) -> Path:
        folder = self.lake.data.relative_to(self.lake.home.path) / table.schema / table.short_name
        if table.partition:
            folder /= f"{table.partition}={re.sub(r'[^A-Za-z0-9_-]', '_', partition)}"
        path = self.lake.home.folder(str(folder)) / f"{uuid.uuid4().hex}.parquet"
        self._files.add(path)
        self._tables[table.name] = table
        return path

    def is_sound(self, published: Version) -> bool:
        """True if the lake still stores the file of a published version as it was written."""
        if published.file not in self._sound:
            self._sound[published.file] = self.lake.stores_soundly(published)
        return self._sound[published.file]

    def accept(self, version: Version) -> bool:
        """Add a gated version to the change. False if its rows are published already, in a sound file that stays."""
        published = self.base.versions.get(version.key)
        if published and published.content == version.content:
            version = replace(version, snapshot=published.snapshot)
            if self.is_sound(published):
                checksum = published.checksum or checksums.checksum(self.lake.sound_file(published))
                version = replace(version, file=published.file, checksum=checksum)
        with self._changing:
            self.state = self.state.updated([version])
        return not published or (published.meaning, published.file) != (version.meaning, version.file)

    def restore(self, table: Table, old: Version) -> bool:
        """Accept an earlier version, as a copy: DuckLake loses a file that is registered twice."""
        published = self.base.versions.get(old.key)
        if not published or published.content != old.content or not self.is_sound(published):
            path = self._new_file(table, old.partition)
            shutil.copyfile(self.lake.sound_file(old), path)
            flush(path)
            file = path.relative_to(self.lake.data).as_posix()
            old = replace(old, file=file, snapshot=None, checksum=checksums.checksum(path))
        return self.accept(old)

    def drop(self, table: Table, partition: str) -> None:
        """Remove a partition as part of the change."""
        key = table.name, partition
        self._tables[table.name] = table
        self._dropped.add(key)
        with self._changing:
            self.state = replace(self.state, versions={s: v for s, v in self.state.versions.items() if s != key})

    def commit(self, message: str, read: Collection[str] = ()) -> None:
        """Publish the change, unless a table that it writes or `read` has changed meanwhile."""
        if self.state is not self.base:
            self.lake.home.begin_work()
        dropped = self._dropped - self.state.versions.keys()
        catalog.commit(self.lake, self.base, self.state, dropped, self._tables, message, read)
        self._keep_only(self.state.versions.values())


def as_stored(table: Table, query: str) -> str:
    """Return a query for another's rows, with the table's columns and types.

    A public table gets only text that has its column's public form, so no way out of the lake can carry other.
    """
    typed = (f"{c.public_value if table.public else c.quoted}::{c.type} AS {c.quoted}" for c in table.stored_columns)
    return f"SELECT {', '.join(typed)} FROM ({query})"


def _require_columns(con: duck.Connection, table: Table, query: str) -> None:
    names = [name for name, *_ in con.execute(f"DESCRIBE {query}").fetchall()]
    if missing := [column.name for column in table.stored_columns if column.name not in names]:
        raise GateError(
            f"{table.name} declares {', '.join(missing)}, but its query gives only {', '.join(names)}. "
            "Correct the query or the declaration."
        ) from None


def _measure(con: duck.Connection, table: Table, partition: str, path: Path, file: str) -> Version:
    columns = [column for column in table.stored_columns if column not in LINEAGE]
    types = {column.name: column.type for column in table.stored_columns}
    counts = ", ".join(f"count({column.quoted})" for column in columns)
    rows, total, *filled = duck.row(
        con, f"SELECT count(*), {checksums.row_sum(types)}, {counts} FROM {duck.parquet([path])}"
    )
    return Version(
        table.name,
        partition,
        file,
        types,
        rows,
        content=checksums.content(types, rows, total),
        checksum=checksums.checksum(path),
        filled={c.name: count / rows for c, count in zip(columns, filled, strict=True)} if rows else {},
    )
