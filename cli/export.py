"""The `export` command."""

from pathlib import Path
from typing import Annotated

import typer

from cli.destination import destination
from cli.options import LakeOption, Overwrite
from cli.terminal import plain, say
from landbruget import datasets
from landbruget.export.formats import Format
from landbruget.lake.lake import Lake
from landbruget.query.licences import licence_caution
from landbruget.runtime.errors import UsageError
from landbruget.runtime.text import counted
from landbruget.schema.datasets import DEFAULT


def export(
    ctx: typer.Context,
    out: Annotated[
        str, typer.Option("--out", "-o", help="A folder, gs:// or s3:// address, or a file such as fields.gpkg.")
    ],
    tables: Annotated[
        list[str] | None, typer.Argument(metavar="TABLE", help="The tables to export. By default, all public ones.")
    ] = None,
    form: Annotated[Format | None, typer.Option("--format", help="The file format. By default, GeoParquet.")] = None,
    year: Annotated[int | None, typer.Option(help="Export only this year of yearly tables.")] = None,
    overwrite: Overwrite = False,
    lake: LakeOption = DEFAULT,
) -> None:
    """Write the public tables as files. Each names its sources and their licences."""
    from cli.progress import refresh, show_progress
    from landbruget.export import run

    folder, file, form = _target(out, form)
    place = destination(ctx.obj, folder)
    options = run.ExportOptions(form, tables or (), year, file, overwrite)
    dataset, chosen = datasets.load(lake), Lake(ctx.obj, lake)
    refresh(chosen)
    with show_progress():
        files = run.export(dataset, chosen, place, options)
    for written in files:
        print(plain(f"{place.address(written.name)}: {counted(written.size, written.unit)}"))
        if written.warning:
            say(f"{written.name}: {written.warning}")
    if caution := licence_caution(dataset, chosen.state(), {name for written in files for name in written.tables}):
        say(caution)


def _target(out: str, form: Format | None) -> tuple[str, str | None, Format]:
    """Return the folder, the file name if `out` has one, and the format."""
    folder, slash, file = out.rpartition("/")
    suffix = Path(file).suffix.lower().removeprefix(".")
    if suffix not in list(Format) or Path(out).is_dir():
        return out, None, form or Format.PARQUET
    if form not in (None, suffix):
        raise UsageError(f"{file} does not go with --format {form}. Leave out one of them, or give a folder.")
    return folder or slash or ".", file, Format(suffix)
