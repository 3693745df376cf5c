"""Worked examples. Fields are strips along one line, and buildings are points on its middle."""

import pytest
import shapely

from landbruget.denmark import DENMARK
from landbruget.denmark.gold.exposure import buildings, proximity, receptors, site_drift, sites
from landbruget.engine.enrich import enrich
from landbruget.runtime.errors import GateError
from landbruget.schema.areas import Area
from landbruget.schema.results import Outcome
from tests.support.lakes import new_lake, only, put
from tests.support.models import SOUTH, WEST, broken, rows, strip

MODELS = tuple(module.MODEL for module in (receptors, proximity, buildings, sites, site_drift))


def building(name, x, use_code=120, use_group="home", is_standing=True):
    point = None if x is None else shapely.Point(WEST + x, SOUTH + 50)
    return {"building_id": name, "use_code": use_code, "use_group": use_group, "is_standing": is_standing} | {
        "geometry": point
    }


def use(field_id, products, **amounts):
    known = {f"estimated_{name}_at_least": float(amount) for name, amount in amounts.items()}
    return {"year": 2024, "field_id": field_id, "declared_area_ha": 2.0, "products": products, **known}


FIELDS = [
    strip(-200, 0, field_id="sprayed"),
    strip(5000, 5200, field_id="west"),
    strip(5215, 5415, field_id="east"),
    strip(10_000, 10_200, field_id="unsprayed"),
    strip(15_000, 15_200, field_id="unreported"),
]
USE = [
    use("sprayed", 1, product_kg=200, product_l=0, load=20),
    use("west", 2, product_kg=200, product_l=0, load=20),
    use("east", 1, product_kg=0, product_l=400),
    use("unsprayed", 0, product_kg=0, product_l=0, load=0),
    use("unreported", None),
]
APPLICATIONS = [
    {"year": 2024, "field_id": field, "product_id": product, "row_id": product}
    for field, product in [("sprayed", "1-1"), ("west", "1-1"), ("west", "2-2"), ("east", "2-2")]
]
BUILDINGS = [
    *(building(f"at {x}", x) for x in (-20, 1, 5, 10, 50, 500, 501)),
    building("between", 5205),
    building("demolished", 2, is_standing=False),
    building("barn", 3, 216, "farm"),
    building("university", 60, 422, "school"),
    building("school", 5500, 421, "school"),
    building("nursery", 5520, 441, "day_care"),
    building("on an estate", 40, 441, "day_care"),
    building("by unsprayed", 10_300, 421, "school"),
    building("by unreported", 15_300, 421, "school"),
    building("nowhere", None, 441, "day_care"),
]
TWO_PARCELS = shapely.MultiPolygon([strip(5440, 5600)["geometry"], strip(5416, 5420)["geometry"]])
LAYERS = {
    "silver.buildings": BUILDINGS,
    "silver.cadastre": [strip(5430, 5700, bfe=1), {"bfe": 2, "geometry": TWO_PARCELS}, strip(1, 502, bfe=3)],
    "silver.lakes": [strip(-330, -230.25, water_body_id="lake")],
    "silver.streams": [
        {"water_body_id": "crossing", "geometry": shapely.LineString([(WEST - 90, 6e6), (WEST - 90, 6.3e6)])}
    ],
    "silver.coastal_waters": [strip(-9000, -300.01, water_body_id="sea")],
}


def filled(folder, layers=LAYERS, *, complete=True, map_year="2024"):
    lake = new_lake(folder)
    put(lake, "silver.fields", FIELDS, partition=map_year, complete=complete)
    put(lake, "gold.field_pesticides", USE, partition="2023")
    put(lake, "gold.pesticide_applications", APPLICATIONS, partition="2023")
    for table, layer in layers.items():
        put(lake, table, layer, complete=complete)
    return lake


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    lake = filled(tmp_path_factory.mktemp("exposure"))
    enrich(only(*MODELS), lake)
    return lake


def test_pairs_are_numbers_from_the_edge_for_standing_homes_schools_and_water(lake):
    assert rows(lake, "field_receptors", "distance_m, kind, receptor_id", "field_id = 'sprayed'") == [
        (0, "home", "at -20"),
        (0, "stream", "crossing"),
        (1, "home", "at 1"),
        (5, "home", "at 5"),
        (10, "home", "at 10"),
        (30.25, "lake", "lake"),
        (40, "day_care", "on an estate"),
        (50, "home", "at 50"),
        (60, "other_education", "university"),
    ]


NEAR = "home_count, home_nearest_m, school_count, school_nearest_m, lake_count, lake_nearest_m, coast_count"


def test_a_building_without_a_point_is_placed_in_its_footprint_or_leaves_no_zero_in_its_municipality(tmp_path):
    unlocated = [building("outlined", None), building("lost", None, 421, "school") | {"municipality_code": "0002"}]
    layers = {
        "silver.buildings": [*unlocated, building("school", 15_300, 421, "school")],
        "silver.building_footprints": [strip(20, 40, footprint_id="f", building_id="outlined")],
    }
    lake = filled(tmp_path, layers)
    borders = [strip(-500, 9000, code="0001"), strip(9000, 20_000, code="0002")]
    put(lake, "silver.dagi", borders, partition="municipality")
    enrich(only(receptors.MODEL, proximity.MODEL), lake)
    assert rows(lake, "field_proximity", "field_id, home_count, school_count", "field_id NOT IN ('east', 'west')") == [
        ("sprayed", 1, 0),
        ("unreported", 0, 1),
        ("unsprayed", 0, None),
    ]
    put(lake, DENMARK.tables["silver.buildings"].rejects, [{"reason": "outside Denmark", "is_lost": True}])
    enrich(only(receptors.MODEL, proximity.MODEL), lake)
    assert rows(lake, "field_proximity", "home_count, school_count", "field_id = 'sprayed'") == [(1, None)]


def test_none_within_the_radius_is_a_count_of_zero(lake):
    assert rows(lake, "field_proximity", NEAR, "field_id = 'sprayed'") == [(5, 0, 0, None, 1, 30.25, 0)]
    assert rows(lake, "field_proximity", NEAR, "field_id = 'east'") == [(1, 10, 1, 85, 0, None, 0)]


def test_an_extract_or_absent_layer_is_not_computed(tmp_path):
    lake = filled(tmp_path, {"silver.buildings": BUILDINGS}, complete=False)
    put(lake, "silver.lakes", LAYERS["silver.lakes"])
    enrich(only(*MODELS), lake)
    assert rows(lake, "field_proximity", NEAR, "field_id = 'sprayed'") == [(None, None, None, None, 1, 30.25, None)]
    columns = "basis, sprayed_fields_50m, sprayed_fields_250m"
    assert rows(lake, "childrens_site_drift", columns, "site_id = 'school'") == [("point", None, 1)]


def test_what_lies_near_a_rejected_row_is_unknown_or_marked(tmp_path):
    def lost(x):
        return {"is_lost": True, "west": WEST + x, "east": WEST + x + 10, "south": SOUTH, "north": SOUTH + 10}

    lake = filled(tmp_path)
    put(lake, DENMARK.tables["silver.lakes"].rejects, [lost(5500)])
    put(lake, DENMARK.tables["silver.buildings"].rejects, [lost(90), {"is_lost": True}])
    put(lake, DENMARK.tables["silver.fields"].rejects, [lost(10_700), lost(-510)], partition="2024")
    enrich(only(*MODELS), lake)
    assert rows(lake, "field_proximity", NEAR, "field_id = 'sprayed'") == [(None, None, None, None, 1, 30.25, 0)]
    assert rows(lake, "field_proximity", NEAR, "field_id = 'east'") == [(1, 10, 1, 85, None, None, 0)]
    columns = "may_lack_fields, sprayed_fields_500m, drift_load_per_ha"
    assert rows(lake, "childrens_site_drift", columns, "site_id = 'by unsprayed'") == [(True, None, None)]
    assert rows(lake, "building_drift", "building_id", "may_lack_fields") == [("at -20",)]


@pytest.mark.parametrize(("reach", "streams", "sprayed"), [(10_290, None, None), (10_790, 0, None), (10_810, 0, 0)])
def test_near_the_edge_of_an_area_a_count_is_zero_only_if_the_radius_fits_inside(tmp_path, reach, streams, sprayed):
    """The unsprayed field ends at 10,200 m, and its school stands at 10,300 m."""
    lake, area = filled(tmp_path), Area("Here", (WEST + 9000, SOUTH - 1000, WEST + reach, SOUTH + 1000))
    put(lake, "silver.fields", FIELDS, partition="2024", areas=[area])
    put(lake, "silver.streams", [], areas=[area])
    enrich(only(*MODELS), lake)
    assert rows(lake, "field_proximity", "stream_count", "field_id = 'unsprayed'") == [(streams,)]
    columns = "may_lack_fields, sprayed_fields_500m, drift_load_per_ha"
    found = rows(lake, "childrens_site_drift", columns, "site_id = 'by unsprayed'")
    assert found == [(sprayed is None, sprayed, sprayed)]
    assert set(rows(lake, "building_drift", "may_lack_fields, load_percentile")) == {(True, None)}


def test_drift_follows_the_published_curve_out_to_500_m(lake):
    """The dose is 100 kg/ha, so a deposit is also a percentage."""
    found = dict(rows(lake, "building_drift", "building_id, drift_product_kg_per_ha", "building_id LIKE 'at %'"))
    published = {"at -20": 2.76, "at 1": 2.76, "at 5": 0.572, "at 10": 0.290, "at 50": 0.060, "at 500": 0.00633}
    assert found == pytest.approx(published, rel=0.004)


def test_kilograms_and_litres_drift_apart_and_an_unknown_amount_is_not_zero(lake):
    columns = "sprayed_fields, nearest_field_m, largest_drift_percent, drift_product_kg_per_ha, drift_product_l_per_ha"
    (found,) = rows(lake, "building_drift", columns, "building_id = 'between'")
    assert found == pytest.approx((2, 5, 0.572, 0.572, 2 * 0.290), rel=0.004)
    assert rows(lake, "building_drift", "drift_pfas_kg_per_ha, _fields", "building_id = 'between'") == [
        (None, ["east", "west"])
    ]


def test_equal_deposits_share_a_percentile(lake):
    found = dict(rows(lake, "building_drift", "building_id, round(load_percentile * 11 / 100, 3)"))
    lower = {"at 500": 0, "nursery": 1, "school": 2, "university": 3, "at 50": 4, "on an estate": 5, "at 10": 6}
    assert found == lower | {"at 5": 7, "between": 7, "at 1": 9, "at -20": 9}


def test_a_site_is_its_smallest_parcel_of_at_most_five_hectares_or_else_its_point(lake):
    assert rows(lake, "childrens_sites", "site_id, basis, bfe, _buildings") == [
        ("2/1", "grounds", 2, ["nursery", "school"]),
        ("by unreported", "point", None, ["by unreported"]),
        ("by unsprayed", "point", None, ["by unsprayed"]),
        ("nowhere", "unlocated", None, ["nowhere"]),
        ("on an estate", "point", None, ["on an estate"]),
    ]


def test_a_site_is_measured_from_its_edge(lake):
    columns = "nearest_field_m, COLUMNS('^sprayed_'), products, top_products"
    assert rows(lake, "childrens_site_drift", columns, "site_id = '2/1'") == [(25, 0, 1, 1, 2, 2, 4, 4, 2, "2-2; 1-1")]
    (found,) = rows(lake, "childrens_site_drift", "drift_product_kg_per_ha, drift_product_l_per_ha", "site_id = '2/1'")
    assert found == pytest.approx((2.7593 * 240**-0.9778, 2 * 2.7593 * 25**-0.9778))


def test_no_drift_is_zero_only_where_the_fields_are_known_to_be_unsprayed(lake):
    columns = "site_id, sprayed_fields_500m, unknown_fields_500m, drift_load_per_ha"
    assert rows(lake, "childrens_site_drift", columns, "nearest_field_m IS NULL") == [
        ("by unreported", 0, 1, None),
        ("by unsprayed", 0, 0, 0),
        ("nowhere", None, None, None),
    ]


def test_drift_waits_for_the_next_years_map(tmp_path):
    lake = filled(tmp_path, {"silver.buildings": BUILDINGS}, map_year="2023")
    (report,) = enrich(only(buildings.MODEL), lake)
    assert (report.outcome, report.why) == (Outcome.WAITING, "needs silver.fields 2024")


def test_no_public_table_identifies_a_home():
    public = {model.table.name for model in MODELS if DENMARK.tables[model.table.name].public_columns}
    assert public == {"gold.field_proximity", "gold.childrens_sites", "gold.childrens_site_drift"}


@pytest.mark.parametrize(
    ("model", "mistake", "gate"),
    [
        (proximity, "SELECT * REPLACE (2 * home_count AS home_count) FROM ({})", "add up to the pairs"),
        (buildings, "SELECT * REPLACE (100 * drift_load_per_ha AS drift_load_per_ha) FROM ({})", "fields could give"),
        (sites, "FROM ({}) WHERE geometry IS NOT NULL", "on one site"),
        (site_drift, "FROM ({}) WHERE products > 0", "one row for each site"),
    ],
)
def test_a_broken_model_publishes_nothing(lake, tmp_path, model, mistake, gate):
    before = lake.state().versions
    with pytest.raises(GateError, match=f"{gate}' failed"):
        enrich(only(broken(model.MODEL, mistake, tmp_path)), lake)
    assert lake.state().versions == before
