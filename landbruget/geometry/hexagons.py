"""One tile's H3 cells: find those near its features, draw them in EPSG:25832, and overlay them."""

from collections.abc import Iterator
from typing import Any

import h3ronpy
import numpy as np
import pyarrow as pa
import shapely
from h3ronpy import vector
from numpy.typing import NDArray

from landbruget.geometry import shapes
from landbruget.geometry.kernels import Floats
from landbruget.geometry.neighbours import within
from landbruget.geometry.prepare import transformer
from landbruget.geometry.tile import DECIMALS, Tile, overlaps, read_all
from landbruget.schema.columns import CRS

Indexes = NDArray[np.uint64]
DEGREES = "EPSG:4326"
COARSEST = 2
BY_DISTANCE = 7
"""Cells are chosen by boxes, but for this resolution: the box of one stray spike could hold millions of fine ones."""
MIDDLE_OF_DENMARK = np.array([56.1]), np.array([11.5])
CORNERS_OF_DENMARK, SAMPLED = (np.array([54.5, 58.0, 55.0]), np.array([8.0, 10.0, 15.0])), 7
REACH_M = 1.2 * 1_281_256
"""No descendant of a cell reaches further from its centre than this, divided by √7 for each resolution."""
HEXAGON = np.dtype([("head", "V13"), ("corners", "<f8", (7, 2))])
"""The WKB of a cell. Those with more corners or fewer lie along the icosahedron's edges, far from Denmark."""


def pieces(resolutions: tuple[int, ...], tile: Tile) -> pa.Table:
    """Return one tile's rows of a `Cells` step."""
    count = len(tile.base)
    levels = dict(_near(tile.base, max(resolutions)))
    cells = np.concatenate([levels[resolution] for resolution in resolutions])
    levels_of = np.repeat(resolutions, [len(levels[resolution]) for resolution in resolutions])
    outlines = read_all(tile.base, pa.table({"wkb": _outlines(cells)}))
    base, feature, area = overlaps(outlines, count)
    area = area.round(DECIMALS)
    base, cell, area = base[area > 0], feature[area > 0] - count, area[area > 0]
    whole = (base * 16) + levels_of[cell]
    # Whole numbers add up to the same in any order.
    units = np.rint(area * 10**DECIMALS)
    share = units / np.bincount(whole, units)[whole]
    found = {"resolution": levels_of[cell].astype(np.int8), "cell": cells[cell], "area_m2": area, "share": share}
    tables = [pa.table({"base": tile.base["key"].take(base), **found})]
    for resolution in resolutions:
        # A sliver with no measurable area still lies somewhere, and may carry a quantity.
        lost = np.flatnonzero(np.bincount(base[levels_of[cell] == resolution], minlength=count) == 0)
        x, y = outlines.xy[outlines.starts[outlines.first[lost]]].T
        longitude, latitude = transformer(CRS, DEGREES).transform(x, y)
        at = _indexes(vector.coordinates_to_cells(latitude, longitude, resolution))
        values = [np.full(len(lost), resolution, np.int8), at, np.zeros(len(lost)), np.ones(len(lost))]
        tables.append(pa.table([tile.base["key"].take(lost), *values], schema=tables[0].schema))
    return pa.concat_tables(tables)


def centres(cells: Indexes) -> pa.Table:
    """Return each cell's centre and area. H3 takes long over an area, so it is asked for three.

    Denmark lies on one face of its icosahedron, where the cells of a resolution are equal. Cast onto the sphere,
    each shrinks by the cube of the cosine of its angle from the face's centre, and that cosine is linear.
    """
    samples = _indexes(vector.coordinates_to_cells(*CORNERS_OF_DENMARK, SAMPLED))
    face = np.linalg.solve(_directions(*_degrees(samples)).T, np.cbrt(pa.array(h3ronpy.cells_area_m2(samples))))
    (latitude, longitude), resolution = _degrees(cells), pa.array(h3ronpy.cells_resolution(cells)).to_numpy()
    cosine = (_directions(latitude, longitude) * face[:, None]).sum(axis=0)
    area = cosine**3 * 7.0 ** (SAMPLED - resolution.astype(int))
    columns = {"resolution": resolution, "latitude": latitude, "longitude": longitude, "cell_m2": area.round(2)}
    return pa.table({"cell": cells, **columns})


def _degrees(cells: Indexes) -> tuple[Floats, Floats]:
    at = pa.record_batch(vector.cells_to_coordinates(cells))
    return at["lat"].to_numpy(), at["lng"].to_numpy()


def _directions(latitude: Floats, longitude: Floats) -> Floats:
    north, east = np.radians(latitude), np.radians(longitude)
    return np.array([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])


def _near(base: pa.Table, finest: int) -> Iterator[tuple[int, Indexes]]:
    """From coarse to fine, the cells that may meet a feature. Each has one parent, though it may stick out of it."""
    boxes = read_all(base).ring_boxes
    tree = shapes.Tree(boxes)
    stop = np.full(len(boxes), len(boxes))
    cells = _indexes(h3ronpy.grid_disk(vector.coordinates_to_cells(*MIDDLE_OF_DENMARK, COARSEST), 2, flatten=True))
    for resolution in range(COARSEST + 1, finest + 1):
        cells = _indexes(h3ronpy.change_resolution(cells, resolution))
        x, y = _projected(*_degrees(cells)[::-1])
        reach = REACH_M / 7 ** (resolution / 2)
        if resolution == BY_DISTANCE:
            _, hit, _ = within(
                base, pa.table({"wkb": pa.array(shapely.to_wkb(shapely.points(x, y)), pa.large_binary())}), reach
            )
        else:
            _, hit = tree.search(shapes.grown(np.column_stack([x, y, x, y]), reach), stop)
        cells = cells[np.bincount(hit, minlength=len(cells)) > 0]
        yield resolution, cells


def _outlines(cells: Indexes) -> pa.Array:
    _, offsets, data = pa.array(vector.cells_to_wkb_polygons(cells)).buffers()
    hexagons = np.frombuffer(data or b"", HEXAGON).copy()
    corners = hexagons["corners"]
    corners[:, :6, 0], corners[:, :6, 1] = _projected(corners[:, :6, 0], corners[:, :6, 1])
    corners[:, 6] = corners[:, 0]
    return pa.Array.from_buffers(pa.large_binary(), len(cells), [None, offsets, pa.py_buffer(hexagons.tobytes())])


def _projected(longitude: Floats, latitude: Floats) -> tuple[Floats, Floats]:
    return transformer(DEGREES, CRS).transform(longitude, latitude)


def _indexes(cells: Any) -> Indexes:
    return pa.array(cells).to_numpy()
