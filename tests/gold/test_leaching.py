"""NLES5, against results from its authors' code and a field-by-field calculation."""

import csv
import shutil
from datetime import date, timedelta
from math import exp

import pytest

from landbruget.denmark.gold.leaching.municipalities import FORMULA, MODEL
from landbruget.engine.enrich import enrich
from landbruget.lake.transaction import LakeTransaction
from landbruget.runtime import duck
from landbruget.runtime.errors import GateError
from landbruget.schema.results import Outcome
from tests.support.companies import broken, numbered, of
from tests.support.lakes import add, new_lake, only, put, query, values
from tests.support.models import strip

BARLEY, WHEAT, RAPE, SEED_GRASS, POTATO, BEET, MAIZE, GRASS, FALLOW, FOREST = (
    1,
    11,
    22,
    101,
    151,
    160,
    216,
    263,
    310,
    580,
)
SEQUENCES = {
    # The crops of 2021 to 2024, then M + W + MP + WP from the report's table, and whether autumn uptake is large.
    "barley": ((WHEAT, WHEAT, BARLEY, BARLEY), -6.744 - 3.792 + 0 + 9.704, False),
    "caught": ((GRASS, BEET, BARLEY, BARLEY), -6.744 - 15.959 + 1.160 + 5.483, True),
    "wheat": ((BARLEY, GRASS, WHEAT, WHEAT), -1.248 + 0 + 0.664 + 10.975, False),
    "maize": ((BARLEY, GRASS, MAIZE, BARLEY), 19.524 - 0.456 + 0.664 + 7.396, False),
    "ploughed": ((BARLEY, GRASS, GRASS, MAIZE), -13.493 - 21.060 + 0.664 + 10.601, True),
    "seed": ((BARLEY, POTATO, SEED_GRASS, WHEAT), -17.478 - 1.049 + 2.847 - 1.572, True),
    "after fallow": ((BARLEY, FALLOW, BARLEY, RAPE), -6.229 - 14.596 + 0.664 + 13.241, True),
    "rape": ((BARLEY, BARLEY, RAPE, WHEAT), -7.319 + 0 + 2.847 + 7.413, False),
}
LOAM = "wheat"
LEFT_OUT = {"peat": BARLEY, "forest": FOREST, "no account": BARLEY}


def by_hand(name):
    """The firm used 60 kg of mineral and 90 of manure N a hectare, and 2 mm a day percolate from September to March."""
    crops, classes, takes_up = SEQUENCES[name]
    fixed = [5 * (crop == GRASS) for crop in crops]
    soil_n, clay, delta, nu = (4.44, 12, 0.000745, 0.000638) if name == LOAM else (4.44, 5, 0.001107, 0.000856)
    nitrogen = 0.456793 * soil_n + 0.04957 * 120 + 0.014099 * 30 + 0.016314 * fixed[2]
    nitrogen += 0.026499 * (150 + (fixed[0] + fixed[1]) / 2)
    water = (1 - exp(-delta * 2 * 213)) * exp(-nu * 2 * 212)
    bracket = 23.51 + (1 if takes_up else 1.205144) * nitrogen + classes
    return max(0, -0.1108 * 32 + bracket**1.5 * water * exp(-0.001849 * clay) * 1.085)


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    """Each firm has one field of 1 ha, whose id changes every year. One lies alone in a second municipality."""
    crops = {name: each[0] for name, each in SEQUENCES.items()} | {name: [c] * 4 for name, c in LEFT_OUT.items()}
    crops |= {"alone": crops["barley"], "no weather": crops["barley"]}
    west = {name: 100 * place for place, name in enumerate(crops)} | {"no weather": 10_000}

    def fields(year, **more):
        return [
            of(name, field_id=f"{name} {year}", field_number="1-0", crop_code=crops[name][year - 2021], area_ha=1.0)
            | strip(west[name], west[name] + 100, area_m2=1e4, wetland_m2=6000 * (name == "peat"), **more)
            | {"municipality_code": "0147" if name == "alone" else "0101"}
            for name in crops
        ]

    plans = [plan | {"soil_type": "JB 6" if plan["cvr"] == LOAM else "1"} for plan in fields(2023, quota_kg_n=100)]
    account = {"year": 2023, "applied_kg_n": 300, "mineral_kg_n": 120, "manure_kg_n": 180, "planned_quota_kg_n": 200}
    days = [date(2022, 9, 1) + timedelta(n) for n in range(578)]
    weather = [
        {"cell_id": cell, "day": day, "parameter": parameter, "value": mm}
        for cell, known in (("10km_620_50", days), ("10km_620_51", days[1:]))
        for day in known
        for parameter, mm in (("acc_precip", 2.5), ("pot_evaporation_makkink", 3 if 4 <= day.month <= 8 else 0.5))
    ]
    land = [{"municipality_code": "0101", "farmed_ha": 12}, {"municipality_code": "0147", "farmed_ha": 1}]
    caught = [of("caught", field_number="1-0", kind="Pligtige efterafgrøder", area_ha=0.9)]
    caught += [of("barley", field_number="1-0", kind="Tidlig såning af visse vinterafgrøder", area_ha=1.0)]
    lake = new_lake(tmp_path_factory.mktemp("leaching"))
    with LakeTransaction(lake) as draft:
        for year in range(2021, 2025):
            add(draft, "silver.fields", fields(year), partition=str(year))
        add(draft, "gold.company_declarations", [of(name, **account) for name in crops if name != "no account"])
        for table, rows in {
            "gold.field_environment": fields(2023),
            "gold.field_municipalities": fields(2023),
            "gold.land_by_municipality": land,
            "silver.field_plans": numbered(*plans),
            "silver.catch_crops": numbered(*caught),
            "silver.climate": weather,
        }.items():
            add(draft, table, rows, partition="2023")
        draft.commit("test")
    enrich(only(MODEL), lake)
    return lake


def test_the_formula_gives_the_results_of_the_universitys_code(real_data, tmp_path):
    path = real_data / "nles5/check_cases.csv"
    with path.open(encoding="utf-8") as file:
        expected = [row["unfloored_kg_n_per_ha"] for row in csv.DictReader(file)]
    with duck.connect() as con:
        con.execute("CREATE TABLE cases AS SELECT * EXCLUDE (unfloored_kg_n_per_ha) FROM read_csv(?)", [str(path)])
        for step in FORMULA:
            step.run(con, tmp_path)
        found = con.execute('SELECT unfloored_kg_n_per_ha FROM nles5(cases) ORDER BY "case"').fetchall()
    assert len(found) == 42
    assert found == [(pytest.approx(float(each), abs=0.001) if each else None,) for each in expected]


def test_a_municipality_sums_the_fields_that_have_every_input_and_a_single_firm_is_withheld(lake):
    total = sum(map(by_hand, SEQUENCES))
    columns = "covered_ha, left_out_ha, main_gap, is_withheld, leached_t_n, leached_kg_n_per_ha, floored_share"
    assert values(lake, f"SELECT {columns} FROM gold.leaching_by_municipality ORDER BY municipality_code") == [
        (8, 4, "crop without a class", False, round(total / 1000, 3), round(total / 8, 2), 0),
        (1, 0, None, True, None, None, 0),
    ]


def test_a_field_that_turns_out_to_be_peat_is_left_out_as_in_a_full_build(lake, tmp_path):
    shutil.copytree(lake.home.path, tmp_path / "home")
    changed, known = new_lake(tmp_path), "SELECT field_id, area_m2, wetland_m2 FROM gold.field_environment"
    fields = [row | {"wetland_m2": 9000} if row["field_id"] == "barley 2023" else row for row in query(lake, known)]
    put(changed, "gold.field_environment", fields, partition="2023")
    enrich(only(MODEL), changed)
    assert values(changed, "SELECT covered_ha FROM gold.leaching_by_municipality ORDER BY ALL") == [(1,), (7,)]
    assert [each.outcome for each in enrich(only(MODEL), changed, force=True)] == [Outcome.UNCHANGED]


def test_land_that_drops_out_stops_gold(lake, tmp_path):
    with pytest.raises(GateError, match="all farmland is covered or left out"):
        enrich(broken(tmp_path, MODEL.table.name, "LEFT JOIN (SELECT year, f", "JOIN (SELECT year, f"), lake)
