"""Finished files on their way to where the user wants them. What is there already is theirs."""

import shutil
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from landbruget.runtime.errors import UsageError
from landbruget.runtime.text import counted, decode

LISTING = ".landbruget-files"


@dataclass(frozen=True)
class Folder:
    path: Path

    def __str__(self) -> str:
        return str(self.path)

    def holding(self, names: Iterable[str]) -> list[str]:
        held = [name for name in names if (self.path / name).is_symlink() or (self.path / name).exists()]
        folders = {self.path / parent for name in names for parent in PurePosixPath(name).parents}
        wrong = [path for path in folders if path.exists() and not path.is_dir()]
        if wrong := wrong or [self.path / name for name in held if (self.path / name).is_dir()]:
            raise UsageError(
                f"{wrong[0]} is in the way, as a file where a folder goes or the reverse. Choose another -o."
            )
        return held

    def read(self, name: str) -> bytes:
        return (self.path / name).read_bytes()

    def take(self, staged: Path, names: Collection[str]) -> None:
        """All files reach the disk before any gets its name, so a full disk leaves the folder as it was."""
        self.path.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".landbruget-", dir=self.path) as hidden:
            arrived = Path(shutil.move(staged, hidden))
            for name in names:
                (self.path / name).parent.mkdir(parents=True, exist_ok=True)
                (arrived / name).replace(self.path / name)

    def remove(self, name: str) -> None:
        (self.path / name).unlink(missing_ok=True)


def refuse_overwriting(place: Folder, names: Collection[str], *, overwrite: bool) -> None:
    if (held := place.holding(names)) and not overwrite:
        others = f" and {counted(len(held) - 1, 'more file')}" * (len(held) > 1)
        raise UsageError(f"{place} already holds {held[0]}{others}. Add --overwrite, or choose another -o.")


def deliver(staged: Path, place: Folder, *, overwrite: bool, listed: Collection[str] = ()) -> None:
    """Hand over all files in `staged`.

    Each folder in `listed` (with its closing slash, or empty for the top) keeps a list of the files that came to it.
    What its last list names and this one does not is removed, so that no page about a company outlives its row.
    """
    names = sorted(path.relative_to(staged).as_posix() for path in staged.rglob("*") if path.is_file())
    stale: set[str] = set()
    for folder in listed:
        listing = folder + LISTING
        own = (name.removeprefix(folder) for name in names if name.startswith(folder))
        (staged / listing).write_text("\n".join(own), encoding="utf-8")
        if place.holding([listing]):
            stale |= {folder + name for name in decode(place.read(listing)).splitlines() if _is_inside(name)}
        names.append(listing)
    refuse_overwriting(place, names, overwrite=overwrite)
    place.take(staged, names)
    for name in stale.difference(names):
        place.remove(name)


def _is_inside(name: str) -> bool:
    path = PurePosixPath(name)
    return bool(path.parts) and not path.is_absolute() and ".." not in path.parts
