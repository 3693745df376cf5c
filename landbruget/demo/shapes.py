"""Generates polygons that look drawn by hand and still fit together exactly.

Land is divided into boxes on a lattice. An outline has a vertex at every lattice point on its edge, and
each point is moved by a function of its position alone, so neighbours share their edges bit for bit.
"""

import mmap
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow as pa
import shapely

from landbruget.demo.values import Array, runs

BATCH = 10_000
WOBBLE = np.random.default_rng(0).uniform(-0.06, 0.06, (4093, 2))


@dataclass(frozen=True)
class Bend:
    """A warp made of wavy shears. It keeps areas, never folds the plane, and moves no point over 600 m each way."""

    phases: Array
    waves: tuple[tuple[float, float], ...] = ((330, 3), (1400, 45), (5200, 380))
    """Length and height, in metres."""

    def __call__(self, points: Array) -> Array:
        x, y = points[:, 0], points[:, 1]
        for (length, height), (along, across) in zip(self.waves, self.phases, strict=True):
            x = x + height * np.sin(y * (2 * np.pi / length) + along)
            y = y + height * np.sin(x * (2 * np.pi / length) + across)
        return np.column_stack([x, y]).round(3)


def phases(random: np.random.Generator) -> Array:
    """Return random phases for a `Bend`."""
    return random.uniform(0, 2 * np.pi, (3, 2))


def divide(boxes: Array, counts: Array, weights: Array) -> Array:
    """Cut each box (x0, y0, x1, y1, in cells) into `counts` boxes, sized by their consecutive `weights`.

    A box must have a cell for each of its pieces. Pieces that are near in order are near on the ground.
    """
    pieces = np.empty((len(weights), 4), np.int64)
    before = np.concatenate([[0], np.cumsum(weights)])
    end = np.cumsum(counts)
    start = end - counts
    while len(boxes):
        done = end - start == 1
        pieces[start[done]] = boxes[done]
        boxes, start, end = boxes[~done], start[~done], end[~done]

        sides = boxes[:, 2:] - boxes[:, :2]
        axis, length, breadth = sides.argmax(1), sides.max(1), sides.min(1)
        middle = np.searchsorted(before, (before[start] + before[end]) / 2).clip(start + 1, end - 1)
        share = (before[middle] - before[start]) / (before[end] - before[start])
        cut = np.round(share * length).astype(np.int64).clip(1, length - 1)
        middle = middle.clip(end - (length - cut) * breadth, start + cut * breadth)

        row = np.arange(len(boxes))
        low, high = boxes.copy(), boxes.copy()
        low[row, axis + 2] = high[row, axis] = boxes[row, axis] + cut
        boxes, start, end = np.vstack([low, high]), np.r_[start, middle], np.r_[middle, end]
    return pieces


def box_rings(boxes: Array, origin: Array, cell: Array | float, bend: Bend) -> Array:
    """Return an anticlockwise ring for each box. `origin` and `cell` place the lattice, for all boxes or for each."""
    width, height = (boxes[:, 2:] - boxes[:, :2]).T
    ring, step = runs(2 * (width + height))
    w, h = width[ring], height[ring]
    i = boxes[ring, 0] + np.minimum(step, w) - (step - w - h).clip(0, w)
    j = boxes[ring, 1] + (step - w).clip(0, h) - (step - 2 * w - h).clip(0, h)
    points = np.column_stack([i, j]) + WOBBLE[(i * 73 + j * 1999) % len(WOBBLE)]
    origin, cell = (np.broadcast_to(each, (len(boxes), 2))[ring] for each in (origin, cell))
    return shapely.linearrings(bend(origin + points * cell), indices=ring)


def blob_points(
    random: np.random.Generator, centres: Array, radii: Array, vertices: Array, roughness: float = 0.5
) -> tuple[Array, Array]:
    """Return points around each centre, between `1 - roughness` and 1 radius away, and each point's blob."""
    blob, step = runs(vertices)
    angle = 2 * np.pi * step / vertices[blob]
    dent = np.zeros(len(blob))
    for lobes, depth in ((1, 0.25), (2, 0.4), (3, 0.2), (5, 0.1), (11, 0.05)):
        dent += depth * (1 + np.sin(lobes * angle + random.uniform(0, 2 * np.pi, len(centres))[blob])) / 2
    reach = radii[blob] * (1 - roughness * dent)
    return centres[blob] + reach[:, None] * np.column_stack([np.cos(angle), np.sin(angle)]), blob


def blob_rings(
    random: np.random.Generator, centres: Array, radii: Array, vertices: Array, roughness: float = 0.5
) -> Array:
    """Return a rounded, irregular ring around each centre."""
    points, blob = blob_points(random, centres, radii, vertices, roughness)
    return shapely.linearrings(points.round(3), indices=blob)


def polygons(shells: Array, holes: Array, hosts: Array) -> Array:
    """Return a polygon for each shell. `hosts` gives the shell of each hole."""
    owner = np.r_[np.arange(len(shells)), hosts]
    order = np.argsort(owner, kind="stable")
    return shapely.polygons(np.r_[shells, shapely.reverse(holes)][order], indices=owner[order])


def with_parts(firsts: Array, seconds: Array, owners: Array) -> Array:
    """Return `firsts`, with those at the positions `owners` made multipolygons that also hold `seconds`."""
    joined = firsts.copy()
    if len(owners):
        joined[owners] = shapely.multipolygons(np.column_stack([firsts[owners], seconds]))
    return joined


def wkb(geometries: Array) -> pa.Array:
    """Return geometries as a column of WKB."""
    return pa.array(shapely.to_wkb(geometries), pa.binary())


def in_batches(rows: Array, build: Callable[[Array], pa.Table]) -> pa.Table:
    """Build a table in batches, in a memory-mapped temporary file. The outlines of all Denmark take 1.5 GB."""
    batches = (build(rows[start : start + BATCH]) for start in range(0, len(rows), BATCH))
    first = next(batches)
    with tempfile.TemporaryFile() as file:
        with pa.ipc.new_stream(file, first.schema) as stream:
            for batch in chain([first], batches):
                stream.write(batch)
        file.flush()
        return pa.ipc.open_stream(pa.py_buffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))).read_all()
