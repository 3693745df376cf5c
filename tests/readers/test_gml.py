import pytest
import shapely

from landbruget.readers.gml import read_gml
from landbruget.runtime.errors import ReadError
from tests.readers.writers import SQUARE, UTM, column, gml_page, ring, shapes, tag

BOX = "POLYGON ((500000 6200000, 500010 6200000, 500010 6200010, 500000 6200010, 500000 6200000))"
GOOD = tag("gml:Polygon", ring(SQUARE))
HEIGHTS = "0 0 9 4 0 9 4 4 9 0 0 9"
TRIANGLE = "POLYGON ((0 0, 4 0, 4 4, 0 0))"


def located(*geometries):
    return read_gml(gml_page(*(tag("a:geometri", one) for one in geometries)))


def segments(*lists):
    parts = "".join(tag("gml:LineStringSegment", tag("gml:posList", one)) for one in lists)
    return tag("gml:Curve", tag("gml:segments", parts))


def surface(*patches):
    return tag("gml:Surface", tag("gml:patches", "".join(tag("gml:PolygonPatch", one) for one in patches)))


def composed(*curves):
    members = "".join(tag("gml:curveMember", one) for one in curves)
    return tag("gml:Polygon", tag("gml:exterior", tag("gml:Ring", members)))


def in_ring(content, boundary="gml:exterior"):
    return tag("gml:Polygon", tag(boundary, tag("gml:LinearRing", content)))


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (tag("gml:Polygon", ring(HEIGHTS), 'srsDimension="3"'), TRIANGLE),
        (tag("gml:Polygon", ring(HEIGHTS, attributes="srsDimension='3'"), 'srsDimension="2"'), TRIANGLE),
        (surface(ring("\r\n 0 0\t4 0\n4 4 0 0 ")), TRIANGLE),
        (
            surface(ring("0 0 4 0 4 4 0 0"), ring("5 5 6 5 6 6 5 5")),
            "MULTIPOLYGON (((0 0, 4 0, 4 4, 0 0)), ((5 5, 6 5, 6 6, 5 5)))",
        ),
        (
            tag("gml:MultiSurface", tag("gml:surfaceMembers", surface(ring(HEIGHTS))), 'srsDimension="3"'),
            "MULTIPOLYGON (((0 0, 4 0, 4 4, 0 0)))",
        ),
        (in_ring("".join(tag("gml:pos", one) for one in ("0 0 1", "4 0 1", "4 4 1", "0 0 1"))), TRIANGLE),
        (in_ring(tag("gml:coordinates", "0,0,1 4, 0,1 4,4 0,0 ", 'cs="," ts=" "'), "gml:outerBoundaryIs"), TRIANGLE),
        (composed(segments("0 0 4 0", "4 0 4 4"), tag("gml:LineString", tag("gml:posList", "4 4 0 0"))), TRIANGLE),
        (in_ring(tag("gml:coordinates", "0,0;0 4,0;0 4;4,0 0;0", 'decimal="," cs=";"')), TRIANGLE),
        (tag("gml:OrientableSurface", tag("gml:baseSurface", GOOD)), BOX),
        (tag("gml:Polygon", ring(HEIGHTS), 'srsName="EPSG:7416"'), TRIANGLE),
        (tag("gml:Polygon", ring(SQUARE), 'srsName="EPSG:7416"'), BOX),
        (segments("0 0 1 1", "1 1 2 0"), "LINESTRING (0 0, 1 1, 2 0)"),
        (tag("gml:Point", tag("gml:pos", "+1.5E3 -.25")), "POINT (1500 -0.25)"),
    ],
)
def test_each_spelling_of_a_geometry_is_read(markup, expected):
    assert shapes(located(markup)) == [shapely.from_wkt(expected)]


@pytest.mark.parametrize(
    ("markup", "problem"),
    [
        (composed(segments("0 0 1 1").replace("LineStringSegment", "Arc")), "unsupported"),
        (tag("gml:Solid", GOOD), "unsupported"),
        (tag("gml:MultiSurface", tag("gml:surfaceMember", GOOD) + tag("gml:Arc", GOOD)), "unsupported"),
        (tag("gml:MultiSurface", tag("gml:surfaceMember", GOOD) + '<gml:surfaceMember x:href="#p"/>'), "unsupported"),
        (tag("gml:Polygon", ring(SQUARE + " 7")), "whole points"),
        (tag("gml:Polygon", ring(SQUARE.replace("500010", "NaN"))), "whole points"),
        (tag("gml:Polygon", ring(SQUARE.replace("500010", "1e999"))), "whole points"),
        (tag("gml:Polygon", ring(SQUARE.replace("500010", "500010,5"))), "whole points"),
        (tag("gml:Polygon", ring(SQUARE), 'srsDimension="0"'), "whole points"),
        (tag("gml:Polygon", ring(HEIGHTS)), "not closed"),
        (tag("gml:Polygon", ring("1 1 1 1")), "too few"),
        (tag("gml:Polygon", ring(SQUARE, "interior")), "malformed"),
        (tag("gml:Polygon", ring(SQUARE) + ring(SQUARE)), "malformed"),
    ],
)
def test_an_unreadable_geometry_keeps_its_row_and_spares_its_neighbours(markup, problem):
    records = located(GOOD, markup, GOOD)
    assert shapes(records) == [shapely.from_wkt(BOX), None, shapely.from_wkt(BOX)]
    before, reason, after = column(records, "_problem")
    assert problem in reason
    assert before is after is None


def test_an_absent_or_empty_geometry_is_null_and_no_problem():
    records = located("", "<gml:MultiSurface/>", tag("gml:Polygon", ring("")), GOOD)
    assert shapes(records)[:3] == [None] * 3
    assert column(records, "_problem") == [None] * 4
    assert records.rows.column_names == ["_id", "_geometry", "_problem"]


def test_the_outline_wins_over_an_envelope_and_a_centre():
    envelope = tag("gml:boundedBy", tag("gml:Envelope", tag("gml:lowerCorner", "1 2"), 'srsDimension="3"'))
    centre = tag("a:centre", tag("gml:Point", tag("gml:pos", "1 2")))
    records = read_gml(gml_page(envelope + centre + tag("a:Shape", GOOD)))
    assert shapes(records) == [shapely.from_wkt(BOX)]
    assert records.rows.column_names == ["_id", "_geometry", "_problem"]


def test_a_dimension_on_a_member_says_nothing_of_its_geometry():
    page = gml_page(tag("a:geometri", GOOD)).replace(b"<wfs:member", b'<wfs:member srsDimension="3"')
    assert b"srsDimension" in page
    assert shapes(read_gml(page)) == [shapely.from_wkt(BOX)]


def test_attributes_are_the_union_over_all_features():
    records = read_gml(
        gml_page(
            '<a:id.lokalId>007</a:id.lokalId><a:navn xsi:nil="true"/><a:Point>4</a:Point>',
            "<a:navn>\n </a:navn><a:toerv>&gt;12 &#229;<![CDATA[<&amp;>]]><!-- a > b --></a:toerv>",
            "<a:ejer><a:Ejer><a:navn note='a>b'>Ærø</a:navn></a:Ejer></a:ejer><a:_id>x</a:_id>",
            "<a:navn>A</a:navn><a:navn>B</a:navn>",
        )
    )
    assert records.layer == "Marker"
    assert records.rows.drop(["_geometry", "_problem"]).to_pydict() == {
        "id.lokalId": ["007", None, None, None],
        "navn": [None, None, "Ærø", '["A","B"]'],
        "Point": ["4", None, None, None],
        "toerv": [None, ">12 å<&amp;>", None, None],
        "_id_": [None, None, "x", None],
        "_id": ["Marker.0", "Marker.1", "Marker.2", "Marker.3"],
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1", "utf-16"])
@pytest.mark.parametrize("value", ["Vårbyg", "Ø", "§", "°", "græs\nm²"])
def test_letters_survive_whatever_the_label_says(encoding, value):
    body = gml_page(tag("a:Afgrøde", value)).decode().encode(encoding)
    assert column(read_gml(body), "Afgrøde") == [value]


def test_one_latin_1_value_does_not_garble_the_others():
    body = gml_page(tag("a:titel", "Vårbyg"), tag("a:titel", "@rum")).replace(b"@", b"\xd8")
    assert column(read_gml(body), "titel") == ["Vårbyg", "Ørum"]


def test_gml_3_1_lists_many_features_in_one_member():
    features = "".join(tag("a:Mark", tag("a:geom", GOOD), f'fid="f{n}"') for n in range(2))
    records = read_gml(tag("gml:FeatureCollection", tag("gml:featureMembers", features)).encode())
    assert column(records, "_id") == ["f0", "f1"]


@pytest.mark.parametrize(
    ("name", "pos", "crs", "expected"),
    [
        (UTM, "500000 6200000", "EPSG:25832", (500000, 6200000)),
        ("http://www.opengis.net/gml/srs/epsg.xml#25832", "500000 6200000", "EPSG:25832", (500000, 6200000)),
        ("urn:ogc:def:crs:EPSG::7416", "500000 6200000 3", "EPSG:25832", (500000, 6200000)),
        ("http://www.opengis.net/def/crs/EPSG/0/3044", "6200000 500000", "EPSG:3044", (500000, 6200000)),
        ("urn:ogc:def:crs:EPSG::4326", "56 10", "EPSG:4326", (10, 56)),
        ("urn:ogc:def:crs:EPSG::4326", "10 56", "EPSG:4326", (10, 56)),
        ("EPSG:4326", "56 10", "EPSG:4326", (10, 56)),
        ("urn:ogc:def:crs:EPSG::4326", "-34.5 -58.6", "EPSG:4326", (-58.6, -34.5)),
        ("urn:ogc:def:crs:OGC:1.3:CRS84", "-58.6 -34.5", "EPSG:4326", (-58.6, -34.5)),
    ],
)
def test_x_is_always_easting_or_longitude(name, pos, crs, expected):
    records = located(tag("gml:Point", tag("gml:pos", pos), f'srsName="{name}"'))
    assert (records.crs, shapes(records)) == (crs, [shapely.Point(expected)])


PAGE = gml_page(tag("a:geom", GOOD))
REPORT = b"<ows:ExceptionReport><ows:Exception><ows:ExceptionText>Out of &lt;memory</ows:ExceptionText>"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b"", "empty"),
        (b"<!DOCTYPE html><html><br></html>", "web page"),
        (b"<html><body>Bad gateway</body></html>", "<html>"),
        (b'{"features": []}', "begins as something else"),
        (PAGE[:-3], "ends before"),
        (PAGE + PAGE, "malformed"),
        (PAGE.replace(b"</a:geom>", b"</a:geoms>"), "malformed"),
        (PAGE[:-23] + REPORT, "Out of <memory"),
        (PAGE.replace(b"</wfs:member>", b"</wfs:member><wfs:truncatedResponse/>"), "reported an error"),
        (PAGE.replace(b"</wfs:member>", b'</wfs:member><wfs:member x:href="#a"/>'), "link"),
        (PAGE.replace(b"?>", b'?><!DOCTYPE a [<!ENTITY e "x">]>'), "DOCTYPE"),
        (gml_page(tag("a:navn", "&e;")), "escape"),
        (gml_page("<a>" * 100 + "</a>" * 100), "limit of 64"),
        (gml_page("".join(f"<c{n}/>" for n in range(2001))), "limit of 2,000"),
        (PAGE.replace(b"<gml:Polygon>", b'<gml:Polygon srsName="System 34">'), "System 34"),
        (
            gml_page(*(tag("a:g", tag("gml:Polygon", ring(SQUARE), f'srsName="EPSG:{n}"')) for n in (25832, 25833))),
            "one coordinate system",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_whole_collection_is_refused(body, message):
    with pytest.raises(ReadError, match=message):
        read_gml(body)
