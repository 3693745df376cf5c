"""An export: which files it makes, all from one snapshot, and all finished before the first is handed over."""

from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from landbruget.export import documents, pmtiles, tabular, workbook
from landbruget.export.delivery import Place, deliver, refuse_overwriting
from landbruget.export.formats import Format
from landbruget.export.selection import ExportSelection, divider
from landbruget.export.snapshot import Snapshot, opened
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
    name: str
    size: int
    unit: str = "row"
    warning: str | None = None
    tables: Sequence[str] = ()
    """Those that it is made from."""


class ExportOptions(NamedTuple):
    form: Format = Format.PARQUET
    tables: Sequence[str] = ()
    """All public ones, if none."""
    year: int | None = None
    file: str | None = None
    """The name for the only file."""
    overwrite: bool = False


def export(dataset: Dataset, lake: Lake, place: Place, order: ExportOptions) -> list[Written]:
    with opened(dataset, lake) as snapshot:
        if not snapshot.tables:
            raise LandbrugetError(
                f"No public table is built in {lake.address} yet. "
                "Fill it with `landbruget run`, or try `landbruget demo`."
            )
        staged = snapshot.scratch / "export"
        staged.mkdir()
        return (_documents if order.form is Format.JSON else _tables)(snapshot, order, staged, place)


def _tables(snapshot: Snapshot, order: ExportOptions, staged: Path, place: Place) -> list[Written]:
    parcels = _parcels(snapshot, order)
    refuse_overwriting(place, [name + end for name in parcels for end in ("", ABOUT)], overwrite=order.overwrite)
    written = [_write(parcel, order.form, staged / name) for name, parcel in parcels.items()]
    deliver(staged, place, overwrite=order.overwrite)
    return written


def _documents(snapshot: Snapshot, order: ExportOptions, staged: Path, place: Place) -> list[Written]:
    names = [_named(snapshot, name).name for name in order.tables]
    names = names or [name for name in documents.WRITERS if name in snapshot.tables]
    if order.file or not names or not set(names) <= set(documents.WRITERS):
        raise UsageError(
            "JSON is a folder with a file for each company and ranking, so it needs a folder as -o, and "
            f"{' or '.join(documents.WRITERS)} built. For other tables, use `landbruget sql QUERY --format json`."
        )
    if documents.PROFILES in snapshot.tables:
        _parts(snapshot, snapshot.tables[documents.PROFILES], order)  # refuses a year that no firm has
    folders = {name.partition(".")[2]: documents.WRITERS[name] for name in names}
    refuse_overwriting(place, [f"{folder}/{documents.INDEX}" for folder in folders], overwrite=order.overwrite)
    written = [
        Written(f"{name}/", write(snapshot, staged / name, order.year), "file", None, documents.READS[f"gold.{name}"])
        for name, write in folders.items()
    ]
    deliver(staged, place, overwrite=order.overwrite, listed=[f"{folder}/" for folder in folders])
    return written


def _write(parcel: ExportSelection, form: Format, path: Path) -> Written:
    progress.advance("files", f"writing {path.name}")
    WRITERS[form](parcel, path)
    about = parcel.about(flat=form in (Format.CSV, Format.XLSX))
    path.with_name(path.name + ABOUT).write_text("\n".join(about) + "\n", encoding="utf-8")
    warning = workbook.split_warning(parcel) if form is Format.XLSX else None
    return Written(path.name, parcel.count, "row", warning, [parcel.table.name])


def _parcels(snapshot: Snapshot, order: ExportOptions) -> dict[str, ExportSelection]:
    """By file name. A table that has nothing to give is an error only if it was asked for."""
    parcels = {}
    for table in [_named(snapshot, name) for name in order.tables] or snapshot.tables.values():
        try:
            parts = _parts(snapshot, table, order)
        except UsageError:
            if order.tables:
                raise
            continue
        for part in parts:
            parcels[f"{table.short_name}{f'_{part}' if part else ''}.{order.form}"] = ExportSelection(
                snapshot, table, part
            )
    if not parcels:
        raise UsageError(f"No public table has rows{f' for {order.year}' * bool(order.year)} to write as {order.form}.")
    if order.file and len(parcels) > 1:
        raise UsageError(
            f"{order.file} is one file, but this export makes {len(parcels)}: {', '.join(parcels)}. "
            "Name one table (and for tiles one --year), or give a folder."
        )
    return {order.file or name: parcel for name, parcel in parcels.items()}


def _parts(snapshot: Snapshot, table: Table, order: ExportOptions) -> Sequence[str | None]:
    """Those that get a file each. None stands for the whole table."""
    tiled, column = order.form is Format.PMTILES, divider(table)
    shape = ExportSelection(snapshot, table).shape
    if tiled and not (shape and any(version.filled.get(shape.name) for version in snapshot.versions(table.name))):
        raise UsageError(f"{table.name} has no shapes to make tiles of.")
    by_year = order.year is not None and (column or "").endswith("year")
    # In one map the years would lie on top of each other.
    if not column or not (by_year or tiled):
        return [None]
    query = f"SELECT DISTINCT {duck.quote(column)}::VARCHAR FROM {snapshot.rows(table.name)} ORDER BY 1"
    held = [part for (part,) in snapshot.con.execute(query).fetchall() if part]
    if by_year and str(order.year) not in held:
        raise UsageError(f"{table.name} has no {column} {order.year}. It has {', '.join(held) or 'no rows'}.")
    return [str(order.year)] if by_year else held


def _named(snapshot: Snapshot, name: str) -> Table:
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
