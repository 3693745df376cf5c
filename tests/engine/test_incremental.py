"""An incremental build must give what a full build gives, whatever is inserted, edited or deleted."""

import random
from dataclasses import replace

import pytest
import shapely

from landbruget.denmark import DENMARK
from landbruget.engine import incremental
from landbruget.engine.enrich import add_gold, enrich
from landbruget.geometry.tile import Tile
from landbruget.lake.transaction import LakeTransaction
from landbruget.schema.results import Outcome
from tests.support.lakes import add, flip, new_lake, only, put
from tests.support.models import SOUTH, WEST, rows, strip

DECLARED = [model for model in DENMARK.models if model.incremental]
# Leaching needs many other inputs, and is compared in its own tests.
MODELS = [model for model in DECLARED if model.incremental.key != "year"]
INCREMENTAL = replace(DENMARK, models=tuple(MODELS))
FIRMS = ["10000009", "10000017", "10000025", "10000033", "10000041", "10000068", "10000076", "10000084", "10000001"]
SIDE_M = 4000


def outline(draw, radius):
    """A convex polygon of uneven corners, so that no area is a round number."""
    x, y = WEST + draw.uniform(0, SIDE_M), SOUTH + draw.uniform(0, SIDE_M)
    corners = [(x + draw.uniform(-radius, radius), y + draw.uniform(-radius, radius)) for _ in range(7)]
    return shapely.MultiPoint(corners).convex_hull


def field(draw, number):
    cvr = draw.choice(FIRMS)
    values = {
        "field_id": f"f{number}",
        "cvr": cvr,
        "cvr_valid": cvr != FIRMS[-1],
        "crop_code": draw.choice([1, 11, 252]),
    }
    return {**values, "geometry": outline(draw, 200)}


def zone(key, radius=300, **choices):
    def row(draw, number):
        values = {name: draw.choice(options) for name, options in choices.items()}
        return {key: number + 1000, "geometry": outline(draw, radius), **values}

    return row


def building(draw, number):
    row = zone("building_id", use_group=["home", "school"], is_standing=[True, True, False])(draw, number)
    return {**row, "geometry": row["geometry"].centroid}


TABLES = {
    ("silver.fields", "2024"): field,
    ("silver.bnbo", ""): zone("zone_id", status_group=["action_required", "completed", None], in_force=[True, False]),
    ("silver.wetlands", ""): zone("polygon_id", peat_class=[">12", "6-12"]),
    ("silver.water_projects", "mine"): zone("project_id", stage=["established", "study", None]),
    ("silver.groundwater_action_areas", ""): zone("row_id", category=["NFI", "SFI"]),
    ("silver.groundwater_catchments", ""): zone("row_id"),
    ("silver.organic_areas", "2024"): zone("row_id", conversion_on=["2016-04-19", "2026-01-01"]),
    ("silver.cadastre", ""): zone("bfe", 600),
    ("silver.soil_types", ""): zone("polygon_id", 600, soil_class=[1, 2, 3]),
    ("silver.buildings", ""): building,
    ("silver.lakes", ""): zone("water_body_id", 50),
    ("silver.streams", ""): zone("water_body_id", 20),
    ("silver.coastal_waters", ""): zone("water_body_id", 100),
}
ZONES = [(table, "") for table in ("silver.bnbo", "silver.wetlands", "silver.soil_types", "silver.lakes")]
BORDERS, border = ("silver.dagi", "municipality"), zone("code", 3000)


def publish(lake, tables):
    with LakeTransaction(lake) as transaction:
        for (table, partition), found in tables.items():
            add(transaction, table, list(found.values()), partition=partition)
        transaction.commit("test")


def change(draw, found, row):
    """Insert one row, delete one, and give one of the others a new shape and one of them new values."""
    number = max(found) + 1
    found[number] = row(draw, number)
    del found[draw.choice(sorted(found))]
    moved, edited = draw.sample(sorted(found), 2)
    found[moved] = {**found[moved], "geometry": row(draw, moved)["geometry"]}
    found[edited] = {**row(draw, edited), "geometry": found[edited]["geometry"]}


def contents(state):
    return {key: version.content for key, version in state.versions.items() if key[0].startswith("gold.")}


def built_whole(dataset, lake):
    with LakeTransaction(lake) as transaction:
        add_gold(dataset, transaction, force=True)
        return contents(transaction.state)


@pytest.fixture
def updated(monkeypatch):
    """The tables that were built incrementally."""
    names, write = set(), incremental.Updates.write

    def noting(self, con, model, *rest):
        if version := write(self, con, model, *rest):
            names.add(model.table.name)
        return version

    monkeypatch.setattr(incremental.Updates, "write", noting)
    return names


@pytest.fixture
def measured(monkeypatch):
    """The fields that were overlaid."""
    keys, measure = [], Tile.measure

    def noting(self, measures):
        keys.extend(self.base["key"].to_pylist())
        return measure(self, measures)

    monkeypatch.setattr(Tile, "measure", noting)
    return keys


@pytest.mark.parametrize("seed", [1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (2, 3))])
def test_random_changes_give_what_a_full_build_gives(tmp_path, updated, seed):
    draw, lake = random.Random(seed), new_lake(tmp_path)
    tables = {name: {number: row(draw, number) for number in range(60)} for name, row in TABLES.items()}
    tables[BORDERS] = {number: border(draw, number) for number in range(4)}
    statistics = {0: {"cell_id": "1", "year": 2024, "crop_code": "2000", "measure_code": "20", "value": 60.0}}
    publish(lake, {**tables, ("silver.statistics", "hst77"): statistics})
    enrich(INCREMENTAL, lake)
    for names in [draw.sample(ZONES, 3), TABLES, *[[BORDERS]] * (seed > 1)]:
        before = contents(lake.state())
        for name in names:
            change(draw, tables[name], TABLES.get(name, border))
        publish(lake, {name: tables[name] for name in names})
        enrich(INCREMENTAL, lake)
        assert before != contents(lake.state()) == built_whole(INCREMENTAL, lake)
    assert updated == {model.table.name for model in MODELS}


def model(name):
    return next(each for each in MODELS if each.table.short_name == name)


SOIL = only(model("field_soil"))


def soils(lake, *more, complete=True):
    layer = [strip(0, 150, polygon_id=1, soil_class=1), strip(150, 5000, polygon_id=2, soil_class=2), *more]
    put(lake, "silver.soil_types", layer, complete=complete)


@pytest.fixture
def lake(tmp_path):
    lake = new_lake(tmp_path)
    fields = [strip(0, 100, field_id="west"), strip(6000, 6100, field_id="east")]
    put(lake, "silver.fields", fields, partition="2024")
    soils(lake)
    enrich(SOIL, lake)
    return lake


NEW_SOIL = strip(6000, 6050, polygon_id=3, soil_class=3)
WITH_NEW_SOIL = [("east", 3, 5000), ("west", 1, 10_000)]


def test_only_the_fields_at_a_changed_zone_are_measured(lake, measured):
    soils(lake, NEW_SOIL)
    enrich(SOIL, lake)
    assert measured == ["east"]
    assert rows(lake, "field_soil", "field_id, soil_class, area_m2") == WITH_NEW_SOIL


def test_a_change_that_reaches_no_field_keeps_the_file(lake):
    (before,) = lake.state().of("gold.field_soil")
    soils(lake, strip(9000, 9100, polygon_id=3, soil_class=3))
    assert [each.outcome for each in enrich(SOIL, lake)] == [Outcome.UNCHANGED]
    assert lake.state().of("gold.field_soil")[0].file == before.file
    assert [each.outcome for each in enrich(SOIL, lake)] == [Outcome.SKIPPED]


def test_changes_that_no_build_has_seen_all_count(lake, measured):
    soils(lake, NEW_SOIL)
    soils(lake, NEW_SOIL, strip(9000, 9100, polygon_id=4, soil_class=3))
    enrich(SOIL, lake)
    assert measured == ["east"]
    assert rows(lake, "field_soil", "field_id, soil_class, area_m2") == WITH_NEW_SOIL


def test_a_change_in_columns_that_a_model_does_not_read_measures_nothing(lake, measured):
    models = only(model("field_properties"), model("field_property_coverage"))
    put(lake, "silver.cadastre", [strip(0, 80, bfe=1)])
    put(lake, "silver.bnbo", [strip(0, 10, zone_id="b")])
    enrich(models, lake)
    put(lake, "silver.bnbo", [strip(0, 20, zone_id="b")])
    measured.clear()
    assert [each.outcome for each in enrich(models, lake)] == [Outcome.PUBLISHED, Outcome.UNCHANGED]
    assert measured == ["west"]


@pytest.mark.parametrize("cause", ["extract", "damaged input", "damaged gold", "other code"])
def test_all_is_measured_if_more_than_rows_has_changed(lake, measured, cause):
    if cause.startswith("damaged"):
        flip(lake, lake.state().of("gold.field_soil" if "gold" in cause else "silver.soil_types")[0])
    soils(lake, NEW_SOIL, complete=cause != "extract")
    enrich(only(replace(model("field_soil"), order_by="field_id")) if cause == "other code" else SOIL, lake)
    assert sorted(measured) == ["east", "west"]
    assert rows(lake, "field_soil", "field_id, soil_class, area_m2") == WITH_NEW_SOIL


@pytest.mark.parametrize("each", DECLARED, ids=lambda each: each.table.short_name)
def test_a_declaration_names_the_models_own_inputs_and_key(each):
    rule = each.incremental
    assert rule.key in each.table.key
    assert set(rule.inputs) <= set(each.inputs)
    assert all(rule.key in (*DENMARK.tables[name].key, *DENMARK.tables[name].subjects) for name in rule.keyed)
