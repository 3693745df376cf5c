"""The folder that holds the lakes, the settings and the embedded Prefect database."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_data_path

from landbruget.runtime.errors import WorkIsDueError

HOME_VARIABLE = "LANDBRUGET_HOME"
DEMO_FILE = "demo.csv"
"""The only file that the demo's home takes from an inbox, since any other may be real."""


@dataclass(frozen=True)
class Home:
    """The paths in a home folder."""

    path: Path
    only_checking: bool = False
    """The steps run as usual, but stop where they would download, build or publish anything."""

    @classmethod
    def locate(cls, *, demo: bool = False) -> "Home":
        """Return the home at `LANDBRUGET_HOME` if that is set, or else the default folder for demo or real data."""
        if chosen := os.environ.get(HOME_VARIABLE):
            return cls(Path(chosen).expanduser().resolve())
        return cls(user_data_path("landbruget-demo" if demo else "landbruget", appauthor=False))

    @property
    def demo_file(self) -> Path:
        """The file with the demo's size and seed. Its presence marks everything in the home as synthetic."""
        return self.path / "demo.json"

    @property
    def synthetic(self) -> bool:
        return self.demo_file.exists()

    @property
    def settings_file(self) -> Path:
        return self.path / "settings.toml"

    @property
    def lakes(self) -> Path:
        return self.path / "lakes"

    @property
    def inbox(self) -> Path:
        """The folder with a subfolder for each source whose files the operator supplies."""
        return self.path / "inbox"

    def folder(self, name: str) -> Path:
        """Return a folder in the home, and create it if needed. Only the owner may enter, since bronze is private."""
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        _close(path := self.path)
        for part in Path(name).parts:
            (path := path / part).mkdir(mode=0o700, exist_ok=True)
            _close(path)
        return path

    def begin_work(self) -> None:
        """Raise WorkIsDueError if the home is only being checked."""
        if self.only_checking:
            raise WorkIsDueError

    def close(self) -> None:
        """Close a home that holds lakes to other users. Any other folder is left as it is."""
        if folders := [path for path in (self.lakes, self.path / "cache") if path.is_dir()]:
            for path in (self.path, *folders):
                _close(path)

    @property
    def is_read_only(self) -> bool:
        return self.path.exists() and not os.access(self.path, os.W_OK)

    @contextmanager
    def for_work(self) -> Iterator["Home"]:
        """Yield the place for a reader's locks and scratch files: this home, or a temporary one if it is read-only."""
        if not self.is_read_only:
            yield self
        else:
            with TemporaryDirectory(prefix="landbruget-") as folder:
                yield Home(Path(folder))


def _close(folder: Path) -> None:
    """Take away all rights of others, unless the folder is another user's, read-only, or shared as `/tmp` is."""
    seen = folder.stat()
    if seen.st_mode & 0o077 and not seen.st_mode & stat.S_ISVTX and seen.st_uid == os.geteuid():
        with suppress(OSError):
            folder.chmod(stat.S_IMODE(seen.st_mode) & ~0o077)
