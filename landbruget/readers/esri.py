"""Answers to an ArcGIS REST `query` with `f=json`."""

from contextlib import suppress

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from landbruget.readers import wkb
from landbruget.readers.columns import Columns, table
from landbruget.readers.crs import crs_name, needs_swap, one_system
from landbruget.readers.esri_curves import linearise_esri
from landbruget.readers.json_features import (
    attributes,
    check_collection,
    filled,
    geometries_of,
    json_features,
    one_run_a_point,
    systems_of,
)
from landbruget.readers.rings import shells_of
from landbruget.readers.scanners import ARRAY, NULL, NUMBER, OBJECT, POSITIONS, Doubles
from landbruget.readers.tree import Nodes, Tree
from landbruget.runtime.errors import ReadError
from landbruget.schema.feeds import Records

# Web Mercator's old Esri number has an EPSG code, but the database does not link the two.
WEB_MERCATOR = 102100
CURVES = ("curveRings", "curvePaths")

Transform = tuple[tuple[float, float], tuple[float, float]]


def read_esri(body: bytes) -> Records:
    """Read one page of Esri JSON."""
    tree = Tree(body, "JSON")
    check_collection(tree)
    return esri_records(tree, json_features(tree), tree)


def is_esri(tree: Tree) -> bool:
    """True if a JSON document's features are Esri's."""
    return bool((tree.child(json_features(tree), "attributes") >= 0).any())


def esri_records(tree: Tree, features: Nodes, whole: Tree, *, typed: bool = False) -> Records:
    """Read some features. `whole` has the answer's own members: it is `tree`, or the last window of a large file."""
    columns = attributes(tree, features, "attributes", typed=typed)
    own = systems_of(tree, tree.child(features, "geometry"), "spatialReference", _crs)
    crs = one_system([_crs(whole.value("spatialReference")), *own])
    transform = _transform(whole.value("transform"))
    # How curves are quantized is not documented, so such rows are rejected.
    shapes = _shapes(*((tree, features) if transform else _without_curves(tree, features)), transform)
    if needs_swap(shapes.xy[shapes.run_first], crs):
        shapes.xy = shapes.xy[:, ::-1].copy()
    rows = table(columns, _ids(whole, columns, len(features)), shapes.wkb(), shapes.problems.column())
    return Records(rows, crs)


def _transform(member: object) -> Transform | None:
    """The scale and the origin of quantized coordinates. From an origin at the top, y runs downwards."""
    match member:
        case None:
            return None
        case {
            "scale": [int(width) | float(width), int(height) | float(height), *_],
            "translate": [int(x) | float(x), int(y) | float(y), *_],
            **others,
        } if (corner := others.get("originPosition", "upperLeft")) in ("upperLeft", "lowerLeft", "bottomLeft"):
            return (width, -height if corner == "upperLeft" else height), (x, y)
    raise ReadError(
        'Expected "transform" to have a scale, a translate and a known originPosition, but it does not. '
        "Save the layer without quantization."
    )


def _without_curves(tree: Tree, features: Nodes) -> tuple[Tree, Nodes]:
    """The features' geometries as a document without curves. One that is malformed becomes `false`."""
    if not tree.named(CURVES).any():
        return tree, features
    geometries = tree.child(features, "geometry")
    curved = np.isin(geometries, tree.parent[filled(tree, np.flatnonzero(tree.named(CURVES)))])
    texts = pc.if_else(pa.array(np.isin(tree.kind[geometries], (OBJECT, NULL))), tree.raw(geometries), "false")
    listed = texts.fill_null("null").to_pylist()
    for row in np.flatnonzero(curved):
        with suppress(orjson.JSONDecodeError, AttributeError):
            listed[row] = orjson.dumps(linearise_esri(orjson.loads(listed[row])) or False).decode()
    members = ",".join(f'{{"geometry":{one}}}' for one in listed)
    plain = Tree(f'{{"features":[{members}]}}'.encode(), "JSON")
    return plain, json_features(plain)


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


@np.errstate(over="ignore", invalid="ignore")  # Such points reject their row later.
def _shapes(tree: Tree, features: Nodes, transform: Transform | None) -> wkb.Shapes:
    geometries, problems = geometries_of(tree, features)

    def rows(nodes: Nodes) -> Nodes:
        return np.searchsorted(features, nodes, side="right") - 1

    def member(*names: str) -> Nodes:
        return filled(tree, tree.child(geometries, *names))

    problems.note(rows(member(*CURVES)), wkb.UNSUPPORTED)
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
    if transform:  # Each point after the first is a step from the one before it.
        for start, count in zip(first[runs], tree.points[runs], strict=True):
            xy[start : start + count] = xy[start : start + count].cumsum(axis=0)
    old, run_first, run_points = one_run_a_point(first[runs], tree.points[runs], many)
    point_rows, points = _single_points(tree, geometries, problems)
    run_row = np.concatenate([rows(runs)[old], point_rows])
    run_type = np.concatenate([types[old], np.full(len(points), wkb.POINT)])
    run_first = np.concatenate([run_first, len(xy) + np.arange(len(points))])
    run_points = np.concatenate([run_points, np.ones(len(points), np.intp)])
    xy = np.concatenate([xy, points]) if len(points) else xy
    if transform:
        xy = np.nan_to_num(xy * transform[0] + transform[1], nan=np.inf, posinf=np.inf, neginf=np.inf)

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
    """Read the point geometries. An empty point has null or "NaN" for x."""
    x, y = tree.child(geometries, "x"), tree.child(geometries, "y")
    whole = (tree.kind[x] == NUMBER) & (tree.kind[y] == NUMBER)
    empty = np.isin(np.asarray(tree.raw(x).fill_null("NaN")), ["NaN"])
    problems.note(np.flatnonzero(~whole & ~empty), wkb.BAD_COORDINATES)
    axes = [tree.raw(axis[whole]).cast(pa.float64()).to_numpy() for axis in (x, y)]
    return np.flatnonzero(whole), np.stack(axes, axis=1)


def _shells(xy: Doubles, first: Nodes, points: Nodes, row: Nodes) -> Nodes:
    if not len(first):
        return first
    ring, at, _ = one_run_a_point(first, points, np.ones(len(first), np.bool_))
    return shells_of(shapely.linearrings(xy[at].clip(-1e100, 1e100), indices=ring), row)
