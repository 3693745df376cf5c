"""GML and JSON files, read window by window with the readers for pages.

A first pass finds the layers and whatever follows the features, and refuses a cut file before any row is given.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from landbruget.readers.esri import esri_records, is_esri
from landbruget.readers.geojson import geojson_layer, geojson_records
from landbruget.readers.gml import MEMBERS, gml_features, gml_paging, gml_records
from landbruget.readers.gml_geometry import GEOMETRIES
from landbruget.readers.json_features import check_collection, json_features, json_paging
from landbruget.readers.layers import Layer
from landbruget.readers.scanners import OBJECT
from landbruget.readers.topojson import topojson_layers
from landbruget.readers.tree import Nodes, Syntax, Tree, windows
from landbruget.schema.feeds import Records


def _windows(path: Path, syntax: Syntax, features: Callable[[Tree], Nodes]) -> Iterator[tuple[Tree, Nodes]]:
    with path.open("rb") as file:
        yield from windows(file, syntax, features)


def gml_layers(path: Path, *, typed: bool) -> list[Layer]:
    """List a GML file's layers.

    GML has no types without its schema, which is never fetched, so `typed` changes nothing.
    """
    located: dict[str, bool] = {}
    rows = 0
    for tree, features in _windows(path, "XML", gml_features):
        rows += len(features)
        is_feature, geometries = tree.marked(features), np.flatnonzero(tree.named(GEOMETRIES))
        owners = tree.above(geometries, is_feature | tree.named(["boundedBy"]))
        # Shapes may also lie in an element that is no member of the collection.
        strays = tree.above(geometries[owners < 0], tree.parent == 0)
        strays = strays[~tree.named(MEMBERS, strays)]
        located = dict.fromkeys([*located, *_names(tree, features), *_names(tree, strays)], False) | located
        located |= dict.fromkeys(_names(tree, owners[is_feature[owners]]), True)
    paging = gml_paging(tree, rows)

    def batches(name: str) -> Iterator[Records]:
        for tree, features in _windows(path, "XML", gml_features):
            if len(own := features[tree.named([name], features)]):
                yield replace(gml_records(tree, own), paging=paging)

    return [Layer(name, partial(batches, name) if has_shapes else None) for name, has_shapes in located.items()]


def _names(tree: Tree, nodes: Nodes) -> list[str]:
    return tree.names.take(pa.array(tree.name[nodes]).unique()).to_pylist()


def json_layers(path: Path, *, typed: bool) -> list[Layer]:
    """List the layers of a GeoJSON, Esri JSON or TopoJSON file."""
    located, rows = False, 0
    for tree, features in _windows(path, "JSON", json_features):
        located = located or OBJECT in tree.kind[tree.child(features, "geometry")]
        rows += len(features)
    whole = tree
    if whole.value("type") == "Topology":
        return topojson_layers(whole, typed=typed)
    check_collection(whole)
    read = esri_records if is_esri(whole) else geojson_records
    paging = json_paging(whole, rows)

    def batches() -> Iterator[Records]:
        for tree, features in _windows(path, "JSON", json_features):
            yield replace(read(tree, features, whole, typed=typed), paging=paging)

    return [Layer(geojson_layer(whole) or path.stem, batches if located else None)]
