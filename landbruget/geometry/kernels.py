"""The compiled loops. They share a file because Numba's cache notices changes to the caller's file only.

None of them allocates or sorts through NumPy, which would multiply the time of the first compilation.
A box is west, south, east, north. The signs of the edges above a point add up to the polygons that hold it.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Box = tuple[float, float, float, float]

POLYGON, MULTIPOLYGON = 3, 6
FAN_BITS = 3
FAN = 1 << FAN_BITS
BOUND, WITHIN = -1, -2
"""The roles in a sweep, beside that of a zone, which is the number of its output row."""
X0, Y0, X1, SLOPE, SIGN, MEMBER, LEFT, RIGHT = range(8)
"""The columns of an edge. The last two are its heights at the sides of the current slab."""
AREA, INSIDE, REPEATED, UNCOVERED = range(4)
"""The columns of a sweep's output."""

COMPILE: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
INNER: dict[str, Any] = {**COMPILE, "no_cpython_wrapper": True}
kernel = njit(cache=True, nogil=True, **COMPILE)
helper = njit(forceinline=True, **INNER)


class Shapes(NamedTuple):
    """Polygons as flat arrays. Feature `f` has the rings `first[f]` up to `first[f + 1]`."""

    xy: Floats
    blocks: Floats
    """The pyramid over `xy`."""
    starts: Ints
    signs: Floats
    """For each ring, 1 or -1: what makes a shell run clockwise and a hole the other way."""
    ring_boxes: Floats
    first: Ints
    boxes: Floats
    areas: Floats


@helper
def _uint(data: NDArray[np.uint8], at: int) -> int:
    return data[at] + data[at + 1] * 0x100 + data[at + 2] * 0x10000 + data[at + 3] * 0x1000000


@helper
def _grow(boxes: Floats, i: int, west: float, south: float, east: float, north: float) -> None:
    boxes[i, 0], boxes[i, 1] = min(boxes[i, 0], west), min(boxes[i, 1], south)
    boxes[i, 2], boxes[i, 3] = max(boxes[i, 2], east), max(boxes[i, 3], north)


@helper
def _apart(boxes: Floats, i: int, box: Box) -> bool:
    return (boxes[i, 0] > box[2]) | (boxes[i, 2] < box[0]) | (boxes[i, 1] > box[3]) | (boxes[i, 3] < box[1])


@helper
def _box(boxes: Floats, i: int) -> Box:
    return boxes[i, 0], boxes[i, 1], boxes[i, 2], boxes[i, 3]


@kernel
def parse(data: NDArray[np.uint8], offsets: Ints, out: Shapes) -> int:
    """Fill `out` from little-endian WKB, but not `xy` if it has no room. Gives the first bad row, or -1."""
    xy, starts, first, keep = out.xy, out.starts, out.first, len(out.xy) > 0
    ring = starts[0] = first[0] = 0
    for feature in range(len(offsets) - 1):
        at, end, parts = offsets[feature], offsets[feature + 1], 1
        if at + 9 <= end and _uint(data, at + 1) == MULTIPOLYGON:
            parts, at = _uint(data, at + 5), at + 9
        for _ in range(parts):
            if at + 9 > end or _uint(data, at + 1) != POLYGON:
                return feature
            rings, at = _uint(data, at + 5), at + 9
            for number in range(rings):
                count = _uint(data, at) if at + 4 <= end else 0
                if count < 4 or at + 4 + 16 * count > end:
                    return feature
                values, at = data[at + 4 : at + 4 + 16 * count].view(np.float64), at + 4 + 16 * count
                west = east = x = values[0]
                south = north = y = values[1]
                twice, start = 0.0, starts[ring]
                for i in range(count):
                    twice += (values[2 * i] - x) * ((values[2 * i + 1] - values[1]) + (y - values[1]))
                    x, y = values[2 * i], values[2 * i + 1]
                    west, south, east, north = min(west, x), min(south, y), max(east, x), max(north, y)
                    if keep:
                        xy[start + i, 0], xy[start + i, 1] = x, y
                out.signs[ring] = sign = 1.0 if (twice > 0) == (number == 0) else -1.0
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
    """Boxes round each 8 items, then round each 8 of those, and so on. Items are boxes or a path's points."""
    count, high = len(items), items.shape[1] - 2
    for block in range(count >> FAN_BITS):
        # A block of a path also holds the end of its last edge.
        for i in range(block * FAN, min(count, block * FAN + FAN + (high == 0))):
            _grow(blocks, block, items[i, 0], items[i, 1], items[i, high], items[i, high + 1])
    level, count = 0, count >> FAN_BITS
    while count >= FAN:
        for i in range(count >> FAN_BITS << FAN_BITS):
            west, south, east, north = _box(blocks, level + i)
            _grow(blocks, level + count + (i >> FAN_BITS), west, south, east, north)
        level, count = level + count, count >> FAN_BITS


@helper
def _leap(blocks: Floats, count: int, i: int, end: int, box: Box) -> int:
    """How many of the `count` items can be passed over from `i`, as all lie to one side of the box."""
    step, level, bits = 0, 0, FAN_BITS
    while i & ((1 << bits) - 1) == 0 and i + (1 << bits) <= end and _apart(blocks, level + (i >> bits), box):
        step, level, bits = 1 << bits, level + (count >> bits), bits + FAN_BITS
    return step


@kernel
def search(boxes: Floats, blocks: Floats, after: Ints, queries: Floats, found: Ints) -> int:
    """Note `item << 32 | query` for boxes that meet, going on from `after[item]`. Gives their number."""
    total, count = 0, len(boxes)
    for query in range(len(queries)):
        box, i = _box(queries, query), 0
        while i < count:
            # From the top down, the largest block that starts here and misses the box.
            level, bits = 0, FAN_BITS
            while i & ((FAN << bits) - 1) == 0 and i + (FAN << bits) <= count:
                level, bits = level + (count >> bits), bits + FAN_BITS
            if i & (FAN - 1) or i + FAN > count:
                bits = 0
            while bits and not _apart(blocks, level + (i >> bits), box):
                bits -= FAN_BITS
                level -= count >> bits
            if bits or _apart(boxes, i, box):
                i += 1 << bits
                continue
            if total < len(found):
                found[total] = i << 32 | query
            total, i = total + 1, after[i]
    return total


@helper
def _add_edge(edges: Floats, n: int, xa: float, ya: float, xb: float, yb: float, sign: float, width: float) -> int:
    if xa > xb:
        xa, ya, xb, yb, sign = xb, yb, xa, ya, -sign
    x0, x1 = max(xa, 0.0), min(xb, width)
    if x0 >= x1:
        return n
    slope = (yb - ya) / (xb - xa)
    edges[n, X0], edges[n, Y0], edges[n, X1] = x0, ya + slope * (x0 - xa), x1
    edges[n, SLOPE], edges[n, SIGN] = slope, sign
    return n + 1


@njit(**INNER)
def _clip(xy: Floats, blocks: Floats, i: int, end: int, sign: float, box: Box, edges: Floats, n: int) -> int:
    """Append what matters of a ring inside the box, measured from the box's corner.

    Edges beside or below the box are above none of its points. A stretch that passes over the box is
    above all of them whatever its course, so one edge along the top stands for it.
    """
    west, south, east, north = box
    width, height, lid_from, lid_to = east - west, north - south, 0.0, 0.0
    while i < end:
        step = _leap(blocks, len(xy), i, end, box)
        j = i + max(step, 1)
        xa, ya, xb, yb = xy[i, 0] - west, xy[i, 1] - south, xy[j, 0] - west, xy[j, 1] - south
        i = j
        if max(xa, xb) <= 0 or min(xa, xb) >= width or max(ya, yb) < 0:
            continue
        if min(ya, yb) < height:
            n = _add_edge(edges, n, xa, ya, xb, yb, sign, width)
            continue
        xa = min(max(xa, 0.0), width)
        if xa != lid_to:
            n, lid_from = _add_edge(edges, n, lid_from, height, lid_to, height, sign, width), xa
        lid_to = min(max(xb, 0.0), width)
    return _add_edge(edges, n, lid_from, height, lid_to, height, sign, width)


@kernel
def integrate(shapes: Shapes, features: Ints, rings: Ints, edges: Floats, out: Floats) -> None:
    """The area that each feature shares with its ring, negative for a hole.

    It is the sum of `s(e) s(f) ∫ min(y_e - y_f, 0) dx` over the edges of the two that share an x interval.
    """
    xy, blocks, starts, signs = shapes.xy, shapes.blocks, shapes.starts, shapes.signs
    for pair in range(len(out)):
        feature, ring = features[pair], rings[pair]
        west, south, east, north = box = _box(shapes.boxes, feature)
        n = _clip(xy, blocks, starts[ring], starts[ring + 1] - 1, signs[ring], box, edges, np.int64(0))
        if (
            n == 1
            and edges[0, Y0] == north - south
            and edges[0, SLOPE] == 0
            and edges[0, X1] - edges[0, X0] == east - west
        ):
            out[pair] = edges[0, SIGN] * shapes.areas[feature]  # The ring surrounds the whole box.
            continue
        total = 0.0
        for f in range(n):
            x0, y0, x1, slope = edges[f, X0], edges[f, Y0], edges[f, X1], edges[f, SLOPE]
            strip = (west + x0 - 1e-6, -np.inf, west + x1 + 1e-6, np.inf)
            for own in range(shapes.first[feature], shapes.first[feature + 1]):
                i, end, part = starts[own], starts[own + 1] - 1, 0.0
                while i < end:
                    step = _leap(blocks, len(xy), i, end, strip)
                    if step == 0:
                        xa, xb = xy[i, 0] - west, xy[i + 1, 0] - west
                        left, right = max(min(xa, xb), x0), min(max(xa, xb), x1)
                        if left < right:
                            ya, rise = xy[i, 1] - south, (xy[i + 1, 1] - xy[i, 1]) / (xb - xa)
                            a = ya + rise * (left - xa) - (y0 + slope * (left - x0))
                            b = ya + rise * (right - xa) - (y0 + slope * (right - x0))
                            low, high = min(min(a, b), 0.0), max(a, b)
                            twice = low + high if high <= 0 else low * low / (low - high)
                            part += twice * (right - left if xa < xb else left - right)
                    i += max(step, 1)
                total += part * signs[own] * edges[f, SIGN]
        out[pair] = total / 2


@helper
def _sort_by_start(edges: Floats, n: int, order: Ints) -> None:
    """Shell's sort."""
    for i in range(n):
        order[i] = i
    gap = n
    while gap > 1:
        gap = gap * 3 // 10 | 1
        for i in range(gap, n):
            edge, j = order[i], i
            while j >= gap and edges[order[j - gap], X0] > edges[edge, X0]:
                order[j], j = order[j - gap], j - gap
            order[j] = edge


@helper
def _slab(edges: Floats, active: Ints, count: int, left: float, right: float, noise: float) -> float:
    """Sort the active edges from the top down. Gives a right side before which none of them cross."""
    while True:
        for i in range(count):
            edge, j = active[i], i
            a = edges[edge, LEFT] = edges[edge, Y0] + edges[edge, SLOPE] * (left - edges[edge, X0])
            b = edges[edge, RIGHT] = edges[edge, Y0] + edges[edge, SLOPE] * (right - edges[edge, X0])
            while j and edges[active[j - 1], LEFT] + edges[active[j - 1], RIGHT] < a + b:
                active[j], j = active[j - 1], j - 1
            active[j] = edge
        nearest = right
        for i in range(1, count):
            a = edges[active[i - 1], LEFT] - edges[active[i], LEFT]
            b = edges[active[i - 1], RIGHT] - edges[active[i], RIGHT]
            if min(a, b) < -noise:
                crossing = left + (right - left) * a / (a - b)
                if left + noise < crossing < right - noise:
                    nearest = min(nearest, crossing)
        if nearest == right:
            return right
        right = nearest


@kernel
def sweep(
    shapes: Shapes,
    jobs: Ints,
    features: Ints,
    roles: Ints,
    edges: Floats,
    work: Ints,
    out: Floats,
    shares: Floats,
) -> None:
    """Measure unions, by cutting each job's polygons into trapezoids and counting what covers each.

    Job `j` has the members `jobs[j]` up to `jobs[j + 1]`: first its bounds, the base feature leading, and
    last its zones in order of precedence. Land inside all bounds goes to the first row of `out` that covers
    it, and to the `shares` of every member that does. No outline is built, so shared edges need no care.
    """
    xy, blocks, starts, order, active, depth = (
        shapes.xy,
        shapes.blocks,
        shapes.starts,
        work[0],
        work[1],
        work[2],
    )
    for job in range(len(jobs) - 1):
        box, n, bounds = _box(shapes.boxes, features[jobs[job]]), np.int64(0), 0
        first_row = last_row = roles[jobs[job + 1] - 1]
        for member in range(jobs[job], jobs[job + 1]):
            before, bounds = n, bounds + (roles[member] == BOUND)
            if 0 <= roles[member] < first_row:
                first_row = roles[member]
            for ring in range(shapes.first[features[member]], shapes.first[features[member] + 1]):
                if not _apart(shapes.ring_boxes, ring, box):
                    n = _clip(xy, blocks, starts[ring], starts[ring + 1] - 1, shapes.signs[ring], box, edges, n)
            for edge in range(before, n):
                edges[edge, MEMBER] = member
        _sort_by_start(edges, n, order)
        left, width, taken, count = 0.0, box[2] - box[0], 0, 0
        while left < width:
            while taken < n and edges[order[taken], X0] <= left:
                active[count], count, taken = order[taken], count + 1, taken + 1
            right, kept = edges[order[taken], X0] if taken < n else width, 0
            for i in range(count):
                if edges[active[i], X1] > left:
                    right, active[kept], kept = min(right, edges[active[i], X1]), active[i], kept + 1
            count = kept
            right = _slab(edges, active, count, left, right, 1e-12 * (width + box[3] - box[1]))
            for row in range(first_row, last_row + 1):
                depth[row] = 0
            bounded, within, passed = 0, 0, 0.0
            for i in range(count):
                edge = active[i]
                if bounded == bounds:
                    above, row = active[i - 1], first_row
                    area = (edges[above, LEFT] - edges[edge, LEFT]) + (edges[above, RIGHT] - edges[edge, RIGHT])
                    area *= (right - left) / 2
                    passed += area
                    while row <= last_row and depth[row] <= 0:
                        row += 1
                    if row > last_row:
                        out[first_row, UNCOVERED] += area
                    else:
                        out[row, AREA] += area
                        out[row, INSIDE] += area * (within > 0)
                        out[row, REPEATED] += area * (depth[row] - 1)
                member, sign = int(edges[edge, MEMBER]), int(edges[edge, SIGN])
                shares[member] -= sign * passed
                if roles[member] == BOUND:
                    bounded += sign
                elif roles[member] == WITHIN:
                    within += sign
                else:
                    depth[roles[member]] += sign
            for i in range(count):
                shares[int(edges[active[i], MEMBER])] += edges[active[i], SIGN] * passed
            left = right
