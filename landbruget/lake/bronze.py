"""Bronze: the bytes as received, written once. A run counts only when its manifest, written last, exists."""

import hashlib
import json
import uuid
from array import array
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime, timedelta
from fnmatch import filter as matching
from functools import cache
from itertools import accumulate, islice
from pathlib import Path, PurePosixPath
from typing import Any, Self

import pyarrow as pa
import pyarrow.parquet as pq

from landbruget.lake.cache import parallel_map
from landbruget.lake.lake import Lake
from landbruget.lake.stores import Stored
from landbruget.runtime.errors import DamagedError
from landbruget.schema.areas import Area
from landbruget.schema.feeds import PIECE, Page

MANIFEST = "manifest.json"
FETCHED = "_fetch_timestamp"
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
SCHEMA = pa.schema(
    {
        "page": pa.string(),
        "body": pa.large_binary(),
        "sha256": pa.string(),
        "request": pa.string(),
        "format": pa.string(),
        "blanked": pa.bool_(),
        FETCHED: pa.timestamp("us", "UTC"),
        "_source": pa.string(),
        "_source_crs": pa.string(),
    }
)
# Pages of the second kind are compressed where they lie, without being copied first.
WRITING: dict[str, Any] = {
    "compression": "zstd",
    "compression_level": 1,
    "use_dictionary": False,
    "write_statistics": False,
    "data_page_version": "2.0",
}


@dataclass(frozen=True)
class Manifest:
    """The record that finishes a bronze run: what it holds, and whether it is complete. Its fields are stored."""

    complete: bool
    """A proven fetch, or an import that the operator vouched for."""
    partition: str | None
    """Null for an import whose files must tell."""
    pages: list[str]
    rows: int | None = None
    proof: str = ""
    download: str = ""
    """A hash of what was asked for."""
    files: list[dict[str, list[str]]] = field(default_factory=list)
    """For an import: each file, then its companions, with the pages that hold their bytes."""
    forced: bool = False
    """The operator accepted a loss of rows."""
    tables: list[str] = field(default_factory=list)
    """The tables that it fills, if not all of the source's."""
    arrival: dict[str, Any] = field(default_factory=dict)
    """For a file that is loaded by its identity: which it is, and how it was given."""
    adds: bool = False
    """It tops up the last whole fetch, in place of replacing it."""
    folders: list[str] = field(default_factory=list)
    """For each of `files`: the name of its folder, if that may be a year."""
    notes: list[str] = field(default_factory=list)
    """What a run reports about the download."""
    area: Area | None = None
    """The area that a fetch was limited to. It is proven for that area, and not `complete`."""

    @property
    def whole_files(self) -> list[dict[str, list[str]]]:
        """The imported `files`, or the one file that was downloaded in pieces."""
        return [{"download": self.pages}] if self.pages[:1] == [PIECE.format(0)] else self.files


@dataclass(frozen=True)
class Run:
    """One fetch of one partition, or one import. Its id is its path: `<source>/<date>/<run id>`."""

    lake: Lake
    id: str

    @classmethod
    def start(cls, lake: Lake, source: str) -> Self:
        now = datetime.now(UTC)
        run = cls(lake, f"{source}/{now:%Y-%m-%d}/{now:%H%M%S%f}-{uuid.uuid4().hex[:6]}")
        lake.folder(f"bronze/{run.id}")
        return run

    @property
    def path(self) -> Path:
        """The run's folder on this machine. To read a file of a lake that may be in a bucket, use `file`."""
        return self.lake.path / self.key

    @property
    def key(self) -> str:
        return f"bronze/{self.id}"

    def has(self, name: str) -> bool:
        return self.lake.private.has(f"{self.key}/{name}")

    def file(self, name: str) -> Path:
        return self.lake.private.get(f"{self.key}/{name}")

    @property
    def started(self) -> datetime:
        _, day, name = self.id.split("/")
        return datetime.strptime(f"{day} {name.partition('-')[0]}", "%Y-%m-%d %H%M%S%f").replace(tzinfo=UTC)

    @property
    def finished(self) -> bool:
        return self.has(MANIFEST)

    @property
    def manifest(self) -> Manifest:
        try:
            record = json.loads(self.file(MANIFEST).read_bytes())
            return Manifest(**{**record, "area": record.get("area") and Area.from_record(record["area"])})
        except (OSError, ValueError) as error:
            raise self._damaged(MANIFEST, str(error)) from None

    def page_names(self) -> list[str]:
        paths = (PurePosixPath(file.key) for file in self.lake.private.store.files(self.key))
        return sorted(path.stem for path in paths if path.suffix == ".parquet")

    def add(self, name: str, *pages: Page) -> None:
        source = self.id.partition("/")[0]
        rows = [(name, _sha256(p.body), p.request, p.format, p.blanked, p.fetched_at, source, p.crs) for p in pages]
        columns: list[Any] = list(zip(*rows, strict=True))
        table = pa.table([columns[0], _bodies(pages), *columns[1:]], schema=SCHEMA) if rows else SCHEMA.empty_table()
        with self._new(f"{name}.parquet") as draft:
            pq.write_table(table, draft, **WRITING)

    def get(self, name: str) -> Page:
        return self.pack(name)[0]

    def pack(self, name: str) -> list[Page]:
        rows = self._rows(name)
        if any(_sha256(row["body"]) != row["sha256"] for row in rows):
            raise self._damaged(name, "its bytes no longer match their hash")
        fields = ("body", "request", FETCHED, "format", "_source_crs", "blanked")
        return [Page(*(row[name] for name in fields)) for row in rows]

    def damage(self) -> str | None:
        """Read all of a finished run, and say what is wrong with it, if anything."""
        try:
            for name in self.manifest.pages:
                self.pack(name)
        except DamagedError as error:
            return str(error)
        return None

    def describe(self, name: str) -> list[tuple[str, datetime, str, str]]:
        """The request, fetch time, hash and format of each response in a pack, without its bytes."""
        columns = ["request", FETCHED, "sha256", "format"]
        return [tuple(row[column] for column in columns) for row in self._rows(name, columns)]

    def formats(self, name: str) -> list[str]:
        """The distinct formats of the responses in a pack."""
        return self._table(name, ["format"])["format"].unique().to_pylist()

    def _table(self, name: str, columns: list[str] | None) -> pa.Table:
        try:
            with pq.ParquetFile(self.file(f"{name}.parquet")) as file:
                return file.read(columns, use_threads=False)
        except (OSError, pa.ArrowException) as error:
            raise self._damaged(name, str(error)) from None

    def _rows(self, name: str, columns: list[str] | None = None) -> list[dict[str, Any]]:
        table = self._table(name, columns)
        # Arrow would import pandas to make a datetime, which takes a quarter of a second.
        times = (EPOCH + timedelta(microseconds=us) for us in table[FETCHED].combine_chunks().view("int64").to_pylist())
        return [{**row, FETCHED: at} for row, at in zip(table.drop_columns(FETCHED).to_pylist(), times, strict=True)]

    def note(self, name: str, text: str) -> None:
        with self._new(name) as draft:
            draft.write_text(text, encoding="utf-8")

    def finish(self, manifest: Manifest) -> None:
        self.note(MANIFEST, json.dumps(asdict(manifest), indent=1))

    def _new(self, name: str) -> AbstractContextManager[Path]:
        if self.finished or (self.path / name).exists():
            raise FileExistsError(f"bronze is never changed: {self.id}/{name}")
        return self.lake.writable().adding(f"{self.key}/{name}")

    def _damaged(self, name: str, seen: str) -> DamagedError:
        return DamagedError(
            f"Bronze {self.id}/{name} cannot be read: {seen}. Restore it from a backup, import the same file "
            "again, or fetch the source with --force."
        )


def _bodies(pages: Sequence[Page]) -> pa.Array:
    """Return the pages' bodies as one Arrow array. A lone body, which may be large, is not copied."""
    ends = array("q", accumulate((len(page.body) for page in pages), initial=0))
    buffers = [None, pa.py_buffer(ends), pa.py_buffer(b"".join(page.body for page in pages))]
    return pa.Array.from_buffers(pa.large_binary(), len(pages), buffers)


def _sha256(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()


def runs(lake: Lake, source: str) -> Iterator[Run]:
    """A source's runs, finished or not, newest first."""
    store = lake.private.store
    for day in reversed(matching(store.folders(f"bronze/{source}"), "????-??-??")):
        for name in reversed(matching(store.folders(f"bronze/{source}/{day}"), "*-??????")):
            yield Run(lake, f"{source}/{day}/{name}")


def runs_with(lake: Lake, name: str) -> list[Run]:
    """Return the runs, of any source, that have a file of this name.

    Either all of a source's runs have it or none has.
    """
    if bucket := lake.private.bucket:

        def listed(source: str) -> list[Stored]:
            return list(bucket.files(f"bronze/{source}")) if _begins_with(lake, source, name) else []

        listings = parallel_map(listed, bucket.folders("bronze"))
        keys = [file.key for files in listings for file in files if file.key.endswith(f"/{name}")]
    else:
        keys = [path.relative_to(lake.path).as_posix() for path in lake.path.glob(f"bronze/*/*/*/{name}")]
    return [Run(lake, "/".join(key.split("/")[1:-1])) for key in keys]


@cache
def _begins_with(lake: Lake, source: str, name: str) -> bool:
    """True if the source's newest run has a file of this name.

    It spares listing the pages of the fetched sources, which are nearly all of bronze.
    """
    return any(run.has(name) for run in islice(runs(lake, source), 1))
