import shutil
import zipfile

import pyogrio
import pyproj
import pytest
import shapely

from landbruget.readers.esri import read_esri
from landbruget.readers.files import read_file
from landbruget.readers.geojson import read_geojson
from landbruget.readers.gml import read_gml
from landbruget.runtime.errors import ReadError
from tests.readers.writers import column, shapes

CADASTRE = "cadastre/60851_GML_UTM32-EUREF89.zip"
MAPS = [
    ("fields/Marker_2024.zip", "Marker_2023", 25832, 100, 507.16),
    ("fields/marker2016_small.shp", "marker2016_small", 32632, 276, 1457.11),
    ("fields/markblokke_2026_wfs.json", "Markblokke_2026", 4326, 6, 92.78),
    ("environment/kla_projektomraader.geojson", "kla_projektomraader", 25832, 3, 216.43),
    ("environment/ais_par3_sample.geojson", "ais_par3", 25832, 100, 219.77),
    ("environment/vaadomraadepotentiale_sample.geojson", "vaadomraadepotentiale", 25832, 100, 1051.94),
    ("environment/kla_e23_bioprio_sample.geojson", "kla_e23_bioprio", 25832, 100, 169.21),
    ("environment/kvaelstofretention_sample.geojson", "kvaelstofretention", 25832, 100, 100.00),
    ("environment/skovkort_2022_sample.geojson", "digitalt_skovkort_2022", 25832, 10, 122.33),
    ("environment/ku-prio-1.geojson", "ku-prio-1", 4326, 239, 945_991.71),
    ("environment/catchments.topo.json", "catchments-4326", 4326, 23, 4_304_880),
    ("admin/dagi_kommuner_2014.geojson", "dagi_kommuner_2014", 4326, 311, 4_303_515),
    ("admin/dagi_postnumre_2014.geojson", "dagi_postnumre_2014", 4326, 805, 4_303_515),
    ("dmi/grid_10km.geojson", "10x10", 4326, 609, 6_089_940),
]


def hectares(records):
    to_utm = pyproj.Transformer.from_crs(records.crs, 25832, always_xy=True).transform
    return shapely.area(shapely.transform(shapes(records), to_utm, interleaved=False)).sum() / 1e4


def total(records, name):
    return sum(map(float, column(records, name)))


def assert_agrees_with_gdal(records, path, tolerance=0, **options):
    meta, _, geometries, fields = pyogrio.raw.read(path, force_2d=True, datetime_as_string=True, **options)
    assert shapely.equals_exact(shapes(records), shapely.from_wkb(geometries), tolerance).all()
    for name, values in zip(meta["fields"], fields, strict=True):
        if name not in ("id", "gml_id"):
            for ours, theirs in zip(column(records, name), values, strict=True):
                if theirs is None or isinstance(theirs, str):
                    assert (ours or "").strip() == (theirs or "").strip(), name
                else:
                    assert float(ours) == theirs if ours else theirs != theirs, name


@pytest.mark.parametrize(("name", "layer", "epsg", "rows", "area"), MAPS)
def test_a_real_map_has_its_known_size_and_agrees_with_gdal(real_data, name, layer, epsg, rows, area):
    (records,) = read_file(real_data / name)
    assert (records.layer, records.crs, len(records.rows)) == (layer, f"EPSG:{epsg}", rows)
    assert hectares(records) == pytest.approx(area, abs=0.005 if area < 1e6 else 5)
    assert_agrees_with_gdal(records, real_data / name, tolerance=1e-12 if "topo" in name else 0)


def test_the_field_map_keeps_its_attributes(real_data):
    (records,) = read_file(real_data / "fields/Marker_2024.zip")
    assert total(records, "IMK_areal") == pytest.approx(506.67)
    assert column(records, "CVR").count(None) == 3
    assert len(set(column(records, "CVR")) - {None}) == 22
    assert {"Vårbyg", "Brak, sommerslåning"} <= set(column(records, "Afgroede"))


def test_the_cadastre_has_nine_layers_and_nested_attributes(real_data):
    layers = {records.layer: records for records in read_file(real_data / CADASTRE)}
    assert (len(layers), len(layers["MatrikelSkel"].rows), len(layers["SkelPunkt"].rows)) == (9, 584, 538)
    (parcels,) = read_file(real_data / CADASTRE, layers=["JORDSTYKKE", "absent"])
    assert total(parcels, "registreretAreal") == 1_084_117
    assert hectares(parcels) == pytest.approx(109.52, abs=0.005)
    assert len(set(column(parcels, "sfe_Ejendomsnummer"))) == 45
    assert set(column(parcels, "kommunekode")) == {"0350"}


def test_the_cadastre_agrees_with_gdal(real_data, tmp_path):
    with zipfile.ZipFile(real_data / CADASTRE) as archive:
        path = archive.extract(archive.namelist()[-1], tmp_path)
    for records in read_file(real_data / CADASTRE):
        assert_agrees_with_gdal(records, path, layer=records.layer, DOWNLOAD_SCHEMA="NO")


def test_real_fields_written_as_gml_by_gdal_come_back(real_data, tmp_path):
    frame = pyogrio.read_dataframe(real_data / "fields/Marker_2024.zip")
    for dialect in ("GML2", "GML3", "GML3.2"):
        pyogrio.write_dataframe(frame, tmp_path / "fields.gml", FORMAT=dialect)
        records = read_gml((tmp_path / "fields.gml").read_bytes())
        assert shapely.equals_exact(shapes(records), frame.geometry.to_numpy(), 1e-6).all()
        assert (records.crs, column(records, "Afgroede")) == ("EPSG:25832", list(frame.Afgroede))


@pytest.mark.parametrize(
    ("name", "layer", "crs", "rows", "first"),
    [
        ("datafordeler_empty_getfeature", None, None, 0, {}),
        ("getfeature-props-pigma-2-0-0", "hierarchisation_l", "EPSG:2154", 10, {"axe": "D941", "_geometry": None}),
        ("getfeature-props-cities-2-0-0", "cities", "EPSG:4326", 10, {"_id": "cities.8338", "NAME": "Buenos Aires"}),
        (
            "dov_bodemlocaties_getfeature",
            "bodemlocaties",
            "EPSG:31370",
            1,
            {"mv_mTAW": "44.00", "_geometry": shapely.Point(206553.8465, 168891.1083).wkb},
        ),
    ],
)
def test_recorded_wfs_pages_are_read(real_data, name, layer, crs, rows, first):
    records = read_gml((real_data / f"wfs/{name}.xml").read_bytes())
    assert (records.layer, records.crs, len(records.rows)) == (layer, crs, rows)
    assert {key: column(records, key)[0] for key in first} == first


def test_a_recorded_arcgis_page_is_read(real_data, tmp_path):
    path = shutil.copy(real_data / "arcgis/kent_query_polygons.json", tmp_path / "saved.json")
    records = read_esri(path.read_bytes())
    areas = list(map(float, column(records, "SHAPE.STArea()")))
    assert (len(areas), areas[0]) == (15, pytest.approx(160469.218))
    assert list(shapely.area(shapes(records))) == pytest.approx(areas, rel=1e-6)
    assert column(records, "_id") == column(records, "OBJECTID")
    assert next(read_file(path)).rows == records.rows


@pytest.mark.parametrize(
    ("read", "name", "message"),
    [
        (read_gml, "wfs/exception-report-2-0-0.xml", "Invalid WFS request: FooBar"),
        (read_gml, "wfs/exception-report-1-1-0.xml", "Invalid WFS request: FooBar"),
        (read_geojson, "wfs/exception-report-2-0-0.xml", "Invalid WFS request: FooBar"),
        (read_gml, "wfs/capabilities-pigma-2-0-0.xml", "WFS_Capabilities"),
        (read_esri, "arcgis/kent_error_400.json", "400 Unable to complete"),
        (read_esri, "arcgis/kent_count.json", "count"),
        (read_geojson, "environment/mars_project_geometries.json", "features"),
        (read_geojson, "admin/dawa_kommuner.json", "features"),
    ],
)
def test_recorded_errors_and_other_documents_fail(real_data, read, name, message):
    with pytest.raises(ReadError, match=message):
        read((real_data / name).read_bytes())
