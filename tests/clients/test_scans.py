import json

import pytest

from landbruget.clients import ows
from landbruget.clients.arcgis import ArcGis
from landbruget.clients.scans import scan_esri, scan_geojson, scan_gml
from landbruget.runtime.errors import FetchError, RefusedError


def scan_parcels(body):
    return scan_esri(body, "OBJECTID")


RECORDED = [
    ("wfs/datafordeler_empty_getfeature.xml", scan_gml, 0, 0),
    ("wfs/getfeature-props-pigma-2-0-0.xml", scan_gml, 10, 1693),
    ("wfs/getfeature-props-cities-2-0-0.xml", scan_gml, 10, None),
    ("wfs/dov_bodemlocaties_getfeature.xml", scan_gml, 1, 1),
    ("fields/markblokke_2026_wfs.json", scan_geojson, 6, 6),
    ("environment/ais_par3_sample.geojson", scan_geojson, 100, 186_628),
    ("environment/vaadomraadepotentiale_sample.geojson", scan_geojson, 100, 94_182),
    ("environment/kla_e23_bioprio_sample.geojson", scan_geojson, 100, 408_524),
    ("environment/kvaelstofretention_sample.geojson", scan_geojson, 100, 4_239_419),
    ("environment/skovkort_2022_sample.geojson", scan_geojson, 10, 61_588),
    ("arcgis/kent_query_polygons.json", scan_parcels, 15, None),
]


@pytest.mark.parametrize(("name", "scan", "rows", "matched"), RECORDED)
def test_recorded_pages_pass_whole_and_fail_cut(real_data, name, scan, rows, matched):
    body = (real_data / name).read_bytes().rstrip()
    found = scan(body)
    assert (len(found.ids), found.matched) == (rows, matched)
    assert len(set(map(found.content, range(rows)))) == rows
    assert len(set(found.ids) - {None}) == (0 if "pigma" in name else rows)
    assert len(scan(b"\xef\xbb\xbf" + body + b"\r\n").ids) == rows
    for length in [*range(0, len(body), len(body) // 40), len(body) - 1]:
        with pytest.raises(FetchError):
            scan(body[:length])


@pytest.mark.parametrize("scan", [scan_gml, scan_geojson])
@pytest.mark.parametrize("name", ["exception-report-2-0-0.xml", "exception-report-1-1-0.xml"])
def test_recorded_exception_reports_are_refusals(real_data, scan, name):
    with pytest.raises(RefusedError, match="InvalidParameterValue"):
        scan((real_data / "wfs" / name).read_bytes())


def test_recorded_arcgis_answers_give_their_count_and_their_error(real_data, serve, session):
    about, count, error = (
        (real_data / "arcgis" / f"kent_{name}.json").read_bytes() for name in ("layer_metadata", "count", "error_400")
    )
    assert ArcGis(serve([about, count]).url, 5, "Parcels").count(session) == 222_460
    with pytest.raises(FetchError, match="400 Unable to complete operation"):
        scan_parcels(error)


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("capabilities-pigma-2-0-0.xml", 3),
        ("wfs_dov_getcapabilities_200.xml", 1),
        ("wfs_koeln_arcgis_getcapabilities_200.xml", 86),
    ],
)
def test_recorded_capabilities_list_their_layers(real_data, name, count):
    body = (real_data / "wfs" / name).read_bytes()
    assert len(ows.layer_names(body)) == count
    with pytest.raises(FetchError, match="stops partway"):
        ows.layer_names(body[:-200])
    with pytest.raises(FetchError, match="other XML"):
        scan_gml(body)


def test_a_recorded_schema_gives_its_attributes_without_the_geometry(real_data):
    names = ows.attribute_names((real_data / "wfs/describefeaturetype-pigma-2-0-0-xsd.xml").read_bytes())
    page = (real_data / "wfs/getfeature-props-pigma-2-0-0.xml").read_text()
    assert names[:2] == ["axe", "cumuld"]
    assert "geom" not in names
    assert all(f"<cd16:{name}>" in page for name in names)


def test_entities_are_not_expanded(tmp_path):
    (tmp_path / "private").write_text("private")
    doctype = f'<!DOCTYPE x [<!ENTITY a SYSTEM "{(tmp_path / "private").as_uri()}"><!ENTITY b "bomb">]>'
    body = "<WFS_Capabilities><FeatureType><Name>n&a;&b;</Name></FeatureType></WFS_Capabilities>"
    assert ows.layer_names((doctype + body).encode()) == ["n"]
    with pytest.raises(FetchError):
        scan_gml((doctype + "<FeatureCollection/>").encode())


@pytest.mark.parametrize(
    ("scan", "body"),
    [
        (scan_gml, b'<FeatureCollection numberReturned="2"><member><a/></member></FeatureCollection>'),
        (scan_gml, b"<FeatureCollection><member><a></FeatureCollection>"),
        (scan_gml, b"<FeatureCollection></FeatureCollection><html>Error</html>"),
        (scan_gml, b"<FeatureCollection><gml:featureMember/></FeatureCollection>"),
        (scan_geojson, b'{"features": [{}], "numberReturned": 2}'),
        (scan_geojson, b'{"type": "FeatureCollection"}'),
        (scan_geojson, b"[]"),
    ],
)
def test_a_page_that_closes_properly_can_still_be_wrong(scan, body):
    with pytest.raises(FetchError):
        scan(body)


@pytest.mark.parametrize("value", [[], ["]}"], [[1], "a"], [[1], {"a": 2}], [{"id": 1}], '"rings": [', None])
def test_attributes_named_like_geometry_do_not_confuse_the_scan(value):
    feature = {"properties": {"id": 9, "type": "Feature", "coordinates": value}, "id": "a.1"}
    assert scan_geojson(json.dumps({"features": [feature]}).encode()).ids == ["a.1"]
