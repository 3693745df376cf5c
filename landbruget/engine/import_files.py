"""Stores files in bronze. They are cleaned from there, so silver can be rebuilt after the originals are gone."""

import hashlib
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from landbruget.engine.feeds import MapFeed
from landbruget.engine.spreadsheets import Spreadsheets
from landbruget.engine.spreadsheets.intake import CHUNK_BYTES, IncomingFile, Intake
from landbruget.lake.bronze import Manifest, Run
from landbruget.lake.lake import Lake
from landbruget.readers.sidecars import companions, is_metadata, names_beside
from landbruget.runtime import progress
from landbruget.runtime.errors import UsageError
from landbruget.schema.feeds import Page
from landbruget.schema.names import listed, without_cpr
from landbruget.schema.sources import Source

HIDDEN = (".", "__MACOSX", "~$")


def store_files(
    source: Source,
    lake: Lake,
    paths: Sequence[Path],
    *,
    year: int | None = None,
    layer: str | None = None,
    complete: bool = False,
    accept_loss: bool = False,
) -> str:
    """Store files in bronze, and return the run to clean. The same bytes given twice are stored once."""
    if lake.home.synthetic:
        raise UsageError("This is the demo's home, where all rows are synthetic. Import into another home.")
    partition = partition_given(source, year, layer)
    if isinstance(source.feed, Spreadsheets):
        intake = Intake(lake, year=year, accept_loss=accept_loss)
        for path in dict.fromkeys(path.resolve() for path in files_in(source, paths)):
            intake.store(source.name, IncomingFile(str(path), path.name, path, _year_folder(path)))
        return intake.batch
    groups = {_digest(group): group for group in ([path, *companions(path)] for path in files_in(source, paths))}
    run, files = Run.start(lake, source.name), []
    pages: list[str] = []
    for group in groups.values():
        stored: dict[str, list[str]] = {}
        for path in dict.fromkeys(group):
            progress.advance(source.name, f"storing {path.name}")
            with path.open("rb") as file:
                while (chunk := file.read(CHUNK_BYTES)) or path.name not in stored:
                    pages.append(f"{len(pages):05}")
                    run.add(pages[-1], Page(chunk, f"file:{path.name}", datetime.now(UTC), "file"))
                    stored.setdefault(path.name, []).append(pages[-1])
        files.append(stored)
    folders = [_year_folder(group[0]) for group in groups.values()]
    run.finish(Manifest(complete, partition, pages, files=files, forced=accept_loss, folders=folders))
    return run.id


def _year_folder(path: Path) -> str:
    """Return the name of the file's folder if it is a bare number, since any folder's name may contain one."""
    name = path.absolute().parent.name
    return name if name.isdigit() else ""


def partition_given(source: Source, year: int | None, layer: str | None) -> str | None:
    """Return the partition that `--year` or `--layer` names, and refuse an option that does not apply."""
    column = source.tables[0].partition
    if isinstance(source.feed, Spreadsheets) and source.feed.year_column:
        column = "year"
    given = {name: str(value) for name, value in {"year": year, "layer": layer}.items() if value is not None}
    if wrong := given.keys() - {column}:
        raise UsageError(f"{source.name} is not kept by {min(wrong)}. Leave out --{min(wrong)}.")
    if year is not None and not 2000 <= year <= 2099:
        raise UsageError(f"Expected a year such as 2024, but saw {year}.")
    if layer is not None and layer not in source.feed.layers:
        raise UsageError(f"{source.name} has no layer {layer!r}. Use one of {', '.join(source.feed.layers)}.")
    return given.get(column) if column else ""


def files_in(source: Source, paths: Sequence[Path]) -> list[Path]:
    """Return the files to import from these files and folders."""
    if not (suffixes := source.feed.suffixes):
        raise UsageError(f"{source.name} has no file form. Fetch it with `landbruget run {source.name}`.")
    kinds = ", ".join(sorted(suffixes))

    def suits(path: Path) -> bool:
        return path.suffix.lower() in suffixes and not is_metadata(path)

    # A shell's `fields.*` names the other files of a map too.
    beside = names_beside(path for path in paths if suits(path))
    files = []
    for path in paths:
        if path.is_dir():
            if not (found := [p for p in _visible(path) if p.is_file() and suits(p)]):
                raise UsageError(f"{path} holds no file for {source.name} ({kinds}).")
            files += found
        elif not path.is_file():
            raise UsageError(without_cpr(f"{path} does not exist. Check the path."))
        elif suits(path) or not isinstance(source.feed, MapFeed):
            files.append(path)
        elif str(path).lower() not in beside:
            raise UsageError(without_cpr(f"Expected a map file ({kinds}), but saw {path.name}. Convert it to one."))
    return files


def unread_in(source: Source, paths: Sequence[Path]) -> str | None:
    """Check the paths, and name the files in the given folders that an import passes over, if there are any."""
    files = files_in(source, paths)
    taken = {str(path).lower() for path in files} | names_beside(files)
    others = [
        str(path.relative_to(folder))
        for folder in filter(Path.is_dir, paths)
        for path in _visible(folder)
        if str(path).lower() not in taken and (path.is_symlink() or not path.is_dir())
    ]
    return f"Not read, as no file for {source.name}: {listed(others)}" if others else None


def _visible(folder: Path) -> list[Path]:
    return sorted(p for p in folder.rglob("*") if not any(n.startswith(HIDDEN) for n in p.relative_to(folder).parts))


def _digest(group: Sequence[Path]) -> tuple[str, ...]:
    digests = []
    for path in group:
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return tuple(digests)
