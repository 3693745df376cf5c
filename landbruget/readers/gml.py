"""GML 2, 3.1 and 3.2 feature collections, as WFS servers send them. Elements are matched by local name."""

import numpy as np
import pyarrow.compute as pc

from landbruget.readers.columns import pivot, table
from landbruget.readers.crs import crs_name, needs_swap, northing_first
from landbruget.readers.gml_geometry import GEOMETRIES, Geometries
from landbruget.readers.scanners import ELEMENT
from landbruget.readers.strings import null_where
from landbruget.readers.tree import Nodes, NotFeaturesError, Tree, reported_error, server_error
from landbruget.runtime.errors import ReadError
from landbruget.schema.feeds import Records

COLLECTIONS = ("FeatureCollection", "SimpleFeatureCollection")
MEMBERS = ("member", "featureMember", "featureMembers")
FAILURES = ("ExceptionReport", "ServiceExceptionReport", "truncatedResponse")


def read_gml(body: bytes) -> Records:
    tree = Tree(body, "XML")
    return gml_records(tree, gml_features(tree))


def gml_features(tree: Tree) -> Nodes:
    element = tree.kind == ELEMENT
    if (tree.named(FAILURES) & element).any():
        raise reported_error(tree.body) or server_error("it gave no reason")
    features, members = np.zeros(0, np.intp), np.zeros(0, np.intp)
    collections = np.zeros(1, np.intp)
    while len(collections):  # The answer to several queries nests a collection for each.
        found = tree.children(collections)
        found = found[element[found] & tree.named(MEMBERS, found)]
        inside = tree.children(found)
        inside = inside[element[inside]]
        nested = tree.named(COLLECTIONS, inside)
        features, members = np.concatenate([features, inside[~nested]]), np.concatenate([members, found])
        collections = inside[nested]
    if not len(members) and tree.name_of(0) not in COLLECTIONS:
        raise NotFeaturesError(
            f"Expected a GML FeatureCollection, but the document is a <{tree.name_of(0)[:80]}>. "
            "Give the answer to a GetFeature request."
        )
    if (tree.child(members, "href") >= 0).any():
        raise ReadError("A member of the collection is a link, not a feature. Export with links resolved.")
    return np.sort(features)


def gml_records(tree: Tree, features: Nodes) -> Records:
    elements = np.flatnonzero(tree.kind == ELEMENT)
    is_feature = tree.marked(features)
    holds_elements = tree.marked(tree.parent[elements])
    # A property may be called Point or Polygon, but a geometry is never the direct child of a feature.
    is_geometry = tree.named(GEOMETRIES) & ~is_feature[tree.parent]
    owner = tree.above(tree.parent[elements], is_feature | is_geometry | tree.named(["boundedBy"]))
    own = elements[is_feature[owner]]
    row_of = np.full(len(tree.parent), -1)
    row_of[features] = np.arange(len(features))
    row_of[own] = row_of[owner[is_feature[owner]]]

    roots = own[is_geometry[own]]
    geometries = Geometries(tree, elements, roots, row_of[roots], len(features))
    shapes = geometries.shapes()
    crs, y_first = _system(tree, geometries.roots)
    if needs_swap(shapes.xy, otherwise=y_first):
        shapes.xy = shapes.xy[:, ::-1].copy()

    leaves = own[~holds_elements[own] & ~is_geometry[own] & ~tree.named(["boundedBy"], own)]
    # An empty geometry property is not an attribute.
    leaves = leaves[~np.isin(tree.name[leaves], tree.name[tree.parent[roots]]) | (tree.end > tree.start)[leaves]]
    values = tree.texts(leaves)
    values = null_where(values, pc.ascii_is_space(values))
    columns = pivot(tree, leaves, values, row_of[leaves], len(features))
    ids = tree.texts(tree.child(features, "id", "fid"))
    rows = table(columns, ids, shapes.wkb(), shapes.problems.column())
    return Records(rows, crs, tree.name_of(features[0]) if len(np.unique(tree.name[features])) == 1 else None)


def _system(tree: Tree, geometries: Nodes) -> tuple[str | None, bool]:
    """The system that the geometries name, or else the envelopes, and whether it has y first."""
    declared = np.flatnonzero(tree.named(["srsName"]) & (tree.kind != ELEMENT) & (tree.end > tree.start))
    on_geometry = declared[tree.above(declared, tree.marked(geometries)) >= 0]
    on_envelope = declared[tree.named(["Envelope", "Box"], tree.parent[declared])]
    spellings = tree.texts(on_geometry if len(on_geometry) else on_envelope).unique().to_pylist()
    systems = set()
    for spelling in spellings:
        systems.add((crs_name(spelling), northing_first(spelling)))
        if len(systems) > 1:
            raise ReadError(
                f"Expected one coordinate system, but saw both {spellings[0][:80]!r} and {spelling[:80]!r}. "
                "Export all features in EPSG:25832."
            )
    return systems.pop() if systems else (None, False)
