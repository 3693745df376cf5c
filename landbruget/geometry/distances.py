"""The compiled loop for the shortest distance between two shapes. Inside it, distances are squared."""

import numpy as np

from landbruget.geometry.kernels import FAN, FAN_BITS, Box, Floats, Ints, Shapes, apart, helper, kernel, leap

Point = tuple[float, float]


@helper
def _to_edge(p: Point, a: Point, b: Point) -> float:
    x, y, dx, dy = p[0] - a[0], p[1] - a[1], b[0] - a[0], b[1] - a[1]
    along = min(max((x * dx + y * dy) / (dx * dx + dy * dy + 1e-300), 0.0), 1.0)
    return (x - along * dx) ** 2 + (y - along * dy) ** 2


@helper
def _side(p: Point, a: Point, b: Point) -> float:
    return (b[0] - a[0]) * (p[1] - a[1]) - (b[1] - a[1]) * (p[0] - a[0])


@helper
def _around(a: Point, b: Point, squared: float) -> Box:
    reach = np.sqrt(squared)
    return min(a[0], b[0]) - reach, min(a[1], b[1]) - reach, max(a[0], b[0]) + reach, max(a[1], b[1]) + reach


@helper
def _holds(shapes: Shapes, feature: int, p: Point) -> bool:
    """Whether a polygon has the point inside it, by the edges that pass above."""
    xy, inside, ray = shapes.xy, False, (p[0], p[1], p[0], np.inf)
    if shapes.areas[feature] == 0 or apart(shapes.boxes, feature, (p[0], p[1], p[0], p[1])):
        return False
    for ring in range(shapes.first[feature], shapes.first[feature + 1]):
        i, end = shapes.starts[ring], 0 if apart(shapes.ring_boxes, ring, ray) else shapes.starts[ring + 1] - 1
        while i < end:
            j = i + leap(shapes.blocks, len(xy), i, end, ray)
            a, b = (xy[i, 0], xy[i, 1]), (xy[j, 0], xy[j, 1])
            if j == i + 1 and (a[0] > p[0]) != (b[0] > p[0]):
                inside ^= (_side(p, a, b) < 0) == (b[0] > a[0])
            i = j
    return inside


@helper
def _from_edge(shapes: Shapes, a: Point, b: Point, feature: int, best: float) -> float:
    """The lesser of `best` and the distance to a feature's outline, from an edge or, if its ends are one, a point."""
    xy, box = shapes.xy, _around(a, b, best)
    for ring in range(shapes.first[feature], shapes.first[feature + 1]):
        i, end = shapes.starts[ring], shapes.starts[ring + 1] - 1
        if apart(shapes.ring_boxes, ring, box):
            continue
        best = min(best, _to_edge((xy[end, 0], xy[end, 1]), a, b))
        while i < end:
            j = i + leap(shapes.blocks, len(xy), i, end, box)
            if j == i + 1:
                c, d = (xy[i, 0], xy[i, 1]), (xy[j, 0], xy[j, 1])
                best = min(best, _to_edge(a, c, d), _to_edge(b, c, d), _to_edge(c, a, b))
                if _side(a, c, d) * _side(b, c, d) < 0 and _side(c, a, b) * _side(d, a, b) < 0:
                    return 0.0
            i = j
    return best


@helper
def _from_point(xy: Floats, p: Point, start: int, end: int, best: float) -> float:
    """The same from a point to a ring. Most pairs are such, and few of their edges are nearest between the ends."""
    x0, y0 = xy[start, 0] - p[0], xy[start, 1] - p[1]
    before = x0 * x0 + y0 * y0
    best = min(best, before)
    for i in range(np.uint64(start + 1), np.uint64(end + 1)):  # Unsigned, so that no index is checked for a sign.
        x, y = xy[i, 0] - p[0], xy[i, 1] - p[1]
        here, shared = x * x + y * y, x * x0 + y * y0
        if (shared < here) & (shared < before):
            best = min(best, (x * y0 - y * x0) ** 2 / max((x - x0) ** 2 + (y - y0) ** 2, 1e-300))
        best, x0, y0, before = min(best, here), x, y, here
    return best


@helper
def _from_point_by_blocks(shapes: Shapes, p: Point, start: int, end: int, best: float) -> float:
    """The same, passing over each block of edges whose box is further off than some point of the ring."""
    xy, blocks = shapes.xy, shapes.blocks
    low, high = start >> FAN_BITS, min((end + FAN - 1) >> FAN_BITS, len(xy) >> FAN_BITS)
    bound = best
    for block in range(np.uint64(low + 1), np.uint64(high)):
        bound = min(bound, (xy[block * np.uint64(FAN), 0] - p[0]) ** 2 + (xy[block * np.uint64(FAN), 1] - p[1]) ** 2)
    for block in range(np.uint64(low), np.uint64(high)):
        across = max(blocks[block, 0] - p[0], p[0] - blocks[block, 2], 0.0)
        along = max(blocks[block, 1] - p[1], p[1] - blocks[block, 3], 0.0)
        if across * across + along * along <= min(bound, best):
            first = np.int64(block) * FAN
            best = _from_point(xy, p, max(first, start), min(first + FAN, end), best)
    # The last few points of all are in no block.
    return _from_point(xy, p, min(max(high * FAN, start), end), end, best)


@kernel
def measure(shapes: Shapes, ones: Ints, others: Ints, limit: float, out: Floats) -> None:
    """Compute the distance of each pair: 0 if they meet, and `limit` if it is more.

    The huge shapes should be `others`.
    """
    xy, starts, first, boxes = shapes.xy, shapes.starts, shapes.first, shapes.boxes
    for pair in range(len(out)):
        one, other, best = ones[pair], others[pair], limit * limit
        if starts[first[one + 1]] - starts[first[one]] == 1:
            one, other = other, one
        across = max(boxes[one, 0] - boxes[other, 2], boxes[other, 0] - boxes[one, 2], 0.0)
        along = max(boxes[one, 1] - boxes[other, 3], boxes[other, 1] - boxes[one, 3], 0.0)
        if across * across + along * along > best:
            out[pair] = limit
            continue
        box = _around((boxes[one, 0], boxes[one, 1]), (boxes[one, 2], boxes[one, 3]), best)
        for ring in range(first[other], first[other + 1]):
            i, end = starts[ring], starts[ring + 1] - 1
            if apart(shapes.ring_boxes, ring, box):
                continue
            p = (xy[i, 0], xy[i, 1])
            if not apart(boxes, one, (*p, *p)) and _holds(shapes, one, p):
                best = 0.0
            elif i == end:
                for own in range(first[one], first[one + 1]):
                    best = _from_point_by_blocks(shapes, p, starts[own], starts[own + 1] - 1, best)
            while i < end and best > 0:
                j = i + leap(shapes.blocks, len(xy), i, end, box)
                if j == i + 1:
                    best = _from_edge(shapes, (xy[i, 0], xy[i, 1]), (xy[j, 0], xy[j, 1]), one, best)
                i = j
        for ring in range(first[one], first[one + 1] if shapes.areas[other] else 0):
            if best > 0 and _holds(shapes, other, (xy[starts[ring], 0], xy[starts[ring], 1])):
                best = 0.0
        out[pair] = np.sqrt(best)
