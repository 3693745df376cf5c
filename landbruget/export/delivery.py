"""Moves finished files to a folder or a bucket. Existing files are replaced only with --overwrite."""

import shutil
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from landbruget.lake.stores import Bucket, Folder
from landbruget.runtime import progress
from landbruget.runtime.errors import StorageError, UsageError
from landbruget.runtime.text import counted, decode

Place = Folder | Bucket
LISTING = ".landbruget-files"
UPLOADS_AT_ONCE = 8


def refuse_overwriting(place: Place, names: Collection[str], *, overwrite: bool) -> None:
    """Raise UsageError if any of these files exists already, unless `overwrite` is set."""
    existing = (
        _in_folder(place.path, names) if isinstance(place, Folder) else {f.key for f in place.files()} & set(names)
    )
    if existing and not overwrite:
        others = f" and {counted(len(existing) - 1, 'more file')}" * (len(existing) > 1)
        raise UsageError(
            f"{place.address()} already holds {min(existing)}{others}. Add --overwrite, or choose another -o."
        )


def _in_folder(folder: Path, names: Collection[str]) -> set[str]:
    existing = {name for name in names if (folder / name).is_symlink() or (folder / name).exists()}
    parents = {folder / parent for name in names for parent in PurePosixPath(name).parents}
    wrong = [path for path in parents if path.exists() and not path.is_dir()]
    if wrong := wrong or [folder / name for name in existing if (folder / name).is_dir()]:
        raise UsageError(f"{wrong[0]} is a file where a folder must go, or the reverse. Choose another -o.")
    return existing


def deliver(
    staged: Path, place: Place, *, overwrite: bool, listed: Collection[str] = (), kept: Collection[str] = ()
) -> None:
    """Move or upload all files in `staged` to `place`.

    Each folder in `listed` (with its closing slash, or empty for the top) keeps a list of the files delivered to it.
    Files on its previous list that are not delivered again are deleted, so that no company's page outlives its row.
    The files in `kept` are there already, and count as delivered.
    """
    names = sorted(path.relative_to(staged).as_posix() for path in staged.rglob("*") if path.is_file())
    progress.advance("files", f"handing over {counted(len(names), 'file')}")
    every = sorted([*names, *kept])
    own = {folder: [name.removeprefix(folder) for name in every if name.startswith(folder)] for folder in listed}
    stale = {folder: _stale(place, folder, own[folder]) for folder in listed}
    for folder in listed:
        # Stale files stay on the list until they are deleted, in case this is interrupted.
        (staged / folder / LISTING).write_text("\n".join(own[folder] + stale[folder]), encoding="utf-8")
        names.insert(0, folder + LISTING)
    refuse_overwriting(place, names if overwrite else [*names, *kept], overwrite=overwrite)
    if isinstance(place, Folder):
        _move(staged, names, place.path)
    else:
        _upload(staged, names, place, overwrite)
    for folder in filter(stale.get, listed):
        for name in stale[folder]:
            place.delete(folder + name)
        place.write(folder + LISTING, "\n".join(own[folder]).encode())


def _stale(place: Place, folder: str, delivered: Collection[str]) -> list[str]:
    """Return the files on a folder's list that are not delivered again."""
    earlier = set(decode(place.read(folder + LISTING) or b"").splitlines())
    return sorted(filter(_is_inside, earlier.difference(delivered, [LISTING])))


def _move(staged: Path, names: Sequence[str], folder: Path) -> None:
    """Move the files into a folder. All are on its disk before any is renamed, so a full disk changes nothing."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".landbruget-", dir=folder) as hidden:
        arrived = Path(shutil.move(staged, hidden))
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (arrived / name).replace(folder / name)


def _upload(staged: Path, names: Sequence[str], bucket: Bucket, overwrite: bool) -> None:
    def send(name: str) -> None:
        if overwrite:
            bucket.write(name, staged / name)
        else:
            bucket.create(name, staged / name)

    with ThreadPoolExecutor(UPLOADS_AT_ONCE) as pool:
        try:
            list(pool.map(send, names))
        except (StorageError, FileExistsError) as error:
            raise StorageError(
                f"{str(error).rstrip('.')}. The files that arrived are whole, but others are missing or older: "
                "repeat with --overwrite."
            ) from None


def _is_inside(name: str) -> bool:
    path = PurePosixPath(name)
    return bool(path.parts) and not path.is_absolute() and ".." not in path.parts
