import struct

import numpy as np
import pyarrow as pa
import pytest
import shapely

from landbruget.geometry.prepare import prepare
from landbruget.runtime.errors import ReadError

SQUARE = [(0, 0), (10, 0), (10, 10), (0, 10), (0, 0)]


def rings(*rings):
    """Polygon WKB that GEOS would refuse to write."""
    body = b"".join(struct.pack("<I", len(ring)) + np.array(ring, "<f8").tobytes() for ring in rings)
    return struct.pack("<BII", 1, 3, len(rings)) + body


def wkb(text):
    return shapely.from_wkt(text).wkb


def prepared(*values, crs="EPSG:25832", shape="polygon"):
    return prepare(pa.chunked_array([values], pa.binary()), crs, shape).to_pylist()


def test_one_outline_is_the_same_bytes_however_it_was_written():
    outline = shapely.Polygon([(512345.679, 6e6), (512400, 6e6), (512400, 6000100.1)])
    rows = prepared(
        outline.wkb,
        outline.reverse().wkb,
        shapely.MultiPolygon([outline]).wkb,
        shapely.GeometryCollection([outline]).wkb,
        shapely.to_wkb(outline, byte_order=0),
        shapely.Polygon([(512400, 6e6), (512400, 6000100.1), (512345.6790000002, 6e6)]).wkb,
    )
    assert all(row == rows[0] for row in rows)
    assert not rows[0]["repaired"]
    assert rows[0]["geometry"] == shapely.MultiPolygon([outline]).normalize().wkb


@pytest.mark.parametrize(
    ("value", "area"),
    [
        pytest.param(rings(SQUARE[:-1]), 100, id="unclosed"),
        pytest.param(wkb("POLYGON ((0 0, 10 10, 10 0, 0 10, 0 0))"), 50, id="bow tie"),
        pytest.param(rings(SQUARE, [(1, 1), (2, 2), (1, 1)]), 100, id="flat hole"),
        pytest.param(wkb("POLYGON ((0 0, 8 0, 8 8, 2 8, 2 2, 6 2, 6 10, 0 10, 0 0))"), 76, id="wound twice"),
        pytest.param(
            shapely.MultiPolygon([shapely.box(0, 0, 10, 10), shapely.box(5, 0, 15, 10)]).wkb,
            150,
            id="overlapping parts",
        ),
        pytest.param(
            shapely.GeometryCollection(
                [shapely.box(0, 0, 10, 10), shapely.box(5, 0, 15, 10), shapely.Point(50, 50)]
            ).wkb,
            150,
            id="collection",
        ),
    ],
)
def test_a_broken_polygon_is_repaired_without_losing_area(value, area):
    (row,) = prepared(value)
    result = shapely.from_wkb(row["geometry"])
    assert (row["repaired"], row["problem"]) == (True, None)
    assert (result.geom_type, result.is_valid, result.area) == ("MultiPolygon", True, pytest.approx(area))


@pytest.mark.parametrize(
    ("value", "problem"),
    [
        (None, "no geometry"),
        (wkb("POLYGON EMPTY"), "no geometry"),
        (b"", "malformed geometry"),
        pytest.param(struct.pack("<BII", 1, 7, 1) * 200_000 + rings(SQUARE), "malformed geometry", id="deep"),
        (struct.pack("<BII6d", 1, 8, 3, 0, 0, 1, 1, 2, 0), "malformed geometry"),
        (rings(SQUARE)[:-9], "malformed geometry"),
        (rings([(0, 0), (1, np.nan), (1, 1), (0, 0)]), "impossible coordinates"),
        (rings([(0, 0), (1, 1), (0, 0)]), "collapsed geometry"),
        (wkb("LINESTRING (0 0, 1 1)"), "not a polygon"),
    ],
)
def test_an_unusable_geometry_says_why_and_spares_its_neighbours(value, problem):
    before, row, after = prepared(rings(SQUARE), value, rings(SQUARE))
    assert row == {"geometry": None, "repaired": False, "problem": problem}
    assert shapely.from_wkb(before["geometry"]).area == 100
    assert after == before


def test_degrees_become_metres_with_longitude_first():
    # Zone 32 has its central meridian at 9° east, and the arc to 56° north is 6,208,563 m, scaled by 0.9996.
    good, beyond = prepared(wkb("MULTIPOINT (9 56)"), wkb("POINT (9 95)"), crs="EPSG:4326", shape="point")
    point = shapely.from_wkb(good["geometry"])
    assert (point.x, point.y) == pytest.approx((500_000, 6_206_079.6), abs=0.1)
    assert beyond["problem"] == "impossible coordinates"


def test_a_line_keeps_its_direction():
    (row,) = prepared(wkb("LINESTRING (5 5, 0 0)"), shape="line")
    assert row["geometry"] == wkb("MULTILINESTRING ((5 5, 0 0))")


@pytest.mark.parametrize("crs", ["EPSG:999999", "", "EPSG:5799"])
def test_an_unknown_coordinate_system_is_refused(crs):
    with pytest.raises(ReadError, match="known coordinate system"):
        prepared(rings(SQUARE), crs=crs)


def test_no_rows_give_no_rows():
    assert prepared() == []
