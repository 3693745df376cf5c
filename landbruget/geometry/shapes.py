"""Shapes read straight from WKB, and the tree that finds those whose boxes meet."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from landbruget.geometry import kernels
from landbruget.geometry.kernels import Floats, Ints, Shapes
from landbruget.runtime.errors import ReadError

SMALLEST_RING_BYTES = 5 + 16
NOWHERE = np.array([np.inf, np.inf, -np.inf, -np.inf])


def as_bytes(wkb: pa.Array) -> tuple[NDArray[np.uint8], Ints]:
    """Return the bytes, and where in them each row begins and the last ends."""
    wkb = wkb.cast(pa.large_binary())
    _, offsets, data = wkb.buffers()
    raw = np.frombuffer(data or b"", np.uint8)
    raw.flags.writeable = False  # Numba would compile once for each kind of buffer.
    return raw, np.frombuffer(offsets, np.int64)[wkb.offset : wkb.offset + len(wkb) + 1].copy()


def read(wkb: pa.Array, *, vertices: bool = True, polygons: bool = True) -> Shapes:
    """Parse WKB into arrays.

    Without `vertices` the result has boxes and areas, but cannot be overlaid. `polygons` refuses all else.
    """
    raw, offsets = as_bytes(wkb)
    size = int(offsets[-1] - offsets[0])
    room = size // SMALLEST_RING_BYTES  # Pages that are never written cost nothing.
    out = Shapes(
        xy=np.empty((size // 16 if vertices else 0, 2)),
        blocks=np.empty((0, 4)),
        starts=np.empty(room + 1, np.int64),
        signs=np.empty(room),
        ring_boxes=np.empty((room, 4)),
        ring_blocks=np.empty((0, 4)),
        first=np.empty(len(wkb) + 1, np.int64),
        boxes=np.tile(NOWHERE, (len(wkb), 1)),
        areas=np.zeros(len(wkb)),
    )
    if kernels.parse(raw, offsets, kernels.POLYGON if polygons else kernels.POINT, out) >= 0:
        wanted = "polygons" if polygons else "points, lines or polygons"
        raise ReadError(f"The overlay expected two-dimensional {wanted}, but met another kind of geometry.")
    rings = out.first[-1]
    xy = out.xy[: out.starts[rings]]
    boxes = out.ring_boxes[:rings]
    return out._replace(xy=xy, blocks=_pyramid(xy), ring_boxes=boxes, ring_blocks=_pyramid(boxes))


def owners(shapes: Shapes) -> Ints:
    """Return the feature that each ring belongs to."""
    return np.arange(len(shapes.boxes)).repeat(np.diff(shapes.first))


def grown(boxes: Floats, margin: float) -> Floats:
    """Return the boxes, widened by a margin."""
    return boxes + np.array([-margin, -margin, margin, margin])


def _pyramid(items: Floats) -> Floats:
    blocks = np.tile(NOWHERE, (len(items) // (kernels.FAN - 1), 1))
    kernels.pyramid(items, blocks)
    return blocks


class Tree:
    """Boxes in Hilbert order, so that neighbours in `order` are neighbours on the ground."""

    def __init__(self, boxes: Floats) -> None:
        self.order = np.argsort(_hilbert(np.nan_to_num(boxes[:, :2], posinf=0)))
        self.boxes = boxes[self.order]
        self.blocks = _pyramid(self.boxes)

    def search(self, queries: Floats, after: Ints | None = None) -> tuple[Ints, Ints]:
        """Places in `order` and the queries that they meet, sorted by both.

        After a hit at `place`, a query goes on from `after[place]`, by default the next.
        """
        after = np.arange(1, len(self.boxes) + 1) if after is None else after
        found = np.empty(8 * (len(queries) + len(self.boxes)), np.int64)
        while (total := kernels.search(self.boxes, self.blocks, after, queries, found)) > len(found):
            found = np.empty(total, np.int64)
        places, rows = np.empty((2, total), np.int64)
        kernels.by_item(found[:total], np.zeros(len(self.boxes) + 1, np.int64), places, rows)
        return places, rows


def _hilbert(points: Floats) -> Ints:
    """Each point's distance along a Hilbert curve that has a few cells for every point."""
    side = 2 << (len(points).bit_length() // 2 + 1)
    points = points - [points[:, axis].min(initial=np.inf) for axis in (0, 1)]
    distance = np.empty(len(points), np.int64)
    kernels.hilbert((points * ((side - 1) / points.max(initial=1.0))).astype(np.int32, order="C"), side, distance)
    return distance
