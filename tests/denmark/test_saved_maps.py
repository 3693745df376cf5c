"""Map files as people save, name, split and mix them."""

import geopandas
import pandas as pd
import pytest
import shapely

from landbruget.denmark import DENMARK
from landbruget.engine import feeds
from landbruget.engine.clean import clean
from landbruget.engine.enrich import enrich
from landbruget.runtime.errors import GateError, ReadError
from tests.readers.test_tables import zipped
from tests.support.lakes import query
from tests.support.pipeline import import_files

pytestmark = pytest.mark.filterwarnings("ignore:Column names longer", "ignore:Normalized/laundered")


def squares(count, start=0, **columns):
    shapes = [shapely.box(5e5 + 200 * n, 62e5, 500_100 + 200 * n, 6_200_100) for n in range(start, start + count)]
    return geopandas.GeoDataFrame(columns, index=range(count), geometry=shapes, crs=25832)


def fields(count, start=0, year=23):
    labels = [f"{n}-0" for n in range(start, start + count)]
    return squares(count, start, Journalnr=f"{year}-0000001", Marknr=labels, IMK_areal=1.0, CVR="12345674", Afgkode=1)


@pytest.fixture
def save(tmp_path):
    def save(name, *frames, **layers):
        for layer, frame in ({None: pd.concat(frames)} if frames else layers).items():
            frame.to_file(tmp_path / name, layer=layer)
        return tmp_path / name

    return save


def count(lake, table, where="true"):
    return len(query(lake, f"FROM silver.{table} WHERE {where}"))


SHAPEFILES = {
    "bnbo": (
        {"objekt_id": "a", "status_bnbo_kode": 5, "status_bnbo": "Indsats gennemført"},
        {"status_code": 5, "status_group": "completed"},
    ),
    "cadastre": ({"BFEnummer": 7, "landbrugsnotering": "Landbrug"}, {"bfe": 7, "agricultural_notation": "Landbrug"}),
    "dagi": ({"kommunekode": "101", "navn": "København"}, {"layer": "municipality", "code": "0101"}),
    "soil_types": ({"KODE": 1, "JORDHT": 6, "JORD_TEKST": "Svær lerjord"}, {"soil_name": "Svær lerjord"}),
    "wetlands": ({"toerv_pct": ">12", "gridcode": 60}, {"peat_class": ">12", "grid_code": 60}),
    "water_projects": ({"projektnavn": "Ådal"}, {"title": "Ådal"}),
}


@pytest.mark.parametrize("name", SHAPEFILES)
def test_each_source_can_be_imported_from_a_shapefile(lake, save, name):
    attributes, expected = SHAPEFILES[name]
    import_files(lake, name, save("layer.shp", squares(1, **attributes)))
    assert query(lake, f"SELECT {', '.join(expected)} FROM silver.{name}") == [expected]


def test_a_field_that_two_files_hold_is_one_field(lake, save):
    import_files(lake, "fields", save("west.shp", fields(6)), save("east.gpkg", fields(6, start=4)))
    assert count(lake, "fields") == 10


def test_two_versions_of_a_map_are_refused(lake, save):
    redrawn = fields(6).assign(geometry=lambda frame: frame.translate(5))
    with pytest.raises(ReadError, match="different versions of 6 rows"):
        import_files(lake, "fields", save("may.gpkg", fields(6)), save("june.gpkg", redrawn))


def test_field_blocks_never_pass_for_fields_nor_fields_for_projects(lake, save):
    blocks = squares(3, MARKBLOKNR="500000-01", GEOMETRISK=1.0)
    with pytest.raises(ReadError, match=r"MARKBLOKNR, so it is no layer for silver\.fields"):
        import_files(lake, "fields", save("Markblokke_2023.gpkg", blocks))
    with pytest.raises(ReadError, match=r"no layer for silver\.water_projects"):
        import_files(lake, "water_projects", save("fields.gpkg", fields(2)))
    (report,) = import_files(lake, "fields", save("both.gpkg", Markblokke_2023=blocks, Marker_2023=fields(5)))
    assert (report.rows, report.notes[0]) == (5, "other layers, not loaded: Markblokke_2023")


def test_land_that_lacks_an_attribute_still_counts(lake, save):
    import_files(lake, "fields", save("f.gpkg", fields(3), fields(1, start=3).assign(IMK_areal=None)), complete=True)
    import_files(lake, "wetlands", save("w.gpkg", squares(3, toerv_pct=[None, ">12", ">12"])), complete=True)
    soil = squares(3, KODE=[1, 2, 3], JORDHT=[None, 1, 1], JORD_TEKST="Grovsandet jord")
    import_files(lake, "soil_types", save("s.gpkg", soil), complete=True)
    enrich(DENMARK, lake)
    assert query(lake, "SELECT fields, wetland_m2, wetland_other_m2 FROM gold.company_environment") == [
        {"fields": 4, "wetland_m2": 30_000, "wetland_other_m2": 10_000}
    ]


def test_the_year_is_never_that_of_the_day_the_file_was_saved(lake, save):
    old = fields(3).drop(columns="Journalnr")
    with pytest.raises(ReadError, match="Give --year"):
        import_files(lake, "fields", save("udtraek_2026-03-01.gpkg", old))
    (report,) = import_files(lake, "fields", save("udtraek_2026.gpkg", old.assign(HOESTAAR=2010)))
    assert report.partition == "2010"


def test_a_map_takes_its_year_from_its_names_as_a_table_does(lake, save, tmp_path):
    old = fields(3).drop(columns="Journalnr")
    with pytest.raises(ReadError, match="Give --year"):
        import_files(lake, "fields", save("Sag 2026-0041.gpkg", old))
    for name in ("Aktindsigt 2024.zip", "Marker 2024.zip"):
        (tmp_path / name).write_bytes(zipped({"Marker 2021.gpkg": save("a.gpkg", marker=old).read_bytes()}))
    with pytest.raises(ReadError, match="Marker 2021 says 2021, and the name Marker 2024 says 2024"):
        import_files(lake, "fields", tmp_path / "Marker 2024.zip")
    (report,) = import_files(lake, "fields", tmp_path / "Aktindsigt 2024.zip")
    assert report.partition == "2021"


@pytest.mark.parametrize(("name", "year"), [("Sag 2026-0041.gpkg", 2026), ("Sag 2026-0041 marker 2021.gpkg", 2021)])
def test_a_map_that_earlier_code_filed_by_its_case_number_moves_or_stays(lake, save, monkeypatch, name, year):
    with monkeypatch.context() as earlier:
        earlier.setattr(feeds, "year_named", lambda *_: 2026)
        import_files(lake, "fields", save(name, fields(3).drop(columns="Journalnr")))
    reports = clean(DENMARK.source("fields"), lake, replay=True)
    assert query(lake, "SELECT year, count(*) AS n FROM silver.fields GROUP BY 1") == [{"year": year, "n": 3}]
    assert any("was loaded as 2026" in report.why for report in reports) == (year == 2026)


def test_a_few_rows_of_another_year_are_not_filed_under_this_one(lake, save):
    with pytest.raises(GateError, match="2 of 102 rows belong to 2022"):
        import_files(lake, "fields", save("mixed.gpkg", fields(100), fields(2, year=22)))


def test_replay_keeps_no_part_of_a_refused_import(lake, save):
    import_files(lake, "fields", save("whole.gpkg", fields(9)), complete=True)
    import_files(lake, "fields", save("some.gpkg", fields(4, year=22)))
    with pytest.raises(GateError):
        import_files(lake, "fields", save("both.gpkg", a=fields(5, year=22), b=fields(5)))
    clean(DENMARK.source("fields"), lake, replay=True)
    assert (count(lake, "fields", "year = 2022"), count(lake, "fields", "year = 2023")) == (4, 9)


def test_a_study_is_known_by_a_copys_name_and_by_a_merged_layers_column(lake, save):
    import_files(lake, "water_projects", save("Lavbund_F_samlet (1).gpkg", squares(1, titel="a")))
    import_files(lake, "water_projects", save("merged.gpkg", squares(1, titel="b", layer="Fosfor_F_samlet")))
    assert query(lake, "SELECT layer, stage FROM silver.water_projects ORDER BY title") == [
        {"layer": "lavbund_f_samlet", "stage": "study"},
        {"layer": "fosfor_f_samlet", "stage": "study"},
    ]


def test_a_file_of_its_own_gives_way_once_every_layer_is_whole(lake, save):
    source = DENMARK.source("water_projects")
    import_files(lake, "water_projects", save("mine.gpkg", squares(2, titel="mine")))
    layers = {name: squares(1, titel=name) for name in source.feed.layers}
    import_files(lake, "water_projects", save("all.gpkg", **layers), complete=True)
    assert (count(lake, "water_projects"), count(lake, "water_projects", "layer = 'mine'")) == (17, 0)
    mine = lake.state().versions["silver.water_projects", "mine"]
    assert mine.retired and not mine.forced
