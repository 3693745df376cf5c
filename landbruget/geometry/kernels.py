"""What the compiled loops share: shapes as flat arrays, and boxes, which are west, south, east, north.

Numba's cache notices changes to the caller's file only: after editing a helper, touch the files that import it.
No loop sorts through NumPy, which would multiply the time of the first compilation.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Box = tuple[float, float, float, float]

POINT, POLYGON, MULTIPOLYGON = 1, 3, 6
"""Types of WKB. Lines come between the first two, and those from 4 to 6 have several parts."""
FAN_BITS = 3
FAN = 1 << FAN_BITS

COMPILE: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
"""Without Numba's runtime nothing can allocate, and no call stops to count references to its arrays."""
INNER: dict[str, Any] = {**COMPILE, "no_cpython_wrapper": True}
kernel = njit(cache=True, nogil=True, **COMPILE)
helper = njit(forceinline=True, **INNER)


class Shapes(NamedTuple):
    """Shapes as flat arrays. Feature `f` has the rings `first[f]` up to `first[f + 1]`, be they lines or points."""

    xy: Floats
    blocks: Floats
    """The pyramid over `xy`."""
    starts: Ints
    signs: Floats
    """For each ring, 1 or -1: what makes a shell run clockwise and a hole the other way. 0 for a line or point."""
    ring_boxes: Floats
    ring_blocks: Floats
    """The pyramid over `ring_boxes`."""
    first: Ints
    boxes: Floats
    areas: Floats


@helper
def uint(data: NDArray[np.uint8], at: int) -> int:
    """Read a little-endian 32-bit integer."""
    return data[at] + data[at + 1] * 0x100 + data[at + 2] * 0x10000 + data[at + 3] * 0x1000000


@helper
def _grow(boxes: Floats, i: int, west: float, south: float, east: float, north: float) -> None:
    boxes[i, 0], boxes[i, 1] = min(boxes[i, 0], west), min(boxes[i, 1], south)
    boxes[i, 2], boxes[i, 3] = max(boxes[i, 2], east), max(boxes[i, 3], north)


@helper
def apart(boxes: Floats, i: int, box: Box) -> bool:
    """True if box `i` does not meet `box`."""
    return (boxes[i, 0] > box[2]) | (boxes[i, 2] < box[0]) | (boxes[i, 1] > box[3]) | (boxes[i, 3] < box[1])


@helper
def box_of(boxes: Floats, i: int) -> Box:
    return boxes[i, 0], boxes[i, 1], boxes[i, 2], boxes[i, 3]


@kernel
def parse(data: NDArray[np.uint8], offsets: Ints, lowest: int, out: Shapes) -> int:
    """Fill `out` from little-endian WKB, but not `xy` if it has no room. Gives the first bad row, or -1.

    A row of a type below `lowest` is bad.
    """
    xy, starts, first, keep = out.xy, out.starts, out.first, len(out.xy) > 0
    ring = starts[0] = first[0] = 0
    for feature in range(len(offsets) - 1):
        at, end, parts = offsets[feature], offsets[feature + 1], 1
        if at + 9 <= end and POLYGON < uint(data, at + 1) <= MULTIPOLYGON:
            parts, at = uint(data, at + 5), at + 9
        for _ in range(parts):
            kind = uint(data, at + 1) if at + 9 <= end else 0
            if not lowest <= kind <= POLYGON:
                return feature
            rings, at = (uint(data, at + 5), at + 9) if kind == POLYGON else (1, at + 5)
            for number in range(rings):
                count, at = (1, at) if kind == POINT else (uint(data, at) if at + 4 <= end else 0, at + 4)
                if count < kind + (kind == POLYGON) or at + 16 * count > end:
                    return feature
                values, at = data[at : at + 16 * count].view(np.float64), at + 16 * count
                west = east = x = values[0]
                south = north = y = values[1]
                twice, start = 0.0, starts[ring]
                for i in range(count):
                    twice += (values[2 * i] - x) * ((values[2 * i + 1] - values[1]) + (y - values[1]))
                    x, y = values[2 * i], values[2 * i + 1]
                    west, south, east, north = min(west, x), min(south, y), max(east, x), max(north, y)
                    if keep:
                        xy[start + i, 0], xy[start + i, 1] = x, y
                out.signs[ring] = sign = (1.0 if (twice > 0) == (number == 0) else -1.0) * (kind == POLYGON)
                out.areas[feature] += sign * twice / 2
                boxes = out.ring_boxes
                boxes[ring, 0], boxes[ring, 1], boxes[ring, 2], boxes[ring, 3] = west, south, east, north
                _grow(out.boxes, feature, west, south, east, north)
                ring += 1
                starts[ring] = start + count
        first[feature + 1] = ring
    return -1


@kernel
def pyramid(items: Floats, blocks: Floats) -> None:
    """Build boxes round each 8 items, then round each 8 of those, and so on. Items are boxes or a path's points."""
    count, high = len(items), items.shape[1] - 2
    for block in range(count >> FAN_BITS):
        # A block of a path also holds the end of its last edge.
        for i in range(block * FAN, min(count, block * FAN + FAN + (high == 0))):
            _grow(blocks, block, items[i, 0], items[i, 1], items[i, high], items[i, high + 1])
    level, count = 0, count >> FAN_BITS
    while count >= FAN:
        for i in range(count >> FAN_BITS << FAN_BITS):
            west, south, east, north = box_of(blocks, level + i)
            _grow(blocks, level + count + (i >> FAN_BITS), west, south, east, north)
        level, count = level + count, count >> FAN_BITS


@helper
def leap(blocks: Floats, count: int, i: int, end: int, box: Box) -> int:
    """How many edges from point `i` can be taken as one, since all lie to one side of the box."""
    step, level, bits = 1, 0, FAN_BITS
    while i & ((1 << bits) - 1) == 0 and i + (1 << bits) <= end and apart(blocks, level + (i >> bits), box):
        step, level, bits = 1 << bits, level + (count >> bits), bits + FAN_BITS
    return step


@kernel
def search(boxes: Floats, blocks: Floats, after: Ints, queries: Floats, found: Ints) -> int:
    """Note `item << 32 | query` for boxes that meet, going on from `after[item]`. Gives their number."""
    total, count = 0, len(boxes)
    for query in range(len(queries)):
        box, i = box_of(queries, query), 0
        while i < count:
            # From the top down, the largest block that starts here and misses the box.
            level, bits = 0, FAN_BITS
            while i & ((FAN << bits) - 1) == 0 and i + (FAN << bits) <= count:
                level, bits = level + (count >> bits), bits + FAN_BITS
            if i & (FAN - 1) or i + FAN > count:
                bits = 0
            while bits and not apart(blocks, level + (i >> bits), box):
                bits -= FAN_BITS
                level -= count >> bits
            if bits or apart(boxes, i, box):
                i += 1 << bits
                continue
            if total < len(found):
                found[total] = i << 32 | query
            total, i = total + 1, after[i]
    return total


@kernel
def by_item(found: Ints, starts: Ints, items: Ints, queries: Ints) -> None:
    """Sort what `search` found by counting, and split it. `starts` is zeros, one more than there are items."""
    for hit in found:
        starts[(hit >> 32) + 1] += 1
    for item in range(1, len(starts)):
        starts[item] += starts[item - 1]
    for hit in found:
        item = hit >> 32
        items[starts[item]], queries[starts[item]] = item, hit & 0xFFFFFFFF
        starts[item] += 1


@kernel
def hilbert(cells: NDArray[np.int32], side: int, out: Ints) -> None:
    """Compute each cell's distance along the Hilbert curve through a square with so many cells to a side."""
    for i in range(len(out)):
        x, y, distance, half = np.int64(cells[i, 0]), np.int64(cells[i, 1]), np.int64(0), side >> 1
        while half:
            right, up = np.int64((x & half) > 0), np.int64((y & half) > 0)
            distance, flip = distance * 4 + ((3 * right) ^ up), -(right & (1 - up))
            x, y = (x, y) if up else (y ^ flip, x ^ flip)
            half >>= 1
        out[i] = distance
