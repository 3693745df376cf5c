"""Years, routes and tables of the map feeds."""

import pytest

from landbruget.denmark import DENMARK
from landbruget.runtime.errors import GateError, ReadError, RefusedError, UsageError
from landbruget.schema.results import Outcome
from tests.support.lakes import query
from tests.support.maps import fetched, wire_frame, years
from tests.support.pipeline import demo_lake, import_files, run

GRASSLAND = "Tilsagn_til_pleje_af_graes_2015-2020_2023"


def by_arcgis(name):
    return f'[sources.{name}]\nroute = "arcgis"'


@pytest.mark.parametrize("name", ["organic_areas", "subsidy_commitments"])
def test_a_lacking_year_skips_a_source_unless_it_was_named(tmp_path, replicas, name):
    lake = demo_lake(tmp_path)
    (report,) = run(lake, name, replicas, years=(2026,), years_optional=True)
    assert (report.outcome, report.why[:17]) == (Outcome.SKIPPED, "no layer for 2026")
    with pytest.raises(RefusedError, match=r"no layer for 2026; the layers run from 201. to 2024\."):
        run(lake, name, replicas, years=(2024, 2026))
    assert {r.partition for r in run(lake, name, replicas, years=(2024, 2026), years_optional=True)} == {"2024"}


def test_layers_that_have_all_moved_fail_even_when_years_are_optional(tmp_path, replicas):
    lake = demo_lake(tmp_path, '[sources.small_biotopes]\nlayer = "Marker:Smabiotop_{year}"')
    with pytest.raises(RefusedError, match="The nearest: 'Marker:Smaabiotoper_202"):
        run(lake, "small_biotopes", replicas, years=(2024,), years_optional=True)


@pytest.mark.parametrize(("name", "year"), [("fields", 2025), ("fields", 2024), ("field_blocks", 2021)])
def test_either_route_gives_the_same_rows_and_they_are_never_added(tmp_path, replicas, name, year):
    lake = fetched(tmp_path, name, replicas, years=(year,))
    lake.home.settings_file.write_text(by_arcgis(name))
    replicas.clear_requests()
    (report,) = run(lake, name, replicas, years=(year,), refresh=True)
    assert {request["host"] for request in replicas.requests()} == {"kort.vd.dk"}
    assert report.outcome is Outcome.UNCHANGED
    assert [note for note in report.notes if "repaired" not in note] == []


def test_arcgis_years_are_found_by_name(tmp_path, replicas):
    assert years(fetched(tmp_path, "field_blocks", replicas, by_arcgis("field_blocks")), "silver.field_blocks") == [
        2024
    ]


def test_an_arcgis_layer_that_holds_another_years_fields_is_refused(tmp_path, replicas):
    replicas.change("Marker 2025", "Journalnr", "23-0000001", rows=400)
    with pytest.raises(GateError, match="belong to 2023"):
        run(demo_lake(tmp_path, by_arcgis("fields")), "fields", replicas, years=(2025,))


@pytest.mark.parametrize(
    ("name", "setting", "message"),
    [
        ("fields", 'route = "esri"', "no route 'esri'. Use wfs or arcgis"),
        ("organic_areas", 'route = "arcgis"', r"no route 'arcgis'. Use wfs\."),
        ("bnbo", 'route = "arcgis"', "Leave it out"),
        ("boreholes", 'layer = "mc_analyse"', "has several layers"),
        ("dagi", 'layer = "dagi10:Landsdel"', "has several layers"),
    ],
)
def test_a_setting_that_does_not_fit_the_source_is_refused(tmp_path, replicas, name, setting, message):
    with pytest.raises(UsageError, match=message):
        run(demo_lake(tmp_path, f"[sources.{name}]\n{setting}"), name, replicas)


def test_one_tables_layers_can_be_renamed(tmp_path, replicas):
    settings = '[sources.farm_analyses.layers.livestock_snapshots]\nlayer = "Jordbrugsanalyser:Dyr{yy}"'
    with pytest.raises(RefusedError, match=r"named like Jordbrugsanalyser:Dyr\{yy\}"):
        run(demo_lake(tmp_path, settings), "farm_analyses", replicas)


@pytest.mark.parametrize(
    ("name", "layer", "table", "year"),
    [
        ("field_blocks", "Markblokke_2017", "field_blocks", 2017),
        ("small_biotopes", "Smaabiotoper_2025", "small_biotopes", 2025),
        ("organic_areas", "Oekologiske_arealer_2021", "organic_areas", 2021),
        ("subsidy_commitments", GRASSLAND, "grassland_commitments", 2023),
        ("subsidy_commitments", "Tilsagn_til_oekologiske_arealtilskud_2015-2020_2020", "organic_commitments", 2020),
        ("subsidy_commitments", "Miljoetilsagn_oevrige_typer_2022", "environmental_commitments", 2022),
        ("farm_analyses", "Marker19", "analysis_fields", 2019),
        ("water_typology", "vp3_2e2025_soe_samlet", "lakes", None),
        ("water_typology", "vp3_2e2025_marin_samlet", "coastal_waters", None),
        ("water_typology", "vp3_2e2025_vandloeb_samlet", "streams", None),
        ("groundwater_zones", "indsatsomraader", "groundwater_action_areas", None),
        ("groundwater_zones", "indvindingsoplande_alle", "groundwater_catchments", None),
        ("boreholes", "jupiter_boringer_ws", "boreholes", None),
        ("boreholes", "jupiter_anlaegsanalyser", "waterworks_analyses", None),
        ("boreholes", "mc_analyse", "borehole_analyses", None),
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::UserWarning")
def test_a_shapefile_finds_its_table_and_year(lake, tmp_path, world, name, layer, table, year):
    frame = wire_frame(world, name, layer)
    frame.to_file(tmp_path / f"{layer}.shp")
    (report,) = import_files(lake, name, tmp_path / f"{layer}.shp")
    assert (report.subject, report.partition, report.rows) == (f"silver.{table}", str(year or ""), len(frame))
    assert [note for note in report.notes if "repaired" not in note] == ["an extract"]


@pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::UserWarning")
def test_all_the_files_of_a_shapefile_may_be_named_but_no_other_kind(lake, tmp_path, world):
    frame = wire_frame(world, "groundwater_zones", "indsatsomraader")
    frame.to_file(tmp_path / "zones.shp")
    (tmp_path / "zones.shp.xml").write_text("<metadata/>")
    (tmp_path / "zones.qml").touch()
    (other := tmp_path / "zones.east.kmz").touch()
    with pytest.raises(UsageError, match=r"Expected a map file .* zones\.east\.kmz"):
        import_files(lake, "groundwater_zones", *tmp_path.glob("zones.*"))
    with pytest.raises(UsageError, match=r"Expected a map file .* zones\.qml"):
        import_files(lake, "groundwater_zones", tmp_path / "zones.qml")
    assert not list(lake.path.glob("bronze/*"))
    other.unlink()
    (report,) = import_files(lake, "groundwater_zones", *tmp_path.glob("zones.*"))
    assert report.rows == len(frame)


def test_one_file_can_fill_several_tables(lake, tmp_path, world):
    for number, layer in enumerate(["indsatsomraader", "indvindingsoplande_alle"]):
        wire_frame(world, "groundwater_zones", layer)[: number + 2].to_file(tmp_path / "a.gpkg", layer=f"l{number}")
    import_files(lake, "groundwater_zones", tmp_path / "a.gpkg")
    tables = DENMARK.source("groundwater_zones").tables
    assert [len(query(lake, f"FROM {table.name}")) for table in tables] == [2, 3]


def test_a_file_that_fits_two_tables_equally_is_refused(lake, tmp_path, world):
    frame = wire_frame(world, "subsidy_commitments", "Miljoetilsagn_oevrige_typer_2022")
    frame.drop(columns="AREAL_HA").assign(Graesnings=1, Journalnr="1").to_file(tmp_path / "2022.gpkg")
    with pytest.raises(ReadError, match="equally"):
        import_files(lake, "subsidy_commitments", tmp_path / "2022.gpkg")
