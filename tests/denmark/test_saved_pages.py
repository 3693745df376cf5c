"""Imports of saved responses, archives and folders: a part is no whole, and nothing is passed over in silence."""

import json
import zipfile
from datetime import UTC, datetime

import pytest
import shapely

from landbruget.denmark import DENMARK
from landbruget.engine import clean as cleaning
from landbruget.engine.import_files import unread_in
from landbruget.engine.silver import stage
from landbruget.readers.pages import read_page
from landbruget.runtime.errors import GateError
from landbruget.schema.feeds import Page
from tests.readers.writers import geojson_page, gml_geometry, gml_page, named_crs, shapes, tag
from tests.support.pipeline import import_files

FIRST, SECOND, LAST = range(10), range(10, 20), range(20, 25)


def field(n):
    values = {"Marknr": f"{n}-0", "IMK_areal": 1, "Journalnr": "24-0000001", "CVR": "12345674", "Afgkode": 1}
    return shapely.box(5e5 + 200 * n, 62e5, 500_100 + 200 * n, 6_200_100, ccw=False), values


def geojson(numbers, label="Marker.{}", **members):
    document = json.loads(geojson_page(*map(field, numbers), crs=named_crs(), **members))
    for n, feature in zip(numbers, document["features"], strict=True):
        feature["id"] = label.format(n + 1)
    return ".geojson", json.dumps(document).encode()


def gml(numbers, **attributes):
    members = (
        "".join(tag(f"a:{name}", value) for name, value in values.items())
        + tag("a:g", gml_geometry(shape, 'srsName="EPSG:25832"'))
        for shape, values in map(field, numbers)
    )
    stated = "".join(f' {name}="{value}"' for name, value in attributes.items())
    return ".gml", gml_page(*members).replace(b"<wfs:FeatureCollection", f"<wfs:FeatureCollection{stated}".encode())


def esri(numbers, **members):
    features = [
        {"attributes": {"OBJECTID": n + 1, **field(n)[1]}, "geometry": {"rings": [field(n)[0].exterior.coords[:]]}}
        for n in numbers
    ]
    return ".json", json.dumps({"spatialReference": {"wkid": 25832}, "features": features, **members}).encode()


@pytest.fixture
def load(lake, tmp_path):
    """Imports pages with --complete, and gives the rows, whether they count as complete, and the notes."""

    def load(*pages, zipped=False, **options):
        files = {f"page{n}{suffix}": body for n, (suffix, body) in enumerate(pages)}
        with zipfile.ZipFile(tmp_path / "pages.zip", "w") as archive:
            for name, body in files.items():
                archive.writestr(name, body)
                (tmp_path / name).write_bytes(body)
        paths = [tmp_path / name for name in (["pages.zip"] if zipped else files)]
        (report,) = import_files(lake, "fields", *paths, complete=True, **options)
        (version,) = lake.state().of("silver.fields")
        return version.rows, version.complete, "; ".join((*report.notes, *report.unread))

    return load


MORE = {"exceededTransferLimit": True}
PARTS = {
    "numberMatched": (geojson(FIRST, numberMatched=59822, numberReturned=10), "10 of 59,822"),
    "totalFeatures": (geojson(FIRST, totalFeatures=25), "10 of 25"),
    "features removed": (geojson(FIRST, numberReturned=12), "10 of 12"),
    "next link": (geojson(FIRST, links=[{"rel": "next", "href": "items?offset=10"}]), "one page of several"),
    "ArcGIS's GeoJSON": (geojson(FIRST, properties=MORE), "one page of several"),
    "GML total": (gml(FIRST, numberMatched=25, numberReturned=10), "10 of 25"),
    "GML next": (gml(FIRST, numberMatched="unknown", next="wfs?startIndex=10"), "one page of several"),
    "GML capped": (gml(FIRST, numberMatched=10, next="wfs?startIndex=10"), "one page of several"),
    "GML previous": (gml(FIRST, previous="wfs?startIndex=0"), "one page of several"),
    "Esri": (esri(FIRST, **MORE), "one page of several"),
}


@pytest.mark.parametrize("kind", PARTS)
def test_a_page_that_says_it_is_a_part_is_an_extract(load, kind):
    rows, complete, notes = load(PARTS[kind][0])
    assert (rows, complete) == (10, False)
    assert PARTS[kind][1] in notes


WHOLES = {
    "one page": [geojson(range(25), numberMatched=25)],
    "uncounted": [gml(range(25), numberMatched="unknown")],
    "by total": [gml(numbers, numberMatched=25) for numbers in (FIRST, SECOND, LAST)],
    "overlapping": [geojson(numbers, numberMatched=25) for numbers in (range(15), range(10, 25))],
    "by ids": [esri(FIRST, **MORE), esri(SECOND, **MORE), esri(LAST)],
}


@pytest.mark.parametrize(("kind", "zipped"), [*((kind, False) for kind in WHOLES), ("overlapping", True)])
def test_pages_that_add_up_are_complete(load, kind, zipped):
    assert load(*WHOLES[kind], zipped=zipped)[:2] == (25, True)


SHORT = {
    "twice": ([geojson(FIRST, numberMatched=20, timeStamp=time) for time in "12"], 10),
    "twice with new ids": ([geojson(FIRST, f"{label}{{}}", numberMatched=20) for label in "ab"], 10),
    "overlapping": ([geojson(numbers, numberMatched=20) for numbers in (FIRST, range(5, 15))], 15),
    "no middle": ([esri(FIRST, **MORE), esri(LAST)], 15),
    "no first": ([esri(SECOND, **MORE), esri(LAST)], 15),
    "no last": ([esri(FIRST, **MORE), esri(SECOND, **MORE)], 20),
}


@pytest.mark.parametrize(("kind", "zipped"), [*((kind, False) for kind in SHORT), ("twice", True)])
def test_a_page_given_twice_or_left_out_makes_no_whole(load, kind, zipped):
    assert load(*SHORT[kind][0], zipped=zipped)[:2] == (SHORT[kind][1], False)


def test_a_part_does_not_replace_the_whole(load):
    load(geojson(range(25)))
    with pytest.raises(GateError, match="24 of 25"):
        load(geojson(range(24), numberMatched=25))


def test_a_part_that_was_published_as_the_whole_is_rebuilt_as_an_extract(lake, load, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(stage, "shortfall", lambda layers: None)
        earlier.setattr(cleaning, "silver_fingerprint", lambda source, table: "earlier code")
        load(geojson(range(25)))
        assert load(geojson(range(24), numberMatched=25))[:2] == (24, True)
    for replay in (False, True, True):
        cleaning.clean(DENMARK.source("fields"), lake, replay=replay)
        assert [(version.rows, version.complete) for version in lake.state().of("silver.fields")] == [(24, False)]


def test_members_and_layers_that_hold_no_map_are_named(load):
    _, page = gml(FIRST)
    stray = tag("a:extra", gml_geometry(field(30)[0])) + tag("wfs:member", tag("a:Ejer", tag("a:navn", "x")))
    page = page.replace(b"</wfs:FeatureCollection>", stray.encode() + b"</wfs:FeatureCollection>")
    bare = geojson_page((None, field(31)[1]), name="Uden")
    rows, _, notes = load(
        (".gml", page), (".tab", b"!table"), (".dbf", b""), (".json", bare), (".xml", b"<a/>"), zipped=True
    )
    assert rows == 10
    for name in ("Ejer", "extra", "page1.tab", "page2.dbf", "Uden", "page4.xml"):
        assert f"{name} in pages.zip" in notes


def test_the_files_of_a_folder_that_are_not_read_are_named(tmp_path):
    (folder := tmp_path / "maps" / "2024").mkdir(parents=True)
    for name in ("a.shp", "a.DBF", "a.shx", "a.shp.xml", ".DS_Store"):
        (folder / name).touch()
    assert unread_in(DENMARK.source("fields"), [folder.parent]) is None
    for name in ("b.dbf", "c.kml"):
        (folder / name).touch()
    assert unread_in(DENMARK.source("fields"), [folder.parent]).endswith(": 2024/b.dbf, 2024/c.kml")


def test_an_arc_in_a_fetched_page_is_linearised():
    arc = tag("gml:ArcString", tag("gml:posList", "10 50 50 90 90 50 50 10 10 50"))
    ring = tag("gml:Ring", tag("gml:curveMember", tag("gml:Curve", tag("gml:segments", arc))))
    plain = tag("a:g", gml_geometry(field(0)[0]))
    body = gml_page(plain, tag("a:g", tag("gml:Polygon", tag("gml:exterior", ring))), plain)
    records = read_page(Page(body, "GET /wfs", datetime.now(UTC), "gml", "EPSG:25832"))
    assert list(shapely.area(shapes(records))) == pytest.approx([10_000, 5_026.5, 10_000], rel=1e-3)
    assert records.rows["_problem"].null_count == 3
