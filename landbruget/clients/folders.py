"""The interface of a folder that people drop files into, and its implementation on local disk."""

import os
import shutil
import signal
import sys
import time
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from landbruget.runtime.errors import FetchError, RefusedError

MAX_FILES = 20_000
MAX_DEPTH = 32
QUIET_SECONDS = 3
# Hidden files, Office's lock files, what a file manager leaves, and downloads under way.
NOISE_STARTS = (".", "~")
NOISE_NAMES = ("thumbs.db", "desktop.ini", "__macosx", "icon\r")
NOISE_ENDS = (".tmp", ".part", ".partial", ".crdownload", ".download", "~", ":zone.identifier")


class UnsettledError(FetchError):
    """The file is being written."""


@dataclass(frozen=True)
class Entry:
    """A file in the folder."""

    key: str
    """Stays the same from one version to the next: the Drive id, or else the path."""
    path: str
    """Below the folder, with `/` between names."""
    version: str
    """Changes when the content does."""
    size: int | None = None
    """Unknown for a Google Sheet, which has no bytes until it is exported."""
    ids: tuple[str, ...] = ()
    """The Drive ids of itself and of the folders and shortcuts that lead to it."""
    problem: str = ""
    """Why it cannot be read."""

    def is_within(self, named: str) -> bool:
        """True if this path or id names the file or a folder above it. A name is only compared, never opened."""
        path, wanted = (unicodedata.normalize("NFC", text) for text in (self.path, named.removeprefix("./")))
        return not named or named in self.ids or f"{path}/".startswith(f"{wanted.removesuffix('/')}/")


class Folder(Protocol):
    """A folder that people drop files into."""

    @property
    def poll_seconds(self) -> float: ...

    def entries(self) -> list[Entry]:
        """List every file at any depth. It raises an error instead of returning a partial list."""

    def changed(self) -> bool:
        """False if the entries are certain to be as they were at the last call."""

    def settled(self, entry: Entry) -> bool:
        """True if nothing is writing to the file."""

    def copy(self, entry: Entry, target: Path) -> None:
        """Copy the version that was listed to `target`, or raise an error."""


def is_noise(name: str) -> bool:
    """True for a temporary or system file that should be ignored."""
    return name.startswith(NOISE_STARTS) or name.lower() in NOISE_NAMES or name.lower().endswith(NOISE_ENDS)


def check_extent(files: int, depth: int) -> None:
    """Refuse a folder with too many files or levels."""
    if files > MAX_FILES or depth > MAX_DEPTH:
        raise RefusedError(
            f"The folder holds over {MAX_FILES:,} items or {MAX_DEPTH} levels. Check [drive] in settings.toml."
        )


@dataclass(frozen=True)
class LocalFolder:
    """A `Folder` on this machine."""

    root: Path
    poll_seconds: float = 2

    def __str__(self) -> str:
        return str(self.root)

    def entries(self) -> list[Entry]:
        if not self.root.is_dir():
            raise RefusedError(f"Expected a folder at {self.root}. Create or mount it, or correct settings.toml.")
        found: list[Entry] = []
        for entry in self._walk(self.root):
            found.append(entry)
            check_extent(len(found), entry.path.count("/"))
        return found

    def changed(self) -> bool:
        return True

    def settled(self, entry: Entry) -> bool:
        path = self.root / entry.path
        try:
            return abs(time.time() - path.lstat().st_ctime) >= QUIET_SECONDS and not _open_for_writing(path)
        except OSError:
            # Waiting would not help, and `copy` gives the reason.
            return True

    def copy(self, entry: Entry, target: Path) -> None:
        if not self.settled(entry):
            time.sleep(QUIET_SECONDS)
        if self.settled(entry):
            with (self.root / entry.path).open("rb") as source, target.open("wb") as copy:
                shutil.copyfileobj(source, copy)
                # Of the open file, so that a link which has taken its place does not pass either.
                if _version(os.fstat(source.fileno())) == entry.version:
                    return
        raise UnsettledError("it is still being written")

    def _walk(self, folder: Path) -> Iterator[Entry]:
        for item in sorted(item for item in folder.iterdir() if not is_noise(item.name)):
            path = item.relative_to(self.root).as_posix()
            try:
                if item.is_symlink():
                    yield Entry(path, path, "", problem="Links are not followed. Put the file itself in the folder.")
                elif item.is_dir():
                    yield from self._walk(item)
                elif item.is_file():
                    status = item.lstat()
                    yield Entry(path, path, _version(status), status.st_size)
            except FileNotFoundError:
                continue
            except PermissionError:
                yield Entry(path, path, "", problem="It may not be read. Correct its permissions.")


def _version(status: os.stat_result) -> str:
    """Return a text that changes whenever the file does.

    A copy may keep the time of modification, but not that of the last change.
    """
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _open_for_writing(path: Path) -> bool:
    """True if a process has the file open for writing, which Linux tells by refusing a read lease.

    A stalled copy would otherwise look finished.
    """
    if sys.platform != "linux":
        return False
    import fcntl

    with path.open("rb") as file:
        # A writer that comes while the lease is held sends a signal, and the usual one would end this process.
        fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
        try:
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        except BlockingIOError:
            return True
    return False
