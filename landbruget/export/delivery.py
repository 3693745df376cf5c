"""Finished files on their way to a folder or a bucket. What is there already is the user's."""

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
    held = _in_folder(place.path, names) if isinstance(place, Folder) else {f.key for f in place.files()} & set(names)
    if held and not overwrite:
        others = f" and {counted(len(held) - 1, 'more file')}" * (len(held) > 1)
        raise UsageError(f"{place.address()} already holds {min(held)}{others}. Add --overwrite, or choose another -o.")


def _in_folder(folder: Path, names: Collection[str]) -> set[str]:
    held = {name for name in names if (folder / name).is_symlink() or (folder / name).exists()}
    parents = {folder / parent for name in names for parent in PurePosixPath(name).parents}
    wrong = [path for path in parents if path.exists() and not path.is_dir()]
    if wrong := wrong or [folder / name for name in held if (folder / name).is_dir()]:
        raise UsageError(f"{wrong[0]} is a file where a folder must go, or the reverse. Choose another -o.")
    return held


def deliver(staged: Path, place: Place, *, overwrite: bool, listed: Collection[str] = ()) -> None:
    """Hand over all files in `staged`.

    Each folder in `listed` (with its closing slash, or empty for the top) keeps a list of the files that came to it.
    What its last list names and this one does not is removed, so that no page about a company outlives its row.
    """
    names = sorted(path.relative_to(staged).as_posix() for path in staged.rglob("*") if path.is_file())
    progress.advance("files", f"handing over {counted(len(names), 'file')}")
    own = {folder: [name.removeprefix(folder) for name in names if name.startswith(folder)] for folder in listed}
    stale = {folder: sorted(_listed(place, folder).difference(own[folder], [LISTING])) for folder in listed}
    for folder in listed:
        # The stale stay listed until they are gone, in case this is cut off.
        (staged / folder / LISTING).write_text("\n".join(own[folder] + stale[folder]), encoding="utf-8")
        names.insert(0, folder + LISTING)
    refuse_overwriting(place, names, overwrite=overwrite)
    if isinstance(place, Folder):
        _move(staged, names, place.path)
    else:
        _upload(staged, names, place, overwrite)
    for folder in filter(stale.get, listed):
        for name in stale[folder]:
            place.delete(folder + name)
        place.write(folder + LISTING, "\n".join(own[folder]).encode())


def _listed(place: Place, folder: str) -> set[str]:
    earlier = place.read(folder + LISTING)
    return set(filter(_is_inside, decode(earlier).splitlines())) if earlier else set()


def _move(staged: Path, names: Sequence[str], folder: Path) -> None:
    """All files reach the disk before any gets its name, so a full disk leaves the folder as it was."""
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
