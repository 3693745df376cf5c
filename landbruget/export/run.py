"""Runs an export. All files come from one snapshot, and all are finished before the first is delivered."""

from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from landbruget.export import documents, pmtiles, tabular, workbook
from landbruget.export.delivery import Place, deliver, refuse_overwriting
from landbruget.export.formats import Format
from landbruget.export.selection import ExportSelection, split_column
from landbruget.export.snapshot import Snapshot, open_snapshot
from landbruget.lake.lake import Lake
from landbruget.runtime import duck, progress
from landbruget.runtime.errors import LandbrugetError, UsageError
from landbruget.schema.datasets import Dataset
from landbruget.schema.tables import Table

WRITERS = {
    Format.PARQUET: tabular.write_parquet,
    Format.GPKG: tabular.write_geopackage,
    Format.CSV: tabular.write_csv,
    Format.XLSX: workbook.write_workbook,
    Format.PMTILES: pmtiles.write_archive,
}
ABOUT = ".about.txt"


class Written(NamedTuple):
    """A file or folder that an export wrote, with its size in `unit`s."""

    name: str
    size: int
    unit: str = "row"
    warning: str | None = None
    tables: Sequence[str] = ()
    """The tables that it is made from."""


class ExportOptions(NamedTuple):
    """What to export, and in which format."""

    form: Format = Format.PARQUET
    tables: Sequence[str] = ()
    """The tables to export. If empty, all public ones."""
    year: int | None = None
    file: str | None = None
    """The file's name, for an export of exactly one file."""
    overwrite: bool = False


def export(dataset: Dataset, lake: Lake, place: Place, options: ExportOptions) -> list[Written]:
    """Write a dataset's public tables to a folder or bucket, and return what was written."""
    with open_snapshot(dataset, lake) as snapshot:
        if not snapshot.tables:
            raise LandbrugetError(
                f"No public table is built in {lake.address} yet. "
                "Fill it with `landbruget run`, or try `landbruget demo`."
            )
        staged = snapshot.scratch / "export"
        staged.mkdir()
        return (_documents if options.form is Format.JSON else _tables)(snapshot, options, staged, place)


def _tables(snapshot: Snapshot, options: ExportOptions, staged: Path, place: Place) -> list[Written]:
    selections = _select_files(snapshot, options)
    refuse_overwriting(place, [name + end for name in selections for end in ("", ABOUT)], overwrite=options.overwrite)
    written = [_write(selection, options.form, staged / name) for name, selection in selections.items()]
    deliver(staged, place, overwrite=options.overwrite)
    return written


def _documents(snapshot: Snapshot, options: ExportOptions, staged: Path, place: Place) -> list[Written]:
    names = [_find_table(snapshot, name).name for name in options.tables]
    names = names or [name for name in documents.WRITERS if name in snapshot.tables]
    if options.file or not names or not set(names) <= set(documents.WRITERS):
        raise UsageError(
            "JSON is a folder with a file for each company and ranking, so it needs a folder as -o, and "
            f"{' or '.join(documents.WRITERS)} built. For other tables, use `landbruget sql QUERY --format json`."
        )
    if documents.PROFILES in snapshot.tables:
        _parts(snapshot, snapshot.tables[documents.PROFILES], options)  # refuses a year that no firm has
    folders = {name.partition(".")[2]: documents.WRITERS[name] for name in names}
    refuse_overwriting(place, [f"{folder}/{documents.INDEX}" for folder in folders], overwrite=options.overwrite)
    written = [
        Written(f"{name}/", write(snapshot, staged / name, options.year), "file", None, documents.READS[f"gold.{name}"])
        for name, write in folders.items()
    ]
    deliver(staged, place, overwrite=options.overwrite, listed=[f"{folder}/" for folder in folders])
    return written


def _write(selection: ExportSelection, form: Format, path: Path) -> Written:
    progress.advance("files", f"writing {path.name}")
    WRITERS[form](selection, path)
    about = selection.about(flat=form in (Format.CSV, Format.XLSX))
    path.with_name(path.name + ABOUT).write_text("\n".join(about) + "\n", encoding="utf-8")
    warning = workbook.split_warning(selection) if form is Format.XLSX else None
    return Written(path.name, selection.count, "row", warning, [selection.table.name])


def _select_files(snapshot: Snapshot, options: ExportOptions) -> dict[str, ExportSelection]:
    """Return the rows for each file name. A table with nothing to export is an error only if it was named."""
    selections = {}
    for table in [_find_table(snapshot, name) for name in options.tables] or snapshot.tables.values():
        try:
            parts = _parts(snapshot, table, options)
        except UsageError:
            if options.tables:
                raise
            continue
        for part in parts:
            selections[f"{table.short_name}{f'_{part}' if part else ''}.{options.form}"] = ExportSelection(
                snapshot, table, part
            )
    if not selections:
        raise UsageError(
            f"No public table has rows{f' for {options.year}' * bool(options.year)} to write as {options.form}."
        )
    if options.file and len(selections) > 1:
        raise UsageError(
            f"{options.file} is one file, but this export makes {len(selections)}: {', '.join(selections)}. "
            "Name one table (and for tiles one --year), or give a folder."
        )
    return {options.file or name: selection for name, selection in selections.items()}


def _parts(snapshot: Snapshot, table: Table, options: ExportOptions) -> Sequence[str | None]:
    """Return the parts of a table, such as years, that get a file each. None stands for the whole table."""
    tiled, column = options.form is Format.PMTILES, split_column(table)
    shape = ExportSelection(snapshot, table).shape
    if tiled and not (shape and any(version.filled.get(shape.name) for version in snapshot.versions(table.name))):
        raise UsageError(f"{table.name} has no shapes to make tiles of.")
    by_year = options.year is not None and (column or "").endswith("year")
    # In one map the years would lie on top of each other.
    if not column or not (by_year or tiled):
        return [None]
    query = f"SELECT DISTINCT {duck.quote(column)}::VARCHAR FROM {snapshot.rows(table.name)} ORDER BY 1"
    available = [part for (part,) in snapshot.con.execute(query).fetchall() if part]
    if by_year and str(options.year) not in available:
        raise UsageError(f"{table.name} has no {column} {options.year}. It has {', '.join(available) or 'no rows'}.")
    return [str(options.year)] if by_year else available


def _find_table(snapshot: Snapshot, name: str) -> Table:
    public = {table.short_name: table for table in snapshot.dataset.tables.values() if table.public}
    private = {table.short_name: table for table in snapshot.dataset.tables.values()}
    table = snapshot.dataset.tables.get(name) or public.get(name) or private.get(name)
    built = f"The public tables that are built are {', '.join(snapshot.tables)}."
    if not table:
        close = get_close_matches(name.lower().rpartition(".")[2], public, n=1)
        raise UsageError(f"There is no table called {name!r}. {f'Did you mean {close[0]}?' if close else built}")
    if not table.public:
        raise UsageError(f"{table.name} is not public, so it is not exported. `landbruget sql` reads it. {built}")
    if table.name not in snapshot.tables:
        raise LandbrugetError(f"{table.name} is not built yet. `landbruget status` says what it waits for.")
    return table
