"""Writes the canonical form of simple polygons, in which no ring touches itself or another, without GEOS.

The test errs one way only: a ring that comes within rounding error of a touch is left to GEOS.
"""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from landbruget.geometry.kernels import MULTIPOLYGON, POLYGON, Box, Floats, Ints, apart, helper, kernel, uint
from landbruget.geometry.shapes import as_bytes

Bytes = NDArray[np.uint8]

HEADER_BYTES = 9
"""The byte order, the type, and the number of parts or rings."""
MAX_POINTS, MAX_RINGS = 2048, 32
"""The tests are quadratic, and beyond this GEOS's index is faster."""
BLOCK = 8
DOUBT = 1e-14
"""Thirty times the relative error that a cross product of differences can have."""
AT, FIRST, LAST, SHELL, SIZE, LOWEST, STEP, ORDER = range(8)
"""The columns of a ring: its first byte, first and last point, its polygon's first ring and number of rings, the
point and direction that it is written from, and the ring that is written in its place."""


def simple_polygons(wkb: pa.Array, decimals: int, limit: float) -> pa.Array:
    """Round polygons, as multipolygons in GEOS's normal form. A row that is not proven simple becomes null."""
    raw, offsets = as_bytes(wkb.cast(pa.large_binary()).fill_null(b""))
    out, ends = np.empty(offsets[-1] - offsets[0] + HEADER_BYTES * len(wkb), np.uint8), np.zeros_like(offsets)
    room = np.empty((MAX_RINGS, 8), np.int64), np.empty((MAX_POINTS, 2)), np.empty((MAX_POINTS // BLOCK, 5))
    _convert(raw, offsets, 10.0**decimals, limit, *room, out, ends)
    buffers = [np.packbits(np.diff(ends) > 0, bitorder="little"), ends, out]
    return pa.Array.from_buffers(pa.large_binary(), len(wkb), list(map(pa.py_buffer, buffers)))


@helper
def _members(data: Bytes, at: int, end: int, kind: int) -> int:
    """The number in a little-endian header of this kind, or 0."""
    return uint(data, at + 5) if at + HEADER_BYTES <= end and data[at] == 1 and uint(data, at + 1) == kind else 0


@helper
def _list(data: Bytes, at: int, end: int, rings: Ints) -> int:
    """The number of rings, or 0 if the row is anything but rings that there is room for. Each starts a block."""
    parts, count, first = _members(data, at, end, MULTIPOLYGON), 0, 0
    at += HEADER_BYTES if parts else 0
    for _ in range(max(parts, 1)):
        shell, size, at = count, _members(data, at, end, POLYGON), at + HEADER_BYTES
        if not 0 < size <= MAX_RINGS - count:
            return 0
        for _ in range(size):
            points, at = uint(data, at) if at + 4 <= end else 0, at + 4
            if not 4 <= points <= MAX_POINTS - first:
                return 0
            rings[count, AT], rings[count, FIRST], rings[count, LAST] = at, first, first + points - 1
            rings[count, SHELL], rings[count, SIZE] = shell, size
            at, count, first = at + 16 * points, count + 1, first + (points + BLOCK - 1) // BLOCK * BLOCK
    return count if at == end else 0


@helper
def _is_lower(xy: Floats, a: int, b: int) -> bool:
    return xy[a, 0] < xy[b, 0] or (xy[a, 0] == xy[b, 0] and xy[a, 1] < xy[b, 1])


@helper
def _side(xy: Floats, a: int, b: int, point: int) -> int:
    """1 to the left of the line from a to b, -1 to its right, and 0 on it or in doubt."""
    left = (xy[b, 0] - xy[a, 0]) * (xy[point, 1] - xy[a, 1])
    right = (xy[b, 1] - xy[a, 1]) * (xy[point, 0] - xy[a, 0])
    doubt = DOUBT * (abs(left) + abs(right))
    return 1 if left - right > doubt else -1 if right - left > doubt else 0


@helper
def _box(xy: Floats, edge: int) -> Box:
    x, y, next_x, next_y = xy[edge, 0], xy[edge, 1], xy[edge + 1, 0], xy[edge + 1, 1]
    return min(x, next_x), min(y, next_y), max(x, next_x), max(y, next_y)


@helper
def _load(data: Bytes, rings: Ints, ring: int, scale: float, limit: float, xy: Floats) -> bool:
    """Round a ring into `xy`, and find where and which way it is to be written. False if that is in doubt."""
    at, first, last = rings[ring, AT], rings[ring, FIRST], rings[ring, LAST]
    values, lowest = data[at : at + 16 * (last - first + 1)].view(np.float64), first
    sound = values[0] == values[-2] and values[1] == values[-1]
    for i in range(first, last + 1):
        x = xy[i, 0] = np.rint(values[2 * (i - first)] * scale) / scale + 0.0
        y = xy[i, 1] = np.rint(values[2 * (i - first) + 1] * scale) / scale + 0.0
        sound &= (abs(x) <= limit) & (abs(y) <= limit)
        if _is_lower(xy, i, lowest):
            lowest = i
    if not sound:
        return False
    # A ring is convex at its lowest point, so the turn there is the whole ring's.
    turn = _side(xy, lowest + 1, lowest, lowest - 1 if lowest > first else last - 1)
    rings[ring, LOWEST], rings[ring, STEP] = lowest, turn if rings[ring, SHELL] == ring else -turn
    return turn != 0


@helper
def _touches(xy: Floats, first: int, last: int, blocks: Floats) -> bool:
    """True if a ring touches itself.

    Each edge of a ring against all before it. A block has the box of its edges, and then where they end.
    """
    blocks[last // BLOCK, 4] = 0  # It may hold the closing point alone.
    for i in range(first, last):
        before = i - 1 if i > first else last - 1
        onward = (xy[i, 0] - xy[before, 0]) * (xy[i + 1, 0] - xy[i, 0])
        onward += (xy[i, 1] - xy[before, 1]) * (xy[i + 1, 1] - xy[i, 1])
        if onward <= 0 and _side(xy, before, i, i + 1) == 0:  # a spike or a repeated point
            return True
        box, own = _box(xy, i), i // BLOCK
        for block in range((i + BLOCK - 2) // BLOCK):
            if apart(blocks, block, box):
                continue
            start = block * BLOCK + (i == last - 1 and block * BLOCK == first)
            for j in range(start, min(int(blocks[block, 4]), i - 1)):
                west, south, east, north = _box(xy, j)
                if not (
                    (box[0] > east) | (box[2] < west) | (box[1] > north) | (box[3] < south)
                    or _side(xy, i, i + 1, j) * _side(xy, i, i + 1, j + 1) > 0
                    or _side(xy, j, j + 1, i) * _side(xy, j, j + 1, i + 1) > 0
                ):
                    return True
        for axis, (low, high) in enumerate(((box[0], box[2]), (box[1], box[3]))):
            blocks[own, axis] = min(low, blocks[own, axis]) if i % BLOCK else low
            blocks[own, axis + 2] = max(high, blocks[own, axis + 2]) if i % BLOCK else high
        blocks[own, 4] = i + 1
    return False


@helper
def _is_nested_right(xy: Floats, rings: Ints, ring: int, other: int) -> bool:
    """True if two rings nest as they should.

    A hole must lie in its shell, and no ring in any other. Since they do not touch, one point tells.
    """
    point, inside = rings[ring, FIRST], False
    for i in range(rings[other, FIRST], rings[other, LAST]):
        if (xy[i, 1] > xy[point, 1]) != (xy[i + 1, 1] > xy[point, 1]):
            side = _side(xy, i, i + 1, point)
            if side == 0:
                return False
            inside ^= (side > 0) == (xy[i + 1, 1] > xy[i, 1])
    return inside == (rings[ring, SHELL] == other)


@helper
def _precedes(xy: Floats, rings: Ints, a: int, b: int) -> bool:
    """True if ring `a` comes before `b`.

    GEOS puts polygons, and the holes of each, in falling order of their number of points and then of the first.
    """
    if rings[a, SHELL] != rings[b, SHELL]:
        a, b = rings[a, SHELL], rings[b, SHELL]
    elif rings[a, SHELL] == a or rings[b, SHELL] == b:
        return a < b
    more = (rings[a, LAST] - rings[a, FIRST]) - (rings[b, LAST] - rings[b, FIRST])
    return more > 0 or (more == 0 and _is_lower(xy, rings[b, LOWEST], rings[a, LOWEST]))


@helper
def _put(out: Bytes, at: int, number: int) -> int:
    for i in range(4):
        out[at + i] = number >> 8 * i & 0xFF
    return at + 4


@helper
def _put_header(out: Bytes, at: int, kind: int, members: int) -> int:
    out[at] = 1
    return _put(out, _put(out, at + 1, kind), members)


@helper
def _write(xy: Floats, rings: Ints, count: int, out: Bytes, start: int) -> int:
    at, parts = start + HEADER_BYTES, 0
    for ring in rings[:count, ORDER]:
        if rings[ring, SHELL] == ring:
            at, parts = _put_header(out, at, POLYGON, rings[ring, SIZE]), parts + 1
        first, last, point, step = rings[ring, FIRST], rings[ring, LAST], rings[ring, LOWEST], rings[ring, STEP]
        at = _put(out, at, last - first + 1)
        written = out[at : at + 16 * (last - first + 1)].view(np.float64)
        for i in range(last - first + 1):
            written[2 * i], written[2 * i + 1] = xy[point, 0], xy[point, 1]
            point += step
            point = first if point == last else last - 1 if point < first else point
        at += 8 * len(written)
    _put_header(out, start, MULTIPOLYGON, parts)
    return at


@kernel
def _convert(
    data: Bytes,
    offsets: Ints,
    scale: float,
    limit: float,
    rings: Ints,
    xy: Floats,
    blocks: Floats,
    out: Bytes,
    ends: Ints,
) -> None:
    for row in range(len(offsets) - 1):
        count = _list(data, offsets[row], offsets[row + 1], rings)
        sound = count > 0
        for ring in range(count):
            sound = sound and _load(data, rings, ring, scale, limit, xy)
            sound = sound and not _touches(xy, rings[ring, FIRST], rings[ring, LAST], blocks)
        for ring in range(count if sound else 0):
            place = 0
            for other in range(count):
                if other != ring:
                    sound = sound and _is_nested_right(xy, rings, ring, other)
                    place += _precedes(xy, rings, other, ring)
            rings[place, ORDER] = ring
        ends[row + 1] = _write(xy, rings, count, out, ends[row]) if sound else ends[row]
