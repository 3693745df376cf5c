"""The next state of one folder of the site's data, of which only the files that change are written."""

import filecmp
import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Draft:
    """New files, and a digest of the rows behind each file, by which an unchanged one is kept without being made."""

    path: Path
    """The empty folder for the new files."""
    built: Path
    """The folder as the last build left it."""
    earlier: Mapping[str, str] = field(default_factory=dict)
    """The digests of that build, if it had the same code."""
    digests: dict[str, str] = field(default_factory=dict)

    def changed(self, digests: Mapping[str, str]) -> set[str]:
        """Note the digests of some files, or of entries in them, and return the names of those to be made anew."""
        self.digests.update(digests)
        return {name for name, digest in digests.items() if self.earlier.get(name) != digest}

    def files(self) -> set[str]:
        """Return the names of the files that are written so far, and of those that are kept."""
        kept = {name for name, digest in self.digests.items() if self.earlier.get(name) == digest}
        return files_in(self.path) | (files_in(self.built) & kept)

    def apply(self) -> None:
        """Bring the built folder up to date. A file that comes out as it was keeps its time."""
        for name in files_in(self.built) - self.files():
            (self.built / name).unlink()
        for name in files_in(self.path):
            new, old = self.path / name, self.built / name
            if not (old.exists() and filecmp.cmp(new, old, shallow=False)):
                old.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(new, old)


def files_in(folder: Path) -> set[str]:
    """Return the relative names of all files below a folder. `rglob` takes five times as long."""
    found = set[str]()
    for parent, _, names in os.walk(folder):
        prefix = Path(parent).relative_to(folder).as_posix()
        found.update(names if prefix == "." else (f"{prefix}/{name}" for name in names))
    return found
