"""Most outlines are one ring that is plainly valid. Those get their canonical form here, without GEOS.

The test errs one way only: a ring that comes within rounding error of touching itself is left to GEOS.
"""

from typing import Any

import numpy as np
import pyarrow as pa
from numba import njit
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

HEADER = np.frombuffer(bytes.fromhex("01 06000000 01000000 01 03000000 01000000"), np.uint8)
"""A multipolygon of one polygon of one ring. The number of points follows."""
MULTI_BYTES, POINTS_AT = 9, len(HEADER) + 4
MAX_POINTS = 2048
"""The test is quadratic, and beyond this GEOS's index is faster."""
BLOCK = 8
DOUBT = 1e-14
"""Thirty times the relative error that a cross product of differences can have."""

OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
helper = njit(**OPTIONS, no_cpython_wrapper=True, forceinline=True)  # type: ignore[call-overload]


def simple_polygons(wkb: pa.Array, decimals: int, limit: float) -> pa.Array:
    """Rounded, as multipolygons in GEOS's normal form. Null for every row that is not proven to be so simple."""
    wkb = wkb.cast(pa.large_binary()).fill_null(b"")
    _, offset_buffer, data = wkb.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64)[wkb.offset :][: len(wkb) + 1].copy()
    raw = np.frombuffer(data or b"", np.uint8)
    raw.flags.writeable = False  # Numba would compile once for each kind of buffer.
    out, ends = np.empty(offsets[-1] - offsets[0] + MULTI_BYTES * len(wkb), np.uint8), np.zeros_like(offsets)
    room = np.empty((MAX_POINTS, 2)), np.empty((MAX_POINTS // BLOCK, 4))
    _convert(raw, offsets, 10.0**decimals, limit, *room, out, ends)
    buffers = [np.packbits(np.diff(ends) > 0, bitorder="little"), ends, out]
    return pa.Array.from_buffers(pa.large_binary(), len(wkb), list(map(pa.py_buffer, buffers)))


@helper
def _count(data: Bytes, start: int, end: int) -> int:
    """The number of points, if the row is nothing but one ring. They are then its last bytes. Else 0."""
    if end - start < POINTS_AT:
        return 0
    skipped = 0 if data[start + 1] == HEADER[1] else MULTI_BYTES
    for i in range(skipped, len(HEADER)):
        if data[start + i - skipped] != HEADER[i]:
            return 0
    at = start + POINTS_AT - skipped
    count = data[at - 4] + data[at - 3] * 0x100 + data[at - 2] * 0x10000 + data[at - 1] * 0x1000000
    return count if 4 <= count <= MAX_POINTS and at + 16 * count == end else 0


@helper
def _side(xy: Floats, a: int, b: int, point: int) -> int:
    """1 to the left of the line from a to b, -1 to its right, and 0 on it or in doubt."""
    left = (xy[b, 0] - xy[a, 0]) * (xy[point, 1] - xy[a, 1])
    right = (xy[b, 1] - xy[a, 1]) * (xy[point, 0] - xy[a, 0])
    doubt = DOUBT * (abs(left) + abs(right))
    return 1 if left - right > doubt else -1 if right - left > doubt else 0


@helper
def _box(xy: Floats, edge: int) -> tuple[float, float, float, float]:
    x, y, next_x, next_y = xy[edge, 0], xy[edge, 1], xy[edge + 1, 0], xy[edge + 1, 1]
    return min(x, next_x), min(y, next_y), max(x, next_x), max(y, next_y)


@helper
def _apart(a: tuple[float, ...], b: tuple[float, ...]) -> bool:
    return (a[0] > b[2]) | (a[2] < b[0]) | (a[1] > b[3]) | (a[3] < b[1])


@helper
def _is_simple(xy: Floats, edges: int, boxes: Floats) -> bool:
    """Each edge against those before it, passing over blocks of them whose box it misses."""
    for i in range(edges):
        before = i - 1 if i else edges - 1
        onward = (xy[i, 0] - xy[before, 0]) * (xy[i + 1, 0] - xy[i, 0])
        onward += (xy[i, 1] - xy[before, 1]) * (xy[i + 1, 1] - xy[i, 1])
        if onward <= 0 and _side(xy, before, i, i + 1) == 0:  # a spike or a repeated point
            return False
        box, own = _box(xy, i), i // BLOCK
        for block in range((i + BLOCK - 2) // BLOCK):
            if _apart(box, (boxes[block, 0], boxes[block, 1], boxes[block, 2], boxes[block, 3])):
                continue
            for j in range(max(block * BLOCK, 1 if i == edges - 1 else 0), min(block * BLOCK + BLOCK, i - 1)):
                if not (
                    _apart(box, _box(xy, j))
                    or _side(xy, i, i + 1, j) * _side(xy, i, i + 1, j + 1) > 0
                    or _side(xy, j, j + 1, i) * _side(xy, j, j + 1, i + 1) > 0
                ):
                    return False
        for axis, (low, high) in enumerate(((box[0], box[2]), (box[1], box[3]))):
            boxes[own, axis] = min(low, boxes[own, axis]) if i % BLOCK else low
            boxes[own, axis + 2] = max(high, boxes[own, axis + 2]) if i % BLOCK else high
    return True


@njit(**OPTIONS, cache=True, nogil=True)
def _convert(
    data: Bytes, offsets: Ints, scale: float, limit: float, xy: Floats, boxes: Floats, out: Bytes, ends: Ints
) -> None:
    for row in range(len(offsets) - 1):
        at = ends[row + 1] = ends[row]
        end = offsets[row + 1]
        count = _count(data, offsets[row], end)
        values, edges, lowest = data[end - 16 * count : end].view(np.float64), count - 1, 0
        sound = count > 0 and values[0] == values[2 * edges] and values[1] == values[2 * edges + 1]
        for i in range(count):
            x = xy[i, 0] = np.rint(values[2 * i] * scale) / scale + 0.0
            y = xy[i, 1] = np.rint(values[2 * i + 1] * scale) / scale + 0.0
            sound &= (abs(x) <= limit) & (abs(y) <= limit)
            if x < xy[lowest, 0] or (x == xy[lowest, 0] and y < xy[lowest, 1]):
                lowest = i
        if not sound or not _is_simple(xy, edges, boxes):
            continue
        # A ring is convex at its lowest point, so the turn there is the whole ring's.
        before = lowest - 1 if lowest else edges - 1
        step = _side(xy, lowest + 1, lowest, before)
        if step == 0:
            continue
        for i in range(POINTS_AT):
            out[at + i] = HEADER[i] if i < len(HEADER) else data[end - 16 * count - POINTS_AT + i]
        ends[row + 1] = at + POINTS_AT + 16 * count
        written, point = out[at + POINTS_AT : ends[row + 1]].view(np.float64), lowest
        for i in range(count):
            written[2 * i], written[2 * i + 1] = xy[point, 0], xy[point, 1]
            point += step
            point = 0 if point == edges else edges - 1 if point < 0 else point
