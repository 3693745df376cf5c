"""Answers to an ArcGIS REST `query` with `f=json`."""

import numpy as np
import pyarrow as pa
import shapely

from landbruget.readers import wkb
from landbruget.readers.columns import Columns, table
from landbruget.readers.crs import crs_name
from landbruget.readers.json_features import (
    attributes,
    check_collection,
    filled,
    geometries_of,
    json_features,
    one_run_a_point,
)
from landbruget.readers.scanners import ARRAY, NUMBER, POSITIONS, Doubles
from landbruget.readers.tree import Nodes, Tree
from landbruget.schema.feeds import Records

# Web Mercator's old Esri number has an EPSG code, but the database does not link the two.
WEB_MERCATOR = 102100


def read_esri(body: bytes) -> Records:
    tree = Tree(body, "JSON")
    check_collection(tree)
    return esri_records(tree, json_features(tree), tree)


def is_esri(tree: Tree) -> bool:
    return bool((tree.child(json_features(tree), "attributes") >= 0).any())


def esri_records(tree: Tree, features: Nodes, whole: Tree, *, typed: bool = False) -> Records:
    """`whole` has the answer's own members: it is `tree`, or the last window of a large file."""
    columns = attributes(tree, features, "attributes", typed=typed)
    shapes = _shapes(tree, features)
    rows = table(columns, _ids(whole, columns, len(features)), shapes.wkb(), shapes.problems.column())
    return Records(rows, _crs(whole.value("spatialReference")))


def _crs(reference: object) -> str | None:
    match reference:
        case {"latestWkid": int(code)} | {"wkid": int(code)}:
            code = 3857 if code == WEB_MERCATOR else code
            return crs_name(f"{'EPSG' if code < 32768 else 'ESRI'}:{code}")
        case {"wkt": str(text)}:
            return crs_name(text)
    return None


def _ids(tree: Tree, columns: Columns, rows: int) -> pa.Array:
    fields = tree.value("fields")
    names = [
        tree.value("objectIdFieldName"),
        *(
            field.get("name")
            for field in (fields if isinstance(fields, list) else ())
            if isinstance(field, dict) and field.get("type") == "esriFieldTypeOID"
        ),
        "OBJECTID",
    ]
    found = (values for wanted in names for name, values in columns if name.lower() == str(wanted).lower())
    return next(found, pa.nulls(rows)).cast(pa.string())


def _shapes(tree: Tree, features: Nodes) -> wkb.Shapes:
    geometries, problems = geometries_of(tree, features)

    def rows(nodes: Nodes) -> Nodes:
        return np.searchsorted(features, nodes, side="right") - 1

    def member(*names: str) -> Nodes:
        return filled(tree, tree.child(geometries, *names))

    problems.note(rows(member("curveRings", "curvePaths")), wkb.CURVED)
    keys = tree.children(geometries)
    readable = tree.parent[keys[tree.named(["rings", "paths", "points", "x"], keys)]]
    problems.note(rows(np.setdiff1d(tree.parent[keys], readable)), wkb.UNSUPPORTED)
    holders = np.concatenate([member("rings"), member("paths")])
    problems.note(rows(holders[tree.kind[holders] != ARRAY]), wkb.BAD_COORDINATES)
    runs = np.sort(np.concatenate([filled(tree, tree.children(holders)), member("points")]))
    problems.note(rows(runs[tree.kind[runs] != POSITIONS]), wkb.BAD_COORDINATES)
    runs = runs[tree.kind[runs] == POSITIONS]
    many = tree.named(["points"], runs)
    types = np.select([many, tree.named(["rings"], tree.parent[runs])], [wkb.POINT, wkb.POLYGON], wkb.LINE)

    xy, first = tree.json_points()
    old, run_first, run_points = one_run_a_point(first[runs], tree.points[runs], many)
    point_rows, points = _single_points(tree, geometries, problems)
    run_row = np.concatenate([rows(runs)[old], point_rows])
    run_type = np.concatenate([types[old], np.full(len(points), wkb.POINT)])
    run_first = np.concatenate([run_first, len(xy) + np.arange(len(points))])
    run_points = np.concatenate([run_points, np.ones(len(points), np.intp)])
    xy = np.concatenate([xy, points]) if len(points) else xy

    leader = np.arange(len(run_row))
    rings = np.flatnonzero((run_type == wkb.POLYGON) & (run_points >= 3))
    rings = rings[np.bincount(run_row[rings], minlength=len(features))[run_row[rings]] > 1]
    leader[rings] = rings[_shells(xy, run_first[rings], run_points[rings], run_row[rings])]
    order = np.lexsort((leader != np.arange(len(leader)), leader, run_row))
    starts_part = leader[order] == order
    part_row, part_type = run_row[order][starts_part], run_type[order][starts_part]
    container = np.zeros(len(features), np.intp)
    several = np.bincount(part_row, minlength=len(features))[part_row] > 1
    container[part_row[several]] = part_type[several] + 3
    container[rows(runs[many])] = wkb.MULTIPOINT
    run_part = np.cumsum(starts_part) - 1
    return wkb.Shapes(xy, container, part_row, part_type, run_part, run_first[order], run_points[order], problems)


def _single_points(tree: Tree, geometries: Nodes, problems: wkb.Problems) -> tuple[Nodes, Doubles]:
    """An empty point has null or "NaN" for x."""
    x, y = tree.child(geometries, "x"), tree.child(geometries, "y")
    whole = (tree.kind[x] == NUMBER) & (tree.kind[y] == NUMBER)
    empty = np.isin(np.asarray(tree.raw(x).fill_null("NaN")), ["NaN"])
    problems.note(np.flatnonzero(~whole & ~empty), wkb.BAD_COORDINATES)
    axes = [tree.raw(axis[whole]).cast(pa.float64()).to_numpy() for axis in (x, y)]
    return np.flatnonzero(whole), np.stack(axes, axis=1)


def _shells(xy: Doubles, first: Nodes, points: Nodes, row: Nodes) -> Nodes:
    """For each ring, the smallest shell of its row that contains it, if it is a hole. Else the ring itself.

    Shells run as the row's largest ring does. That should be clockwise, but converted data can be reversed.
    """
    shell_of = np.arange(len(first))
    if not len(first):
        return shell_of
    ring, at, _ = one_run_a_point(first, points, np.ones(len(first), np.bool_))
    rings = shapely.linearrings(xy[at].clip(-1e100, 1e100), indices=ring)
    polygons, winding = shapely.polygons(rings), shapely.is_ccw(rings)
    area = shapely.area(polygons)
    largest = np.lexsort((-area, row))[np.searchsorted(row, row)]
    shells, holes = np.flatnonzero(winding == winding[largest]), np.flatnonzero(winding != winding[largest])
    inner = shapely.point_on_surface(polygons[holes])
    for one in np.unique(row[holes]):
        own_shells = shells[slice(*np.searchsorted(row[shells], [one, one + 1]))]
        own_holes = slice(*np.searchsorted(row[holes], [one, one + 1]))
        shell, hole = shapely.STRtree(inner[own_holes]).query(polygons[own_shells], "intersects")
        shell, hole = own_shells[shell], holes[own_holes][hole]
        # An island within the hole can cover the hole's inner point, but it is smaller than the hole.
        fitting = np.flatnonzero(area[shell] >= area[hole])
        smallest_last = fitting[np.argsort(-area[shell[fitting]])]
        shell_of[hole[smallest_last]] = shell[smallest_last]
    return shell_of
