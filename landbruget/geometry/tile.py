"""One tile's overlay: a pure function of its base features and the zones near them.

Each figure depends only on one base feature and the zones that overlap it, taken in the order of their
keys. That is why neither the tiling nor the order of the input changes a single bit.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.geometry import shapes
from landbruget.geometry.areas import AREA, BASE, INSIDE, MOST_WINDOWS, PIECE, REPEATED, WITHIN, integrate, sweep
from landbruget.geometry.kernels import Floats, Ints, Shapes
from landbruget.geometry.measures import TOUCH_M2, Areas, Measure, Zones

DECIMALS = 4
NOISE_M2 = 1e-6
NONE = np.empty(0, np.int64)


class Pairs(NamedTuple):
    """Base features and the zones that they overlap, sorted by base, precedence, class and key."""

    base: Ints
    feature: Ints
    """The zone's number in the tile's shapes."""
    zone: Ints
    """Its row in its layer."""
    rank: Ints
    """The same for zones of one class."""
    area: Floats

    def take(self, rows: np.ndarray) -> "Pairs":
        return Pairs(*(column[rows] for column in self))


@dataclass(frozen=True)
class Tile:
    """Some base features and the zones near them. Every table has the columns `key`, `class` and `wkb`."""

    base: pa.Table
    layers: Mapping[Zones, pa.Table]

    def measure(self, measures: tuple[Measure, ...]) -> dict[str, pa.Table]:
        """Return this tile's rows of each measure."""
        outlines = read_all(self.base, *self.layers.values())
        base, feature, area = overlaps(outlines, len(self.base))
        pairs, start = {}, len(self.base)
        for zones, table in self.layers.items():
            own = (feature >= start) & (feature < start + len(table))
            pairs[zones] = _ordered(zones, table, base[own], feature[own], start, area[own])
            start += len(table)
        overlapping = {zones: found.take(found.area > TOUCH_M2) for zones, found in pairs.items()}
        return {
            measure.name: self._areas(measure, outlines, overlapping)
            if isinstance(measure, Areas)
            else self._coverage(outlines, pairs[measure.zones])
            for measure in measures
        }

    def _areas(self, measure: Areas, outlines: Shapes, pairs: Mapping[Zones, Pairs]) -> pa.Table:
        zones = pairs[measure.zones]
        scope, bound = zones.base, np.full(len(zones.base), -1)
        if measure.split:
            pieces = pairs[measure.split]
            scope, zones = _near(outlines, pieces, zones)
            # A piece that holds the whole base feature cuts nothing off.
            bound = np.where(pieces.area < outlines.areas[pieces.base] - NOISE_M2, pieces.feature, -1)[scope]
        row, heads = _runs(scope, zones.rank)
        job = row if measure.zones.precedence is None else _runs(scope)[0]
        out, shares = _unions(outlines, zones, job, row, bound, pairs[measure.within] if measure.within else None)

        used = shares > TOUCH_M2
        counts = np.bincount(row[used], minlength=len(heads))
        kept = (counts > 0) | (out[:, AREA] > TOUCH_M2)  # Several zones may each barely enter a piece.
        offsets = np.append(0, counts[kept].cumsum())
        table, heads = self.layers[measure.zones], heads[kept]
        columns = {"base": self.base["key"].take(zones.base[heads])}
        if measure.split:
            columns["piece"] = self.layers[measure.split]["key"].take(pieces.zone[scope[heads]])
        columns["class"] = table["class"].take(zones.zone[heads])
        columns["area_m2"] = _rounded(out[kept, AREA])
        if measure.within:
            columns["within_m2"] = _rounded(out[kept, INSIDE])
        columns["zones"] = pa.ListArray.from_arrays(offsets, table["key"].take(zones.zone[used]).combine_chunks())
        return pa.table(columns)

    def _coverage(self, outlines: Shapes, zones: Pairs) -> pa.Table:
        count = len(self.base)
        row, heads = _runs(zones.base)
        out, _ = _unions(outlines, zones, row, row, np.full(len(row), -1), None)
        uncovered, repeated = outlines.areas[:count].copy(), np.zeros(count)
        uncovered[zones.base[heads]] -= out[:, AREA]
        repeated[zones.base[heads]] = out[:, REPEATED]
        dropped = np.bincount(zones.base, zones.area * (zones.area <= TOUCH_M2), count).astype(float)
        areas = {"uncovered_m2": uncovered, "dropped_m2": dropped, "repeated_m2": repeated}
        return pa.table({"base": self.base["key"], **{name: _rounded(area) for name, area in areas.items()}})


def read_all(*tables: pa.Table, polygons: bool = True) -> Shapes:
    """Parse the shapes of several tables, numbered on from one to the next."""
    wkb = pa.chunked_array([chunk for table in tables for chunk in table["wkb"].chunks], pa.large_binary())
    return shapes.read(wkb.combine_chunks(), polygons=polygons)


def overlaps(outlines: Shapes, bases: int) -> tuple[Ints, Ints, Floats]:
    """Return the area that each of the first `bases` features shares with each of the others."""
    tree, first_ring = shapes.Tree(outlines.boxes[:bases]), outlines.first[bases]
    # The tree pairs rings, so that the far parts and holes of a huge polygon cost nothing.
    place, ring = tree.search(outlines.ring_boxes[first_ring:])
    base, ring, areas = tree.order[place], ring + first_ring, np.empty(len(ring))
    integrate(outlines, base, ring, *_workspace(outlines), np.empty((5, 3 * len(outlines.xy))), areas)
    feature = shapes.owners(outlines)[ring]
    pair, heads = _runs(base, feature)
    area = np.bincount(pair, areas).astype(float)
    real = area > NOISE_M2
    return base[heads[real]], feature[heads[real]], area[real]


def _ordered(zones: Zones, table: pa.Table, base: Ints, feature: Ints, start: int, area: Floats) -> Pairs:
    zone = feature - start
    classes = table["class"].combine_chunks()
    rank = pc.rank(classes, tiebreaker="dense").to_numpy().astype(np.int64)
    if zones.precedence:
        listed = pc.index_in(classes.cast(pa.string()), pa.array(zones.precedence))
        rank += listed.fill_null(len(zones.precedence)).to_numpy().astype(np.int64) * len(table)
    position = pc.sort_indices(
        pa.table({"rank": rank, "key": table["key"]}), [("rank", "ascending"), ("key", "ascending")]
    )
    order = np.argsort(base * len(table) + np.argsort(position.to_numpy())[zone])
    return Pairs(base, feature, zone, rank[zone], area).take(order)


def _runs(*columns: Ints) -> tuple[Ints, Ints]:
    """For rows in which equal values adjoin: the number of each row's run, and the first row of each run."""
    new = np.logical_or.reduce([np.diff(column, prepend=-1) != 0 for column in columns])
    return new.cumsum() - 1, np.flatnonzero(new)


def _join(left: Ints, right: Ints) -> tuple[Ints, Ints]:
    """The positions of all pairs of equal values. `right` is sorted."""
    low = right.searchsorted(left)
    counts = right.searchsorted(left, side="right") - low
    return np.arange(len(left)).repeat(counts), np.arange(counts.sum()) + (low + counts - counts.cumsum()).repeat(
        counts
    )


def _near(outlines: Shapes, pieces: Pairs, zones: Pairs) -> tuple[Ints, Pairs]:
    """Each piece of a base feature, with those of that feature's zones that may reach it."""
    piece, zone = _join(pieces.base, zones.base)
    a, b = outlines.boxes[pieces.feature[piece]], outlines.boxes[zones.feature[zone]]
    meet = ((a[:, :2] < b[:, 2:]) & (b[:, :2] < a[:, 2:])).all(axis=1)
    return piece[meet], zones.take(zone[meet])


def _unions(
    outlines: Shapes, zones: Pairs, job: Ints, row: Ints, bound: Ints, within: Pairs | None
) -> tuple[Floats, Floats]:
    """The sweep's figures for each row, and each zone's own area inside its base feature and `bound`."""
    _, heads = _runs(job)
    base, bound = zones.base[heads], bound[heads]
    inner_job, inner = _join(base, within.base) if within else (NONE, NONE)
    # A lone zone is its own union, and its area is known already.
    swept = (np.bincount(job) > 1) | (bound >= 0) | (np.bincount(inner_job, minlength=len(heads)) > 0)
    out, shares = np.zeros((row.max(initial=-1) + 1, 3)), zones.area.copy()
    lone = heads[~swept]
    out[row[lone], AREA] = zones.area[lone]

    whole, cut, member = np.flatnonzero(swept), np.flatnonzero(bound >= 0), np.flatnonzero(swept[job])
    jobs = np.concatenate([whole, cut, inner_job, job[member]])
    features = np.concatenate(
        [base[whole], bound[cut], within.feature[inner] if within else NONE, zones.feature[member]]
    )
    roles = np.concatenate([np.repeat([BASE, PIECE, WITHIN], [len(whole), len(cut), len(inner)]), row[member]])
    order, found = np.argsort(jobs, kind="stable"), np.zeros(len(jobs))
    starts = np.append(_runs(jobs[order])[1], len(jobs))
    sweep(outlines, starts, features[order], roles[order], *_workspace(outlines, len(out)), out, found)
    shares[member] = found[roles[order] >= 0]
    return out, shares


def _workspace(outlines: Shapes, rows: int = 0) -> tuple[Floats, Ints]:
    """Allocate room for the worst case, of which only the pages that are written cost memory."""
    edges = 3 * len(outlines.xy)  # One layer may serve as zones, `within` and `split` at once.
    return np.empty((MOST_WINDOWS + edges, 8)), np.empty((4, max(2 * edges, rows)), np.int64)


def _rounded(areas: Floats) -> Floats:
    return areas.round(DECIMALS) + 0.0  # Adding zero turns -0.0 into 0.0.
