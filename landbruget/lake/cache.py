"""Files that never change, read from local disk. For a bucket the disk is a cache, which can be emptied at will."""

import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self, TypeVar

from landbruget.lake.stores import Bucket, Folder, Location, Store, open_bucket
from landbruget.runtime.files import atomic_write
from landbruget.runtime.hashing import short_hash
from landbruget.runtime.home import Home

K = TypeVar("K")
T = TypeVar("T")
TRANSFERS = 8
TOUCH_SECONDS = 3600


@dataclass(frozen=True)
class CachedStore:
    """A store whose files are read from local disk, and downloaded first if the store is a bucket."""

    path: Path
    location: Location | None = None

    @classmethod
    def caching(cls, home: Home, location: Location) -> Self:
        """Return the cached store of a bucket."""
        return cls(home.path / "cache" / short_hash(f"{location.endpoint} {location.address()}"), location)

    @property
    def bucket(self) -> Bucket | None:
        return open_bucket(self.location) if self.location else None

    @property
    def store(self) -> Store:
        """The bucket or folder that holds the files."""
        return self.bucket or Folder(self.path)

    def has(self, key: str) -> bool:
        return (self.path / key).exists() or self.store.exists(key)

    def get(self, key: str) -> Path:
        """Return a file's path on this machine. From a bucket, a missing file raises FileNotFoundError."""
        path = self.path / key
        if bucket := self.bucket:
            try:
                # So that it is not evicted while in use. Each touch makes its checksum be taken anew.
                if path.stat().st_mtime < time.time() - TOUCH_SECONDS:
                    os.utime(path)
            except FileNotFoundError:
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                bucket.download(key, path)
        return path

    def passes(self, key: str, test: Callable[[Path], bool]) -> bool:
        """Test the file where it really is. A bucket's file that passes takes the place of any copy in the cache."""
        path = self.path / key
        if not (bucket := self.bucket):
            return test(path)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent) as folder:
            try:
                bucket.download(key, copy := Path(folder, path.name))
            except FileNotFoundError:
                return False
            if (passed := test(copy)) and path.exists():
                copy.replace(path)
        return passed

    @contextmanager
    def adding(self, key: str) -> Iterator[Path]:
        """Yield a path to write a new file to. The cache gets the file only once the bucket has it."""
        (self.path / key).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with atomic_write(self.path / key) as draft:
            yield draft
            if bucket := self.bucket:
                bucket.create(key, draft)

    def send(self, keys: Iterable[str]) -> None:
        """Upload files that were written straight into the cache."""
        if bucket := self.bucket:
            parallel_map(lambda key: bucket.create(key, self.path / key), keys)

    def evict(self, folder: str, seconds: float, keep: Collection[str] = ()) -> None:
        """Drop the copies that have not been used for so long."""
        if self.location is None:
            return
        for path in (self.path / folder).rglob("*.*"):
            with suppress(FileNotFoundError):
                idle = path.is_file() and path.stat().st_mtime < time.time() - seconds
                if idle and path.relative_to(self.path).as_posix() not in keep:
                    path.unlink()


def parallel_map(move: Callable[[K], T], keys: Iterable[K]) -> list[T]:
    """Apply a transfer to each key in threads, and return the results in order."""
    with ThreadPoolExecutor(TRANSFERS) as pool:
        return list(pool.map(move, keys))
