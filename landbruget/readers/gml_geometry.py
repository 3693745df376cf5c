"""The geometry elements of a GML page, as parts and runs of points."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from landbruget.readers import wkb
from landbruget.readers.curves import linearise_gml
from landbruget.readers.scanners import ELEMENT, ONE_POINT, TUPLES, Doubles, scan_coordinates
from landbruget.readers.tree import Mask, Nodes, Tree, room_for_points, settle

PARTS = {
    wkb.POINT: ("Point",),
    wkb.LINE: ("LineString", "Curve"),
    wkb.POLYGON: ("Polygon", "PolygonPatch"),
}
CONTAINERS = {
    wkb.MULTIPOINT: ("MultiPoint",),
    wkb.MULTILINE: ("MultiCurve", "MultiLineString", "CompositeCurve"),
    wkb.MULTIPOLYGON: ("MultiSurface", "MultiPolygon", "CompositeSurface", "Surface"),
    wkb.COLLECTION: ("MultiGeometry",),
}
RINGS = ("LinearRing", "Ring")
SHELLS, HOLES = ("exterior", "outerBoundaryIs"), ("interior", "innerBoundaryIs")
LISTS = ("posList", "pos", "coordinates")
ARCS = ("Arc", "ArcString", "Circle", "ArcByCenterPoint", "CircleByCenterPoint", "ArcByBulge", "ArcStringByBulge")
MEMBERS = tuple(
    f"{kind}Member{plural}"
    for kind in ("point", "curve", "lineString", "surface", "polygon", "geometry")
    for plural in ("", "s")
)
METRES = r"^(m|met(er|re)s?|.*\D9001)$"
REMARKS = ("name", "description", "identifier")
READABLE = (*(name for names in (PARTS | CONTAINERS).values() for name in names),)
UNREADABLE = (
    *("Solid", "MultiSolid", "CompositeSolid", "OrientableSurface", "OrientableCurve", "PolyhedralSurface"),
    *("TriangulatedSurface", "Tin", "GeometricComplex", "Envelope", "Box", *RINGS, *ARCS),
)
GEOMETRIES = READABLE + UNREADABLE
KNOWN = (*READABLE, *RINGS, *SHELLS, *HOLES, *LISTS, *MEMBERS, *REMARKS, "patches", "segments", "LineStringSegment")
LEFT_TO_GDAL = (
    *(*ARCS, "radius", "startAngle", "endAngle", "bulge", "normal", "GeodesicString", "Rectangle"),
    *("OrientableSurface", "baseSurface", "OrientableCurve", "baseCurve", "pointProperty", "pointRep"),
    *("coord", "X", "Y", "Z"),
)
"""GDAL passes over what it does not know, so it gets only geometries that are made of these and the known names."""


class Geometries:
    """One geometry for each row: of several, such as an outline and a centre, the first of most dimensions."""

    def __init__(self, tree: Tree, elements: Nodes, roots: Nodes, root_row: Nodes, rows: int) -> None:
        self.tree = tree
        self.problems = wkb.Problems(rows)
        self.dimension = 2
        dimension = (self._type(roots, PARTS | CONTAINERS) - 1) % 3 + 1
        dimension[tree.named(["Envelope", "Box"], roots)] = 0
        best_first = np.lexsort((-dimension, root_row))
        chosen = best_first[np.unique(root_row[best_first], return_index=True)[1]]
        self.roots = roots[chosen]
        self.row_of = np.full(len(tree.parent), -1)
        self.row_of[self.roots] = root_row[chosen]
        # A geometry's elements are those that begin before it ends.
        root = np.append(self.roots, -1)[np.cumsum(tree.marked(self.roots))[elements] - 1]
        inside = tree.name_start[elements] < tree.end[root]
        self.elements = elements[inside]
        self.row_of[self.elements] = self.row_of[root[inside]]

    def shapes(self, dimension: int = 2) -> wkb.Shapes:
        """Read the usual geometries. `dimension` holds for the coordinate lists that state none."""
        tree, self.problems, self.dimension = self.tree, wkb.Problems(len(self.problems.codes)), dimension
        self._note(self.elements[~tree.named(KNOWN, self.elements)], wkb.UNSUPPORTED)
        self._note(self.elements[tree.child(self.elements, "href") >= 0], wkb.UNSUPPORTED)

        is_ring = tree.marked(self._named(RINGS))
        parts = self.elements[self._type(self.elements, PARTS) > 0]
        parts = parts[tree.above(parts, is_ring) < 0]
        part_type = self._type(parts, PARTS)
        is_part = tree.marked(parts)
        self._note(parts[tree.above(tree.parent[parts], is_part) >= 0], wkb.MALFORMED)

        lists = self._named(LISTS)
        xy, counts = self._points(lists)
        lists, counts, run = self._placed(lists, counts, is_ring, is_part)
        xy, counts = _without_joints(xy, counts, run, tree.named(["pos"], lists))
        runs, first_list = np.unique(run[run >= 0], return_index=True)
        run_first = (np.cumsum(counts) - counts)[run >= 0][first_list]
        run_points = np.bincount(np.searchsorted(runs, run[run >= 0]), counts[run >= 0]).astype(np.intp)
        run_part = np.searchsorted(parts, tree.above(runs, is_part))
        self._check_rings(runs, run_part, part_type, xy[run_first] != xy[run_first + run_points - 1])

        order = np.argsort(run_part, kind="stable")  # They are out of order only where parts are nested.
        return wkb.Shapes(
            xy,
            self._containers(parts),
            self.row_of[parts],
            part_type,
            run_part[order],
            run_first[order],
            run_points[order],
            self.problems,
        )

    def by_gdal(self, *, in_metres: bool) -> tuple[Nodes, Nodes]:
        """The rows that `shapes` found unsupported but GDAL can read, such as those with arcs, and their shapes."""
        tree, rows = self.tree, self.problems.rows_with(wkb.UNSUPPORTED)
        if len(rows):
            unknown = ~tree.named((*KNOWN, *LEFT_TO_GDAL), self.elements) | (tree.child(self.elements, "href") >= 0)
            unknown |= tree.named(ARCS, self.elements) & ~tree.named(["segments"], tree.parent[self.elements])
            # GDAL takes a radius to be in the unit of the coordinates.
            radii = self._named(("radius",))
            metres = pc.match_substring_regex(tree.texts(tree.child(radii, "uom")).fill_null("m"), METRES)
            unfit = np.concatenate([self.elements[unknown], radii[~(np.asarray(metres) & in_metres)]])
            rows = np.setdiff1d(rows, self.row_of[unfit])
        if not len(rows):
            return rows, np.zeros(0, object)
        roots = self.roots[np.searchsorted(self.row_of[self.roots], rows)]
        with np.errstate(invalid="ignore"):
            shapes = shapely.from_wkb(linearise_gml(self._markup(roots)), on_invalid="ignore")
        # A ring that GDAL has passed over would be land that is lost.
        written = np.bincount(self.row_of[self._named(RINGS)], minlength=len(self.problems.codes))[rows]
        whole = ~shapely.is_missing(shapes) & ~shapely.is_empty(shapes) & (list(map(_ring_count, shapes)) == written)
        return rows[whole], shapes[whole]

    def _markup(self, roots: Nodes) -> list[bytes]:
        """Each geometry's element, with the dimension that it inherits from the document."""
        tree, body = self.tree, self.tree.body
        elements = [body[tree.name_start[root] - 1 : body.find(b">", tree.end[root]) + 1] for root in roots]
        if (tree.raw(tree.find("srsDimension"))[0].as_py() or str(self.dimension)) == "3":
            for at in np.flatnonzero(tree.child(roots, "srsDimension") < 0):
                elements[at] = re.sub(rb"^<[^\s>]+", rb'\g<0> srsDimension="3"', elements[at])
        return elements

    def _named(self, names: tuple[str, ...]) -> Nodes:
        return self.elements[self.tree.named(names, self.elements)]

    def _note(self, nodes: Nodes, reason: str) -> None:
        self.problems.note(self.row_of[nodes], reason)

    def _type(self, nodes: Nodes, types: dict[int, tuple[str, ...]]) -> Nodes:
        return np.select([self.tree.named(names, nodes) for names in types.values()], list(types), 0)

    def _containers(self, parts: Nodes) -> Nodes:
        container = np.zeros(len(self.problems.codes), np.intp)
        container[self.row_of[self.roots]] = self._type(self.roots, CONTAINERS)
        surfaces = self.row_of[self.roots[self.tree.named(["Surface"], self.roots)]]
        container[surfaces[np.bincount(self.row_of[parts], minlength=len(container))[surfaces] == 1]] = 0
        return container

    def _points(self, lists: Nodes) -> tuple[Doubles, Nodes]:
        tree = self.tree
        spans = np.stack([tree.start[lists], tree.end[lists], self._strides(lists)]).astype(np.int64)
        counts = np.empty(len(lists), np.int32)
        xy, hard = room_for_points(len(tree.data))
        # A list that holds elements is unreadable anyway, and reading it would pass over them twice.
        nesting = tree.marked(tree.parent[self.elements])[lists]
        self._note(lists[nesting], wkb.MALFORMED)
        spans[1, nesting] = 0
        scan_coordinates(tree.data, spans, xy, hard, counts)
        self._note(lists[counts < 0], wkb.BAD_COORDINATES)
        points = counts.clip(0).astype(np.intp)
        return settle(tree.data, xy[: points.sum()], hard), points

    def _strides(self, lists: Nodes) -> Nodes:
        tree = self.tree
        attributes = np.flatnonzero(tree.named(["srsDimension", "dimension"]) & (tree.kind != ELEMENT))
        # Only a geometry or the whole document can state it. A window of a file keeps its first member's tag.
        attributes = attributes[(self.row_of[tree.parent[attributes]] >= 0) | (tree.parent[attributes] == 0)]
        stated = pc.index_in(tree.raw(attributes), pa.array(["2", "3", "4"]))
        dimension = np.zeros(len(tree.parent), np.intp)
        # Any other dimension becomes 1, which no list of points satisfies.
        dimension[tree.parent[attributes]] = stated.fill_null(-1).to_numpy() + 2
        strides = dimension[tree.above(lists, dimension > 0)]
        strides[strides == 0] = self.dimension
        strides[tree.named(["pos"], lists)] = ONE_POINT
        tuples = tree.named(["coordinates"], lists)
        strides[tuples] = TUPLES
        for name, usual in (("decimal", "."), ("cs", ","), ("ts", " ")) if tuples.any() else ():
            unusual = pc.not_equal(tree.texts(tree.child(lists, name)), usual).fill_null(False)
            self._note(lists[np.asarray(unusual)], wkb.UNSUPPORTED)
        return strides

    def _placed(self, lists: Nodes, counts: Nodes, is_ring: Mask, is_part: Mask) -> tuple[Nodes, Nodes, Nodes]:
        """The lists that have points, their counts, and the ring, line or point of each, or -1."""
        lists, counts = lists[counts > 0], counts[counts > 0]
        run = self.tree.above(lists, is_ring | is_part)
        stray = self.tree.above(run, is_part) < 0
        self._note(lists[stray], wkb.MALFORMED)
        return lists, counts, np.where(stray, -1, run)

    def _check_rings(self, runs: Nodes, run_part: Nodes, part_type: Nodes, ends_differ: Mask) -> None:
        tree = self.tree
        ring, first = tree.named(RINGS, runs), np.diff(run_part, prepend=-1) != 0
        placed = np.where(first, tree.named(SHELLS, tree.parent[runs]), tree.named(HOLES, tree.parent[runs]))
        self._note(runs[(ring != (part_type[run_part] == wkb.POLYGON)) | (ring & ~placed)], wkb.MALFORMED)
        self._note(runs[ring & ends_differ.any(axis=1)], wkb.UNCLOSED)


def _ring_count(shape: shapely.Geometry | None) -> int:
    if isinstance(shape, shapely.Polygon):
        return len(shape.interiors) + (not shape.is_empty)
    return sum(map(_ring_count, getattr(shape, "geoms", ())))


def _without_joints(xy: Doubles, counts: Nodes, run: Nodes, single: Mask) -> tuple[Doubles, Nodes]:
    """Each segment of a curve begins with the point at which the last one ended. Keep that point once."""
    first = np.cumsum(counts) - counts
    joints = np.flatnonzero((np.diff(run, prepend=-2) == 0) & ~single & (counts > 1))
    joints = joints[(xy[first[joints]] == xy[first[joints] - 1]).all(axis=1)]
    if not len(joints):
        return xy, counts
    return np.delete(xy, first[joints], axis=0), counts - np.isin(np.arange(len(counts)), joints)
