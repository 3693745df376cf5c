"""GML and JSON files, read window by window with the readers for pages.

A first pass finds the layers and whatever follows the features, and refuses a cut file before any row is given.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from landbruget.readers.esri import esri_records, is_esri
from landbruget.readers.geojson import geojson_layer, geojson_records
from landbruget.readers.gml import gml_features, gml_records
from landbruget.readers.gml_geometry import GEOMETRIES
from landbruget.readers.json_features import check_collection, json_features
from landbruget.readers.layers import Layer
from landbruget.readers.scanners import OBJECT
from landbruget.readers.topojson import topojson_layers
from landbruget.readers.tree import Nodes, Syntax, Tree, windows
from landbruget.schema.feeds import Records


def _windows(path: Path, syntax: Syntax, features: Callable[[Tree], Nodes]) -> Iterator[tuple[Tree, Nodes]]:
    with path.open("rb") as file:
        yield from windows(file, syntax, features)


def gml_layers(path: Path, *, typed: bool) -> list[Layer]:
    """GML has no types without its schema, which is never fetched, so `typed` changes nothing."""
    names: dict[str, None] = {}
    for tree, features in _windows(path, "XML", gml_features):
        geometries = np.flatnonzero(tree.named(GEOMETRIES))
        owners = tree.above(geometries, tree.marked(features) | tree.named(["boundedBy"]))
        kinds = pa.array(tree.name[owners[tree.marked(features)[owners]]]).unique()
        names |= dict.fromkeys(tree.names.take(kinds).to_pylist())

    def batches(name: str) -> Iterator[Records]:
        for tree, features in _windows(path, "XML", gml_features):
            if len(own := features[tree.named([name], features)]):
                yield gml_records(tree, own)

    return [Layer(name, partial(batches, name)) for name in names]


def json_layers(path: Path, *, typed: bool) -> list[Layer]:
    located = False
    for tree, features in _windows(path, "JSON", json_features):
        located = located or OBJECT in tree.kind[tree.child(features, "geometry")]
    whole = tree
    if whole.value("type") == "Topology":
        return topojson_layers(whole, typed=typed)
    check_collection(whole)
    read = esri_records if is_esri(whole) else geojson_records

    def batches() -> Iterator[Records]:
        for tree, features in _windows(path, "JSON", json_features):
            yield read(tree, features, whole, typed=typed)

    return [Layer(geojson_layer(whole) or path.stem, batches)] if located else []
