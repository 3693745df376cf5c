"""Gold from a run for an area, against gold from a national run."""

import shutil

import pyogrio
import pytest
import shapely

from cli.next_steps import print_next_steps
from landbruget.demo import sources
from landbruget.demo.store import Store
from landbruget.denmark import DENMARK
from landbruget.engine.enrich import enrich
from landbruget.export.attribution import Attribution
from landbruget.export.snapshot import Snapshot
from landbruget.lake.lake import Lake
from landbruget.query.company import profiles
from landbruget.query.status import table_statuses
from landbruget.runtime.home import Home
from landbruget.schema.areas import Area
from tests.support.lakes import new_lake, only, query, values
from tests.support.mapserver import mapserver
from tests.support.pipeline import demo_lake, run
from tests.support.showcase import BUILT

WEST = Area("West", (516_000, 6_222_000, 520_300, 6_227_000))
LAYERS = {"fields": "Marker:Marker_2026", "bnbo": "dai:status_bnbo", "wetlands": "natur:kulstof2022"}
SOURCES = (*LAYERS, "water_typology")
FIELD_TABLES = ("field_environment", "field_receptors", "field_proximity")


def load(lake, name, replicas=None, **options):
    return run(lake, name, replicas, years=(2026,) * (name == "fields"), **options)


def built(lake, *tables):
    enrich(only(*(model for model in DENMARK.models if model.table.short_name in tables)), lake)
    return lake


def rows(lake, table, ids):
    found = query(lake, f"FROM gold.{table} ORDER BY ALL")
    return [row for row in found if row["field_id"] in ids]


@pytest.fixture(scope="module")
def national(tmp_path_factory, _replicas):
    lake = demo_lake(tmp_path_factory.mktemp("national"))
    for name in SOURCES:
        load(lake, name, _replicas)
    return built(lake, *FIELD_TABLES)


@pytest.fixture(scope="module")
def west(tmp_path_factory, _replicas):
    lake = demo_lake(tmp_path_factory.mktemp("west"))
    for name in SOURCES:
        load(lake, name, _replicas, area=WEST)
    return built(lake, *FIELD_TABLES)


@pytest.fixture(scope="module")
def mixed(tmp_path_factory, west, _replicas):
    """All fields, and the zones of the west only."""
    lake = Lake(Home(shutil.copytree(west.home.path, tmp_path_factory.mktemp("mixed") / "home")))
    load(lake, "fields", _replicas)
    return built(lake, "field_environment", *BUILT)


@pytest.fixture(scope="module")
def outlines(national):
    found = values(national, "SELECT field_id, ST_AsText(geometry) FROM silver.fields")
    return {field: shapely.from_wkt(outline) for field, outline in found}


@pytest.fixture(scope="module")
def inside(outlines):
    return {field for field, outline in outlines.items() if outline.intersects(shapely.box(*WEST.box))}


@pytest.mark.parametrize("table", FIELD_TABLES)
def test_the_fields_of_an_area_have_their_national_figures(national, west, inside, table):
    assert query(west, f"FROM gold.{table} ORDER BY ALL") == rows(national, table, inside) != []


def test_the_comparison_has_true_zeros_and_zones_beyond_the_edge(national, outlines, inside):
    assert 0 < len(inside) < len(outlines)
    assert {row["bnbo_m2"] > 0 for row in rows(national, "field_environment", inside)} == {True, False}
    box = f"ST_MakeEnvelope{WEST.box}"
    beyond = {
        each
        for (each,) in values(national, f"SELECT polygon_id FROM silver.wetlands WHERE ST_Disjoint(geometry, {box})")
    }
    assert any(beyond & set(row["_wetland_polygons"] or ()) for row in rows(national, "field_environment", inside))


def test_a_real_mapserver_gives_the_same_figures(tmp_path, world, national, inside):
    lake, store = new_lake(tmp_path), Store(world, [layer for name in LAYERS for layer in sources.layers(name)])
    for name, layer in LAYERS.items():
        served = store.rows(layer)
        table, file = served.take(served.order(())), tmp_path / f"{name}.gpkg"
        pyogrio.write_arrow(table, file, geometry_name="geometry", geometry_type="Unknown", crs="EPSG:25832")
        with mapserver(tmp_path, file, layer.partition(":")[2], cap=150, json=name == "fields") as url:
            (report,) = load(lake, name, url=url, area=WEST)
        assert report.rows < len(table) or name == "bnbo"
    assert [area.has_related for area in lake.state().of("silver.fields")[0].areas] == [True]
    found = query(built(lake, "field_environment"), "FROM gold.field_environment ORDER BY ALL")
    assert found == rows(national, "field_environment", inside)


def test_beyond_the_area_a_zone_is_unknown(national, mixed, outlines):
    covered = shapely.box(*WEST.widened(1000).box)
    known = {field for field, outline in outlines.items() if covered.contains_properly(outline)}
    assert rows(mixed, "field_environment", known) == rows(national, "field_environment", known)
    others = rows(mixed, "field_environment", outlines.keys() - known)
    assert {(row["bnbo_m2"], row["wetland_m2"]) for row in others} == {(None, None)}


def test_ranks_profiles_exports_and_status_name_the_area(mixed, tmp_path):
    ranks = "SELECT DISTINCT ranking, limited_to FROM gold.rankings WHERE ranking = 'area_ha' OR ranking ^@ 'bnbo'"
    assert {(ranking[:4], area) for ranking, area in values(mixed, ranks)} == {("area", None), ("bnbo", "West")}
    facts = [fact for profile in profiles(mixed) for fact in profile.facts]
    assert {(fact.limited_to, fact.national_rank) for fact in facts if fact.figure == "bnbo_ha"} == {("West", None)}
    assert {fact.limited_to for fact in facts if fact.figure == "area_ha"} == {None}
    with mixed.connect() as con:
        snapshot = Snapshot(DENMARK, mixed, mixed.state(), con, tmp_path)
        assert "only for West" in Attribution.of(snapshot, ["gold.rankings"]).one_line
    said = {status.table: (status.coverage, status.note) for status in table_statuses(DENMARK, mixed)}
    assert said["silver.fields"] == ("complete", None)
    assert said["silver.bnbo"] == said["gold.rankings"] == ("area", "only West")


def test_the_closing_lines_count_the_fields_and_say_what_to_try(west, inside, capsys):
    print_next_steps(west.home, WEST)
    said = capsys.readouterr().out
    assert f"The box around West has {len(inside)} fields in 2026. Firms' totals and ranks cover only" in said
    assert "report" in said
    assert "`run` without --area, and `serve`, fetch all of Denmark" in said
    print_next_steps(west.home, Area("Beside the land", (*WEST.box[:2], WEST.box[0] + 1, WEST.box[1] + 1)))
    assert "has no fields in 2026" in capsys.readouterr().out
    print_next_steps(west.home, Area("Not fetched", (700_000, 6_300_000, 701_000, 6_301_000)))
    assert capsys.readouterr().out == ""
