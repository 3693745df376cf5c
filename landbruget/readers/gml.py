"""GML 2, 3.1 and 3.2 feature collections, as WFS servers send them. Elements are matched by local name."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from landbruget.readers.columns import pivot, table
from landbruget.readers.crs import axis_count, crs_name, in_metres, needs_swap, northing_first
from landbruget.readers.gml_geometry import GEOMETRIES, Geometries
from landbruget.readers.layers import stated_paging
from landbruget.readers.scanners import ELEMENT
from landbruget.readers.strings import null_where
from landbruget.readers.tree import Nodes, NotFeaturesError, Tree, reported_error, server_error
from landbruget.runtime.errors import ReadError
from landbruget.schema.feeds import Paging, Records

COLLECTIONS = ("FeatureCollection", "SimpleFeatureCollection")
MEMBERS = ("member", "featureMember", "featureMembers")
FAILURES = ("ExceptionReport", "ServiceExceptionReport", "truncatedResponse")


def read_gml(body: bytes) -> Records:
    """Read one page of GML."""
    tree = Tree(body, "XML")
    return gml_records(tree, gml_features(tree))


def gml_features(tree: Tree) -> Nodes:
    """Return the feature elements, or raise the error that the server reported."""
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
    """Read some features."""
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
    crs, y_first, has_heights = _system(tree, geometries.roots)
    outlines, problems = _outlines(geometries, crs, y_first, has_heights)

    leaves = own[~holds_elements[own] & ~is_geometry[own] & ~tree.named(["boundedBy"], own)]
    # An empty geometry property is not an attribute.
    leaves = leaves[~np.isin(tree.name[leaves], tree.name[tree.parent[roots]]) | (tree.end > tree.start)[leaves]]
    values = tree.texts(leaves)
    values = null_where(values, pc.ascii_is_space(values))
    columns = pivot(tree, leaves, values, row_of[leaves], len(features))
    ids = tree.texts(tree.child(features, "id", "fid"))
    rows = table(columns, ids, outlines, problems)
    return Records(rows, crs, tree.name_of(features[0]) if len(np.unique(tree.name[features])) == 1 else None)


def gml_paging(tree: Tree, rows: int) -> Paging:
    """Read the counts and links on the collection's element. WFS 1.1 has `numberOfFeatures`."""

    def stated(*names: str) -> list[str | None]:
        return [tree.raw(tree.find(name))[0].as_py() for name in names]

    returned = stated("numberReturned", "numberOfFeatures")
    return stated_paging(
        rows, stated("numberMatched"), returned, has_next=any(stated("next")), has_previous=any(stated("previous"))
    )


def _outlines(geometries: Geometries, crs: str | None, y_first: bool, has_heights: bool) -> tuple[pa.Array, pa.Array]:
    """Each row's WKB with x first, and its problem."""

    def problems_with(dimension: int) -> int:
        geometries.shapes(dimension).wkb()
        return int(np.count_nonzero(geometries.problems.codes))

    # Files name a system with heights and leave them out, so the reading with fewer broken shapes stands.
    shapes = geometries.shapes(min((3, 2), key=problems_with) if has_heights else 2)
    rows, unusual = geometries.by_gdal(in_metres=crs is None or in_metres(crs))
    points = np.concatenate([shapes.xy, shapely.get_coordinates(unusual)]) if len(rows) else shapes.xy
    if needs_swap(points, crs, y_first=y_first, is_gml=True):
        shapes.xy = shapes.xy[:, ::-1].copy()
        unusual = shapely.transform(unusual, lambda xy: xy[:, ::-1])
    outlines = shapes.wkb()
    if len(rows):
        read = pa.array(np.isin(np.arange(len(outlines)), rows))
        outlines = pc.replace_with_mask(outlines, read, pa.array(shapely.to_wkb(unusual, byte_order=1), pa.binary()))
        shapes.problems.codes[rows] = 0
    return outlines, shapes.problems.column()


def _system(tree: Tree, geometries: Nodes) -> tuple[str | None, bool, bool]:
    """The system that the geometries name, or else the envelopes, and whether it has y first and heights."""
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
    crs, y_first = systems.pop() if systems else (None, False)
    # A geometry that states its own dimension needs no default.
    has_heights = False
    if (tree.child(geometries, "srsDimension") < 0).any():
        stated = tree.raw(tree.child(np.flatnonzero(tree.named(["Envelope"])), "srsDimension")).unique().to_pylist()
        has_heights = "3" in stated or any(axis_count(spelling) > 2 for spelling in spellings)
    return crs, y_first, has_heights
