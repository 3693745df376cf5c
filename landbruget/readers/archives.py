"""Unpacking the wanted members of a zip, within limits."""

import lzma
import shutil
import zipfile
import zlib
from collections.abc import Collection
from pathlib import Path, PurePosixPath

from landbruget.runtime.errors import ReadError

MAX_MEMBERS = 10_000
MAX_BYTES = 16 * 2**30
# A .dbf is mostly padding and can shrink some hundred times. Deflate's best, on one repeated byte, is 1,030.
MAX_RATIO = 500
# Up to this size any ratio is harmless.
SMALL_BYTES = 64 * 2**20
ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError, ValueError)


def unpack(path: Path, folder: Path, suffixes: Collection[str]) -> dict[str, Path]:
    """The unpacked files by their names in the archive. No name in the archive decides where one goes."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if _wanted(_name(member), suffixes)]
            check_limits(members, path.stat().st_size)
            unpacked, parents = {}, dict[PurePosixPath, Path]()
            for member in members:
                name = _name(member)
                parent = parents.setdefault(name.parent, folder / str(len(parents)))
                parent.mkdir(exist_ok=True)
                # zipfile stops at a member's declared size, so the limits hold even if that is a lie.
                with archive.open(member) as source, (parent / name.name).open("xb") as target:
                    shutil.copyfileobj(source, target, 2**20)
                unpacked[str(name)] = parent / name.name
            return unpacked
    except ZIP_DAMAGE as error:
        raise ReadError(
            f"Expected a zip archive, but it cannot be unpacked ({str(error)[:200]}). "
            "Download it again, or unpack it yourself and give the files."
        ) from None


def member_names(path: Path) -> list[str]:
    """The visible files of an archive that `unpack` has opened, by the names that it gives them."""
    with zipfile.ZipFile(path) as archive:
        files = (member for member in archive.infolist() if not member.filename.endswith(("/", "\\")))
        return [str(name) for name in map(_name, files) if _is_visible(name)]


def _name(member: zipfile.ZipInfo) -> PurePosixPath:
    return PurePosixPath(member.filename.replace("\\", "/"))


def _wanted(name: PurePosixPath, suffixes: Collection[str]) -> bool:
    return name.suffix.lower() in suffixes and _is_visible(name)


def _is_visible(name: PurePosixPath) -> bool:
    return "__MACOSX" not in name.parts and not name.name.startswith(".")


def check_limits(members: list[zipfile.ZipInfo], packed: int) -> None:
    """Raise ReadError if the members would unpack to too much."""
    size = sum(member.file_size for member in members)
    if len(members) > MAX_MEMBERS or size > min(MAX_BYTES, max(SMALL_BYTES, MAX_RATIO * packed)):
        raise ReadError(
            f"The archive unpacks to {len(members):,} files and {size >> 20:,} MB. The limit is {MAX_MEMBERS:,} "
            f"files, {MAX_BYTES >> 30} GB and {MAX_RATIO} times its own size. If you trust it, unpack it yourself."
        )
