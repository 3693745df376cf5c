import csv
import json
from datetime import date

import geopandas
import pyarrow as pa
import pyarrow.parquet as pq
import pyproj
import pytest
import shapely

from landbruget.overlay import write
from landbruget.overlay.command import overlay_files
from landbruget.readers.files import read_file
from landbruget.runtime.errors import ReadError, UsageError


def strip(west, east):
    return shapely.box(500_000 + west, 6_200_000, 500_000 + east, 6_200_100)


def save(path, outlines, crs="EPSG:25832", **columns):
    frame = geopandas.GeoDataFrame(columns, geometry=outlines, crs=crs)
    frame.to_parquet(path) if path.suffix == ".parquet" else frame.to_file(path)
    return path


@pytest.fixture
def base(tmp_path):
    columns = {"name": ["=1+1", "Åmose", "touching", "lost"], "fid": [-7, 8, 9, 10], "sown": [date(2024, 4, 1)] * 4}
    return save(tmp_path / "base.parquet", [strip(0, 100), strip(100, 200), strip(-50, 0), None], **columns)


@pytest.fixture
def zones(tmp_path):
    outlines = [strip(0, 60), strip(40, 110), strip(50, 70), strip(190, 300)]
    return save(tmp_path / "zones.gpkg", outlines, name=["a", "a", "b", None])


def test_without_a_column_the_zones_count_as_their_union(base, zones, tmp_path):
    summary = overlay_files(base, zones, tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet").to_pylist() == [
        {"name": "=1+1", "fid": -7, "sown": date(2024, 4, 1), "overlap_m2": 10_000},
        {"name": "Åmose", "fid": 8, "sown": date(2024, 4, 1), "overlap_m2": 2_000},
    ]
    assert (summary.base_features, summary.base_features_hit, summary.without_area) == (4, 2, 1)
    assert (summary.overlap_m2, summary.measured_in) == (12_000, "EPSG:25832")


@pytest.mark.parametrize("suffix", [".parquet", ".gpkg", ".geojson"])
def test_each_value_is_measured_on_its_own(base, zones, tmp_path, suffix):
    out = tmp_path / f"out{suffix}"
    overlay_files(base, zones, out, by="NAME")
    rows = pq.read_table(out) if suffix == ".parquet" else pa.concat_tables(r.rows for r in read_file(out, typed=True))
    assert [(row["fid"], row["zone_name"], row["overlap_m2"]) for row in rows.to_pylist()] == [
        (-7, "a", 10_000),
        (-7, "b", 2_000),
        (8, "a", 1_000),
        (8, None, 1_000),
    ]
    if suffix != ".parquet":
        assert list(geopandas.read_file(out).to_crs(25832).area) == pytest.approx([10_000] * 4, abs=0.1)
    assert {path.name for path in tmp_path.iterdir()} == {base.name, zones.name, out.name}


def test_text_in_a_csv_cannot_become_a_formula(base, zones, tmp_path):
    overlay_files(base, zones, tmp_path / "out.csv")
    _, *rows = csv.reader((tmp_path / "out.csv").read_text(encoding="utf-8").splitlines())
    assert rows == [["'=1+1", "-7", "2024-04-01", "10000"], ["Åmose", "8", "2024-04-01", "2000"]]


@pytest.mark.parametrize("suffix", write.SUFFIXES)
def test_files_that_do_not_meet_give_no_rows(base, tmp_path, suffix):
    far = save(tmp_path / "far.geojson", [shapely.box(-100, -5, -60, 5)], crs=4326, name=["Amazonas"])
    assert overlay_files(base, far, tmp_path / f"out{suffix}", by="name").rows == 0
    assert (tmp_path / f"out{suffix}").exists()


@pytest.mark.parametrize(("longitude", "latitude"), [(-93.5, 42), (21.4, 42), (174, -40)])
def test_areas_outside_denmark_are_those_on_the_ellipsoid(tmp_path, longitude, latitude):
    field = shapely.box(longitude, latitude, longitude + 0.01, latitude + 0.01)
    half = shapely.box(longitude + 0.005, latitude, longitude + 0.01, latitude + 0.01)
    base = save(tmp_path / "base.geojson", [field], crs=4326)
    zones = save(tmp_path / "zones.gpkg", geopandas.GeoSeries([half], crs=4326).to_crs(3857), crs=3857)
    true_area, _ = pyproj.Geod(ellps="WGS84").geometry_area_perimeter(half)
    assert overlay_files(base, zones, tmp_path / "out.csv").overlap_m2 == pytest.approx(true_area, rel=1e-4)


def test_a_map_is_written_to_a_path_with_an_exclamation_mark(base, zones, tmp_path):
    (folder := tmp_path / "new!").mkdir()
    overlay_files(base, zones, folder / "look!.gpkg")
    moved = (folder / "look!.gpkg").rename(tmp_path / "out.gpkg")
    assert list(geopandas.read_file(moved)["overlap_m2"]) == [10_000, 2_000]


def test_a_zone_too_large_for_a_flat_map_is_refused(base, tmp_path):
    world = save(tmp_path / "world.geojson", [shapely.box(-170, -80, 170, 80)], crs=4326)
    with pytest.raises(ReadError, match="Clip it first"):
        overlay_files(base, world, tmp_path / "out.csv")


def test_wrong_calls_are_refused_and_change_nothing(base, zones, tmp_path):
    before = base.read_bytes()
    (tmp_path / "link.parquet").symlink_to(base)
    for out, by, message in [
        ("base.parquet", None, "also an input"),
        ("link.parquet", None, "also an input"),
        ("out.xlsx", None, "end in one of"),
        ("nowhere/out.csv", None, "folder that exists"),
        ("out.csv", "kind", "Its columns are .*name"),
    ]:
        with pytest.raises(UsageError, match=message):
            overlay_files(base, zones, tmp_path / out, by)
    assert base.read_bytes() == before


def test_a_file_without_polygons_is_refused(base, tmp_path):
    with pytest.raises(ReadError, match=r"Expected polygons in wells\.gpkg"):
        overlay_files(base, save(tmp_path / "wells.gpkg", [shapely.Point(500_000, 6_200_000)]), tmp_path / "o.csv")


def test_a_file_with_several_polygon_layers_needs_one_named(base, zones, tmp_path):
    geopandas.GeoDataFrame(geometry=[strip(0, 1)], crs=25832).to_file(zones, layer="narrow")
    with pytest.raises(UsageError, match="zones, narrow"):
        overlay_files(base, zones, tmp_path / "out.csv")
    assert overlay_files(base, zones, tmp_path / "out.csv", zones_layer="narrow").overlap_m2 == 100


def test_a_failed_write_leaves_the_old_output(base, zones, tmp_path, monkeypatch):
    def fill_the_disk(rows, path, **_):
        path.write_bytes(b"half")
        raise OSError("No space left on device")

    out = tmp_path / "out.parquet"
    out.write_bytes(b"old")
    monkeypatch.setattr(write.parquet, "write_table", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        overlay_files(base, zones, out, overwrite=True)
    assert out.read_bytes() == b"old"
    assert len(list(tmp_path.iterdir())) == 3


@pytest.fixture(scope="module")
def projects(real_data, tmp_path_factory):
    rings = json.loads((real_data / "environment/mars_project_geometries.json").read_bytes())
    features = [
        {"type": "Feature", "id": key, "geometry": {"type": "Polygon", "coordinates": [ring]}}
        for key, ring in rings.items()
    ]
    path = tmp_path_factory.mktemp("projects") / "projects.geojson"
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return path


FIELDS, OLD_FIELDS, PARCELS = (
    "fields/Marker_2024.zip",
    "fields/marker2016_small.shp",
    "cadastre/60851_GML_UTM32-EUREF89.zip",
)
NATURE, POSTCODES = "environment/ku-prio-1.geojson", "admin/dagi_postnumre_2014.geojson"


@pytest.mark.parametrize(
    ("base_file", "zone_file", "hit", "pairs", "hectares"),
    [
        (FIELDS, NATURE, 17, 17, 55.520),
        (FIELDS, None, 11, 11, 26.719),
        (FIELDS, "environment/catchments.topo.json", 100, 101, 507.162),
        (FIELDS, "admin/dagi_kommuner_2014.geojson", 100, 103, 507.162),
        (FIELDS, POSTCODES, 100, 104, 507.162),
        (FIELDS, "dmi/grid_10km.geojson", 100, 102, 507.162),
        (OLD_FIELDS, NATURE, 5, 5, 2.927),
        (OLD_FIELDS, POSTCODES, 276, 279, 1457.113),
        (PARCELS, NATURE, 7, 7, 58.427),
        (PARCELS, None, 2, 2, 1.872),
    ],
)
def test_real_files_give_what_shapely_gave(real_data, projects, tmp_path, base_file, zone_file, hit, pairs, hectares):
    zones, out = real_data / zone_file if zone_file else projects, tmp_path / "out.parquet"
    overlay_files(real_data / base_file, zones, out, by="id", base_layer="Jordstykke" if base_file == PARCELS else None)
    rows = [row for row in pq.read_table(out).to_pylist() if row["overlap_m2"] > 1]
    features = {repr([v for name, v in row.items() if name not in list(row)[-2:]]) for row in rows}
    assert (len(features), len(rows)) == (hit, pairs)
    assert round(sum(row["overlap_m2"] for row in rows) / 10_000, 3) == hectares
