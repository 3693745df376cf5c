"""TopoJSON, turned into GeoJSON. Its features share arcs, so the file is held whole.

GDAL's driver is not used, since it drops features without a plain geometry and clamps long ids.
"""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import orjson

from landbruget.readers.geojson import geojson_records
from landbruget.readers.json_features import json_features
from landbruget.readers.layers import Layer
from landbruget.readers.scanners import Doubles
from landbruget.readers.tree import Tree
from landbruget.runtime.errors import ReadError
from landbruget.schema.feeds import Records

MAX_BYTES = 64 * 2**20
# Arcs can be used any number of times, so a small file could unfold without end.
MAX_POINTS = 20_000_000


class Topology:
    """The shared arcs from which a TopoJSON file's features are built."""

    def __init__(self, tree: Tree) -> None:
        transform = tree.value("transform")
        self.scale: Any = transform["scale"] if transform else 1
        self.shift: Any = transform["translate"] if transform else 0
        arcs = [np.array([point[:2] for point in arc], np.float64) for arc in tree.value("arcs") or ()]
        self.arcs = [self._placed(arc.cumsum(axis=0) if transform else arc) for arc in arcs]
        self.points = 0

    def feature(self, item: dict[str, Any]) -> dict[str, Any]:
        return {"id": item.get("id"), "properties": item.get("properties"), "geometry": self._geometry(item)}

    @np.errstate(over="ignore", invalid="ignore")  # Such points reject their row later.
    def _placed(self, points: Doubles) -> Doubles:
        return points * self.scale + self.shift

    def _geometry(self, item: dict[str, Any]) -> dict[str, Any] | None:
        if item.get("type") is None:
            return None
        if "geometries" in item:
            return {"type": item["type"], "geometries": [self._geometry(one) for one in item["geometries"]]}
        if "coordinates" in item:
            coordinates = self._placed(np.array(item["coordinates"], np.float64)[..., :2])
            return {"type": item["type"], "coordinates": coordinates}
        return {"type": item["type"], "coordinates": self._lines(item["arcs"])}

    def _lines(self, numbers: list[Any]) -> Any:
        if not numbers or isinstance(numbers[0], list):
            return [self._lines(inner) for inner in numbers]
        arcs = [self.arcs[number] if number >= 0 else self.arcs[~number][::-1] for number in numbers]
        self.points += sum(map(len, arcs))
        if self.points > MAX_POINTS:
            raise ReadError(f"The arcs unfold to more than the limit of {MAX_POINTS:,} points. Use GeoPackage.")
        return np.concatenate([arcs[0], *(arc[1:] for arc in arcs[1:])])


def _integer(digits: str) -> int | orjson.Fragment:
    """orjson would round an id of over 64 bits, so a long one passes through as it is spelled."""
    return int(digits) if len(digits) < 19 else orjson.Fragment(digits)


def topojson_layers(tree: Tree, *, typed: bool) -> list[Layer]:
    """List a TopoJSON file's layers."""
    if len(tree.body) > MAX_BYTES:
        raise ReadError(f"TopoJSON is read whole, up to a limit of {MAX_BYTES >> 20} MB. Use GeoPackage.")
    try:
        objects = json.loads(
            tree.raw(tree.find("objects"))[0].as_py() or "null", parse_int=_integer, parse_float=orjson.loads
        )
    except ValueError:
        raise ReadError('The member "objects" is not valid JSON. Get the data anew.') from None

    def batches(item: dict[str, Any]) -> Iterator[Records]:
        try:
            topology = Topology(tree)
            features = [topology.feature(one) for one in item.get("geometries", [item])]
            body = orjson.dumps({"features": features}, option=orjson.OPT_SERIALIZE_NUMPY)
        except (AttributeError, LookupError, TypeError, ValueError):
            raise ReadError("Expected TopoJSON, but its objects do not fit its arcs. Export it again.") from None
        unfolded = Tree(body, "JSON")
        yield geojson_records(unfolded, json_features(unfolded), tree, typed=typed)

    named = objects.items() if isinstance(objects, dict) else ()
    return [Layer(name, partial(batches, item)) for name, item in named]
