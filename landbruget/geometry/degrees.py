"""From EPSG:25832 to longitude and latitude, in place in WKB, for geometry that leaves the lake.

UTM and Mercator are both conformal, so one is an analytic function of the other, and over Denmark a short complex
polynomial gives it to well under a millimetre. A real one turns Mercator's northing into latitude. Both are fitted to
PROJ, which also does whatever lies outside that box or is no multipolygon.

Straight edges in metres are not straight in degrees, so a vertex that nearly touched an edge may come to cross it. A
valid polygon with no vertex that near stays valid, and GEOS need check only the others.
"""

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyproj
import shapely
from numpy.typing import NDArray

from landbruget.geometry.kernels import MULTIPOLYGON, Floats, Ints, helper, kernel

Bytes = NDArray[np.uint8]
Complexes = NDArray[np.complex128]

EAST, NORTH, REACH = 600_000.0, 6_225_000.0, 450_000.0
"""The middle of the box, and how far it goes east and west. North and south it goes half as far."""
TERMS = 14
ECCENTRICITY = 0.0818191910428158
MERCATOR, MERCATOR_REACH = 1.18, 0.07
BEND = 1e-7
"""An edge of L metres strays less than BEND * L² from its course: about tan(latitude) / (7 * the Earth's radius)."""
MOST_VERTICES = 512
"""Beyond this, GEOS is quicker than trying every vertex against every edge."""
SAFE, DOUBTFUL, UNMOVED = range(3)


def to_degrees(wkb: pa.Array) -> pa.Array:
    """Reproject WKB to degrees. Valid geometry stays valid, and of its kind. Nulls stay null."""
    wkb = wkb.cast(pa.binary())
    offsets = np.frombuffer(wkb.buffers()[1], np.int32)[wkb.offset : wkb.offset + len(wkb) + 1]
    data = np.frombuffer(wkb.buffers()[2] or b"", np.uint8).copy()
    states = np.empty(len(wkb), np.int64)
    _move(data, offsets.astype(np.int64), *_fitted(), np.empty((4, MOST_VERTICES)), states)
    moved = pa.Array.from_buffers(pa.binary(), len(wkb), [*wkb.buffers()[:2], pa.py_buffer(data)], offset=wkb.offset)
    slow = states != SAFE
    if not slow.any():
        return moved
    unmoved = states[slow] == UNMOVED
    shapes = shapely.from_wkb(pc.if_else(unmoved, wkb.filter(slow), moved.filter(slow)))
    shapes[unmoved] = shapely.transform(shapes[unmoved], _exact().transform, interleaved=False)
    for place in np.flatnonzero(~shapely.is_valid(shapes) & ~shapely.is_missing(shapes)):
        shapes[place] = _repaired(shapes[place])
    return pc.replace_with_mask(moved, slow, pa.array(shapely.to_wkb(shapes), pa.binary()))


def _repaired(shape: shapely.Geometry) -> shapely.Geometry:
    valid = shapely.make_valid(shape, method="structure", keep_collapsed=False)
    if shape.geom_type in ("MultiPolygon", "MultiLineString"):
        return type(shape)(list(shapely.get_parts(valid)))
    return valid


@cache
def _exact() -> pyproj.Transformer:
    return pyproj.Transformer.from_crs(25832, 4326, always_xy=True)


@cache
def _fitted() -> tuple[Complexes, Floats]:
    """The coefficients of both polynomials, highest first."""
    x, y = np.cos(np.mgrid[0 : np.pi : 16j, 0 : np.pi : 16j]).reshape(2, -1) * [[1], [0.5]]
    longitude, latitude = _exact().transform(EAST + REACH * x, NORTH + REACH * y)
    sine = np.sin(np.radians(latitude))
    northing = np.arctanh(sine) - ECCENTRICITY * np.arctanh(ECCENTRICITY * sine)
    plane = np.polyfit(x + 1j * y, np.radians(longitude) + 1j * northing, TERMS - 1)
    return plane, np.polyfit((northing - MERCATOR) / MERCATOR_REACH, latitude, TERMS - 1)


@helper
def _count(data: Bytes, at: int) -> int:
    return data[at] + data[at + 1] * 0x100 + data[at + 2] * 0x10000 + data[at + 3] * 0x1000000


@helper
def _project(xy: Floats, plane: Complexes, latitudes: Floats) -> bool:
    """Reproject points in place. Return False if one lies outside the box."""
    inside = True
    for i in range(len(xy) // 2):
        z = complex((xy[2 * i] - EAST) / REACH, (xy[2 * i + 1] - NORTH) / REACH)
        inside &= (abs(z.real) <= 1) & (abs(z.imag) <= 0.5)
        mercator = plane[0]
        for term in range(1, TERMS):
            mercator = mercator * z + plane[term]
        northing, latitude = (mercator.imag - MERCATOR) / MERCATOR_REACH, latitudes[0]
        for term in range(1, TERMS):
            latitude = latitude * northing + latitudes[term]
        xy[2 * i], xy[2 * i + 1] = mercator.real * (180 / np.pi), latitude
    return inside


@helper
def _clear(edges: Floats, count: int) -> bool:
    """Whether the only vertices near each edge are its own two. The rows of `edges` are x, y and their steps."""
    xs, ys = edges[0], edges[1]
    for edge in range(count):
        x, y, dx, dy = xs[edge], ys[edge], edges[2, edge], edges[3, edge]
        square = dx * dx + dy * dy
        margin, near = (BEND * square + 1e-5) * np.sqrt(square), 0
        for vertex in range(count):
            across = (xs[vertex] - x) * dy - (ys[vertex] - y) * dx
            along = (xs[vertex] - x) * dx + (ys[vertex] - y) * dy
            near += (abs(across) <= margin) & (abs(along - square / 2) <= square / 2 + margin)
        if near != 2:
            return False
    return True


@kernel
def _move(data: Bytes, offsets: Ints, plane: Complexes, latitudes: Floats, edges: Floats, states: Ints) -> None:
    """Reproject DuckDB's little-endian WKB in place. `edges` is scratch."""
    for row in range(len(states)):
        at, count, inside = offsets[row], 0, True
        if at == offsets[row + 1] or _count(data, at + 1) != MULTIPOLYGON:
            states[row] = UNMOVED
            continue
        parts, at = _count(data, at + 5), at + 9
        for _ in range(parts):
            rings, at = _count(data, at + 5), at + 9
            for _ in range(rings):
                points = _count(data, at)
                xy = data[at + 4 : at + 4 + 16 * points].view(np.float64)
                for i in range(min(points - 1, MOST_VERTICES - count)):
                    edges[0, count + i], edges[1, count + i] = xy[2 * i], xy[2 * i + 1]
                    edges[2, count + i], edges[3, count + i] = xy[2 * i + 2] - xy[2 * i], xy[2 * i + 3] - xy[2 * i + 1]
                inside &= _project(xy, plane, latitudes)
                count, at = count + max(points - 1, 0), at + 4 + 16 * points
        states[row] = UNMOVED if not inside else SAFE if count <= MOST_VERTICES and _clear(edges, count) else DOUBTFUL
