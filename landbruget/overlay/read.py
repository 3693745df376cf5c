"""Reads a polygon file of any origin, into a coordinate system in which areas can be measured."""

from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from landbruget.geometry import shapes
from landbruget.geometry.prepare import parse, prepare, transformer
from landbruget.readers.crs import is_projected, possible, to_degrees
from landbruget.readers.file_layers import FileLayer, shortfall
from landbruget.readers.files import read_file
from landbruget.readers.layers import as_text
from landbruget.runtime.errors import ReadError, UsageError
from landbruget.schema.columns import CRS
from landbruget.schema.feeds import Records
from landbruget.schema.names import listed
from landbruget.schema.tables import DENMARK, Extent

DEGREES = "EPSG:4326"
NO_AREA = ("no geometry", "collapsed geometry", "not a polygon")
RESERVED = ["_id", "_geometry", "_problem"]
SAMPLE_ROWS = 200
REACH_M = 4_000_000
"""How far from the base's centre a flat map is trusted."""


@dataclass(frozen=True)
class Input:
    """What a file says of itself."""

    name: str
    crs: str
    degrees: np.ndarray
    """Longitude and latitude of the corners of a sample of its features."""
    notes: list[str]


@dataclass(frozen=True)
class Polygons:
    """A file's attributes and its repaired polygons."""

    attributes: pa.Table
    wkb: pa.ChunkedArray
    crs: str
    count: int
    """Features in the file, of which only those with an area are kept."""
    repaired: int
    without_area: int

    @property
    def extent(self) -> Extent:
        boxes = np.concatenate([shapes.read(chunk, vertices=False).boxes for chunk in self.wkb.chunks])
        return (*boxes[:, :2].min(axis=0, initial=np.inf), *boxes[:, 2:].max(axis=0, initial=-np.inf))


def load(
    base: Path, base_layer: str | None, zones: Path, zones_layer: str | None
) -> tuple[tuple[Polygons, Polygons], tuple[Input, Input]]:
    """Read both files in this thread, since in any other GDAL would print its notices itself."""
    with ThreadPoolExecutor(1) as meanwhile:
        meanwhile.submit(shapes.read, pa.nulls(0))  # Numba's first call is slow.
        rows, first = _read(base, base_layer, "--base-layer")
        features = meanwhile.submit(_measurable, base, rows, first.crs)
        rows, second = _read(zones, zones_layer, "--zones-layer")
    return (features.result(), _measurable(zones, rows, second.crs, near=features.result())), (first, second)


def read_map(path: Path, wanted: str | None, notes: list[str]) -> pa.Table:
    """Return a layer of any shapes: its attributes, and then `geometry` as valid WKB in the Danish grid."""
    layers = _layers(path)
    if wanted not in layers and (wanted or len(layers) > 1):
        raise UsageError(f"The layers of {path.name} are {', '.join(layers)}. Name one with {path.name}#LAYER.")
    parts = layers[wanted or next(iter(layers))]
    systems = {part.crs for part in parts if part.rows["_geometry"].null_count < len(part.rows)}
    rows, crs = _in_one_system(path, parts, systems)
    _located(path, rows["_geometry"], crs)
    geometry = prepare(rows["_geometry"], crs, "any")["geometry"]
    if geometry.null_count:
        notes.append(f"{geometry.null_count:,} of them have no shape that can be read.")
    if lacking := _shortfall(path, parts):
        notes.append(f"{lacking}.")
    attributes = rows.drop_columns(RESERVED)
    names = [f"{name}_" if name.lower() == "geometry" else name for name in attributes.column_names]
    return pa.table([*attributes.columns, geometry], names=[*names, "geometry"])


def _layers(path: Path) -> dict[str, list[Records]]:
    layers: dict[str, list[Records]] = defaultdict(list)
    for records in read_file(path, typed=True):
        layers[records.layer or ""].append(records)
    return layers


def _in_one_system(path: Path, parts: list[Records], systems: set[str | None]) -> tuple[pa.Table, str]:
    if len(systems) != 1 or not (crs := systems.pop()):
        raise ReadError(f"Expected {path.name} to declare one coordinate system. Save it with one, such as a .prj.")
    return _combined([part.rows for part in parts]), crs


def _measurable(path: Path, rows: pa.Table, crs: str, near: Polygons | None = None) -> Polygons:
    """Return the polygons in the system of `near`, or else in one that suits where they lie."""
    rows, count = _with_id(rows, always=near is not None), len(rows)
    try:
        if near and crs != near.crs:
            rows = rows.filter(_reaches(rows["_geometry"], crs, near))
        polygons = replace(_prepared(rows, crs, near.crs) if near else _placed(rows, crs), count=count)
    except ReadError as error:
        raise ReadError(f"{path.name}: {error}") from error
    if near and crs != near.crs and np.any(np.subtract(polygons.extent, near.extent) * [-1, -1, 1, 1] > REACH_M):
        raise ReadError(
            f"{path.name} has a zone that reaches over {REACH_M // 1000:,} km from the base. Clip it first."
        )
    return polygons


def _read(path: Path, wanted: str | None, option: str) -> tuple[pa.Table, Input]:
    """Read the file's one layer of polygons, or the one that is named."""
    layers = _layers(path)
    names = [name for name, parts in layers.items() if any(map(_has_polygons, parts))]
    if not names:
        problems = (part.rows["_problem"].drop_null() for parts in layers.values() for part in parts)
        why = next((f" that can be read ({found[0]})" for found in problems if len(found)), "")
        raise ReadError(f"Expected polygons in {path.name}, but it has none{why}.")
    if wanted not in names and (wanted or len(names) > 1):
        raise UsageError(f"The polygon layers of {path.name} are {', '.join(names)}. Name one with {option}.")
    parts = layers[wanted or names[0]]
    systems = {crs for crs, alike in groupby(parts, lambda part: part.crs) if any(map(_has_polygons, alike))}
    rows, crs = _in_one_system(path, parts, systems)
    unread = [*(name for name in layers if name not in names), *parts[0].unread]
    notes = [f"{path.name} also holds {listed(unread)}, with no polygons to read."] * bool(unread)
    if lacking := _shortfall(path, parts):
        notes.append(f"{lacking}, so the result covers only those.")
    return rows, Input(path.name, crs, _located(path, rows["_geometry"], crs), notes)


def _combined(batches: list[pa.Table]) -> pa.Table:
    """Concatenate batches. A column whose batches have no exact type in common becomes text."""
    try:
        return pa.concat_tables(batches, promote_options="permissive")
    except pa.ArrowException:
        types = {(field.name, field.type) for rows in batches for field in rows.schema if field.type != pa.null()}
    mixed = {name for name, count in Counter(name for name, _ in types).items() if count > 1}

    def retyped(rows: pa.Table) -> pa.Table:
        columns = {name: rows[name].combine_chunks() for name in rows.column_names}
        return pa.table({name: as_text(values) if name in mixed else values for name, values in columns.items()})

    return pa.concat_tables(map(retyped, batches), promote_options="permissive")


def _shortfall(path: Path, parts: list[Records]) -> str | None:
    if not any(part.paging and part.paging.is_part for part in parts):
        return None
    pages = {part.member: FileLayer(0, path.name, part.member, part.layer, part.paging) for part in parts}
    for part in parts:
        pages[part.member].remember(part.rows)
    return shortfall(list(pages.values()))


def _located(path: Path, wkb: pa.ChunkedArray, crs: str) -> np.ndarray:
    """Where a sample of the features lies, in degrees. Refuses a file that its coordinate system cannot hold."""
    sample = [chunk.take(np.arange(0, len(chunk), len(wkb) // SAMPLE_ROWS + 1)) for chunk in wkb.chunks]
    corners = _boxes(pa.chunked_array(sample, wkb.type)).reshape(-1, 2)
    corners = corners[np.isfinite(corners).all(axis=1)]
    fits = possible(corners, crs)
    if len(corners) and not fits.any():
        raise ReadError(
            f"{path.name} is labelled {crs[:80]}, but has coordinates such as ({corners[0, 0]:.10g}, "
            f"{corners[0, 1]:.10g}), which cannot be in it. Save it with its true coordinate system and axis order."
        )
    return to_degrees(corners[fits], crs)


def _has_polygons(records: Records) -> bool:
    # The type code of a polygon, multipolygon or collection, in either byte order.
    heads = pc.binary_slice(records.rows["_geometry"], 0, 5).drop_null().unique().to_pylist()
    return any(sum(head[1:]) in (3, 6, 7) for head in heads)


def _boxes(wkb: pa.ChunkedArray) -> np.ndarray:
    """Return each geometry's box, or NaN where there is none that can be read."""
    return shapely.bounds(parse(wkb)[0])


def _placed(rows: pa.Table, crs: str) -> Polygons:
    """Prepare polygons in a system that suits them.

    Polygons in the Danish grid seldom lie elsewhere, and their extent is quicker to find once they are prepared.
    """
    if crs == CRS:
        polygons = _prepared(rows, crs, crs)
        if np.all(np.subtract(polygons.extent, DENMARK) * [1, 1, -1, -1] >= 0):
            return polygons
    return _prepared(rows, crs, _projection(rows["_geometry"], crs))


def _projection(wkb: pa.ChunkedArray, crs: str) -> str:
    """Choose the Danish grid for Denmark, so that areas equal the lake's, and elsewhere a local equal-area map."""
    boxes = _boxes(wkb)
    corners = boxes[np.isfinite(boxes).all(axis=1)].reshape(-1, 2)
    x, y = transformer(crs, CRS).transform(*corners.T)
    if np.all((x >= DENMARK[0]) & (y >= DENMARK[1]) & (x <= DENMARK[2]) & (y <= DENMARK[3])):
        return CRS
    longitude, latitude = transformer(crs, DEGREES).transform(*corners.T)
    if not (np.all(np.abs(longitude) <= 180) and np.all(np.abs(latitude) <= 90)):
        raise ReadError(f"The coordinates do not fit {crs[:80]}. Save the file with its true coordinate system.")
    if max(np.ptp(longitude), np.ptp(latitude)) > 70:
        raise ReadError("The base spans over 70 degrees, which no flat map measures well. Split it by region.")
    return f"+proj=laea +lon_0={np.median(longitude):.2f} +lat_0={np.median(latitude):.2f} +datum=WGS84"


def _reaches(wkb: pa.ChunkedArray, crs: str, base: Polygons) -> np.ndarray:
    """False for zones far from the base. The base's projection could turn those inside out."""
    west, south, east, north = transformer(base.crs, crs).transform_bounds(*base.extent)
    margin = max(east - west, north - south)
    boxes = _boxes(wkb)
    far = (boxes[:, 2:] < [west - margin, south - margin]) | (boxes[:, :2] > [east + margin, north + margin])
    # A zone at degrees that do not exist is not far away but broken, so it goes on to be refused.
    is_broken = np.zeros(len(boxes), np.bool_) if is_projected(crs) else ~possible(boxes[:, :2], crs)
    return ~(far[:, 0] | far[:, 1]) | is_broken


def _prepared(rows: pa.Table, crs: str, target: str) -> Polygons:
    batches = rows["_geometry"].chunks or [rows["_geometry"]]
    with ThreadPoolExecutor(2) as pool:
        result = pa.concat_tables(pool.map(partial(prepare, crs=crs, shape="polygon", target=target), batches))
    problems = rows["_problem"].drop_null().to_pylist() + result["problem"].drop_null().to_pylist()
    if broken := [problem for problem in problems if problem not in NO_AREA]:
        raise ReadError(f"Some features cannot be measured ({broken[0]}). Correct or remove them.")
    kept = result["geometry"].is_valid()
    return Polygons(
        attributes=rows.drop_columns(RESERVED).filter(kept),
        wkb=result["geometry"].filter(kept) if result["geometry"].null_count else result["geometry"],
        crs=target,
        count=len(rows),
        repaired=pc.sum(result["repaired"], min_count=0).as_py(),
        without_area=result["geometry"].null_count,
    )


def _with_id(rows: pa.Table, *, always: bool) -> pa.Table:
    """Offer the feature's id, or else its position, as `id`. A position is added to a base only for want of more."""
    if "id" in map(str.lower, rows.column_names):
        return rows
    positions = pa.arange(0, len(rows))
    ids = positions if rows["_id"].null_count else rows["_id"].combine_chunks()
    telling = not ids.cast(pa.string()).equals(positions.cast(pa.string()))
    return rows.add_column(0, "id", ids) if always or telling or rows.num_columns == len(RESERVED) else rows
