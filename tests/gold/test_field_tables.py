"""Worked examples. Shapes are strips 100 m high, so an area in m² is a hundred times a width in metres."""

from dataclasses import replace
from datetime import date

import pytest

from landbruget.denmark import DENMARK
from landbruget.denmark.gold import (
    company_environment,
    field_environment,
    field_organic,
    field_properties,
    field_property_coverage,
    field_soil,
)
from landbruget.engine.enrich import enrich
from landbruget.geometry.overlay import Overlay
from landbruget.runtime.errors import GateError
from landbruget.schema.results import Outcome
from tests.support.lakes import new_lake, only, put
from tests.support.models import broken, rows, strip

MODELS = tuple(
    m.MODEL
    for m in (
        field_organic,
        field_environment,
        field_properties,
        field_property_coverage,
        field_soil,
        company_environment,
    )
)
FIELD_TABLES = replace(DENMARK, models=MODELS)
FIRM, OTHER_FIRM = "10000009", "10000017"


def bnbo(west, east, zone_id, group, status, in_force=True):
    return strip(west, east, zone_id=zone_id, status_group=group, status=status, in_force=in_force)


FIELDS = [
    strip(0, 1000, field_id="large", cvr=FIRM, cvr_valid=True, crop_code=1, crop_name="Vårbyg"),
    strip(1000, 1100, field_id="beside", cvr=FIRM, cvr_valid=True),
    strip(2000, 2000.5, field_id="tiny", cvr=OTHER_FIRM, cvr_valid=True),
    strip(3000, 3100, field_id="mistyped", cvr="10000001", cvr_valid=False),
    strip(4000, 4100, field_id="nameless"),
]
LAYERS = {
    ("silver.bnbo", ""): [
        bnbo(0, 100, "b1", "action_required", "Gennemgået, indsats nødvendig"),
        bnbo(50, 150, "b2", "action_required", "Gennemgået, indsats nødvendig"),
        bnbo(100, 300, "b3", "completed", "Indsats gennemført"),
        bnbo(280, 320, "b4", None, "Ny status"),
        bnbo(500, 600, "cancelled", "action_required", "Ophævet", in_force=False),
        bnbo(1100, 1200, "touching", "not_reviewed", "Ikke gennemgået (default værdi)"),
        bnbo(3000, 3010, "b5", "action_required", "Gennemgået, indsats nødvendig"),
        bnbo(3002, 3008, "b6", "completed", "Indsats gennemført"),
    ],
    ("silver.wetlands", ""): [
        strip(200, 500, polygon_id="w1", peat_class="6-12"),
        strip(400, 600, polygon_id="w2", peat_class=">12"),
        strip(590, 610, polygon_id="w3", peat_class="<6"),
        strip(1990, 2010, polygon_id="w4", peat_class=">12"),
    ],
    ("silver.water_projects", "mine"): [
        strip(120, 250, project_id="p1", stage="established"),
        strip(220, 450, project_id="p2"),
        strip(0, 1000, project_id="p3", stage="study"),
        strip(0, 1000, project_id="p4", stage="proposal"),
    ],
    ("silver.groundwater_action_areas", ""): [
        strip(0, 200, row_id="n1", category="NFI"),
        strip(100, 300, row_id="n2", category="NFI"),
        strip(250, 1010, row_id="s1", category="SFI"),
    ],
    ("silver.groundwater_catchments", ""): [strip(0, 60, row_id="c1"), strip(40, 100, row_id="c2")],
    ("silver.organic_areas", "2024"): [
        strip(0, 1001, row_id="converted", conversion_on=date(2016, 4, 19)),
        strip(1001, 1100, row_id="left", conversion_on=date(2016, 4, 19), deregistered_on=date(2023, 12, 31)),
        strip(3000, 3100, row_id="ahead", conversion_on=date(2026, 1, 1)),
        strip(4000, 4100, row_id="leaving", conversion_on=date(2016, 4, 19), deregistered_on=date(2024, 5, 1)),
    ],
    ("silver.cadastre", ""): [
        strip(-50, 230, bfe=1),
        strip(230, 239, bfe=2),
        strip(239, 900, bfe=3),
        strip(880, 920, bfe=4),
        strip(999.99992, 1100, bfe=5),
        strip(1900, 2100, bfe=6),
    ],
    ("silver.soil_types", ""): [
        strip(0, 400, polygon_id=11, soil_class=2, soil_name="Finsandet jord"),
        strip(300, 700, polygon_id=12, soil_class=1, soil_name="Grovsandet jord"),
        strip(700, 1050, polygon_id=13, soil_class=2, soil_name="Finsandet jord"),
        strip(350, 360, polygon_id=14, soil_class=3, soil_name="Lerblandet sandjord"),
    ],
    ("silver.dagi", "municipality"): [
        strip(0, 400, code="0101", name="Vestby"),
        strip(400, 1050, code="0791", name="Østby"),
        strip(1050, 2500, code="0760", name="Nørreby"),
    ],
    ("silver.dagi", "postcode"): [strip(0, 5000, code="0101", name="Et postnummer")],
}


def filled(folder, *, complete=True, layers=LAYERS):
    lake = new_lake(folder)
    put(lake, "silver.fields", FIELDS, partition="2024", complete=complete)
    for (table, partition), layer in layers.items():
        put(lake, table, layer, partition=partition, complete=complete)
    return lake


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    lake = filled(tmp_path_factory.mktemp("complete"))
    enrich(FIELD_TABLES, lake)
    return lake


def field(lake, field_id, columns):
    (row,) = rows(lake, "field_environment", columns, f"field_id = '{field_id}'")
    return row


BNBO_CLASSES = "bnbo_m2, bnbo_action_required_m2, bnbo_unknown_status_m2, bnbo_completed_m2"


def test_overlapping_zones_count_once_and_for_the_graver_status(lake):
    assert field(lake, "large", BNBO_CLASSES) == (32_000, 15_000, 4_000, 13_000)
    assert field(lake, "large", "bnbo_share_of_field, _bnbo_zones") == (0.32, ["b1", "b2", "b3", "b4"])


def test_a_zone_that_loses_all_its_area_is_still_named(lake):
    assert field(lake, "mistyped", BNBO_CLASSES) == (1_000, 1_000, 0, 0)
    assert field(lake, "mistyped", "bnbo_statuses") == ("Gennemgået, indsats nødvendig; Indsats gennemført",)


def test_a_zone_that_only_touches_gives_no_area_and_no_status(lake):
    assert field(lake, "beside", "bnbo_m2, bnbo_statuses, _bnbo_zones, project_share_of_bnbo") == (0, None, None, None)


def test_the_peat_class_is_kept_and_the_higher_wins(lake):
    columns = "wetland_m2, wetland_over_12_m2, wetland_6_to_12_m2, wetland_other_m2, _wetland_polygons"
    assert field(lake, "large", columns) == (41_000, 20_000, 20_000, 1_000, ["w1", "w2", "w3"])
    assert field(lake, "tiny", "wetland_m2, wetland_share_of_field") == (50, 1)


def test_projects_count_as_their_union_and_studies_not_at_all(lake):
    columns = "water_project_m2, bnbo_in_project_m2, bnbo_action_required_in_project_m2, wetland_in_project_m2"
    assert field(lake, "large", columns) == (33_000, 20_000, 3_000, 25_000)
    assert field(lake, "large", "project_share_of_bnbo, _water_projects") == (0.625, ["mine/p1", "mine/p2"])


def test_the_two_kinds_of_groundwater_zone_stay_apart_and_each_counts_as_a_union(lake):
    columns = "groundwater_action_m2, nitrate_sensitive_m2, pesticide_sensitive_m2, groundwater_catchment_m2"
    assert field(lake, "large", columns) == (100_000, 30_000, 75_000, 10_000)
    assert rows(lake, "company_environment", columns) == [(0, 0, 0, 0), (101_000, 30_000, 76_000, 10_000)]


def test_a_field_is_organic_if_most_of_it_was_so_all_year(lake):
    assert rows(lake, "field_environment", "field_id, is_organic, organic_basis, organic_m2") == [
        ("beside", False, "not_registered", 100),
        ("large", True, "registered", 100_000),
        ("mistyped", None, "changing", None),
        ("nameless", None, "changing", 0),
        ("tiny", False, "not_registered", 0),
    ]
    assert rows(lake, "company_environment", "organic_fields, organic_m2") == [(0, 0), (1, 100_100)]


def test_the_municipality_is_that_of_the_largest_overlap_and_then_the_lowest_code(lake):
    assert rows(lake, "field_environment", "field_id, municipality_code, municipality_name") == [
        ("beside", "0760", "Nørreby"),
        ("large", "0791", "Østby"),
        ("mistyped", None, None),
        ("nameless", None, None),
        ("tiny", "0760", "Nørreby"),
    ]


def test_each_property_has_its_own_zone_areas_however_small_it_is(lake):
    columns = "field_id, bfe, area_m2, bnbo_m2, wetland_m2, wetland_in_project_m2, _bnbo_zones"
    assert rows(lake, "field_properties", columns) == [
        ("beside", 5, 10_000, 0, 0, 0, None),
        ("large", 1, 23_000, 23_000, 3_000, 3_000, ["b1", "b2", "b3"]),
        ("large", 2, 900, 900, 900, 900, ["b3"]),
        ("large", 3, 66_100, 8_100, 37_100, 21_100, ["b3", "b4"]),
        ("large", 4, 4_000, 0, 0, 0, None),
        ("tiny", 6, 50, 0, 50, 0, None),
    ]


def test_the_pieces_are_reconciled_with_the_field(lake):
    columns = "field_id, properties, pieces_m2, dropped_m2, uncovered_m2, counted_twice_m2"
    assert rows(lake, "field_property_coverage", columns, "field_id IN ('large', 'nameless')") == [
        ("large", 4, 94_000, 0.008, 7_999.992, 2_000),
        ("nameless", 0, 0, 0, 10_000, 0),
    ]


def test_soil_classes_share_out_the_field(lake):
    assert rows(lake, "field_soil", "field_id, soil_class, soil_name, area_m2, share_of_field, _soil_polygons") == [
        ("beside", 2, "Finsandet jord", 5_000, 0.5, [13]),
        ("large", 1, "Grovsandet jord", 40_000, 0.4, [12]),
        ("large", 2, "Finsandet jord", 60_000, 0.6, [11, 13]),
    ]


COMPANY = "cvr, field_map_is_extract, fields, area_m2, bnbo_m2, wetland_m2, _fields"


def test_only_valid_company_numbers_get_totals(lake):
    assert rows(lake, "company_environment", COMPANY) == [
        (FIRM, False, 2, 110_000, 32_000, 41_000, ["beside", "large"]),
        (OTHER_FIRM, False, 1, 50, 0, 50, ["tiny"]),
    ]


def test_no_overlap_in_an_extract_is_unknown(tmp_path):
    lake = filled(tmp_path, complete=False)
    enrich(FIELD_TABLES, lake)
    assert field(lake, "large", "bnbo_m2, wetland_in_project_m2") == (32_000, 25_000)
    assert field(lake, "mistyped", "bnbo_m2, bnbo_completed_m2, bnbo_in_project_m2") == (1_000, None, None)
    assert field(lake, "beside", "bnbo_m2, wetland_m2, water_project_m2, bnbo_share_of_field") == (None,) * 4
    assert field(lake, "tiny", "is_organic, organic_basis, nitrate_sensitive_m2") == (None, "no_layer", None)
    assert rows(lake, "field_properties", "bnbo_m2", "bfe = 4") == [(None,)]
    coverage = rows(
        lake, "field_property_coverage", "properties, uncovered_m2, cadastre_is_extract", "field_id = 'nameless'"
    )
    assert coverage == [(None, None, True)]
    assert rows(lake, "company_environment", COMPANY) == [
        (FIRM, True, 2, 110_000, None, None, ["beside", "large"]),
        (OTHER_FIRM, True, 1, 50, None, 50, ["tiny"]),
    ]


def test_a_firm_whose_fields_lie_in_different_classes_of_an_extract_has_its_total(tmp_path):
    zones = [bnbo(0, 10, "b1", "action_required", None), bnbo(1000, 1020, "b2", "completed", None)]
    lake = filled(tmp_path, complete=False, layers={("silver.bnbo", ""): zones})
    enrich(FIELD_TABLES, lake)
    assert rows(lake, "company_environment", BNBO_CLASSES, f"cvr = '{FIRM}'") == [(3_000, None, None, None)]


def test_an_extract_names_a_municipality_only_if_no_other_can_hold_more(tmp_path):
    lake = new_lake(tmp_path)
    put(lake, "silver.fields", FIELDS[:2], partition="2024")
    put(lake, "silver.dagi", [strip(900, 1060, code="0760")], partition="municipality", complete=False)
    enrich(FIELD_TABLES, lake)
    assert rows(lake, "field_environment", "field_id, municipality_code") == [("beside", "0760"), ("large", None)]


def test_fields_alone_give_nulls_and_leave_the_other_tables_waiting(tmp_path):
    lake = filled(tmp_path, layers={})
    waiting = {report.subject for report in enrich(FIELD_TABLES, lake) if report.outcome is Outcome.WAITING}
    assert waiting == {"gold.field_properties", "gold.field_property_coverage", "gold.field_soil"}
    assert field(lake, "large", "area_m2, crop_name, bnbo_m2, wetland_m2, water_project_m2") == (
        100_000,
        "Vårbyg",
        None,
        None,
        None,
    )


def test_another_tile_size_rebuilds_the_same_rows(lake):
    def one_by_one(model):
        return replace(model, steps=(replace(model.steps[0], tile_size=1), *model.steps[1:]))

    models = tuple(one_by_one(model) for model in MODELS if model.steps and isinstance(model.steps[0], Overlay))
    assert {report.outcome for report in enrich(only(*models), lake)} == {Outcome.UNCHANGED}


@pytest.fixture(scope="module")
def silver(tmp_path_factory):
    return filled(tmp_path_factory.mktemp("silver"))


@pytest.mark.parametrize(
    ("models", "mistake", "gate"),
    [
        ([field_environment], "FROM ({}) WHERE cvr IS NOT NULL", "one row for each field"),
        (
            [field_environment],
            "SELECT * REPLACE (bnbo_m2 * 4 AS bnbo_m2) FROM ({})",
            "bnbo_m2 is between 0 and area_m2",
        ),
        ([field_properties, field_property_coverage], "FROM ({}) WHERE share_of_field > 0.01", "add up to the field"),
        ([field_soil], "SELECT * REPLACE (area_m2 + 1 AS area_m2) FROM ({})", "more than the field"),
        ([company_environment, field_environment], "FROM ({}) WHERE fields > 1", "add up to the total area_m2"),
    ],
)
def test_a_broken_model_fails_its_gate(silver, tmp_path, models, mistake, gate):
    first, *others = (module.MODEL for module in models)
    with pytest.raises(GateError, match=f"{gate}' failed"):
        enrich(only(broken(first, mistake, tmp_path), *others), silver)
    assert not silver.state().of(first.table.name)
