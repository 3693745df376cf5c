"""The `overlay` command, which needs no lake."""

from pathlib import Path
from typing import Annotated

import typer

from cli.terminal import plain, say
from landbruget.runtime.text import counted


def overlay(
    base: Annotated[Path, typer.Argument(metavar="BASE", help="The polygons to measure, such as fields.")],
    zones: Annotated[Path, typer.Argument(metavar="ZONES", help="The polygons to lay over them.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="The file to write. Its suffix chooses the format.")],
    by: Annotated[str | None, typer.Option(metavar="COLUMN", help="Measure each value of this zone column.")] = None,
    base_layer: Annotated[str | None, typer.Option(metavar="NAME", help="If BASE has several layers.")] = None,
    zones_layer: Annotated[str | None, typer.Option(metavar="NAME", help="If ZONES has several layers.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the output if it exists.")] = False,
) -> None:
    """Measure how the polygons of two files overlap."""
    from landbruget.overlay.command import overlay_files

    done = overlay_files(base, zones, out, by, base_layer=base_layer, zones_layer=zones_layer, overwrite=overwrite)
    repaired = f"; {counted(done.repaired, 'shape')} repaired" * bool(done.repaired)
    left_out = f"; {counted(done.without_area, 'feature')} without a polygon left out" * bool(done.without_area)
    summary = (
        f"{done.base_features_hit:,} of {done.base_features:,} features overlap, "
        f"by {done.overlap_m2 / 10_000:,.3f} ha in {done.measured_in}: {counted(done.rows, 'row')} written to {out}"
    )
    print(plain(f"{summary}{repaired}{left_out}."))
    for warning in done.warnings:
        say(f"Warning: {warning}")
