"""Lets DuckDB read a bucket's data files through the cache, so that a query fetches only the files that it needs
and no key enters the connection."""

from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any

from fsspec import AbstractFileSystem


class CachedFiles(AbstractFileSystem):  # type: ignore[misc]
    """An fsspec file system over a lake's cache."""

    protocol = "landbruget"
    cachable = False

    def __init__(self, fetch: Callable[[str], Path]) -> None:
        super().__init__()
        self._fetch = fetch

    def info(self, path: str, **_: Any) -> dict[str, Any]:
        return {"name": path, "type": "file", "size": self._local(path).stat().st_size}

    def modified(self, path: str) -> datetime:
        return datetime.fromtimestamp(0, UTC)

    def _open(self, path: str, mode: str = "rb", **_: Any) -> IO[bytes]:
        if mode != "rb":
            raise PermissionError("The lake's files are never changed.")
        return self._local(path).open("rb")

    def _local(self, path: str) -> Path:
        return self._fetch(self._strip_protocol(path).partition("/")[2])
