"""What a map file states is obeyed: curves, axes, rings, transforms, code pages and long ids."""

import csv
import json
import math
import sqlite3
import struct
import zipfile
from contextlib import closing

import geopandas
import pyarrow as pa
import pyproj
import pytest
import shapely

from landbruget.overlay.command import overlay_files
from landbruget.readers import tree
from landbruget.readers.files import read_file
from landbruget.readers.wkt import with_shapes
from landbruget.runtime.errors import ReadError, UsageError
from landbruget.schema.feeds import Records
from tests.readers.writers import column, esri_page, geojson_page, gml_geometry, gml_page, named_crs, shapes, tag

X, Y = 500_000, 6_200_000
CIRCLE_M2 = math.pi * 40**2
UTM = {"spatialReference": {"wkid": 25832}}


def at(*points):
    return [[X + x, Y + y] for x, y in points]


def square(low, high):
    return at((low, low), (low, high), (high, high), (high, low), (low, low))


S = shapely.Polygon(square(0, 100))
HALVES = [shapely.box(X, Y, X + 50, Y + 100), shapely.box(X + 50, Y, X + 100, Y + 100)]
CIRCLE = at((10, 50), (50, 90), (90, 50), (50, 10), (10, 50))
WEST, NORTH, EAST, SOUTH, _ = CIRCLE
(CENTRE,) = at((50, 50))


@pytest.fixture
def save(tmp_path):
    def save(name, content, crs=25832, options=None, **columns):
        path = tmp_path / name
        if isinstance(content, bytes):
            path.write_bytes(content)
            return path
        frame = geopandas.GeoDataFrame(columns, geometry=content, crs=crs)
        frame.to_parquet(path) if path.suffix == ".parquet" else frame.to_file(path, **(options or {}))
        return path

    return save


@pytest.fixture
def measure(save, tmp_path):
    """Overlays two files, by default with a base that covers everything. `measure.rows` is the last output."""

    def measure(zones, base=None, **options):
        base = base or save("all.geojson", geojson_page((shapely.Polygon(square(-1000, 2000)), {}), crs=named_crs()))
        measure.summary = overlay_files(base, zones, tmp_path / "out.csv", overwrite=True, **options)
        measure.rows = list(csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8").splitlines()))
        return measure.summary.overlap_m2

    return measure


def wkb(kind, *parts, order="<"):
    return struct.pack(f"{order}BII", order == "<", kind, len(parts)) + b"".join(parts)


def run_of(kind, points, order="<"):
    return wkb(kind, *(struct.pack(f"{order}{len(point)}d", *point) for point in points), order=order)


CURVED_WKB = {
    "circle": (wkb(10, run_of(8, CIRCLE)), CIRCLE_M2),
    "with heights": (wkb(1010, run_of(1008, [[*p, 5] for p in CIRCLE], ">"), order=">"), CIRCLE_M2),
    "half": (wkb(10, wkb(9, run_of(8, CIRCLE[:3]), run_of(2, [EAST, WEST]))), CIRCLE_M2 / 2),
    "hole": (wkb(12, wkb(10, run_of(2, square(0, 100)), run_of(8, CIRCLE))), 10_000 - CIRCLE_M2),
    "in a collection": (wkb(7, S.centroid.wkb, wkb(7, S.exterior.wkb, wkb(10, run_of(8, CIRCLE)))), CIRCLE_M2),
    "no arcs": (wkb(12, S.wkb), 10_000),
}


@pytest.mark.parametrize("neighbours", [0, 1])
@pytest.mark.parametrize("kind", CURVED_WKB)
def test_curve_types_in_a_geopackage_are_measured(save, measure, kind, neighbours):
    shape, area = CURVED_WKB[kind]
    others = [shapely.MultiPolygon([shapely.Polygon(square(500, 600))])] * neighbours
    path = save("m.gpkg", [S, *others], options={"SPATIAL_INDEX": "NO", "geometry_type": "Unknown"})
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE m SET geom = ? WHERE fid = 1", [b"GP\0\1" + struct.pack("<i", 25832) + shape])
    assert measure(path) - 10_000 * neighbours == pytest.approx(area, rel=1e-3)


def test_a_curve_in_wkt_is_linearised():
    text = f"CURVEPOLYGON (CIRCULARSTRING ({', '.join(f'{x} {y}' for x, y in CIRCLE)}))"
    (shape,) = shapes(with_shapes(Records(pa.table({"a": [""]})), [text], "EPSG:25832"))
    assert shape.area == pytest.approx(CIRCLE_M2, rel=1e-3)


def numbers(points, order=1, height=""):
    return tag("gml:posList", " ".join("{} {}{}".format(*point[::order], height) for point in points))


def curved_gml(segment, attributes='srsName="EPSG:25832"'):
    ring = tag("gml:Ring", tag("gml:curveMember", tag("gml:Curve", tag("gml:segments", segment))))
    return gml_page(tag("a:g", tag("gml:Polygon", tag("gml:exterior", ring), attributes)))


def around(radius):
    return tag("gml:CircleByCenterPoint", tag("gml:pos", "{} {}".format(*CENTRE)) + radius, 'numArc="1"')


CURVED_TEXT = {
    "arcs.gml": curved_gml(tag("gml:ArcString", numbers(CIRCLE))),
    "circle.gml": curved_gml(tag("gml:Circle", numbers(CIRCLE[:3]))),
    "centre.gml": curved_gml(around(tag("gml:radius", "40", 'uom="m"'))),
    "y_first.gml": curved_gml(tag("gml:ArcString", numbers(CIRCLE, -1)), 'srsName="urn:ogc:def:crs:EPSG::3044"'),
    "z.gml": curved_gml(tag("gml:ArcString", numbers(CIRCLE, 1, " 9")), 'srsName="EPSG:25832" srsDimension="3"'),
    "z_by_system.gml": curved_gml(tag("gml:ArcString", numbers(CIRCLE, 1, " 9")), 'srsName="EPSG:7416"'),
    "halves.json": esri_page({"curveRings": [[WEST, {"c": [EAST, NORTH]}, {"c": [WEST, SOUTH]}]]}, **UTM),
    "uneven.json": esri_page({"curveRings": [[WEST, {"c": [NORTH, EAST]}, {"a": [WEST, CENTRE, 1, 0]}]]}, **UTM),
    "whole.json": esri_page({"curveRings": [[WEST, {"a": [WEST, CENTRE, 0, 1]}]]}, **UTM),
}


@pytest.mark.parametrize("name", CURVED_TEXT)
def test_a_circle_is_measured_in_every_spelling(save, measure, name):
    assert measure(save(name, CURVED_TEXT[name]), save("s.gpkg", [S])) == pytest.approx(CIRCLE_M2, rel=1e-3)


def test_a_radius_in_another_unit_is_not_taken_for_metres(save, measure):
    path = save("z.gml", curved_gml(around(tag("gml:radius", "0.04", 'uom="km"'))))
    with pytest.raises(ReadError, match="unsupported"):
        measure(path)


@pytest.mark.parametrize(
    ("ring", "area"),
    [
        ([NORTH, {"a": [NORTH, CENTRE, 0, 1, math.pi / 2, 40, 0.25]}], math.pi * 40 * 10),
        # The area under a cubic whose control points stand on the corners of a square is 3/5 of it.
        ([*at((0, 0)), {"b": at((100, 0), (0, 100), (100, 100))}, *at((0, 0))], 6_000),
    ],
)
def test_ellipses_and_beziers_are_measured_beside_plain_rings(save, measure, ring, area):
    page = esri_page({"rings": [square(500, 600)]}, None, {"curveRings": [ring]}, **UTM)
    assert measure(save("z.json", page)) - 10_000 == pytest.approx(area, rel=2e-3)


def moved(shape, epsg, order=1):
    project = pyproj.Transformer.from_crs(25832, epsg, always_xy=True).transform
    return shapely.transform(shape, lambda x, y: project(x, y)[::order], interleaved=False)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("spelling", ["EPSG:{}", "urn:ogc:def:crs:EPSG::{}"])
@pytest.mark.parametrize("epsg", [3044, 3035, 25832, 4258])
def test_the_axis_order_that_lies_in_denmark_is_taken(save, measure, epsg, spelling, order):
    shape = gml_geometry(moved(S, epsg, order), f'srsName="{spelling.format(epsg)}"')
    zones, base = save("z.gml", gml_page(tag("a:g", shape))), save("s.gpkg", [S])
    assert [measure(zones, base), measure(base, zones)] == pytest.approx([10_000] * 2, abs=0.1)


@pytest.mark.parametrize("name", ["z.gpkg", "z.geojson"])
def test_northing_first_is_turned_round_where_easting_first_is_impossible(save, measure, name):
    assert measure(save(name, [moved(S, 25832, -1)])) == 10_000


@pytest.mark.parametrize(
    ("name", "epsg", "x", "y"),
    [
        ("poland.gml", 2180, 750_000, 300_000),
        ("scotland.gml", 3035, 3_470_000, 3_900_000),
        ("faroes.gpkg", 3034, 3_130_000, 3_970_000),
    ],
)
def test_a_file_that_keeps_the_rules_abroad_is_not_moved_to_denmark(save, name, epsg, x, y):
    shape = shapely.box(x, y, x + 100, y + 100)
    page = gml_page(tag("a:g", gml_geometry(shape, f'srsName="EPSG:{epsg}"')))
    assert shapes(*read_file(save(name, page if name.endswith("gml") else [shape], epsg))) == [shape]


@pytest.mark.parametrize("suffix", ["json", "shp"])
@pytest.mark.parametrize(
    ("rings", "area"),
    [
        ([square(0, 100), square(25, 75)], 7_500),
        ([square(40, 60), square(25, 75), square(0, 100), square(200, 300)], 17_900),
        ([square(0, 100), square(50, 150)], 17_500),
    ],
)
def test_a_hole_wound_like_its_shell_is_a_hole(save, measure, suffix, rings, area):
    parts = [shapely.MultiPolygon(map(shapely.Polygon, rings))]
    assert measure(save(f"e.{suffix}", esri_page({"rings": rings}, **UTM) if suffix == "json" else parts)) == area


@pytest.mark.parametrize(
    ("ring", "transform"),
    [
        ([[0, 100], [0, -100], [100, 0], [0, 100], [-100, 0]], ("upperLeft", [1, 1], [X, Y + 100])),
        ([[5, 0], [0, 200], [50, 0], [0, -200], [-50, 0]], ("lowerLeft", [2, 0.5, 0, 0], [X - 10, Y, 0, 0])),
    ],
)
def test_quantized_esri_json_is_unfolded(save, measure, ring, transform):
    transform = dict(zip(("originPosition", "scale", "translate"), transform, strict=True))
    path = save("q.json", esri_page(*[{"rings": [ring]}] * 2, transform=transform, **UTM))
    assert [shape.equals(S) for shape in shapes(*read_file(path))] == [True, True]
    with pytest.raises(ReadError, match='"transform"'):
        measure(save("q.json", esri_page({"rings": [ring]}, transform=transform | {"scale": 1}, **UTM)))


def test_a_system_that_a_geometry_states_is_obeyed(save, measure):
    assert measure(save("z.json", esri_page({"rings": [square(0, 100)], **UTM}))) == 10_000
    other = {"type": "Polygon", "coordinates": [square(0, 100)], "crs": named_crs("EPSG:25833")}
    with pytest.raises(ReadError, match="both EPSG:25832 and EPSG:25833"):
        measure(save("z.json", geojson_page((other, {}), crs=named_crs())))


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize(
    ("word", "encoding", "label", "driver"),
    [
        ("Łąka", "CP1250", "a.cpg=1250", 0),
        ("PÓŁ", "CP1250", "a.CPG=ANSI 1250\r\n", 0x57),
        ("Нива", "CP1251", "a.cpg=1251", 0),
        ("Нива", "CP1251", "a.cst=windows-1251", 0),
        ("Łąka", "ISO-8859-2", "a.cpg=88592", 0),
        ("Rødkløver", "CP865", None, 0x66),
        ("Łąka", "CP1250", "a.cpg=System", 0xC8),
        ("Rødkløver", "UTF-8", "a.cpg=UTF-8", 0x66),
        ("Rødkløver", "CP1252", None, 0xFE),
    ],
)
def test_a_stated_code_page_is_obeyed(save, measure, tmp_path, word, encoding, label, driver, zipped):
    path = save("a.shp", [S], options={"encoding": encoding}, **{word[:4]: [word]})
    path.with_suffix(".cpg").unlink(missing_ok=True)
    if label:
        save(label.split("=")[0], label.split("=")[1].encode())
    table = path.with_suffix(".dbf").read_bytes()
    save("a.dbf", table[:29] + bytes([driver]) + table[30:])
    if zipped:
        with zipfile.ZipFile(path := tmp_path / "b.zip", "w") as archive:
            for file in tmp_path.glob("a.*"):
                archive.write(file, file.name)
    measure(save("s.gpkg", [S]), path)
    assert measure.rows[0][word[:4]] == word


def test_an_unknown_xml_encoding_is_refused(save):
    with pytest.raises(ReadError, match="'runic', which is unknown"):
        list(read_file(save("a.gml", CURVED_TEXT["arcs.gml"].replace(b"UTF-8", b"runic"))))


def with_ids(save, suffix, ids):
    if suffix == "geojson":
        return save("k.geojson", geojson_page(*zip(HALVES, ({"k": k} for k in ids), strict=True), crs=named_crs()))
    if suffix == "topojson":
        listed = [{"type": "Polygon", "arcs": [[n]], "properties": {"k": k}} for n, k in enumerate(ids)]
        document = {"type": "Topology", "crs": named_crs(), "arcs": [half.exterior.coords[:] for half in HALVES]}
        return save("k.topojson", json.dumps(document | {"objects": {"k": {"geometries": listed}}}).encode())
    if suffix == "parquet":
        return save("k.parquet", HALVES, k=ids)
    # A text field as wide as the ids, relabelled as a number field.
    path = save("k.shp", HALVES, options={"RESIZE": "YES"}, side=["west", "east"], k=list(map(str, ids)))
    table = path.with_suffix(".dbf").read_bytes()
    save("k.dbf", table[:75] + b"N" + table[76:])
    return path


@pytest.mark.parametrize(
    ("suffix", "ids"),
    [(suffix, [2**63 + 1, 2**63 + 2]) for suffix in ("geojson", "topojson", "shp", "parquet")]
    + [("shp", [2**62 + 1, 2**62 + 2]), ("topojson", [10**24 + 1, 10**24 + 2]), ("geojson", [0.5, 2**53 + 1])],
)
def test_long_ids_keep_every_digit(save, measure, tmp_path, suffix, ids):
    zones, base = with_ids(save, suffix, ids), save("s.gpkg", [S])
    measure(zones, base, by="k")
    assert [(row["k"], row["overlap_m2"]) for row in measure.rows] == [(str(k), "5000") for k in ids]
    assert column(*read_file(zones), "k") == list(map(str, ids))
    overlay_files(base, zones, tmp_path / "out.gpkg", "k")
    assert column(*read_file(tmp_path / "out.gpkg"), "k") == list(map(str, ids))


@pytest.mark.parametrize("ids", [[7, 2**63 + 1], [0.5, 2**53 + 1]])
def test_a_long_id_far_down_a_file_keeps_every_digit(save, measure, monkeypatch, ids):
    features = [(HALVES[n // 20], {"k": ids[n // 20]}) for n in range(40)]
    monkeypatch.setattr(tree, "WINDOW_BYTES", 600)
    measure(save("k.geojson", geojson_page(*features, crs=named_crs())), by="k")
    assert [row["k"] for row in measure.rows] == list(map(str, ids))


@pytest.mark.parametrize(("true", "label"), [(25832, 4326), (4326, 25832), (4326, 3857), (4326, 32632)])
def test_coordinates_that_cannot_be_are_refused(save, measure, true, label):
    right, wrong = save("f.gpkg", [S]), save("z.gpkg", [moved(S, true)], label)
    for files in ((wrong, right), (right, wrong), (wrong, wrong)):
        with pytest.raises(ReadError, match=f"z.gpkg is labelled EPSG:{label}, but has coordinates"):
            measure(*files)


def test_one_impossible_zone_is_not_dropped_as_far_away(save, measure):
    with pytest.raises(ReadError, match="impossible coordinates"):
        measure(save("z.gpkg", [moved(S, 4326), S], 4326))


@pytest.mark.parametrize("label", [25833, 3857])
def test_files_that_lie_far_apart_get_a_warning_that_names_their_systems(save, measure, label):
    right, wrong = save("f.gpkg", [S]), save("z.gpkg", [S], label)
    for files in ((wrong, right), (right, wrong)):
        assert measure(*files) == 0
        (warning,) = measure.summary.warnings
        assert "f.gpkg (EPSG:25832)" in warning and f"z.gpkg (EPSG:{label})" in warning and "km apart" in warning


def test_neighbours_that_do_not_touch_give_nothing_and_no_warning(save, measure):
    assert measure(save("z.gpkg", [shapely.Polygon(square(3000, 3100))]), save("f.gpkg", [S])) == 0
    assert measure.summary.warnings == ()


def test_what_is_not_read_and_a_page_that_is_a_part_are_named(measure, tmp_path):
    with zipfile.ZipFile(tmp_path / "z.zip", "w") as archive:
        archive.writestr("page.json", geojson_page((S, {}), crs=named_crs(), numberMatched=59_822))
        archive.writestr("east.kml", "<kml/>")
    measure(tmp_path / "z.zip")
    unread, part = measure.summary.warnings
    assert "east.kml" in unread and "page.json says that it holds 1 of 59,822 features" in part


def test_an_output_that_exists_is_kept_unless_it_may_be_overwritten(save):
    base, out = save("f.gpkg", [S]), save("o.csv", b"mine")
    with pytest.raises(UsageError, match="Add --overwrite"):
        overlay_files(base, base, out)
    assert out.read_bytes() == b"mine"
    overlay_files(base, base, out, overwrite=True)
    assert b"10000" in out.read_bytes()
