"""The compiled loops for areas. The signs of the edges above a point add up to the polygons that hold it."""

import numpy as np
from numba import njit

from landbruget.geometry.kernels import INNER, Box, Floats, Ints, Shapes, apart, box_of, helper, kernel, leap

BASE, PIECE, WITHIN = -1, -2, -3
"""The roles in a sweep, beside that of a zone, which is the number of its output row."""
X0, Y0, X1, SLOPE, SIGN, MEMBER, LEFT, RIGHT = range(8)
"""The columns of an edge. The last two are its heights at the sides of the current slab."""
AREA, INSIDE, REPEATED = range(3)
"""The columns of a sweep's output."""
ALL = np.int64(1 << 62)
CORNERS, SMALLEST_M = 256, 8.0
"""A sweep halves a window that holds more corners than this, down to that size."""
MOST_WINDOWS = 128
"""One waits for each halving, and the widest box that `prepare` lets through takes 76."""
EDGES_FOR_STRIP = 4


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
def _clip(shapes: Shapes, rings: tuple[int, int], box: Box, edges: Floats, n: int, room: int) -> tuple[int, int]:
    """Append what matters of a range of rings inside the box, measured from the box's corner.

    Edges beside or below the box are above none of its points. A stretch that passes over the box is
    above all of them whatever its course, so one edge along the top stands for it. Outside the box,
    the signs then add up to nonsense. Each corner in the box takes one off `room`, and at 0 it gives up.
    """
    xy, (ring, last), (west, south, east, north) = shapes.xy, rings, box
    width, height = east - west, north - south
    while ring < last and room > 0:
        if apart(shapes.ring_boxes, ring, box):
            ring += leap(shapes.ring_blocks, len(shapes.ring_boxes), ring, last, box)
            continue
        sign, i, end, lid_from, lid_to = shapes.signs[ring], shapes.starts[ring], shapes.starts[ring + 1] - 1, 0.0, 0.0
        while i < end and room > 0:
            a, i = np.uint64(i), i + leap(shapes.blocks, len(xy), i, end, box)
            xa, ya, xb, yb = xy[a, 0] - west, xy[a, 1] - south, xy[np.uint64(i), 0] - west, xy[np.uint64(i), 1] - south
            if max(xa, xb) <= 0 or min(xa, xb) >= width or max(ya, yb) < 0:
                continue
            if min(ya, yb) < height:
                n = _add_edge(edges, n, xa, ya, xb, yb, sign, width)
                room -= (xa >= 0) & (xa <= width) & (ya >= 0) & (ya <= height)
                continue
            xa = min(max(xa, 0.0), width)
            if xa != lid_to:
                n, lid_from = _add_edge(edges, n, lid_from, height, lid_to, height, sign, width), xa
            lid_to = min(max(xb, 0.0), width)
        n, ring = _add_edge(edges, n, lid_from, height, lid_to, height, sign, width), ring + 1
    return n, room


@helper
def _index(edges: Floats, n: int, width: float, ends: Ints, listed: Floats) -> float:
    """Copy the edges that reach each of some equal strips to `listed[:, ends[s]:ends[s + 1]]`.

    Gives the strips in a metre, chosen so that there are at most three copies for an edge.
    """
    span = width
    for e in range(n):
        span += edges[e, X1] - edges[e, X0]
    scale = max(n // EDGES_FOR_STRIP, 1) / span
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
            for column in range(SIGN + 1):
                listed[column, np.uint64(ends[strip + 1])] = edges[e, column]
            ends[strip + 1] += 1
    return scale


@njit(forceinline=True, fastmath=True, **INNER)
def _under(edges: Floats, f: int, scale: float, ends: Ints, listed: Floats) -> float:
    """Twice the sum of `s(e) ∫ min(y_e - y_f, 0) dx` over the listed edges.

    The inner loop has no branch and an unsigned index, so that it takes several edges at once.
    """
    x0, y0, x1, slope, total = edges[f, X0], edges[f, Y0], edges[f, X1], edges[f, SLOPE], 0.0
    for strip in range(int(x0 * scale), int(x1 * scale) + 1):
        west, east = max(x0, strip / scale), min(x1, (strip + 1) / scale)
        for e in range(np.uint64(ends[strip]), np.uint64(ends[strip + 1])):
            left = max(listed[X0, e], west)
            width = max(min(listed[X1, e], east) - left, 0.0)
            a = listed[Y0, e] + listed[SLOPE, e] * (left - listed[X0, e]) - (y0 + slope * (left - x0))
            b = a + (listed[SLOPE, e] - slope) * width
            below = min(a, 0.0) + min(b, 0.0)
            total -= below * below / max(abs(a) + abs(b), 1e-100) * width * listed[SIGN, e]
    return total


@kernel
def integrate(
    shapes: Shapes, features: Ints, rings: Ints, edges: Floats, work: Ints, listed: Floats, out: Floats
) -> None:
    """Compute the area that each feature shares with its ring, negative for a hole. A feature's pairs should adjoin.

    One of the two is indexed, and the other is clipped to its box. That is the feature, unless it is far larger.
    """
    ends, first, starts, indexed, scale = work[0], shapes.first, shapes.starts, (0, 0), 0.0
    for pair in range(len(out)):
        feature, ring, total = features[pair], rings[pair], 0.0
        own, other, box = (first[feature], first[feature + 1]), (ring, ring + 1), box_of(shapes.boxes, feature)
        turned = starts[own[1]] - starts[own[0]] > CORNERS + 4 * (starts[ring + 1] - starts[ring])
        if turned:
            own, other, box = other, own, box_of(shapes.ring_boxes, ring)
        width, height = box[2] - box[0], box[3] - box[1]
        count, _ = _clip(shapes, other, box, edges, np.int64(0), ALL)
        for f in range(count):
            is_lid = edges[f, Y0] == height and edges[f, SLOPE] == 0 and edges[f, X1] - edges[f, X0] == width
            if is_lid and not turned:
                total += 2 * edges[f, SIGN] * shapes.areas[feature]
                continue
            if own != indexed:
                end, _ = _clip(shapes, own, box, edges, count, ALL)
                indexed, scale = own, _index(edges[count:], end - count, width, ends, listed)
            total += _under(edges, f, scale, ends, listed) * edges[f, SIGN]
        out[pair] = total / 2


@helper
def _sort_by_start(edges: Floats, n: int, order: Ints) -> None:
    """Sort edges by their start, with Shell's sort."""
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


@helper
def _trapezoids(
    edges: Floats,
    n: int,
    box: Box,
    roles: Ints,
    rows: tuple[int, int],
    uncut: int,
    work: Ints,
    out: Floats,
    shares: Floats,
) -> None:
    """Cut a window into trapezoids between its edges, and count what covers each."""
    order, active, depth, width, height = work[0], work[1], work[2], box[2] - box[0], box[3] - box[1]
    _sort_by_start(edges, n, order)
    left, taken, count = 0.0, 0, 0
    while left < width:
        while taken < n and edges[order[taken], X0] <= left:
            active[count], count, taken = order[taken], count + 1, taken + 1
        right, kept = edges[order[taken], X0] if taken < n else width, 0
        for i in range(count):
            if edges[active[i], X1] > left:
                right, active[kept], kept = min(right, edges[active[i], X1]), active[i], kept + 1
        count = kept
        right = _slab(edges, active, count, left, right, 1e-12 * (width + height))
        for row in range(rows[0], rows[1]):
            depth[row] = 0
        base, piece, within, passed, above = 0, uncut, 0, 0.0, 0.0
        for i in range(count):
            edge = np.uint64(active[i])
            here = edges[edge, LEFT] + edges[edge, RIGHT]
            if base > 0 and piece > 0 and 0 < above + here < 4 * height:
                area, row = (above - here) * (right - left) / 2, rows[0]
                passed += area
                while row < rows[1] and depth[row] <= 0:
                    row += 1
                if row < rows[1]:
                    out[row, AREA] += area
                    out[row, INSIDE] += area * (within > 0)
                    out[row, REPEATED] += area * (depth[row] - 1)
            member, sign, above = np.uint64(edges[edge, MEMBER]), int(edges[edge, SIGN]), here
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


@helper
def _common(a: Box, b: Box) -> Box:
    return max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])


@helper
def _narrow(boxes: Floats, features: Ints, roles: Ints, members: Ints, count: int, box: Box) -> tuple[Box, int]:
    """Move the members that meet a window to the front. Gives the part of it that zones reach, and their number."""
    kept, reach = 0, (np.inf, np.inf, -np.inf, -np.inf)
    for i in range(count):
        member = members[i]
        if not apart(boxes, features[member], box):
            members[i], members[kept], kept = members[kept], member, kept + 1
            if roles[member] >= 0:
                west, south, east, north = box_of(boxes, features[member])
                reach = min(reach[0], west), min(reach[1], south), max(reach[2], east), max(reach[3], north)
    return _common(box, reach), kept


@helper
def _push(windows: Floats, i: int, box: Box, members: int) -> int:
    windows[i, 0], windows[i, 1], windows[i, 2], windows[i, 3] = box
    windows[i, 4] = members
    return i + 1


@kernel
def sweep(
    shapes: Shapes, jobs: Ints, features: Ints, roles: Ints, edges: Floats, work: Ints, out: Floats, shares: Floats
) -> None:
    """Measure unions. No outline is built, so shared edges need no care.

    Job `j` has the members `jobs[j]` up to `jobs[j + 1]`: the base feature, any piece, those to be within,
    and the zones in order of precedence. Land inside base and piece goes to the first row of `out` that
    covers it, and to the `shares` of each member that does.
    """
    members, windows, edges = work[3], edges[:MOST_WINDOWS], edges[MOST_WINDOWS:]
    for job in range(len(jobs) - 1):
        first, end = jobs[job], jobs[job + 1]
        uncut, rows = int(roles[first + 1] != PIECE), (roles[end - 1], roles[end - 1] + 1)
        for member in range(first, end):
            members[member - first] = member
            if 0 <= roles[member] < rows[0]:
                rows = roles[member], rows[1]
        whole = _common(box_of(shapes.boxes, features[first]), box_of(shapes.boxes, features[first + 1 - uncut]))
        waiting = _push(windows, np.int64(0), whole, end - first)
        while waiting:
            waiting -= 1
            box, count = _narrow(
                shapes.boxes, features, roles, members, int(windows[waiting, 4]), box_of(windows, waiting)
            )
            west, south, east, north = box
            width, height = east - west, north - south
            if width <= 0 or height <= 0:
                continue
            # Two edges of no sign end the trapezoids at the window's top and bottom.
            n = _add_edge(edges, np.int64(0), 0.0, 0.0, width, 0.0, 0.0, width)
            n = _add_edge(edges, n, 0.0, height, width, height, 0.0, width)
            edges[0, MEMBER] = edges[1, MEMBER] = first
            room = CORNERS if max(width, height) > SMALLEST_M else ALL
            for i in range(count):
                before, feature = n, features[members[i]]
                n, room = _clip(shapes, (shapes.first[feature], shapes.first[feature + 1]), box, edges, n, room)
                for edge in range(before, n):
                    edges[edge, MEMBER] = members[i]
            if room > 0:
                _trapezoids(edges, n, box, roles, rows, uncut, work, out, shares)
            elif width > height:
                waiting = _push(windows, waiting, (west, south, west + width / 2, north), count)
                waiting = _push(windows, waiting, (west + width / 2, south, east, north), count)
            else:
                waiting = _push(windows, waiting, (west, south, east, south + height / 2), count)
                waiting = _push(windows, waiting, (west, south + height / 2, east, north), count)
