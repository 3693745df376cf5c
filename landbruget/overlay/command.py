"""The overlay on any two polygon files, with no lake involved."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyproj

from landbruget.geometry.measures import TILE_SIZE, Areas, Zones
from landbruget.geometry.tiling import BATCH_ROWS, overlay
from landbruget.overlay.read import Input, Polygons, load
from landbruget.overlay.write import MAPS, SUFFIXES, write
from landbruget.runtime.errors import UsageError

OVERLAP = "overlap_m2"
FAR_APART_KM = 50


@dataclass(frozen=True)
class Summary:
    """The counts and warnings that the command prints."""

    base_features: int
    zone_features: int
    base_features_hit: int
    rows: int
    overlap_m2: float
    """The sum over all rows, so with `by` it counts land once for each value that covers it."""
    measured_in: str
    repaired: int
    without_area: int
    """Features of either file that were left out, since they have no polygon."""
    warnings: tuple[str, ...]


def overlay_files(
    base: Path,
    zones: Path,
    out: Path,
    by: str | None = None,
    *,
    base_layer: str | None = None,
    zones_layer: str | None = None,
    overwrite: bool = False,
) -> Summary:
    """Write a row for each base feature that overlaps the zones, or with `by`, the zones of each value."""
    _check_output(out, base, zones)
    if (out.exists() or out.is_symlink()) and not overwrite:
        raise UsageError(f"{out} already exists. Add --overwrite, or choose another -o.")
    (features, others), inputs = load(base, base_layer, zones, zones_layer)
    column = _column(others, by, zones) if by else None
    values = others.attributes[column].combine_chunks() if column else pa.nulls(len(others.wkb), pa.bool_())

    first, second = Zones("base", "row"), Zones("zones", "row", by=column)
    tables = {first: _rows(features, pa.nulls(len(features.wkb))), second: _rows(others, values)}
    measures, threads = (Areas("overlaps", second),), os.cpu_count() or 1
    found = overlay(first, measures, TILE_SIZE, lambda layer: tables[layer].to_reader(BATCH_ROWS), None, threads)
    pairs = found["overlaps"].sort_by([("base", "ascending"), ("class", "ascending")])

    names = [f"base_{name}" if name.lower() == OVERLAP else name for name in features.attributes.column_names]
    result = features.attributes.rename_columns(names).take(pairs["base"])
    if column:
        result = result.append_column(_unused(column, [*names, OVERLAP]), pairs["class"])
    outlines = features.wkb.take(pairs["base"]) if out.suffix.lower() in MAPS else None
    write(out, result.append_column(OVERLAP, pairs["area_m2"]), outlines, features.crs)
    return Summary(
        base_features=features.count,
        zone_features=others.count,
        base_features_hit=pc.count_distinct(pairs["base"]).as_py(),
        rows=len(pairs),
        overlap_m2=round(pc.sum(pairs["area_m2"], min_count=0).as_py(), 4),
        measured_in=features.crs,
        repaired=features.repaired + others.repaired,
        without_area=features.without_area + others.without_area,
        warnings=(*(note for one in inputs for note in one.notes), *([] if len(pairs) else _far_apart(*inputs))),
    )


def _far_apart(base: Input, zones: Input) -> list[str]:
    """Return a warning if the files lie so far from each other that one is likely to be labelled wrongly."""
    if not (len(base.degrees) and len(zones.degrees)):
        return []
    here = zones.degrees.min(axis=0).clip(base.degrees.min(axis=0), base.degrees.max(axis=0))
    there = here.clip(zones.degrees.min(axis=0), zones.degrees.max(axis=0))
    km = pyproj.Geod(ellps="WGS84").inv(*here, *there)[2] / 1000
    warning = (
        f"{base.name} ({base.crs[:80]}) and {zones.name} ({zones.crs[:80]}) lie about {km:,.0f} km apart. "
        "If they should meet, one of them has the wrong coordinate system or axis order."
    )
    return [warning] if km > FAR_APART_KM else []


def _check_output(out: Path, *inputs: Path) -> None:
    if out.suffix.lower() not in SUFFIXES:
        raise UsageError(f"Expected the output to end in one of {', '.join(SUFFIXES)}, but it is {out.name}.")
    if out.is_dir() or not out.parent.is_dir():
        raise UsageError(f"The output {out} must be a file in a folder that exists.")
    if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise UsageError(f"The output {out} is also an input, which would be lost. Choose another name.")


def _column(zones: Polygons, by: str, path: Path) -> str:
    names = zones.attributes.column_names
    matches = [by] if by in names else [name for name in names if name.lower() == by.lower()]
    if len(matches) != 1 or pa.types.is_nested(zones.attributes[matches[0]].type):
        raise UsageError(f"{path.name} has no column {by!r} of plain values. Its columns are {', '.join(names)}.")
    return matches[0]


def _rows(polygons: Polygons, values: pa.Array) -> pa.Table:
    values = values.dictionary_decode() if pa.types.is_dictionary(values.type) else values
    return pa.table({"key": np.arange(len(values)), "class": values, "wkb": polygons.wkb})


def _unused(name: str, taken: list[str]) -> str:
    return _unused(f"zone_{name}", taken) if name.lower() in map(str.lower, taken) else name
