"""Cases for the readers of GML, the three kinds of JSON, and WKB."""

import io
import json
import math
import struct
import tempfile
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import shapely

from landbruget.clients.scans import scan_esri, scan_geojson, scan_gml
from landbruget.demo import render
from landbruget.geometry import shapes
from landbruget.geometry.prepare import _by_geos, prepare
from landbruget.readers import gml_geometry, layers
from landbruget.readers.esri import read_esri
from landbruget.readers.files import read_file
from landbruget.readers.geojson import TYPES, read_geojson
from landbruget.readers.gml import gml_features, gml_records, read_gml
from landbruget.readers.tree import windows
from landbruget.readers.wkt import with_shapes
from landbruget.runtime.errors import FetchError, ReadError
from landbruget.schema.feeds import Records
from landbruget.schema.wkb import from_wkb
from tests.fuzz import damage, references
from tests.readers import writers

DONUT = shapely.box(500_000, 6_200_000, 500_090.5, 6_200_090) - shapely.box(500_010, 6_200_010, 500_020.125, 6_200_020)
AREAS = [DONUT, DONUT | shapely.box(500_100, 6_200_000, 500_110, 6_200_010), DONUT.envelope]
LINE, POINT = shapely.LineString(DONUT.exterior.coords[:3]), DONUT.centroid
OTHERS = [LINE, POINT, shapely.MultiPoint(LINE.coords), DONUT.boundary, shapely.GeometryCollection([POINT, DONUT])]
GML_NAMES = (
    (*gml_geometry.KNOWN, "Arc", "Envelope", "boundedBy", "featureMembers", "FeatureCollection"),
    ("srsDimension", "srsName", "href", "id", "cs"),
)
JSON_WORDS = (
    *("Point", "LineString", "Polygon", "MultiPoint", "MultiPolygon", "GeometryCollection", "Feature", *TYPES[4:6]),
    *("geometries", "coordinates", "rings", "paths", "points", "x", "y", "curveRings", "crs", "name", "wkt", "fields"),
)
WKT_TYPES = ("GEOMETRYCOLLECTION", "CIRCULARSTRING", "CompoundCurve", "CURVEPOLYGON", "MULTISURFACE", "MULTICURVE")
TOPOLOGY = {
    "type": "Topology",
    "transform": {"scale": [0.5, 0.25], "translate": [500_000, 6_200_000]},
    "arcs": [[[0, 0], [0, 8]], [[0, 8], [8, 0], [0, -8], [-8, 0]], [[0, 0], [-8, 0], [0, 8], [8, 0]]],
    "objects": {
        "marker": {
            "type": "GeometryCollection",
            "geometries": [
                {"type": "Polygon", "arcs": [[0, 1]], "id": 1, "properties": {"navn": "Vårbyg", "ha": 1.5}},
                {"type": "MultiPolygon", "arcs": [[[2, -1]]]},
                {"type": "LineString", "arcs": [0, 1]},
                {"type": "MultiPoint", "coordinates": [[1, 2], [3, 4]]},
            ],
        }
    },
}


@cache
def _rendered(writer):
    layer = SimpleNamespace(
        name="a:Marker", geometry_name="geom", geometry_type="MultiSurface", dimensions=2, latin1=()
    )
    values = {"OBJECTID": [1, 2, 3], "Afgroede": ['Vår & "byg"', None, "<Græs>"], "IMK_areal": [0.81, 1e-7, None]}
    return writer(layer, pa.table({**values, "geometry": shapely.to_wkb(AREAS)}), np.arange(3))


def gml(rng):
    others = (writers.tag("a:geom", writers.gml_geometry(shape)) for shape in rng.sample(OTHERS, rng.randrange(3)))
    end = b"</wfs:FeatureCollection>"
    page = writers.gml_page(*others).replace(end, b"".join(rng.sample(_rendered(render.gml), rng.randint(1, 2))) + end)
    body = damage.either(page, rng, damage.in_xml, *GML_NAMES)
    return body, partial(_check_gml, body, rng.randint(100, 3000))


def _check_gml(body, window):
    _check_scan(scan_gml, body, references.gml(body))
    rows = read_gml(body).rows
    pieces = [gml_records(*each).rows for each in windows(io.BytesIO(body), "XML", gml_features, window)]
    for name in ("_id", "_problem"):
        assert [value for piece in pieces for value in piece[name].to_pylist()] == rows[name].to_pylist()
    return _compare(rows, references.gml(body))


def json_maps(rng):
    kind = rng.choice([references.geojson, references.geojson, references.esri, references.topojson])
    if kind is references.geojson:
        document = json.loads(writers.geojson_page(*((s, {}) for s in rng.sample(OTHERS, 2)), crs=writers.named_crs()))
        document["features"].append(json.loads(rng.choice(_rendered(render.geojson))))
    elif kind is references.esri:
        others = [{"x": 1.5, "y": 2}, {"paths": [LINE.coords[:]]}, {"points": LINE.coords[:]}]
        document = json.loads(writers.esri_page(rng.choice(others), spatialReference={"wkid": 25832}))
        document["features"] += map(json.loads, rng.sample(_rendered(render.esri), 2))
    else:
        document = TOPOLOGY
    body = damage.either(json.dumps(document).encode(), rng, damage.in_json, JSON_WORDS)
    return body, partial(_check_json, body, kind, typed=rng.random() < 0.3)


def _check_scan(scan, body, features):
    """The proof counts a page's features by a quicker look than the reader's."""
    with suppress(FetchError):
        found = scan(body)
        list(map(found.content, range(len(found.ids))))
        assert features is None or len(found.ids) == len(features), "the count differs"


def _check_json(body, kind, typed):
    if kind is not references.topojson:
        _check_scan(
            partial(scan_esri, id_field="OBJECTID") if kind is references.esri else scan_geojson, body, kind(body)
        )
    if typed or kind is references.topojson:
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder) / "map.json").write_bytes(body)
            rows, *more = (records.rows for records in read_file(path, typed=typed))
        return _compare(rows, None if typed or more else kind(body))
    return _compare((read_esri if kind is references.esri else read_geojson)(body).rows, kind(body))


def _compare(rows, features):
    rows.validate(full=True)
    geometries = shapely.from_wkb(rows["_geometry"].to_pylist(), on_invalid="fix")
    assert shapely.is_missing(geometries).sum() == rows["_geometry"].null_count, "unreadable WKB"
    if features is None:
        return False
    for row, geometry, feature in zip(rows.to_pylist(), geometries, features, strict=True):
        for name, value in feature.values.items():
            assert references.same(row.get(name), value), (name, row.get(name), value)
        if feature.shape is not None:
            assert geometry is not None, row["_problem"]
            assert shapely.equals_exact(geometry, feature.shape), (geometry, feature.shape)
        # A shape that breaks the rules may be rejected or read leniently, but never read in part.
        if not row["_problem"] and feature.points is not None:
            assert set(map(tuple, shapely.get_coordinates(geometry).tolist())) == feature.points, "points differ"
    return True


def wkb(rng):
    # On a small grid, a ring often touches or retraces itself.
    scribble = shapely.Polygon(
        [(500_000 + rng.randrange(5) / 10, rng.randrange(5) / 10) for _ in range(rng.randint(3, 7))]
    )
    shape = rng.choice([scribble] * 6 + AREAS * 2 + OTHERS)
    if rng.random() < 0.1:
        text = f"{rng.choice(WKT_TYPES)} (" * rng.choice([0, 0, 1, 100_000]) + shape.wkt
        text = text.replace(shape.geom_type.upper(), rng.choice([shape.geom_type, *WKT_TYPES]))
        body = damage.in_bytes(text.encode(), rng) if rng.random() < 0.5 else text.encode()
        return body, partial(_check_wkt, body.decode("latin-1"))
    shape = shapely.force_3d(shape) if rng.random() < 0.1 else shape
    body = bytearray(shapely.to_wkb(shape, byte_order=int(rng.random() < 0.9), flavor=rng.choice(["iso", "extended"])))
    ordinates = [struct.pack("<d", value) for value in shapely.get_coordinates(shape).ravel()]
    for _ in range(rng.randint(shape is not scribble, 2)):
        at = rng.choice([1, 5, 9, 10, 14, 18, rng.randrange(len(body) + 1)])
        match rng.randrange(8):
            case 0:
                body = bytearray(damage.in_bytes(body, rng))
            case 1:
                body[at : at + 4] = struct.pack("<I", rng.choice([*range(18), 1003, 2**28, 2**31, 2**32 - 1]))
            case 2:
                body[:0] = struct.pack("<BII", 1, rng.randint(4, 12), 1) * rng.choice([1, 1, 1, 2, 900, 100_000])
            case _:
                odd = struct.pack("<d", float(rng.choice([*damage.NUMBERS, "nan", "1e150", "1e300", "500015"])))
                body = body.replace(rng.choice(ordinates), rng.choice([odd, *ordinates[:2]]), rng.choice([1, 2, 9]))
    return bytes(body), partial(_check_wkb, bytes(body), rng.choice(["polygon", "polygon", "line", "point", "any"]))


def _check_wkt(text):
    (row,) = with_shapes(Records(pa.table({"a": [""]})), [text], "EPSG:25832").rows.to_pylist()
    if row["_geometry"] is None:
        assert row["_problem"] or not text
        raise ReadError("rejected")
    return _check_wkb(row["_geometry"], "any")


def _check_wkb(body, kind):
    column = pa.array([DONUT.wkb, body])
    with suppress(ReadError):
        shapes.read(column, polygons=False)
    plain = layers.typed_rows([], pa.array([1, 2]), column, None, typed=False)["_geometry"]
    _, ready = prepare(plain, "EPSG:25832", kind).to_pylist()
    assert ready == _by_geos(plain, None, kind).to_pylist()[1], "the short cut differs from GEOS"
    assert (ready["geometry"] is None) != (ready["problem"] is None)
    if ready["problem"]:
        raise ReadError(ready["problem"])
    result = shapely.from_wkb(ready["geometry"])
    assert result.is_valid and not result.is_empty, "not valid"
    if not ready["repaired"]:
        (given,), (curved,) = from_wkb(pa.array([body]), "fix")
        given = shapely.from_wkb(plain[1].as_py()) if curved else given
        assert math.isclose(result.area, given.area, abs_tol=1e-5 * given.length), "area changed"
    if kind != "any":
        read = shapes.read(pa.array([ready["geometry"]]), polygons=False)
        assert tuple(read.boxes[0]) == result.bounds
        assert math.isclose(read.areas[0], result.area, abs_tol=1e-9 * result.envelope.area), "area differs"
    return True
