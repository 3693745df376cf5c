import json
from datetime import UTC, datetime

import pytest
import shapely

from landbruget.readers.esri import read_esri
from landbruget.readers.geojson import read_geojson
from landbruget.readers.pages import read_page
from landbruget.runtime.errors import ReadError
from landbruget.schema.feeds import Page
from tests.readers.writers import column, esri_page, geojson_page, named_crs, shapes

FIELD = shapely.box(500000, 6200000, 500010, 6200010)
RING = [[0, 0], [4, 0], [4, 4], [0, 0]]


def clockwise(low, high):
    return [[low, low], [low, high], [high, high], [high, low], [low, low]]


@pytest.mark.parametrize(
    ("wire", "text"),
    [
        ("0.30000000000000004", "0.30000000000000004"),
        ("654301.91917195916", repr(654301.91917195916)),
        ("11.0", "11"),
        ("1.50", "1.5"),
        ("1.0257883E7", "10257883"),
        ("1e-7", "0.0000001"),
        ("12345678901234567890123", "12345678901234567890123"),
        ("true", "true"),
        ("null", None),
        ("NaN", None),
        ('""', None),
        ('"011.0"', "011.0"),
        (r'"\u00e5 \"a\" \\"', 'å "a" \\'),
        (r'{"a": ["b\n", [1, 2]]}', r'{"a": ["b\n", [1, 2]]}'),
    ],
)
def test_a_value_becomes_its_exact_text(wire, text):
    body = geojson_page((FIELD, {"value": "@"})).replace(b'"@"', wire.encode())
    assert column(read_geojson(body), "value") == [text]


def test_properties_are_the_union_over_all_features():
    body = geojson_page((FIELD, None), (None, {"Afgrøde": "Vårbyg"}), (FIELD, {"type": 1, "geometry": 2}))
    records = read_geojson(body.decode().encode("latin-1"))
    assert column(records, "Afgrøde") == [None, "Vårbyg", None]
    assert column(records, "geometry") == [None, None, "2"]
    assert shapes(records) == [FIELD, None, FIELD]
    assert column(records, "_problem") == [None] * 3
    assert records.layer == "Marker"


@pytest.mark.parametrize(
    ("shape", "members", "crs"),
    [
        (FIELD, {}, None),
        (FIELD, {"crs": named_crs()}, "EPSG:25832"),
        (FIELD, {"crs": {"type": "EPSG", "properties": {"code": 25832}}}, "EPSG:25832"),
        (shapely.Point(10, 56), {"crs": None}, "EPSG:4326"),
        (None, {}, None),
    ],
)
def test_metres_are_never_taken_for_degrees(shape, members, crs):
    assert read_geojson(geojson_page((shape, {}), **members)).crs == crs


def test_latitude_first_is_turned_round():
    assert shapes(read_geojson(geojson_page((shapely.Point(56, 10), {})))) == [shapely.Point(10, 56)]


def test_a_page_is_in_the_system_asked_for_only_if_it_shows_no_other():
    def crs(body):
        return read_page(Page(body, "GET /wfs", datetime.now(UTC), "geojson", "EPSG:25832")).crs

    assert crs(geojson_page((FIELD, {}))) == "EPSG:25832"
    assert crs(geojson_page((FIELD, {}), crs=named_crs("EPSG:32632"))) == "EPSG:32632"
    assert crs(geojson_page((shapely.Point(10, 56), {}))) == "EPSG:4326"
    with pytest.raises(ReadError, match=r"GET /wfs: .* empty"):
        crs(b"")


@pytest.mark.parametrize(
    "geometry",
    [
        {"type": "CircularString", "coordinates": RING},
        {"type": "Polygon", "coordinates": RING},
        {"type": "Polygon", "coordinates": [[RING]]},
        {"type": "Polygon", "coordinates": [[], RING]},
        {"type": "Polygon", "coordinates": [RING, [[0, 0], [0, 0]]]},
        {"type": "MultiPolygon", "coordinates": [[RING], [[[0, 0], [1, "1"], [1, 0], [0, 0]]]]},
        {"type": "Point", "coordinates": [1]},
        {"type": "Point", "coordinates": [float("nan"), 1]},
        {"type": "Point"},
        "POINT (1 2)",
    ],
)
def test_an_unreadable_geometry_keeps_its_row_and_spares_its_neighbours(geometry):
    records = read_geojson(geojson_page((FIELD, {}), (geometry, {"n": 1}), (FIELD, {})))
    assert shapes(records) == [FIELD, None, FIELD]
    assert [problem is not None for problem in column(records, "_problem")] == [False, True, False]
    assert column(records, "n") == [None, "1", None]


def test_a_lone_feature_is_read():
    feature = json.loads(geojson_page((FIELD, {"n": 1})))["features"][0]
    assert shapes(read_geojson(json.dumps(feature).encode())) == [FIELD]


@pytest.mark.parametrize("read", [read_geojson, read_esri])
@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b'{"features": [], "error": {"code": 500, "message": "Busy"}}', "500 Busy"),
        (b'{"exceptions": [{"code": "NoApplicableCode", "text": "No layer"}]}', "No layer"),
        (b"<ServiceExceptionReport><ServiceException code='x'>No key</ServiceException>", "No key"),
        (b"<html>", "web page"),
        (b'{"features": [{"id": 1}', "ends before"),
        (b'{"features": [{"id": 1},], "numberMatched": 1}', "malformed"),
        (b'{"features": []}{"features": []}', "malformed"),
        (b'{"features": [{}], "features": []}', "twice"),
        (b'{"features": null}', "list of"),
        (b"[" * 1000, "limit of 64"),
    ],
)
def test_what_is_not_a_whole_collection_is_refused(read, body, message):
    with pytest.raises(ReadError, match=message):
        read(body)


def test_a_hole_goes_to_the_smallest_shell_that_contains_it():
    land, island, other = clockwise(0, 100), clockwise(20, 80), clockwise(200, 300)
    lake, pond, stray = clockwise(10, 90)[::-1], clockwise(40, 60)[::-1], clockwise(400, 401)[::-1]
    records = read_esri(esri_page({"rings": [pond, other, land, stray, island, lake]}, {"rings": [land]}))
    assert shapes(records) == [
        shapely.MultiPolygon([(other, []), (land, [lake]), (stray, []), (island, [pond])]),
        shapely.Polygon(land),
    ]


def test_rings_wound_the_other_way_keep_their_holes():
    (shape,) = shapes(read_esri(esri_page({"rings": [clockwise(0, 10)[::-1], clockwise(1, 2)]})))
    assert shape.area == 99


def test_every_kind_of_esri_geometry_is_read():
    records = read_esri(
        esri_page(
            {"x": 1.5, "y": 2, "z": 3},
            {"paths": [[[0, 0, 5, None], [1, 1, 5, None]]], "hasZ": True},
            {"paths": [[[0, 0], [1, 1]], [[2, 2], [3, 3]]]},
            {"points": [[0, 0], [1, 1]]},
            {"x": "NaN", "y": "NaN"},
            {"rings": []},
            None,
            {"curveRings": [[[0, 0], {"c": [[0, 0]]}]]},
            {"xmin": 0, "ymin": 0, "xmax": 1, "ymax": 1},
            spatialReference={"wkid": 102100},
        )
    )
    assert [shape and shape.wkt for shape in shapes(records)] == [
        "POINT (1.5 2)",
        "LINESTRING (0 0, 1 1)",
        "MULTILINESTRING ((0 0, 1 1), (2 2, 3 3))",
        "MULTIPOINT ((0 0), (1 1))",
        *[None] * 5,
    ]
    assert [problem is not None for problem in column(records, "_problem")] == [False] * 7 + [True] * 2
    assert column(records, "_id") == list("012345678")
    assert records.crs == "EPSG:3857"
