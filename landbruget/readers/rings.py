"""Tells shells from holes in the formats that list a polygon's rings without saying which is which."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from landbruget.readers.tree import Nodes
from landbruget.schema.wkb import Geometries, from_wkb

MULTIPOLYGON_HEADERS = [b"\1" + code.to_bytes(4, "little") for code in (6, 1006, 2006, 3006, 0x80000006)]


@np.errstate(invalid="ignore", over="ignore")
def shells_of(rings: Geometries, row: Nodes) -> Nodes:
    """For each ring, the shell that it is a hole in, or else the ring itself.

    A ring is a hole if it lies in an odd number of its row's rings, since converted data can be wound either way.
    One that is wound against the ring around it may also cross that ring's edge.
    """
    polygons, winding, itself = shapely.polygons(rings), shapely.is_ccw(rings), np.arange(len(rings))
    area = shapely.area(polygons)
    inner, outer = _near_in_row(shapely.bounds(polygons), row)
    inner, outer = inner[area[inner] < area[outer]], outer[area[inner] < area[outer]]
    probes, against = polygons[inner], winding[inner] != winding[outer]
    probes[against] = shapely.point_on_surface(probes[against])
    shapely.prepare(polygons[outer])
    inside = np.flatnonzero(shapely.covers(polygons[outer], probes))
    smallest_last = inside[np.argsort(-area[outer[inside]])]
    parent = itself.copy()
    parent[inner[smallest_last]] = outer[smallest_last]
    is_hole, at = np.zeros(len(rings), np.bool_), itself
    while (climbs := parent[at] != at).any():
        is_hole, at = is_hole ^ climbs, parent[at]
    return np.where(is_hole, parent, itself)


def _near_in_row(bounds: Nodes, row: Nodes) -> Nodes:
    """The pairs of one row whose boxes meet. Coordinates become ranks, so that the rows can be set far apart."""
    ranks = np.unique(bounds, return_inverse=True)[1].reshape(-1, 4)
    ranks[:, ::2] += row[:, None] * ranks.size
    boxes = shapely.box(*ranks.T)
    return shapely.STRtree(boxes).query(boxes)


def with_holes(geometry: pa.Array) -> pa.Array:
    """Mend a shapefile's WKB, in which GDAL has made a part of its own of each hole that is wound like a shell."""
    several = pc.is_in(pc.binary_slice(geometry, 0, 5), pa.array(MULTIPOLYGON_HEADERS))
    if not several.true_count:
        return geometry
    given = geometry.filter(several)
    parts, part_row = shapely.get_parts(from_wkb(given, "fix")[0], return_index=True)
    rings, part = shapely.get_rings(parts, return_index=True)
    sound = np.isin(part_row[part], part_row[part][~np.isfinite(shapely.length(rings))], invert=True)
    rings, part = rings[sound], part[sound]
    row, shell, itself = part_row[part], shells_of(rings, part_row[part]), np.arange(len(rings))
    mended = given.to_pylist()
    for one in np.unique(row[(np.diff(part, prepend=-1) != 0) & (shell != itself)]):
        own = np.arange(*np.searchsorted(row, [one, one + 1]))
        own = own[np.lexsort((shell[own] != own, shell[own]))]
        polygons = shapely.polygons(rings[own], indices=np.cumsum(shell[own] == own) - 1)
        mended[one] = shapely.multipolygons(polygons).wkb
    return pc.replace_with_mask(geometry, several, pa.array(mended, geometry.type))
