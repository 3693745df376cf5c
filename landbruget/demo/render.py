"""Renders rows as GML 3.2, GeoJSON and Esri JSON features, a whole column at a time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from landbruget.demo.service import Layer
from landbruget.demo.values import Array, runs, text

CRS = "urn:ogc:def:crs:EPSG::25832"
GEOJSON_TYPES = {
    "MultiSurface": "MultiPolygon",
    "Surface": "Polygon",
    "MultiCurve": "MultiLineString",
    "Point": "Point",
}


def gml(layer: Layer, rows: pa.Table, numbers: Array) -> list[bytes]:
    """Return each row as a GML feature."""
    prefix, name = layer.name.split(":")
    ids = text(f"{name}.", numbers)
    elements = [
        # GeoServer leaves out the element of a null.
        text(f"<{prefix}:{column}>", _escaped(values), f"</{prefix}:{column}>").fill_null("")
        for column, values in _attributes(rows).items()
    ]
    shape = f"{prefix}:{layer.geometry_name}"
    members = text(
        f'<wfs:member><{layer.name} gml:id="',
        ids,
        '">',
        *elements,
        f"<{shape}>",
        _gml_geometry(layer, rows, text(ids, f".{layer.geometry_name}")),
        f"</{shape}></{layer.name}></wfs:member>",
    )
    return _encoded(members, "gml" in layer.latin1)


def geojson(layer: Layer, rows: pa.Table, numbers: Array) -> list[bytes]:
    """Return each row as a GeoJSON feature."""
    points, levels = _ragged(layer, _geometries(rows))
    features = text(
        f'{{"type":"Feature","id":"{layer.name.partition(":")[2]}.',
        numbers,
        f'","geometry":{{"type":"{GEOJSON_TYPES[layer.geometry_type]}","coordinates":',
        _json_arrays(points, levels),
        f'}},"geometry_name":"{layer.geometry_name}","properties":',
        _json_objects(pa.table(_attributes(rows))),
        "}",
    )
    return _encoded(features, "json" in layer.latin1)


def esri(layer: Layer, rows: pa.Table, numbers: Array) -> list[bytes]:
    """Render Esri JSON: polygons as a flat list of rings, shells clockwise, and times as milliseconds since 1970."""
    points, (rings, parts, shapes) = _ragged(layer, shapely.orient_polygons(_geometries(rows), exterior_cw=True))
    attributes = {
        name: values.cast(pa.int64()) if pa.types.is_timestamp(values.type) else values
        for name, values in zip(rows.column_names, rows.columns, strict=True)
        if name != "geometry"
    }
    features = text(
        '{"attributes":',
        _json_objects(pa.table(attributes)),
        ',"geometry":{"rings":',
        _json_arrays(points, [rings, parts[shapes]]),
        "}}",
    )
    return _encoded(features, "json" in layer.latin1)


def _attributes(rows: pa.Table) -> dict[str, pa.ChunkedArray]:
    def iso(times: pa.ChunkedArray) -> pa.ChunkedArray:
        naive = text(times.cast(pa.timestamp("ms")))
        return pc.replace_substring(text(pc.replace_substring(naive, " ", "T"), "Z"), ".000Z", "Z")

    return {
        name: iso(values) if pa.types.is_timestamp(values.type) else values
        for name, values in zip(rows.column_names, rows.columns, strict=True)
        if name != "geometry"
    }


def _escaped(values: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_string(values.type):
        for character, entity in (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;")):
            values = pc.replace_substring(values, character, entity)
    return values


def _json_objects(table: pa.Table) -> pa.Array:
    return pa.array(map(orjson.dumps, table.to_pylist()), pa.string())


def _encoded(features: pa.Array, latin1: bool) -> list[bytes]:
    if latin1:
        return [feature.encode("latin-1", "replace") for feature in features.to_pylist()]
    return features.cast(pa.binary()).to_pylist()


def _geometries(rows: pa.Table) -> Array:
    return shapely.from_wkb(rows["geometry"].to_numpy())


def _ragged(layer: Layer, geometries: Array) -> tuple[Array, list[Array]]:
    """Return coordinates, and offsets from the innermost level out. A multi layer's single parts are wrapped."""
    kind, points, levels = shapely.to_ragged_array(geometries)
    if layer.geometry_type.startswith("Multi") and not kind.name.startswith("MULTI"):
        return points, [*levels, np.arange(len(geometries) + 1)]
    return points, list(levels)


def _joined(values: pa.Array, offsets: Any, separator: str = "") -> pa.Array:
    return pc.binary_join(pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), values), separator)


def _json_arrays(points: Array, levels: Sequence[Array]) -> pa.Array:
    nested = text("[", points[:, 0], ",", points[:, 1], "]")
    for offsets in levels:
        nested = text("[", _joined(nested, offsets, ","), "]")
    return nested


def _gml_geometry(layer: Layer, rows: pa.Table, ids: pa.Array) -> pa.Array:
    points, levels = _ragged(layer, _geometries(rows))
    if layer.dimensions == 3:
        points = np.column_stack([points, np.zeros(len(points))])
    runs_of_points = levels[0] if levels else np.arange(len(points) + 1)
    positions = _joined(text(points.ravel()), runs_of_points * layer.dimensions, " ")

    def outermost(tag: str, content: pa.Array) -> pa.Array:
        start = f'<gml:{tag} srsName="{CRS}" srsDimension="{layer.dimensions}" gml:id="'
        return text(start, ids, '">', content, f"</gml:{tag}>")

    def members(member: str, tag: str, content: pa.Array) -> pa.Array:
        owner, place = runs(np.diff(levels[-1]))
        start = text(f'<gml:{member}><gml:{tag} gml:id="', ids.take(owner), ".", place + 1, '">')
        return _joined(text(start, content, f"</gml:{tag}></gml:{member}>"), levels[-1])

    if layer.geometry_type == "Point":
        return outermost("Point", text("<gml:pos>", positions, "</gml:pos>"))
    lines = text("<gml:posList>", positions, "</gml:posList>")
    if layer.geometry_type == "MultiCurve":
        return outermost("MultiCurve", members("curveMember", "LineString", lines))
    side = pc.if_else(runs(np.diff(levels[1]))[1] == 0, "gml:exterior>", "gml:interior>")
    polygons = _joined(text("<", side, "<gml:LinearRing>", lines, "</gml:LinearRing></", side), levels[1])
    if layer.geometry_type == "Surface":
        return outermost("Polygon", polygons)
    return outermost("MultiSurface", members("surfaceMember", "Polygon", polygons))
