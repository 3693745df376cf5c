"""The agencies' own files, from import or a real MapServer through to PostGIS."""

import json
import re
import shutil
import zipfile

import geopandas
import pytest
import shapely

from landbruget.denmark import DENMARK
from landbruget.denmark.gold import field_environment
from landbruget.engine.clean import clean
from landbruget.engine.enrich import enrich
from landbruget.query.near.places import from_coordinates
from landbruget.query.near.surroundings import Surroundings
from landbruget.runtime import duck
from landbruget.runtime.errors import GateError, ReadError, UsageError
from landbruget.schema.results import Outcome
from landbruget.upload.postgres import upload
from tests.support.lakes import new_lake, only, query
from tests.support.mapserver import mapserver
from tests.support.pipeline import import_files, run

ROWS = "SELECT COLUMNS('^[^_]') FROM silver.fields ORDER BY field_id"


@pytest.fixture(scope="module")
def marker(real_data):
    return real_data / "fields" / "Marker_2024.zip"


@pytest.fixture(scope="module")
def frame(marker):
    return geopandas.read_file(marker, encoding="latin1")


@pytest.fixture(scope="module")
def imported(marker, tmp_path_factory):
    lake = new_lake(tmp_path_factory.mktemp("imported"))
    import_files(lake, "fields", marker)
    return lake


def test_the_zip_named_2024_holds_the_fields_of_2023(imported):
    totals = """SELECT year, count(*) AS fields, round(sum(area_ha), 2) AS ha,
        round(sum(declared_area_ha), 2) AS stated,
        count(DISTINCT cvr) AS cvrs, count_if(cvr_valid) AS attributed, count(DISTINCT crop_code) AS crops
        FROM silver.fields GROUP BY year"""
    assert query(imported, totals) == [
        {"year": 2023, "fields": 100, "ha": 507.16, "stated": 506.67, "cvrs": 22, "attributed": 97, "crops": 23}
    ]
    assert {"Vårbyg", "Brak, sommerslåning"} <= {row["crop_name"] for row in query(imported, ROWS)}
    assert not imported.state().of("silver.fields")[0].complete


def test_near_finds_the_fields_and_distances_that_geos_does(imported, frame):
    enrich(only(field_environment.MODEL), imported)
    centre = max(frame.centroid, key=lambda point: (frame.distance(point) <= 1000).sum())
    degrees = geopandas.GeoSeries([centre], crs=frame.crs).to_crs(4326)[0]
    within = frame.assign(metres=frame.distance(centre)).query("metres <= 1000").sort_values("metres")
    with duck.connect("spatial") as con:
        place = from_coordinates(con, f"{degrees.x:.9f},{degrees.y:.9f}")
        found, notes = Surroundings(con, imported, imported.state(), place, 1000).find(None)
    assert 3 < len(found) < len(frame)
    assert [field.distance_m for field in found] == pytest.approx(list(within.metres), abs=0.51)
    assert [field.area_ha for field in found] == pytest.approx(list(within.area / 1e4), abs=0.0051)
    assert [(field.crop, field.cvr) for field in found] == list(zip(within.Afgroede, within.CVR, strict=True))
    assert {(field.pesticide_use, field.zones) for field in found} == {("unknown", None)}
    assert "The field map is an extract, so fields may be missing here." in notes


@pytest.mark.parametrize("options", [{}, {"json": True, "feature_id": "fid"}], ids=["gml without ids", "json"])
def test_mapserver_with_a_page_cap_gives_the_same_rows(lake, tmp_path, imported, frame, options):
    frame.to_file(tmp_path / "fields.gpkg")
    with mapserver(tmp_path, tmp_path / "fields.gpkg", "Marker_2023", cap=30, **options) as url:
        run(lake, "fields", url=url)
    assert lake.state().of("silver.fields")[0].complete
    for served, expected in zip(query(lake, ROWS), query(imported, ROWS), strict=True):
        # MapServer rounds coordinates to a micrometre.
        assert shapely.equals_exact(*shapely.from_wkb([served.pop("geometry"), expected.pop("geometry")]), 1e-5)
        assert served == pytest.approx(expected)


@pytest.mark.parametrize("name", ["a.gpkg", "a.geojson", "a.gml", "a.parquet", "a.shp"])
def test_every_file_format_gives_the_same_rows(lake, tmp_path, imported, frame, name):
    path = tmp_path / name
    frame.to_parquet(path) if path.suffix == ".parquet" else frame.to_file(path)
    import_files(lake, "fields", path)
    compared = (
        "SELECT COLUMNS('^[^_g]') FROM (SELECT * REPLACE (round(area_ha, 6) AS area_ha) FROM silver.fields) ORDER BY 2"
    )
    assert query(lake, compared) == query(imported, compared)


def test_the_2016_file_with_older_names_and_another_datum_loads(lake, real_data):
    (report,) = import_files(lake, "fields", real_data / "fields" / "marker2016_small.shp")
    (row,) = query(
        lake, "SELECT sum(area_ha) a, sum(declared_area_ha) d, count(DISTINCT journal_number) j FROM silver.fields"
    )
    assert (report.partition, report.rows) == ("2016", 276)
    assert row == pytest.approx({"a": 1457.11, "d": 1826.38, "j": 40}, abs=0.005)


def test_a_year_that_the_rows_contradict_is_refused(lake, marker):
    with pytest.raises(GateError, match="expected 2024, and 100 of 100 rows belong to 2023"):
        import_files(lake, "fields", marker, year=2024)


def test_without_journal_numbers_the_year_comes_from_the_name_or_the_operator(lake, tmp_path, frame):
    for name in ("marker.gpkg", "Marker_2012.gpkg"):
        frame.drop(columns="Journalnr").to_file(tmp_path / name)
    with pytest.raises(ReadError, match=r"marker\.gpkg: .*Give --year"):
        import_files(lake, "fields", tmp_path / "marker.gpkg")
    import_files(lake, "fields", tmp_path / "marker.gpkg", year=2011)
    import_files(lake, "fields", tmp_path / "Marker_2012.gpkg")
    assert query(lake, "SELECT count(DISTINCT field_id) ids, count(*) n FROM silver.fields") == [{"ids": 100, "n": 200}]


def test_a_label_with_a_word_in_it_is_no_part_of_the_id(lake, tmp_path, frame):
    frame.head(2).assign(Journalnr="23-0000001", Marknr=["18-1c", "Hos Bo 2"]).to_file(tmp_path / "marker.gpkg")
    import_files(lake, "fields", tmp_path / "marker.gpkg")
    plain, worded = (row["field_id"] for row in query(lake, "SELECT field_id FROM silver.fields ORDER BY field_number"))
    assert plain == "23-0000001/18-1c"
    assert re.fullmatch("23-0000001/[0-9a-f]{16}", worded)


def test_a_folder_of_parts_is_one_load_that_outlives_the_files(lake, tmp_path, imported, frame):
    folder = tmp_path / "parts"
    folder.mkdir()
    frame[:40].to_file(folder / "west.shp")
    frame[40:].to_file(folder / "east.gpkg")
    shutil.copy(folder / "east.gpkg", folder / "east (copy).gpkg")
    import_files(lake, "fields", folder)
    shutil.rmtree(folder)
    lake.catalog.unlink()
    clean(DENMARK.source("fields"), lake, replay=True)
    assert query(lake, ROWS) == query(imported, ROWS)


def test_the_same_file_again_changes_nothing(imported, marker):
    assert [report.outcome for report in import_files(imported, "fields", marker)] == [Outcome.UNCHANGED]


def test_wrong_files_are_refused_by_name(lake, tmp_path, marker, real_data):
    with pytest.raises(UsageError, match="does not exist"):
        import_files(lake, "fields", tmp_path / "absent.zip")
    with pytest.raises(ReadError, match=r"Marker_2024\.zip: Expected the attribute objekt_id and status_bnbo"):
        import_files(lake, "bnbo", marker)
    with zipfile.ZipFile(marker) as whole, zipfile.ZipFile(tmp_path / "bare.zip", "w") as bare:
        for name in whole.namelist():
            if not name.endswith(".prj"):
                bare.writestr(name, whole.read(name))
    with pytest.raises(ReadError, match=r"bare\.zip.*coordinate system"):
        import_files(lake, "fields", tmp_path / "bare.zip")
    assert lake.state().versions == {}


def test_the_real_project_layer_is_recognised(lake, real_data):
    (report,) = import_files(lake, "water_projects", real_data / "environment" / "kla_projektomraader.geojson")
    (row,) = query(lake, "SELECT sum(area_ha) a, sum(declared_area_ha) d, min(grant_year) y FROM silver.water_projects")
    assert (report.partition, report.rows, report.notes) == ("kla_projektomraader", 3, ("an extract",))
    assert row == pytest.approx({"a": 216.43, "d": 216.41, "y": 2021}, abs=0.005)


@pytest.fixture(scope="module")
def other_layers(real_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("layers")
    municipalities = geopandas.read_file(real_data / "admin" / "dagi_kommuner_2014.geojson")
    municipalities.rename(columns={"KOMKODE": "kommunekode", "KOMNAVN": "navn"}).to_file(folder / "kommuner.gpkg")
    outlines = json.loads((real_data / "environment" / "mars_project_geometries.json").read_bytes())
    features = [
        {"type": "Feature", "properties": {"titel": name}, "geometry": {"type": "Polygon", "coordinates": [ring]}}
        for name, ring in outlines.items()
    ]
    (folder / "mars.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return folder


def test_real_fields_municipalities_and_projects_reach_gold_and_postgis(lake, marker, frame, other_layers, database):
    import_files(lake, "fields", marker)
    (municipalities,) = import_files(lake, "dagi", other_layers / "kommuner.gpkg", complete=True)
    (projects,) = import_files(lake, "water_projects", other_layers / "mars.geojson", complete=True)
    assert (municipalities.partition, municipalities.rows) == ("municipality", 99)
    assert projects.rows + sum(projects.rejects.values()) == 6508
    enrich(DENMARK, lake)
    upload(DENMARK, lake, database.url)

    rings = geopandas.read_file(other_layers / "mars.geojson", on_invalid="ignore").to_crs(25832).make_valid()
    expected = frame.intersection(rings[rings.intersects(frame.union_all())].union_all()).area
    totals = """SELECT count(*), count(municipality_code), count(bnbo_m2), count(*) FILTER (WHERE water_project_m2 > 1),
        sum(water_project_m2), sum(ST_Area(ST_Transform(geometry, 25832))) / 10000 FROM field_environment"""
    assert database.sql(totals) == [pytest.approx((100, 100, 0, 11, expected.sum(), 507.162), abs=0.01)]
