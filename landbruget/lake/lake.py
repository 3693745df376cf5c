"""Where a lake's files are, and how to read what it has published."""

import hashlib
import os
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

import duckdb

from landbruget.lake import checksums, claims, rollbacks, storage
from landbruget.lake.cache import CachedStore, parallel_map
from landbruget.lake.stores import Location
from landbruget.lake.versions import State, Version
from landbruget.runtime import duck
from landbruget.runtime.errors import DamagedFileError, LandbrugetError, StorageError, UsageError
from landbruget.runtime.hashing import short_hash
from landbruget.runtime.home import Home
from landbruget.schema.tables import Table

FORMAT = 1
CATALOG = "catalog.ducklake"
DATA = "data"
RESTORE = "Restore it from a backup, or move the catalog away and rebuild from bronze with `{}`."
REPLAY = {"air_quality": "air --replay", "charities": "charities replay"}
IDLE_CATALOG_SECONDS = 120
CACHED = "landbruget://data/"
"""What an attached catalog calls the data folder of a lake in a bucket."""


@dataclass(frozen=True)
class PublicBucket:
    """A bucket for the catalog and the data files alone, which may be public. The rest stays with the home."""

    location: Location
    catalog: str = CATALOG
    data: str = DATA


@dataclass(frozen=True)
class Lake:
    """One dataset's bronze, catalog and data files, in a folder or a bucket."""

    home: Home
    name: str = "denmark"
    public_bucket: PublicBucket | None = None

    @cached_property
    def private(self) -> CachedStore:
        """The store of bronze, and of the notes that runs leave for each other."""
        if location := storage.chosen(self.home):
            return CachedStore.caching(self.home, location.within(self.name))
        return CachedStore(self.home.lakes / self.name)

    @cached_property
    def published(self) -> CachedStore:
        """The store of the catalog and the data files."""
        if self.public_bucket:
            return CachedStore.caching(self.home, storage.permitted(self.home, self.public_bucket.location))
        return self.private

    @property
    def address(self) -> str:
        return self.published.location.address() if self.published.location else str(self.path)

    @property
    def replay(self) -> str:
        """The command that rebuilds it from bronze. A name may go on, after a hyphen, to tell its destination."""
        return f"landbruget {REPLAY.get(self.name.partition('-')[0], 'run --replay')}"

    @property
    def path(self) -> Path:
        """The lake's folder on this machine. For a lake in a bucket it is a cache."""
        return self.private.path

    @property
    def catalog_key(self) -> str:
        return self.public_bucket.catalog if self.public_bucket else CATALOG

    @property
    def data_key(self) -> str:
        return self.public_bucket.data.strip("/") if self.public_bucket else DATA

    @property
    def catalog(self) -> Path:
        """The published catalog as it is now, on this machine. The file exists if anything is published."""
        return self.tagged_catalog()[0]

    @property
    def data(self) -> Path:
        """Where data files are written. To read one, ask `file` for it."""
        return self.published.path / self.data_key

    def folder(self, name: str) -> Path:
        """Return a folder of the lake on this machine, and create it if needed."""
        return self.home.folder(str((self.path / name).relative_to(self.home.path)))

    def writable(self) -> CachedStore:
        """Return the private store, after checking that synthetic and real data will not mix there."""
        self.folder("")
        if self.private.location:
            claims.claim(self.private.location, claims.kind_of(self.home))
        return self.private

    def file(self, name: str) -> Path:
        """Return a version's file on this machine, unchecked. To build or publish from it, use `sound_file`."""
        try:
            return self.published.get(f"{self.data_key}/{name}")
        except FileNotFoundError as error:
            raise StorageError(f"{error}. Write it anew from bronze with `{self.replay}`.") from None

    def sound_file(self, version: Version) -> Path:
        """Return a version's file on this machine, or raise DamagedFileError."""
        if not self.is_sound(version):
            raise DamagedFileError(self.damage(version))
        return self.file(version.file)

    def is_sound(self, version: Version) -> bool:
        """True if the version's file can be read as it was written. A damaged copy in the cache is replaced."""
        try:
            path = self.published.get(f"{self.data_key}/{version.file}")
        except FileNotFoundError:
            return False
        return checksums.is_sound(path, version) or self.stores_soundly(version)

    def stores_soundly(self, version: Version) -> bool:
        """As `is_sound`, but in a bucket it judges the bucket's own file, whatever the cache has."""
        return self.published.passes(f"{self.data_key}/{version.file}", lambda path: checksums.is_sound(path, version))

    def damage(self, version: Version) -> str:
        """Return the message for a version whose file is not sound."""
        key, now = f"{self.data_key}/{version.file}", self.state()
        fault = "is damaged: it no longer holds what was written" if self.published.store.exists(key) else "is missing"
        label = f"{version.table} {version.partition}".strip()
        if version.file in {each.file for each in now.versions.values()}:
            return f"{self.published.store.address(key)} ({label}) {fault}. Write it anew with `{self.replay}`."
        return (
            f"{self.published.store.address(key)} ({label} as of snapshot {version.snapshot}) {fault}. Restore it from "
            f"a backup, or give up the earlier versions with `maintain --expire-before {now.snapshot}`."
        )

    def tagged_catalog(self) -> tuple[Path, str]:
        """Return the catalog's local path and its tag.

        A bucket is asked every time. Each version has its own file in the cache, so that none replaces a newer.
        """
        if not (bucket := self.published.bucket):
            return self.published.path / self.catalog_key, ""
        tag = bucket.tag(self.catalog_key)
        try:
            if tag:
                os.utime(self.cached_catalog(tag))  # so that it is not evicted while in use
        except FileNotFoundError:
            self.published.evict("catalogs", IDLE_CATALOG_SECONDS)
            arriving = self.cached_catalog(uuid.uuid4().hex)
            tag = bucket.download(self.catalog_key, arriving)
            arriving.replace(self.cached_catalog(tag))
        return self.cached_catalog(tag), tag

    def cached_catalog(self, tag: str) -> Path:
        folder = self.home.folder(str((self.published.path / "catalogs").relative_to(self.home.path)))
        return folder / f"{short_hash(tag)}.ducklake"

    def state(self) -> State:
        """Return what is published now."""
        catalog = self.catalog
        if not catalog.exists():
            return self.load_state(catalog)
        if self.published.location:
            return _state(self, catalog, ())
        file = catalog.stat()
        return _state(self, catalog, (file.st_ino, file.st_mtime_ns, file.st_ctime_ns, file.st_size))

    def load_state(self, catalog: Path) -> State:
        """Return the state that a catalog file's bytes hold. A commit cannot go by the file's name and time."""
        if not catalog.exists():
            return rollbacks.with_notes(State(), self.private.store)
        state = (_last_written and _last_written.get(self._identity(catalog))) or self._opened_state(catalog)
        # A catalog from a backup lacks the later rollbacks. The notes of a lake that is apart are one machine's only.
        return state if self.public_bucket else rollbacks.with_notes(state, self.private.store)

    def remember(self, catalog: Path, state: State) -> None:
        """Keep the state of the catalog that this process has just written, so that it need not be opened again."""
        _last_written.clear()
        _last_written[self._identity(catalog)] = state

    def _identity(self, catalog: Path) -> tuple["Lake", bytes]:
        return self, hashlib.sha256(catalog.read_bytes()).digest()

    def _opened_state(self, catalog: Path) -> State:
        with duck.connect() as con:
            try:
                con.execute(f"ATTACH {duck.literal(catalog)} AS catalog (TYPE duckdb, READ_ONLY)")
                return self.read_state(con)
            except duckdb.CatalogException:
                raise UsageError(
                    f"{self.published.store.address(self.catalog_key)} is a catalog that another program made. "
                    "Use another bucket or home. It is left as it is."
                ) from None
            except duckdb.Error as error:
                raise self.unreadable(error) from None

    def unreadable(self, error: duckdb.Error) -> LandbrugetError:
        """Return the error for a catalog that DuckDB cannot read."""
        address = self.published.store.address(self.catalog_key)
        return LandbrugetError(f"{address} is not a readable catalog ({error}). {RESTORE.format(self.replay)}")

    def read_state(self, con: duck.Connection) -> State:
        """Read the state from the catalog that is attached as `catalog`."""
        lake_id, found = duck.row(con, "SELECT id, format FROM catalog.landbruget_lake")
        if found != FORMAT:
            raise LandbrugetError(
                f"{self.address} has lake format {found}, and this release reads format {FORMAT}. Upgrade landbruget."
            )
        if self.published.location:
            (synthetic,) = duck.row(con, "SELECT synthetic FROM catalog.landbruget_lake")
            if synthetic != self.home.synthetic:
                raise claims.mixed(self.address, synthetic=synthetic)
        (snapshot,) = duck.row(con, "SELECT max(snapshot_id) FROM catalog.ducklake_snapshot")
        records = con.execute("SELECT record FROM catalog.landbruget_versions WHERE current").fetchall()
        state = replace(rollbacks.recorded(con), id=lake_id, snapshot=snapshot)
        return state.updated(Version.from_json(record) for (record,) in records)

    @property
    def data_path(self) -> str:
        """The prefix of data files' paths where the lake is attached."""
        return CACHED if self.published.location else f"{self.data}/"

    def attach(self, con: duck.Connection, catalog: Path, *options: str) -> None:
        """Attach a catalog file as `lake`. The data folder is named anew, so that a lake can be moved."""
        if self.published.location and not con.filesystem_is_registered("landbruget"):
            from landbruget.lake.lazy import CachedFiles

            con.register_filesystem(CachedFiles(self.file))
        data = duck.literal(self.data_path)
        settings = [f"DATA_PATH {data}", "OVERRIDE_DATA_PATH true", "METADATA_CATALOG 'catalog'", *options]
        con.execute(f"ATTACH {duck.literal(f'ducklake:{catalog}')} AS lake ({', '.join(settings)})")

    def connect(self, *extensions: str) -> duck.Connection:
        """Open a read-only connection to the catalog as it is now. Writers never block it or change what it sees."""
        if not (catalog := self.catalog).exists():
            raise LandbrugetError(
                f"Nothing is published in {self.address} yet. Fill it with `landbruget run` or "
                "`landbruget import`, or try `landbruget demo` and add `--demo` to commands."
            )
        con = duck.connect("ducklake", *extensions)
        try:
            self.attach(con, catalog, "READ_ONLY")
            self.read_state(con)
            con.execute("USE lake")
        except duckdb.Error as error:
            con.close()
            self.load_state(catalog)  # which knows another program's catalog from a damaged one
            raise self.unreadable(error) from None
        return con

    def rows(self, table: Table, versions: Sequence[Version], *, check: bool = True) -> str:
        """Return a table expression over the given partitions. With none, it has the declared columns and no rows.

        A damaged file is refused, unless a quick look that publishes nothing turns `check` off.
        Columns that an earlier release did not write are null.
        """
        if not versions:
            return table.no_rows
        rows = duck.parquet(parallel_map(self.sound_file if check else lambda v: self.file(v.file), versions))
        is_current = all(column.name in version.columns for version in versions for column in table.stored_columns)
        return rows if is_current else table.with_all_columns(rows)

    def show(
        self, con: duck.Connection, tables: Iterable[tuple[Table, Sequence[Version]]], *, check: bool = True
    ) -> None:
        """Make the given partitions, committed or not, visible under their tables' names."""
        for table, versions in tables:
            con.execute(f"CREATE SCHEMA IF NOT EXISTS {table.schema}")
            con.execute(f"CREATE OR REPLACE VIEW {table.name} AS FROM {self.rows(table, versions, check=check)}")


_last_written: dict[tuple[Lake, bytes], State] = {}


@lru_cache(maxsize=8)
def _state(lake: Lake, catalog: Path, _file: tuple[int, ...]) -> State:
    """Return a catalog's state, cached.

    Every commit makes a new file, so the same file holds the same state. Opening it takes 20 ms.
    """
    return lake.load_state(catalog)
