"""The compiled loops. Numba's cache notices changes to the caller's file only: edit a helper, touch `distances.py`.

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

POINT, POLYGON, MULTIPOLYGON = 1, 3, 6
"""Types of WKB. Lines come between the first two, and those from 4 to 6 have several parts."""
FAN_BITS = 3
FAN = 1 << FAN_BITS
BASE, PIECE, WITHIN = -1, -2, -3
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
    """Shapes as flat arrays. Feature `f` has the rings `first[f]` up to `first[f + 1]`, be they lines or points."""

    xy: Floats
    blocks: Floats
    """The pyramid over `xy`."""
    starts: Ints
    signs: Floats
    """For each ring, 1 or -1: what makes a shell run clockwise and a hole the other way. 0 for a line or point."""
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
def apart(boxes: Floats, i: int, box: Box) -> bool:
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
        if at + 9 <= end and POLYGON < _uint(data, at + 1) <= MULTIPOLYGON:
            parts, at = _uint(data, at + 5), at + 9
        for _ in range(parts):
            kind = _uint(data, at + 1) if at + 9 <= end else 0
            if not lowest <= kind <= POLYGON:
                return feature
            rings, at = (_uint(data, at + 5), at + 9) if kind == POLYGON else (1, at + 5)
            for number in range(rings):
                count, at = (1, at) if kind == POINT else (_uint(data, at) if at + 4 <= end else 0, at + 4)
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
    """Boxes round each 8 items, then round each 8 of those, and so on. Items are boxes or a path's points."""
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
def _clip(shapes: Shapes, ring: int, box: Box, edges: Floats, n: int) -> int:
    """Append what matters of a ring inside the box, measured from the box's corner.

    Edges beside or below the box are above none of its points. A stretch that passes over the box is
    above all of them whatever its course, so one edge along the top stands for it. Outside the box,
    the signs then add up to nonsense.
    """
    xy, sign, i, end = shapes.xy, shapes.signs[ring], shapes.starts[ring], shapes.starts[ring + 1] - 1
    west, south, east, north = box
    width, height, lid_from, lid_to = east - west, north - south, 0.0, 0.0
    while i < end:
        j = i + leap(shapes.blocks, len(xy), i, end, box)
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


@helper
def _index(edges: Floats, n: int, width: float, ends: Ints, entries: Ints) -> float:
    """List the edges that reach each of some equal strips, in `entries[ends[s]:ends[s + 1]]`.

    Gives the strips in a metre, chosen so that there are at most three entries for an edge.
    """
    span = width
    for e in range(n):
        span += edges[e, X1] - edges[e, X0]
    scale = n / span
    strips = int(width * scale) + 3
    for strip in range(strips):
        ends[strip] = 0
    for e in range(n):
        for strip in range(int(edges[e, X0] * scale), int(edges[e, X1] * scale) + 1):
            ends[strip + 2] += 1
    for strip in range(1, strips):
        ends[strip] += ends[strip - 1]
    for e in range(n):
        for strip in range(int(edges[e, X0] * scale), int(edges[e, X1] * scale) + 1):
            entries[ends[strip + 1]] = e
            ends[strip + 1] += 1
    return scale


@kernel
def integrate(shapes: Shapes, features: Ints, rings: Ints, edges: Floats, work: Ints, out: Floats) -> None:
    """The area that each feature shares with its ring, negative for a hole. A feature's pairs should adjoin.

    It is the sum of `s(e) s(f) ∫ min(y_e - y_f, 0) dx` over the edges of the two that share an x interval.
    """
    ends, entries, own, scale, box = work[0], work[1], np.int64(0), 0.0, (0.0, 0.0, 0.0, 0.0)
    for pair in range(len(out)):
        feature = features[pair]
        if pair == 0 or feature != features[pair - 1]:
            box, own = box_of(shapes.boxes, feature), np.int64(0)
            for ring in range(shapes.first[feature], shapes.first[feature + 1]):
                own = _clip(shapes, ring, box, edges, own)
            scale = _index(edges, own, box[2] - box[0], ends, entries) if own else 0.0
        total = 0.0
        for f in range(own, _clip(shapes, rings[pair], box, edges, own) if own else 0):
            x0, y0, x1, slope, part = edges[f, X0], edges[f, Y0], edges[f, X1], edges[f, SLOPE], 0.0
            if y0 == box[3] - box[1] and slope == 0 and x1 - x0 == box[2] - box[0]:
                total += 2 * edges[f, SIGN] * shapes.areas[feature]  # It is above the whole feature.
                continue
            for strip in range(int(x0 * scale), int(x1 * scale) + 1):
                for entry in range(ends[strip], ends[strip + 1]):
                    e = entries[entry]
                    left, right = max(edges[e, X0], x0), min(edges[e, X1], x1)
                    a = edges[e, Y0] + edges[e, SLOPE] * (left - edges[e, X0]) - (y0 + slope * (left - x0))
                    b = edges[e, Y0] + edges[e, SLOPE] * (right - edges[e, X0]) - (y0 + slope * (right - x0))
                    low, high = min(min(a, b), 0.0), max(a, b)
                    # Two edges count in the strip where they first meet.
                    if (left < right) & (int(left * scale) == strip):
                        twice = low + high if high <= 0 else low * low / (low - high)
                        part += twice * (right - left) * edges[e, SIGN]
            total += part * edges[f, SIGN]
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

    Job `j` has the members `jobs[j]` up to `jobs[j + 1]`: the base feature, any piece, those to be within,
    and the zones in order of precedence. Land inside base and piece goes to the first row of `out` that
    covers it, and to the `shares` of each member that does. No outline is built, so shared edges need no care.
    """
    order, active, depth = work[0], work[1], work[2]
    for job in range(len(jobs) - 1):
        box, n, uncut = box_of(shapes.boxes, features[jobs[job]]), np.int64(0), roles[jobs[job] + 1] != PIECE
        first_row = last_row = roles[jobs[job + 1] - 1]
        for member in range(jobs[job], jobs[job + 1]):
            before = n
            if 0 <= roles[member] < first_row:
                first_row = roles[member]
            for ring in range(shapes.first[features[member]], shapes.first[features[member] + 1]):
                if not apart(shapes.ring_boxes, ring, box):
                    n = _clip(shapes, ring, box, edges, n)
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
            base, piece, within, passed = 0, int(uncut), 0, 0.0
            for i in range(count):
                edge = active[i]
                if base > 0 and piece > 0:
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
                if roles[member] == BASE:
                    base += sign
                elif roles[member] == PIECE:
                    piece += sign
                elif roles[member] == WITHIN:
                    within += sign
                else:
                    depth[roles[member]] += sign
            for i in range(count):
                shares[int(edges[active[i], MEMBER])] += edges[active[i], SIGN] * passed
            left = right
