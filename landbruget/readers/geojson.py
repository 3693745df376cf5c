"""GeoJSON feature collections, including GeoServer's, which are in metres and name their system last."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.readers import wkb
from landbruget.readers.columns import table
from landbruget.readers.crs import DEGREES, crs_name, in_degrees, needs_swap, one_system
from landbruget.readers.json_features import (
    attributes,
    check_collection,
    filled,
    geometries_of,
    json_features,
    one_run_a_point,
    systems_of,
    values_of,
)
from landbruget.readers.scanners import ARRAY, POSITION, POSITIONS
from landbruget.readers.tree import Nodes, Tree
from landbruget.runtime.errors import ReadError
from landbruget.schema.feeds import Records

# In the order of their WKB type numbers.
TYPES = ("", "point", "linestring", "polygon", "multipoint", "multilinestring", "multipolygon", "geometrycollection")
# For each type: how many arrays hold its runs of points, and the type of its parts.
DEPTH = np.array([0, 0, 0, 1, 0, 1, 2, 0])
PART = np.array([0, 1, 2, 3, 1, 2, 3, 0])


def read_geojson(body: bytes) -> Records:
    """Read one page of GeoJSON."""
    tree = Tree(body, "JSON")
    check_collection(tree)
    return geojson_records(tree, json_features(tree), tree)


def geojson_records(tree: Tree, features: Nodes, whole: Tree, *, typed: bool = False) -> Records:
    """Read some features.

    `whole` has the collection's own members: it is `tree`, or the last window of a large file.
    """
    shapes = _shapes(tree, features)
    points = shapes.xy[shapes.run_first]
    own = systems_of(tree, np.concatenate([features, tree.child(features, "geometry")]), "crs", declared_crs)
    crs = one_system([declared_crs(whole.value("crs")), *own]) or (DEGREES if in_degrees(points) else None)
    if needs_swap(points, crs):
        shapes.xy = shapes.xy[:, ::-1].copy()
    rows = table(
        attributes(tree, features, "properties", typed=typed),
        values_of(tree, tree.child(features, "id")),
        shapes.wkb(),
        shapes.problems.column(),
    )
    return Records(rows, crs, geojson_layer(whole))


def geojson_layer(tree: Tree) -> str | None:
    """Return the layer's name, from the collection or its features' ids."""
    if isinstance(name := tree.value("name"), str) and name:
        return name
    ids = tree.texts(tree.child(json_features(tree)[:1], "id")).drop_null().to_pylist()
    prefix = re.match(r"([^\W\d][\w-]*)\.", ids[0]) if ids else None
    return prefix[1] if prefix else None


def declared_crs(member: object) -> str | None:
    """Return the coordinate system that a `crs` member names."""
    match member:
        case None:
            return None
        case str(name) | {"properties": {"name": str(name)} | {"href": str(name)} | {"urn": str(name)}}:
            return crs_name(name)
        case {"properties": {"code": int(code) | str(code)}}:
            return crs_name(f"EPSG:{code}")
    raise ReadError('Expected "crs" to name a coordinate system such as EPSG:25832, but it does not. Correct it.')


def _types(tree: Tree, geometries: Nodes) -> Nodes:
    names = pc.ascii_lower(tree.texts(tree.child(geometries, "type")))
    return pc.index_in(names, pa.array(TYPES)).fill_null(0).to_numpy()


def _shapes(tree: Tree, features: Nodes) -> wkb.Shapes:
    geometries, problems = geometries_of(tree, features)

    def rows(nodes: Nodes) -> Nodes:
        return np.searchsorted(features, nodes, side="right") - 1

    level, types = geometries[geometries >= 0], _types(tree, geometries)
    container = np.where(types > wkb.POLYGON, types, 0)
    types = types[geometries >= 0]
    type_of = np.zeros(len(tree.parent), np.intp)
    while len(level):
        type_of[level] = types
        problems.note(rows(level[types == 0]), wkb.UNSUPPORTED)
        level = tree.children(tree.child(level[types == wkb.COLLECTION], "geometries"))
        types = _types(tree, level)
    simple = np.flatnonzero(PART[type_of])
    coordinates = tree.child(simple, "coordinates")
    problems.note(rows(simple[coordinates < 0]), wkb.MALFORMED)

    found = []
    level = filled(tree, coordinates)
    for depth in range(3):
        type_of[level] = types = type_of[tree.parent[level]]
        is_run = DEPTH[types] == depth
        fits = tree.kind[level] == np.where(is_run, np.where(types == wkb.POINT, POSITION, POSITIONS), ARRAY)
        problems.note(rows(level[~fits]), wkb.BAD_COORDINATES)
        found.append(level[is_run & fits])
        level = tree.children(level[~is_run & fits])
        # A hole must not take the place of a missing shell.
        kept = filled(tree, level)
        lost = np.setdiff1d(level, kept, assume_unique=True)
        rings = (PART[type_of[tree.parent[lost]]] == wkb.POLYGON) & (DEPTH[type_of[tree.parent[lost]]] == depth + 1)
        problems.note(rows(lost[rings & np.isin(tree.parent[lost], tree.parent[kept])]), wkb.TOO_SHORT)
        level = kept
    runs = np.sort(np.concatenate(found))

    xy, first = tree.json_points()
    old, run_first, run_points = one_run_a_point(first[runs], tree.points[runs], type_of[runs] == wkb.MULTIPOINT)
    runs = runs[old]
    run_type = PART[type_of[runs]]
    starts_part = (run_type != wkb.POLYGON) | (np.diff(tree.parent[runs], prepend=-1) != 0)
    part_row, run_part = rows(runs[starts_part]), np.cumsum(starts_part) - 1
    return wkb.Shapes(xy, container, part_row, run_type[starts_part], run_part, run_first, run_points, problems)
