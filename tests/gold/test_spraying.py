"""The tables that answer from our own estimate or from Landbruget.dk's, on worked examples."""

import pytest

from landbruget.denmark import DENMARK
from landbruget.denmark.gold.spraying import municipalities
from landbruget.engine.enrich import enrich
from landbruget.engine.model_inputs import builds, lacking
from landbruget.lake.transaction import LakeTransaction
from landbruget.schema.areas import Area
from tests.support.lakes import add, new_lake, only, put, values
from tests.support.models import strip

SPRAYING = [model for model in DENMARK.models if model.sql_file.parent.name == "spraying"]
DATASET = "silver.pesticide_dataset"


def share(field, product, quantity, unit="l"):
    return {"field_uuid": field, "product_id": product, "quantity": quantity, "unit": unit, "treated_area_ha": 1.0}


def outline(west, east, **values):
    return strip(west, east, area_ha=(east - west) / 100, declared_area_ha=(east - west) / 100, **values)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The dataset has 2020 and 2021, and the journals 2021. The border runs 50 m into the field `a`."""
    lake = new_lake(tmp_path_factory.mktemp("spraying"))
    shares = [
        *(share("a", "1-1", 2.0), share("a", "2-2", 3.0, "kg"), share("a", "9-9", 5.0)),
        *(share("b", "1-1", 1.0), share("b", "1-1", 1000.0), share("c", "1-1", 4.0), share("gone", "1-1", 1.0)),
    ]
    fields = [
        outline(0, 200, field_uuid="a"),
        outline(200, 300, field_uuid="b"),
        outline(5000, 5100, field_uuid="c", municipality="Lemvig"),
    ]
    products = [
        {"product_id": "1-1", "name": "En", "pfas": False, "load_total": 0.5},
        {"product_id": "2-2", "name": "To", "pfas": True, "load_total": 2.0},
    ]
    borders = [strip(-100, 50, code="0001", name="Vest"), strip(50, 400, code="0002", name="Øst")]
    ours = [
        {"file_id": "1", "row_id": row, "field_id": field, "product_id": "1-1", "quantity": litres, "unit": "l"}
        | {"estimated_product_l": litres, "estimated_product_kg": 0.0, "estimated_load": litres / 2}
        for row, field, litres in (("1", "x", 7.2), ("2", "y", 2.0), ("3", "z", 6.0))
    ]
    reported = [{"file_id": "1", "row_id": str(row), "product_l": 5.0} for row in range(1, 5)]
    mapped = [outline(0, 199, field_id="x"), outline(200, 300, field_id="y"), outline(5000, 5050, field_id="z")]
    with LakeTransaction(lake) as transaction:
        for year in ("2020", "2021"):
            numbered = [{**each, "row_number": number} for number, each in enumerate(shares)]
            add(transaction, f"{DATASET}_allocations", numbered, partition=year)
            add(transaction, f"{DATASET}_fields", fields, partition=year)
            add(transaction, f"{DATASET}_years", [{"allocations": 7, "placed_share_of_rows": 0.9}], partition=year)
        add(transaction, f"{DATASET}_products", products)
        add(transaction, "silver.dagi", borders, partition="municipality")
        add(transaction, "silver.fields", mapped, partition="2022")
        add(transaction, "gold.pesticide_applications", ours, partition="2021")
        add(transaction, "gold.pesticide_use", reported, partition="2021")
        add(transaction, "gold.pesticide_coverage", [{"allocated_share_of_rows": 0.75}], partition="2021")
        add(transaction, "gold.childrens_sites", [strip(-20, -10, site_id="school"), strip(9000, 9010, site_id="far")])
        transaction.commit("test")
    enrich(only(*SPRAYING), lake)
    return lake


def test_the_dataset_answers_only_for_years_without_journals_and_says_so(built):
    columns = "plan_year, basis, placed_share_of_rows, field_key, estimated_load_at_least, rows_without_load"
    assert values(built, f"SELECT {columns} FROM gold.sprayed_fields ORDER BY plan_year, field_key") == [
        (2020, "Landbruget.dk", 0.9, "a", 2 * 0.5 + 3 * 2, 1),
        (2020, "Landbruget.dk", 0.9, "b", 0.5, 1),
        (2020, "Landbruget.dk", 0.9, "c", 2, 0),
        (2021, "spray journals", 0.75, "x", 3.6, 0),
        (2021, "spray journals", 0.75, "y", 1, 0),
        (2021, "spray journals", 0.75, "z", 3, 0),
    ]


def test_an_unknown_product_and_an_impossible_dose_have_no_load(built):
    rows = "FROM gold.sprayed_field_products WHERE estimated_load IS NULL ORDER BY ALL"
    assert values(built, f"SELECT product_id, quantity, estimated_pfas_load, is_doubtful {rows}") == [
        ("1-1", None, 0, True),
        ("9-9", 5, None, False),
    ]
    counts = "plan_year, is_used, allocations, fields, rows_without_field, doubtful_rows, rows_without_load"
    assert values(built, f"SELECT {counts} FROM gold.pesticide_dataset_coverage ORDER BY 1") == [
        (2020, True, 7, 3, 1, 1, 2),
        (2021, False, 7, 3, 1, 1, 2),
    ]


def test_a_field_is_split_by_the_borders_and_beyond_them_lies_where_the_dataset_says(built):
    columns = "municipality_code, municipality_name, sprayed_ha, estimated_load_at_least, estimated_pfas_load_at_least"
    assert values(built, f"SELECT {columns} FROM gold.spraying_by_municipality WHERE plan_year = 2020 ORDER BY 1") == [
        ("0001", "Vest", 0.5, 7 / 4, 6 / 4),
        ("0002", "Øst", 2.5, 7 * 3 / 4 + 0.5, 6 * 3 / 4),
        ("0665", "Lemvig", 1, 2, 0),
    ]


def test_a_field_that_reaches_beyond_the_borders_of_an_area_is_not_counted_whole_within_them(lake):
    borders, area = [strip(-100, 50, code="0001", name="Vest")], Area("Vest", strip(-100, 20)["geometry"].bounds)
    put(lake, "silver.dagi", borders, partition="municipality", complete=False, areas=[area])
    fields = [outline(0, 200, field_key="a", _municipality="Lemvig"), outline(-50, 30, field_key="b")]
    put(lake, "gold.sprayed_fields", fields, partition="2020")
    enrich(only(municipalities.MODEL), lake)
    sprayed = "SELECT municipality_name, sprayed_ha FROM gold.spraying_by_municipality ORDER BY 1"
    assert values(lake, sprayed) == [("Lemvig", 2), ("Vest", 0.8)]


def test_drift_at_a_school_follows_the_years_basis(built):
    def settles(load_per_ha, metres):
        return load_per_ha * 0.027593 * metres**-0.9778

    columns = "plan_year, site_id, basis, sprayed_fields, nearest_field_m, drift_load_per_ha"
    assert values(built, f"SELECT {columns} FROM gold.spraying_near_childrens_sites ORDER BY 1") == [
        (2020, "school", "Landbruget.dk", 2, 10, pytest.approx(settles(3.5, 10) + settles(0.5, 210), rel=1e-5)),
        (2021, "school", "spray journals", 2, 10, pytest.approx(settles(3.6 / 1.99, 10) + settles(1, 210), rel=1e-5)),
    ]


def test_the_two_are_compared_on_the_fields_with_the_same_outline(built):
    columns = "plan_year, measure, reported, ours, theirs, COLUMNS('shared_fields$'), agreeing_share"
    rows = "FROM gold.pesticide_dataset_comparison WHERE measure IN ('fields', 'product_l') ORDER BY ALL"
    assert values(built, f"SELECT {columns} {rows}") == [
        (2021, "fields", None, 3, 4, 2, 2, None),
        (2021, "product_l", 20, 15.2, 13, 9.2, 8, 0.5),
    ]


def test_no_other_table_is_built_from_the_dataset():
    source = DENMARK.source("pesticide_dataset")
    built_from = [model for model in DENMARK.models if source in DENMARK.origins(model.table.name)]
    assert built_from == SPRAYING
    assert not [model.table.name for model in built_from if model.table.subjects]


def test_without_journals_the_comparison_does_not_wait_for_the_dataset_that_the_lake_has(built):
    (comparison,) = (model for model in SPRAYING if model.table.name == "gold.pesticide_dataset_comparison")
    state = built.state().without({"gold.pesticide_applications", "gold.pesticide_use"})
    (inputs,) = builds(DENMARK, state, comparison).values()
    assert lacking(comparison, inputs) == ["gold.pesticide_applications", "gold.pesticide_use"]
