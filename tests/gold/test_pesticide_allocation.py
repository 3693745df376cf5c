"""Worked examples of spreading journal rows over fields. Each company is one case, and is called after it."""

from dataclasses import replace

import pytest

from landbruget.denmark import DENMARK
from landbruget.denmark.gold.pesticides import applications, companies, coverage, fields, matches, unallocated, use
from landbruget.engine.enrich import enrich
from landbruget.runtime.errors import GateError
from landbruget.schema.areas import BEYOND_AREA, Area
from landbruget.schema.results import Outcome
from tests.support.lakes import new_lake, only, put, values
from tests.support.pesticides import PESTICIDES, no_use, product, put_fields, put_journal, row

ORGANIC, CONVENTIONAL, UNKNOWN = True, False, None


def plain(*areas):
    return [(area, CONVENTIONAL) for area in areas]


ALLOCATED = {
    # The reported area, the fields, and then the rule, its confidence and each field's part of 50 l.
    "even": (25, plain(10, 8, 7), "all_fields", 1, [20, 16, 14]),
    "1% off": (100, plain(49.5, 49.5), "all_fields", 0.5, [25, 25]),
    # In floating point, both of these come to slightly more than 2%.
    "2% over": (15, plain(7.35, 7.35), "all_fields", 0, [25, 25]),
    "2% under": (15, plain(7.65, 7.65), "all_fields", 0, [25, 25]),
    "organic left out": (20, [*plain(12, 8), (5, ORGANIC)], "mixed_conventional_fields", 0.95, [30, 20]),
    "organic taken in": (25, [*plain(12, 8), (5, ORGANIC)], "mixed_all_fields", 1, [24, 16, 10]),
    "closer without": (100, [*plain(100), (1, ORGANIC)], "mixed_conventional_fields", 0.95, [50]),
    "a tie": (99.5, [*plain(99), (1, ORGANIC)], "mixed_all_fields", 0.7487, [49.5, 0.5]),
    "unknown left out": (20, [*plain(12, 8), (5, UNKNOWN)], "conventional_fields", 1, [30, 20]),
    "all unknown": (20, [(12, UNKNOWN), (8, UNKNOWN)], "all_fields", 1, [30, 20]),
    "part": (4, plain(10), "part_of_one_field", 0.8, [50]),
    "beside an empty field": (4, plain(10, 0), "part_of_one_field", 0.8, [50]),
    "beside another crop": (10, [*plain(10), (7, CONVENTIONAL, 1)], "all_fields", 1, [50]),
}
LEFT_OVER = {
    "just over": ({"area": 10.0}, plain(4.9, 4.89), "area_above_fields"),
    "just under": ({"area": 5.0}, plain(2.55, 2.56), "area_below_fields"),
    "above one field": ({"area": 11.0}, plain(10), "area_above_fields"),
    "unknown is not conventional": ({"area": 20.0}, [(20, UNKNOWN), (5, ORGANIC)], "organic_status_unknown"),
    "other crop": ({"crop": 1}, plain(10), "crop_has_no_fields"),
    "landless": ({}, [], "company_has_no_fields"),
    "mistyped": ({"cvr_valid": False}, [], "no_valid_cvr"),
    "cropless": ({"crop": None}, plain(10), "no_crop"),
    "zero area": ({"area": 0.0}, plain(10), "no_area"),
    "absurd area": ({"area": 1e300}, plain(10), "doubtful"),
    "unknown unit": ({"quantity": None, "unit": None}, plain(10), "no_quantity"),
    "negative": ({"quantity": -3.0}, plain(10), "no_quantity"),
    "absurd quantity": ({"quantity": 1e300, "product": "9-9"}, plain(10), "no_quantity"),
    "says both": ({"no_pesticides": True}, plain(10), "no_pesticides"),
}
JOURNAL = [
    *(row(case, float(area), 50.0) for case, (area, *_) in ALLOCATED.items()),
    *(row(case, **given) for case, (given, *_) in LEFT_OVER.items()),
    no_use("clean"),
    row("thin", 30.0, 2.0),
    *[row("twice", quantity=3.0, unit="kg", product="2-2")] * 2,
    row("half placed"),
    row("half placed", area=30.0, quantity=7.0, unit="kg", product="2-2"),
    row("half known"),
    row("half known", product="9-1"),
]
FARMS = {
    **{case: each[1] for case, each in (ALLOCATED | LEFT_OVER).items()},
    **{case: plain(10) for case in ("clean", "twice", "half placed", "half known", "silent", None)},
    "thin": plain(20, 10),
}
PRODUCTS = [product("1-1", load_total=2.0), product("2-2", "kg", load_total=1.0)]


def filled(lake):
    put_journal(lake, JOURNAL)
    put(lake, "silver.pesticide_products", PRODUCTS)
    put_fields(lake, FARMS)
    return lake


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    lake = filled(new_lake(tmp_path_factory.mktemp("allocation")))
    enrich(PESTICIDES, lake)
    return lake


def test_the_first_rule_that_fits_spreads_the_quantity_by_area(built):
    found = values(
        built,
        "SELECT cvr, rule, confidence, list(round(quantity, 9) ORDER BY field_id) "
        "FROM gold.pesticide_applications GROUP BY ALL",
    )
    assert {case: rest for case, *rest in found if case in ALLOCATED} == {
        case: rest for case, (_, _, *rest) in ALLOCATED.items()
    }


def test_each_leftover_row_has_its_reason(built):
    assert dict(values(built, "SELECT cvr, reason FROM gold.pesticide_unallocated")) == {
        **{None if case == "mistyped" else case: reason for case, (*_, reason) in LEFT_OVER.items()},
        "clean": "no_pesticides",
        "half placed": "area_above_fields",
    }


@pytest.mark.parametrize(("has_related", "within"), [(True, None), (False, "fields_beyond_area")])
def test_in_an_area_only_a_firm_known_to_lie_within_it_is_matched(lake, has_related, within):
    put_journal(lake, [row("within", 10.0), row("across", 4.0)])
    area = Area("Here", (500_000, 6_200_000, 510_000, 6_210_000), has_related)
    put_fields(lake, {"within": plain(10), "across": plain(10)}, areas=[area])
    beyond = {"cvr": "across", "reason": BEYOND_AREA, "is_lost": False}
    put(lake, DENMARK.tables["silver.fields"].rejects, [beyond], partition="2022")
    enrich(PESTICIDES, lake)
    reasons = dict(values(lake, "SELECT cvr, reason FROM gold.pesticide_matches"))
    assert reasons == {"within": within, "across": "fields_beyond_area"}


def test_a_part_of_a_field_keeps_its_own_dose_and_is_thinner_over_the_whole(built):
    dose = "SELECT is_partial, allocated_area_ha, quantity_per_ha FROM gold.pesticide_applications WHERE cvr = 'part'"
    assert values(built, dose) == [(True, 4, 12.5)]
    assert values(built, "SELECT estimated_product_l_per_ha FROM gold.field_pesticides WHERE cvr = 'part'") == [(5,)]


@pytest.mark.parametrize(
    ("table", "total", "rate"),
    [
        ("pesticide_use", "quantity", "quantity_per_ha"),
        ("pesticide_applications", "quantity", "quantity_per_ha"),
        ("field_pesticides", "estimated_product_l", "estimated_product_l_per_ha"),
        ("company_pesticides", "product_l", "product_l_per_ha"),
    ],
)
def test_two_litres_on_thirty_hectares_are_a_total_and_a_rate(built, table, total, rate):
    sql = f"SELECT sum({total}), round({rate}, 3) FROM gold.{table} WHERE cvr = 'thin' GROUP BY 2"
    assert values(built, sql) == [(2, 0.067)]


def test_only_a_report_of_no_use_makes_a_field_zero(built):
    expected = {
        "even/0": ("allocated", 40, 40),
        "twice/0": ("allocated", 6, 6),
        "half known/0": ("allocated", None, 20),
        "half placed/0": ("partly_allocated", None, 20),
        "clean/0": ("reported_unsprayed", 0, 0),
        "says both/0": ("not_allocated", None, None),
        "just over/0": ("not_allocated", None, None),
        "cropless/0": ("not_allocated", None, None),
        "organic left out/2": ("not_allocated", None, None),
        "beside another crop/1": ("crop_not_reported", None, None),
        "silent/0": ("no_report", None, None),
        "None/0": ("no_report", None, None),
    }
    found = values(built, "SELECT field_id, status, estimated_load, estimated_load_at_least FROM gold.field_pesticides")
    assert {field: tuple(rest) for field, *rest in found if field in expected} == expected


def test_a_company_counts_what_was_left_over_too(built):
    columns = "product_l, product_kg, load, reported_rows, allocated_rows"
    assert values(built, f"SELECT {columns} FROM gold.company_pesticides WHERE cvr = 'half placed'") == [
        (10, 7, 27, 2, 1)
    ]
    assert values(built, "SELECT cvr FROM gold.company_pesticides WHERE cvr = 'mistyped'") == []


def test_coverage_is_given_by_rows_kilograms_and_litres(built):
    def covered(name):
        columns = f"reported_{name}, allocated_{name}, unallocated_{name}, allocated_share_of_{name}"
        return values(built, f"SELECT {columns} FROM gold.pesticide_coverage")

    # 13 rows of 50 l and 32 l of the further ones are placed. 10 leftovers have 10 l, and 3 no usable quantity.
    # A doubtful row has the last 10 l.
    assert covered("l") == [(792, 682, 100, 0.872123)]
    assert covered("kg") == [(13, 6, 7, 0.461538)]
    assert covered("rows") == [(34, 19, 14, 0.575758)]
    assert values(built, "SELECT rows_without_quantity, rows_of_no_use FROM gold.pesticide_coverage") == [(3, 1)]


def test_rows_in_another_order_make_no_new_version(built):
    put(built, "silver.pesticide_products", PRODUCTS[::-1])
    put_fields(built, dict(reversed(FARMS.items())))
    assert {report.outcome for report in enrich(PESTICIDES, built, force=True)} == {Outcome.UNCHANGED}


@pytest.mark.parametrize(
    ("module", "broken", "gate"),
    [
        (use, "FROM ({}) WHERE cvr <> 'thin'", "one row for each journal row"),
        (matches, "SELECT * REPLACE (false AS conventional_only) FROM ({})", "add up to the load"),
        (applications, "SELECT * REPLACE (quantity * 1.000001 AS quantity) FROM ({})", "by product and unit"),
        (applications, "SELECT * REPLACE ('l' AS unit) FROM ({})", "by product and unit"),
        (unallocated, "FROM ({}) WHERE cvr <> 'clean'", "either allocated or left over"),
        (coverage, "SELECT * REPLACE (0 AS unallocated_rows) FROM ({})", "counted once"),
        (fields, "SELECT * REPLACE (coalesce(estimated_load, 0) AS estimated_load) FROM ({})", "unknown is not zero"),
        (companies, "FROM ({}) WHERE allocated_rows > 0", "companies add up"),
    ],
)
def test_a_model_broken_on_purpose_stops_the_publish(built, tmp_path, module, broken, gate):
    (tmp_path / "broken.sql").write_text(broken.format(module.MODEL.sql_file.read_text()))
    chain = {each: each.MODEL for each in (applications, unallocated)}
    chain[module] = replace(module.MODEL, sql_file=tmp_path / "broken.sql")
    before = built.state().versions
    with pytest.raises(GateError, match=gate):
        enrich(only(*chain.values()), built)
    assert built.state().versions == before


def test_without_next_years_map_only_the_allocation_waits_and_no_other_year_stands_in(lake):
    put_journal(lake, [row("firm")])
    put(lake, "silver.pesticide_products", PRODUCTS)
    for year in (2021, 2023):
        put_fields(lake, {"firm": plain(10)}, year)
    reports = {report.subject: report for report in enrich(PESTICIDES, lake)}
    assert reports["gold.pesticide_matches"].why == "needs silver.fields 2022"
    built = {name for name, report in reports.items() if report.outcome is not Outcome.WAITING}
    assert built == {"gold.pesticide_use", "gold.pesticide_compliance", "gold.company_pesticides"}
    assert values(lake, "SELECT load, allocated_rows FROM gold.company_pesticides") == [(20, None)]

    put_fields(lake, {None: plain(10)}, complete=False)
    enrich(PESTICIDES, lake)
    assert values(lake, "SELECT reason FROM gold.pesticide_unallocated") == [("map_names_no_companies",)]
    assert values(lake, "SELECT allocated_share_of_l, field_map_is_extract FROM gold.pesticide_coverage") == [(0, True)]


def test_a_year_without_rows_stops_nothing(lake):
    put_journal(lake, [])
    put(lake, "silver.pesticide_products", PRODUCTS)
    put_fields(lake, {"firm": plain(10)})
    assert {report.outcome for report in enrich(PESTICIDES, lake)} == {Outcome.PUBLISHED}
    assert values(lake, "SELECT status, estimated_load FROM gold.field_pesticides") == [("no_report", None)]
