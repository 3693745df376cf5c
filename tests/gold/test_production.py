"""Production per field, on worked examples."""

import csv
from dataclasses import replace

import pytest

from landbruget.denmark.gold.production.field_production import MODEL
from landbruget.engine.enrich import enrich
from landbruget.lake.gates import GatesFailed
from tests.support.companies import broken, models
from tests.support.lakes import new_lake, only, put, values

WHEAT, BARLEY, RYE, OATS, WILLOW, STRAWBERRIES, CLOVER_SEED = 11, 1, 14, 3, 592, 513, 120
NORTH, SOUTH = "0851", "0630"
FIELDS = {
    "north": (WHEAT, NORTH),
    "south": (WHEAT, SOUTH),
    "nowhere": (WHEAT, None),
    "withheld": (BARLEY, NORTH),
    "not grown there": (RYE, NORTH),
    "oats": (OATS, NORTH),
    "willow": (WILLOW, NORTH),
    "no code": (None, NORTH),
    "berries": (STRAWBERRIES, NORTH),
    "seed": (CLOVER_SEED, NORTH),
}


def cell(crop, area, measure, value, year=2023, use=None):
    level = {"000": "country", "081": "region", "083": "region", "07": "province"}[area]
    codes = {"crop_code": crop, "area_code": area, "measure_code": measure, "straw_use_code": use}
    return {"cell_id": f"{codes}{year}", "area": area, "area_level": level, "year": year, "value": value, **codes}


def labelled(crop, area, level, measure, value):
    """As from a CSV file, which has no codes."""
    labels = {"crop": crop, "area": area, "area_level": level, "measure": measure}
    return {"cell_id": str(labels), "year": 2023, "value": value, **labels}


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    lake = new_lake(tmp_path_factory.mktemp("production"))
    rows = [
        {"field_id": name, "crop_code": crop, "municipality_code": place, "area_m2": 20_000.0}
        for name, (crop, place) in FIELDS.items()
    ]
    put(lake, "gold.field_environment", rows, partition="2023")
    put(lake, "gold.field_environment", rows[:1], partition="2024")
    places = [{"code": NORTH, "region_code": "1081"}, {"code": SOUTH, "region_code": "1083"}]
    put(lake, "silver.dagi", places, partition="municipality")
    regions = [{"code": "1081", "name": "Region Nordjylland"}, {"code": "1083", "name": "Region Syddanmark"}]
    put(lake, "silver.dagi", regions, partition="region")
    harvest = [
        *(cell("H110", area, "20", value) for area, value in (("000", 75.0), ("081", 70), ("083", 80), ("07", 99))),
        cell("H110", "081", "30", 900),
        cell("H100", "081", "20", 66),
        cell("H110", "081", "20", 11, year=2022),
        cell("H160", "000", "20", 55),
        cell("H160", "081", "20", None),
        cell("H130", "000", "20", 60),
        cell("H130", "081", "20", 0),
    ]
    put(lake, "silver.statistics", harvest, partition="hst77")
    straw = [("50", 400.0, "1010"), ("10", 100, "1010"), ("50", 150, "1020"), ("10", 30, "1020")]
    put(lake, "silver.statistics", [cell("H110", "000", m, v, use=use) for m, v, use in straw], partition="halm1")
    measures = {"Produktion, tons": 600.0, "Dyrket areal, hektar": 100, "Høstet areal, hektar": 80}
    berries = [labelled("Jordbær", "Region Nordjylland", "region", *each) for each in measures.items()]
    put(lake, "silver.statistics", berries, partition="gartn1")
    seed = labelled("Hvidkløver", None, None, "Gennemsnitsudbytte (hkg pr. hektar)", 4.5)
    put(lake, "silver.statistics", [seed], partition="fro")
    enrich(only(*models("production")), lake)
    return lake


def estimate(lake, field, columns="basis, production_t", year=2023):
    (row,) = values(lake, f"SELECT {columns} FROM gold.field_production WHERE field_id = '{field}' AND year = {year}")
    return row


def test_two_hectares_at_70_hkg_are_14_tonnes(lake):
    assert estimate(lake, "north", "yield_hkg_per_ha, production_t") == (70, 14)


def test_a_field_takes_the_yield_of_the_one_region_that_its_municipality_is_in(lake):
    assert estimate(lake, "south", "region_code, basis, production_t") == ("1083", "regional", 16)


@pytest.mark.parametrize(("field", "tonnes"), [("nowhere", 15), ("withheld", 11), ("not grown there", 12)])
def test_without_a_regional_yield_the_national_one_is_used(lake, field, tonnes):
    assert estimate(lake, field) == ("national", tonnes)


def test_no_other_year_stands_in_for_one_without_statistics(lake):
    assert estimate(lake, "north", year=2024) == ("no statistics for the year", None)


def test_straw_is_given_apart_from_the_grain(lake):
    assert estimate(lake, "north", "production_t, straw_t") == (14, 8)


def test_tables_without_codes_or_yields_are_read_by_their_labels(lake):
    assert estimate(lake, "berries") == ("regional", 12)
    assert estimate(lake, "seed", "basis, production_t, mapping_fit") == ("national", 0.9, "near")


def test_coverage_accounts_for_every_hectare_with_a_reason(lake):
    shares = "SELECT basis, sum(share_of_area) FROM gold.production_coverage WHERE year = 2023 GROUP BY 1"
    assert dict(values(lake, shares)) == {
        "regional": 0.3,
        "national": 0.4,
        "no yield for the crop": 0.1,
        "crop not mapped": 0.1,
        "no crop code": 0.1,
    }


def test_a_join_that_multiplies_fields_stops_the_publish(lake, tmp_path):
    dataset = broken(
        tmp_path, "gold.field_production", "chosen.region_code IS NOT DISTINCT FROM fields.region_code", "true"
    )
    with pytest.raises(GatesFailed, match="area_ha adds up"):
        enrich(dataset, lake)


def test_an_edit_of_the_mapping_rebuilds_the_estimates(lake):
    text = MODEL.steps[0].text.replace("true,11 13,9", f"true,11 13,9 {WILLOW}")
    enrich(only(replace(MODEL, steps=(replace(MODEL.steps[0], text=text), *MODEL.steps[1:]))), lake)
    assert estimate(lake, "willow") == ("regional", 14)
    enrich(only(MODEL), lake)
    assert estimate(lake, "willow") == ("crop not mapped", None)


def mapped():
    rows = csv.DictReader(line for line in MODEL.steps[0].text.splitlines() if not line.startswith("#"))
    return [(code, row) for row in rows for code in f"{row['same']} {row['near']}".split()]


def test_no_crop_code_is_mapped_twice():
    assert len(dict(mapped())) == len(mapped()) > 100


def test_the_cereals_and_rape_have_the_names_that_a_real_list_of_codes_gives_them(real_data):
    with (real_data / "crops" / "eurocrops_dk_2019.csv").open(encoding="utf-8") as file:
        names = {row["original_code"]: row["original_name"].lower() for row in csv.DictReader(file)}
    single = ("H110", "H120", "H130", "H140", "H150", "H160", "H210", "H220")
    same = [(code, row) for code, row in mapped() if row["statistics_code"] in single and code in row["same"].split()]
    assert len(same) == 13
    assert [code for code, row in same if row["statistics_crop"].lower() not in names[code]] == []
    # Codes that are newer than that list.
    assert dict(mapped()).keys() - names.keys() == {"154", "155", "156", "217"}
