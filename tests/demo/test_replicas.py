"""The replicas, read by GDAL as an independent client, and their quirks byte by byte."""

import json

import numpy as np
import pyarrow as pa
import pyogrio
import pytest
import shapely
from lxml import etree

from landbruget.demo import API_KEY, render, sources, store
from landbruget.demo.replicas import prepare_home, running, serving
from landbruget.demo.service import Layer
from landbruget.demo.wfs import GeoServer
from landbruget.runtime.home import Home

FVM = "geodata.fvm.dk/geoserver/wfs"
MATRIKLEN = "wfs.datafordeler.dk/MATRIKLEN2/MatGaeldendeOgForeloebigWFS/1.0.0/WFS"
DAGI = "wfs.datafordeler.dk/DAGIM/DAGI_10MULTIGEOM_GMLSFP/1.0.0/WFS"
NATUR = "wfs2-miljoegis.mim.dk/natur/wfs"
SOIL = "arld-extgeo.miljoeportal.dk/geoserver/wfs"
BNBO = "arealeditering-dist-geo.miljoeportal.dk/geoserver/wfs"
NST_LAYER = "Klima_lavbund_demarkation___offentlige_projekter"
NST = f"gis.nst.dk/server/rest/services/autonom/{NST_LAYER}/FeatureServer"
PROPERTIES = "mat:SamletFastEjendom_Gaeldende"


@pytest.fixture
def features(replicas, http):
    def get(address, layer, **more):
        query = {"service": "WFS", "version": "2.0.0", "request": "GetFeature", "typeNames": layer}
        return http.get(f"{replicas.url}/{address}", params=query | more)

    return get


@pytest.fixture(scope="module")
def apart(tmp_path_factory):
    """Replicas in a process of their own, since pyogrio holds the GIL while it waits for them."""
    home = Home(tmp_path_factory.mktemp("demo"))
    prepare_home(home)
    with running(home) as replicas:
        yield replicas


def where(table, column, value):
    return table.filter(pa.compute.equal(table[column], value))


def assert_same_outlines(read, truth):
    def parts(wkb):
        polygons, owners = shapely.get_parts(shapely.from_wkb(wkb), return_index=True)
        return owners.tolist(), shapely.to_wkb(shapely.normalize(polygons), output_dimension=2).tolist()

    assert parts(read) == parts(truth["geometry"].to_numpy())


def read_with_gdal(source, **options):
    meta, _, outlines, columns = pyogrio.raw.read(source, **options)
    return pa.table([pa.array(each, from_pandas=True) for each in columns], list(meta["fields"])), outlines


@pytest.mark.parametrize(
    ("address", "layer", "name", "columns"),
    [
        (FVM, "Marker:Marker_2026", "fields", {"Afgroede": "crop_name", "IMK_areal": "declared_area_ha"}),
        (f"{MATRIKLEN}?apiKey={API_KEY}", PROPERTIES, "cadastre", {"BFEnummer": "bfe", "udskiltVej": "separate_road"}),
        (NATUR, "natur:kulstof2022", "wetlands", {"toerv_pct": "peat_class"}),
        (SOIL, "landbrugsdrift:DJF_FGJOR", "soil_types", {"JORD_TEKST": "soil_name"}),
        (BNBO, "dai:status_bnbo", "bnbo", {"Status_bnbo": "status", "indtagsnr": "intake"}),
    ],
)
def test_gdal_pages_through_a_layer_and_gets_the_worlds_rows(apart, world, address, layer, name, columns):
    table, outlines = read_with_gdal(f"WFS:{apart.url}/{address}", layer=layer)
    truth = world.layer(name)
    for wire_name, column in columns.items():
        assert table[wire_name].to_pylist() == truth[column].to_pylist()
    assert_same_outlines(outlines, truth)
    assert len(apart.requests(layer=layer, asks="page")) >= len(truth) / 600


def test_gdal_reads_the_municipalities(apart, world):
    source = f"WFS:{apart.url}/{DAGI}?apiKey={API_KEY}"
    table, outlines = read_with_gdal(source, layer="dagi10:Kommuneinddeling")
    truth = where(world.layer("dagi"), "kind", "municipality")
    assert table["kommunekode"].to_pylist() == truth["code"].to_pylist()
    assert table["id.lokalId"].to_pylist() == truth["dagi_id"].to_pylist()
    assert_same_outlines(outlines, truth)


def test_gdal_pages_through_the_arcgis_layer(apart, world):
    table, outlines = read_with_gdal(f"ESRIJSON:{apart.url}/{NST}/0/query?where=1%3D1&outFields=*&f=json")
    truth = where(world.layer("water_projects"), "layer", NST_LAYER)
    assert table["projektnavn"].to_pylist() == truth["title"].to_pylist()
    assert_same_outlines(outlines, truth)
    assert len(apart.requests(layer=NST_LAYER, asks="page")) > 1


def test_every_wfs_layer_is_listed_described_and_served(replicas, http, features):
    layers = [layer for name in sources.names() for layer in sources.layers(name)]
    assert len({layer.name for layer in layers}) == len(layers)
    for layer in (layer for layer in layers if isinstance(layer.service, GeoServer)):
        listed, described, page = (
            features(layer.service.address, layer.name, request=request, apiKey=API_KEY, count=2).content
            for request in ("GetCapabilities", "DescribeFeatureType", "GetFeature")
        )
        assert layer.name in [name.text for name in etree.XML(listed).iterfind(".//{*}Name")]
        declared = {element.get("name") for element in etree.XML(described).iterfind(".//{*}sequence/*")}
        text = page.decode("latin-1" if "gml" in layer.latin1 else "utf-8")
        sent = {etree.QName(element).localname for element in etree.XML(text.encode())[0][0]}
        assert {layer.geometry_name} < sent <= declared


def test_json_is_latin_1_under_a_utf_8_label_and_missing_text_is_empty(features, world):
    pages = [
        features(FVM, "Marker:Marker_2025", outputFormat="application/json", startIndex=n) for n in range(0, 2000, 600)
    ]
    assert "UTF-8" in pages[0].headers["content-type"]
    assert b"V\xe5rbyg" in pages[0].content
    rows = [row for page in pages for row in json.loads(page.content.decode("latin-1"))["features"]]
    truth = world.layer("fields", 2025)
    assert [row["properties"]["CVR"] for row in rows] == [cvr or "" for cvr in truth["stated_cvr"].to_pylist()]
    assert_same_outlines(shapely.to_wkb([shapely.geometry.shape(row["geometry"]) for row in rows]), truth)


def test_json_has_the_members_of_a_recorded_response(features, real_data):
    real = json.loads((real_data / "environment" / "kla_projektomraader.geojson").read_bytes())
    address = "wfs2-miljoegis.mim.dk/vandprojekter/wfs"
    ours = features(address, "vandprojekter:kla_projektomraader", outputFormat="json").json()

    def layout(page):
        first = page["features"][0]
        types = [(name, type(value)) for name, value in first["properties"].items()]
        return list(page), page["crs"], list(first), first["geometry_name"], first["geometry"]["type"], types

    assert layout(ours) == layout(real)


@pytest.mark.parametrize(
    ("year", "names"),
    [
        (2008, "Marknr IMK_areal Ansoeger"),
        (2012, "Marknr IMK_areal KUNDE_LB Afgkode Afgroede Ansoegt GB"),
        (2015, "Marknr IMK_areal Journalnr Afgkode Afgroede GB"),
        (2024, "Marknr IMK_areal Journalnr CVR Afgkode Afgroede GB GBanmeldt Markblok"),
    ],
)
def test_field_attributes_depend_on_the_year(features, year, names):
    page = etree.XML(features(FVM, f"Marker:Marker_{year}", count=1).content)
    assert [etree.QName(element).localname for element in page[0][0]] == [*names.split(), "the_geom"]


def test_the_cap_is_silent_and_hits_give_the_whole_count(features):
    page = etree.XML(features(FVM, "Marker:Marker_2026", COUNT=5000).content)
    hits = etree.XML(features(FVM, "Marker:Marker_2026", resultType="hits").content)
    beyond = etree.XML(features(FVM, "Marker:Marker_2026", startindex=2000).content)
    seen = [(len(each), each.get("numberReturned"), each.get("numberMatched")) for each in (page, hits, beyond)]
    assert seen == [(600, "600", "2000"), (0, "0", "2000"), (0, "0", "2000")]


def test_sorted_pages_follow_each_other_even_when_nothing_stays_cached(world, http, monkeypatch):
    monkeypatch.setattr(store, "CACHE_BYTES", 1)
    found = []
    with serving(world, cap=2500) as replicas:
        url = f"{replicas.url}/{MATRIKLEN}?request=GetFeature&typeName={PROPERTIES}&sortBy=BFEnummer+D&apikey={API_KEY}"
        while url:
            page = etree.XML(http.get(url).content)
            found += [(int(each.text), each.getparent().values()[0]) for each in page.iterfind(".//{*}BFEnummer")]
            url = page.get("next")
    numbered = enumerate(world.layer("cadastre")["bfe"].to_pylist(), 1)
    assert found == sorted(((bfe, f"SamletFastEjendom_Gaeldende.{n}") for n, bfe in numbered), reverse=True)


def test_datafordeler_wants_its_key_and_echoes_it(replicas, features):
    assert features(MATRIKLEN, PROPERTIES).status_code == 401
    assert features(MATRIKLEN, PROPERTIES, apiKey="wrong").headers["www-authenticate"] == "Bearer"
    assert API_KEY in features(MATRIKLEN, PROPERTIES, request="GetCapabilities", apiKey=API_KEY).text
    page = features(MATRIKLEN, PROPERTIES, apiKey=API_KEY).text
    assert all(quirk in page for quirk in (API_KEY, 'srsDimension="3"', ">0001-01-01T00:00:00Z<"))
    assert 0 < page.count("<mat:landbrugsnotering>") < page.count("<wfs:member>")
    assert API_KEY not in str(replicas.requests())


@pytest.mark.parametrize(
    "wrong",
    [
        {"typeNames": "mat:None"},
        {"sortBy": "none"},
        {"outputFormat": "json"},
        {"srsName": "EPSG:4326"},
        {"count": "-1"},
    ],
)
def test_a_wrong_request_gets_an_exception_report(features, wrong):
    response = features(MATRIKLEN, PROPERTIES, apiKey=API_KEY, **wrong)
    assert response.status_code == 400
    assert etree.XML(response.content).tag == "{http://www.opengis.net/ows/1.1}ExceptionReport"


def test_arcgis_describes_itself_and_reports_errors_inside_a_200(replicas, http):
    url = f"{replicas.url}/{NST}"
    assert http.get(f"{url}?f=json").json()["layers"] == [{"id": 0, "name": NST_LAYER}]
    assert http.get(f"{url}/0?f=json").json()["maxRecordCount"] == 3
    count = http.post(f"{url}/0/query", data={"f": "json", "where": "1=1", "returnCountOnly": "true"})
    assert count.json() == {"count": 4}
    missing = http.get(f"{url}/7/query?f=json&where=1=1")
    assert (missing.status_code, missing.json()["error"]["code"]) == (200, 400)


@pytest.mark.parametrize(
    ("kind", "wkt"),
    [
        ("Point", "POINT (1 2.5)"),
        ("MultiCurve", "MULTILINESTRING ((0 0, 1 1), (2 2, 3 3.5))"),
        ("Surface", "POLYGON ((0 0, 9 0, 9 9, 0 0), (5 1, 7 3, 7 1, 5 1))"),
    ],
)
def test_other_kinds_of_geometry_are_rendered(kind, wkt, tmp_path):
    layer = Layer(GeoServer("host/wfs"), "a:b", None, geometry_type=kind)
    rows = pa.table({"name": ["x"], "geometry": [shapely.from_wkt(wkt).wkb]})
    (member,), (feature,) = (each(layer, rows, np.array([1])) for each in (render.gml, render.geojson))
    namespaces = 'xmlns:wfs="http://www.opengis.net/wfs/2.0" xmlns:gml="http://www.opengis.net/gml/3.2" xmlns:a="a"'
    path = tmp_path / "page.gml"
    path.write_text(f"<wfs:FeatureCollection {namespaces}>{member.decode()}</wfs:FeatureCollection>")
    assert shapely.from_wkb(read_with_gdal(path)[1][0]).wkt == shapely.from_geojson(feature).wkt == wkt
