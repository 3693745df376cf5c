"""Tells whether a data file still holds what was written to it."""

import hashlib
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

import duckdb

from landbruget.lake.versions import Version
from landbruget.runtime import duck
from landbruget.runtime.hashing import short_hash
from landbruget.schema.tables import LINEAGE


def checksum(path: Path) -> str:
    """Return the SHA-256 of a file. A process reads a file again only if it has been written to since."""
    seen = path.stat()
    return _sha256(path, (seen.st_ino, seen.st_size, seen.st_mtime_ns, seen.st_ctime_ns))


@lru_cache(maxsize=4096)
def _sha256(path: Path, _state: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def row_hash(types: Mapping[str, str]) -> str:
    """Return SQL for a hash of one row that ignores its bronze lineage."""
    lineage = {column.name for column in LINEAGE}
    return f"hash({duck.row_hash({duck.quote(n): kind for n, kind in types.items() if n not in lineage})})"


def row_sum(types: Mapping[str, str]) -> str:
    """Return SQL for a hash of all rows that ignores their order too."""
    return f"sum({row_hash(types)})"


def content(types: Mapping[str, str], rows: int, total: int | None) -> str:
    """Return a version's `content`, given its `row_sum`."""
    return short_hash(repr((dict(types), rows, total)), 32)


def is_sound(path: Path, version: Version) -> bool:
    """True if the file is the version's. One that has no checksum is judged by the hash of its rows."""
    if not path.exists():
        return False
    found = checksum(path)
    if version.checksum:
        return found == version.checksum
    return version.content in _contents(path, found, tuple(version.columns.items()))


@lru_cache(maxsize=4096)
def _contents(path: Path, _checksum: str, columns: tuple[tuple[str, str], ...]) -> list[str]:
    """Return the file's `content` in both ways that format 1 has it: with and without the lengths of lists."""
    types = dict(columns)
    sums = f"{row_sum(types)}, {row_sum(dict.fromkeys(types, ''))}"
    # The lineage has no hash to compare with, but it must at least be readable.
    lineage = "".join(f", max({column.quoted})" for column in LINEAGE if column.name in types)
    with duck.connect() as con:
        try:
            rows, *totals = duck.row(con, f"SELECT count(*), {sums}{lineage} FROM {duck.parquet([path])}")
        except (duckdb.Error, UnicodeError):
            return []
    return [content(types, rows, total) for total in totals[:2]]
