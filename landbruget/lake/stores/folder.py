"""A store on this machine's disk."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from landbruget.lake.stores.base import Content, Store, Stored
from landbruget.runtime.files import atomic_write


@dataclass(frozen=True)
class Folder(Store):
    """A `Store` in a local folder."""

    path: Path

    def address(self, key: str = "") -> str:
        return str(self.path / key)

    def read(self, key: str) -> bytes | None:
        return (self.path / key).read_bytes() if self.exists(key) else None

    def write(self, key: str, content: Content) -> None:
        (self.path / key).parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(self.path / key) as draft:
            if isinstance(content, bytes):
                draft.write_bytes(content)
            else:
                shutil.copyfile(content, draft)

    def exists(self, key: str) -> bool:
        return (self.path / key).exists()

    def delete(self, key: str) -> None:
        (self.path / key).unlink(missing_ok=True)

    def files(self, folder: str = "") -> Iterator[Stored]:
        for path in (self.path / folder).rglob("*"):
            with suppress(FileNotFoundError):  # another run's draft
                if path.is_file():
                    seen, key = path.stat(), path.relative_to(self.path).as_posix()
                    yield Stored(key, seen.st_size, datetime.fromtimestamp(seen.st_mtime, UTC))

    def folders(self, folder: str = "") -> list[str]:
        return sorted(path.name for path in (self.path / folder).glob("*/"))
