"""What every store does, and what a bucket does besides."""

import filecmp
import io
import mimetypes
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from landbruget.lake.stores.location import Location
from landbruget.runtime.errors import StorageError, UnreachableError
from landbruget.runtime.files import atomic_write

Content = bytes | Path
ABSENT = ""
"""The tag of a key that holds nothing."""
READ_SECONDS = 60


@dataclass(frozen=True)
class Stored:
    """A file in a store's listing."""

    key: str
    size: int
    modified: datetime


class Store(ABC):
    """Files by key, which is a relative path with slashes. Writes are atomic."""

    @abstractmethod
    def address(self, key: str = "") -> str:
        """Return a file's address for messages. It holds no secret."""

    @abstractmethod
    def read(self, key: str) -> bytes | None:
        """Return a file's bytes, or None if it does not exist."""

    @abstractmethod
    def write(self, key: str, content: Content) -> None:
        """Create or replace a file."""

    @abstractmethod
    def exists(self, key: str) -> bool: ...

    @abstractmethod
    def delete(self, key: str) -> None:
        """Delete a file, if it exists."""

    @abstractmethod
    def files(self, folder: str = "") -> Iterator[Stored]:
        """List the files in a folder, at any depth."""

    @abstractmethod
    def folders(self, folder: str = "") -> list[str]:
        """Return the sorted names of a folder's direct subfolders."""


class Bucket(Store):
    """A store with conditional writes.

    A tag names one version of a file. No request sets an access rule, so the bucket's own policy holds.
    """

    def __init__(self, location: Location) -> None:
        self.location = location

    @abstractmethod
    def tag(self, key: str) -> str:
        """Return the tag of a file's current version, or `ABSENT`."""

    @abstractmethod
    def get(self, key: str, into: BinaryIO) -> str:
        """Download a file, check it against its stored checksum, and return its tag. `into` must be readable."""

    @abstractmethod
    def put(self, key: str, content: Content, only_if: str | None) -> str | None:
        """Upload a file and return its new tag, or None if the key's tag was not `only_if`."""

    def address(self, key: str = "") -> str:
        return self.location.address(key)

    def read(self, key: str) -> bytes | None:
        body = io.BytesIO()
        return body.getvalue() if self.get(key, body) else None

    def write(self, key: str, content: Content) -> None:
        self.put(key, content, None)

    def exists(self, key: str) -> bool:
        return self.tag(key) != ABSENT

    def download(self, key: str, path: Path) -> str:
        with atomic_write(path) as draft, draft.open("w+b") as file:
            if not (tag := self.get(key, file)):
                raise FileNotFoundError(f"{self.address(key)} is not there")
        return tag

    def create(self, key: str, path: Path) -> None:
        """Upload a new file, and never replace one. The same bytes there mean that an earlier attempt got through."""
        # S3 also refuses a write while another to that key is under way, and that one may never land.
        if self.put(key, path, ABSENT) or (not self.exists(key) and self.put(key, path, ABSENT)):
            return
        with TemporaryDirectory() as folder:
            self.download(key, there := Path(folder) / "there")
            if not filecmp.cmp(path, there, shallow=False):
                raise FileExistsError(f"{self.address(key)} is there already, and is never changed")

    def _name(self, key: str) -> str:
        return self.location.prefix + key

    def _inside(self, folder: str) -> str:
        return self._name(folder and f"{folder.rstrip('/')}/")

    def _key(self, name: str) -> str:
        return name.removeprefix(self.location.prefix)

    def _failure(self, status: int | None, seen: str) -> StorageError:
        """Return the error for a failed request.

        `seen` is a code or a class name, never a client's message, which may quote a signature.
        """
        where = self.address() + (f" at {self.location.endpoint}" if self.location.endpoint else "")
        if status is None or status in (408, 429) or status >= 500:
            return UnreachableError(f"The storage {where} cannot be reached ({seen}). Check the network and repeat.")
        problem = "does not exist" if status == 404 else "refuses the request"
        return StorageError(
            f"The storage {where} {problem} ({seen}). Check the bucket's name and the key's rights, or set them "
            f"anew with `landbruget credentials set {self.location.credential}`."
        )


def opened(content: Content) -> BinaryIO:
    """Open bytes or a file for reading."""
    return io.BytesIO(content) if isinstance(content, bytes) else content.open("rb")


def media_type(key: str) -> str:
    """Return the content type for a file's name."""
    kind, encoding = mimetypes.guess_type(key)
    return kind if kind and not encoding else "application/octet-stream"
