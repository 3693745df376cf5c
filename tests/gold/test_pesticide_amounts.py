"""Load and active substances, for each journal row and for each company."""

import json
from decimal import Decimal

import pytest

from landbruget.denmark.gold.pesticides import companies, use
from landbruget.engine.enrich import enrich
from tests.denmark.test_pesticide_products import HEADERS, workbook
from tests.support.lakes import new_lake, only, put, values
from tests.support.pesticides import no_use, product, put_journal, row
from tests.support.pipeline import import_files

AMOUNTS = only(use.MODEL, companies.MODEL)
PRODUCTS = [
    product("1-1", load_total=0.5, glyphosate=True),
    product("mix", "kg", load_total=3.0, pfas=True),
    product("diquat", diquat=True),
    product("spores", "kg", load_total=0.1),
    product("unitless", None, load_total=1.0, pfas=None, glyphosate=None, diquat=None),
    *(product(name, load_total=1.0) for name in ("repaired", "few wrong", "few right", "a", "b", "c", "d", "e")),
]
SUBSTANCES = [
    ("1-1", 360.0, "g/l", "glyphosate"),
    ("mix", 68.3, "g/kg", "pfas"),
    ("mix", 22.8, "g/kg", None),
    ("diquat", 200.0, "g/l", "diquat"),
    ("spores", 1e13, "cfu/kg", None),
    ("spores", 10.0, "g/kg", None),
    ("repaired", 100.0, "g/l", None),
]
# Doses of 0.9, 1 and 1.1 l/ha have a mean of 1 and a standard deviation of 0.1.
WELL_LABELLED = (9.0, 10.0, 11.0)
JOURNAL = [
    row("glyphosate"),
    row("mixture", unit="kg", product="mix"),
    row("unassessed", product="diquat"),
    row("spores", unit="kg", product="spores"),
    row("unknown", product="9-9"),
    row("unitless", product="unitless"),
    row("mismatched", product="mix"),
    row("tablets", unit="tablets"),
    row("no quantity", quantity=None, unit=None),
    no_use("clean"),
    *(row("right", quantity=each, product=name) for each in WELL_LABELLED for name in ("repaired", "few wrong")),
    *(row("wrong", quantity=each, unit="kg", product="repaired") for each in (8.0, 12.0, 12.1, 13.0, 13.1)),
    *[row("few", unit="kg", product="few wrong")] * 2,
    *[row("right", product="few right")] * 2,
    *[row("few", unit="kg", product="few right")] * 3,
    *(row("five products", product=name) for name in "abcde"),
    row("two crops"),
    row("two crops", area=4.0, unit="kg", product="mix"),
    row("two crops", area=30.0, crop=1),
    row("one unknown"),
    row("one unknown", product="9-9"),
    row("no area"),
    row("no area", area=None, crop=1),
]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    lake = new_lake(tmp_path_factory.mktemp("amounts"))
    put_journal(lake, JOURNAL)
    put(lake, "silver.pesticide_products", PRODUCTS)
    substances = [
        {"product_id": name, "position": number, "concentration": amount, "concentration_unit": unit}
        | {flag: flag == kind for flag in ("pfas", "glyphosate", "diquat")}
        for number, (name, amount, unit, kind) in enumerate(SUBSTANCES)
    ]
    put(lake, "silver.pesticide_substances", substances)
    enrich(AMOUNTS, lake)
    return lake


@pytest.mark.parametrize(
    ("case", "loads", "kilograms", "reasons"),
    [
        # All, PFAS, glyphosate and diquat, in 10 l or kg.
        ("glyphosate", (5, 0, 5, 0), (3.6, 0, 3.6, 0), (None, None)),
        ("mixture", (30, 30, 0, 0), (0.911, 0.683, 0, 0), (None, None)),
        ("unassessed", (None, 0, 0, None), (2, 0, 0, 2), ("not_assessed", None)),
        ("spores", (1, 0, 0, 0), (None, 0, 0, 0), (None, "no_concentration")),
        ("unknown", (None,) * 4, (None,) * 4, ("unknown_product",) * 2),
        ("unitless", (None,) * 4, (None,) * 4, ("no_product_unit",) * 2),
        ("mismatched", (None, None, 0, 0), (None, None, 0, 0), ("unit_mismatch",) * 2),
        ("tablets", (None, 0, None, 0), (None, 0, None, 0), ("unit_mismatch",) * 2),
        ("no quantity", (None, 0, None, 0), (None, 0, None, 0), ("no_quantity",) * 2),
        ("clean", (0,) * 4, (0,) * 4, (None, None)),
    ],
)
def test_an_amount_is_worked_out_or_null_with_a_reason(built, case, loads, kilograms, reasons):
    columns = (
        "load, pfas_load, glyphosate_load, diquat_load, active_ingredient_kg, pfas_kg, glyphosate_kg, diquat_kg, "
        "no_load_reason, no_ingredient_reason"
    )
    assert values(built, f"SELECT {columns} FROM gold.pesticide_use WHERE cvr = '{case}'") == [
        loads + kilograms + reasons
    ]


def test_a_usual_dose_in_the_wrong_unit_is_relabelled_and_keeps_the_original(built):
    columns = "quantity, unit, product_kg, unit_check, calculated_unit, active_ingredient_kg"
    assert values(built, f"SELECT {columns} FROM gold.pesticide_use WHERE cvr = 'wrong' ORDER BY 1") == [
        (8, "kg", 8, "relabelled", "l", 0.8),
        (12, "kg", 12, "relabelled", "l", 1.2),
        (12.1, "kg", 12.1, "doubtful", None, None),
        (13, "kg", 13, "doubtful", None, None),
        (13.1, "kg", 13.1, "outlier", None, None),
    ]


def test_no_unit_is_repaired_on_fewer_than_three_rows_of_each_kind(built):
    sql = "SELECT DISTINCT unit_check, load FROM gold.pesticide_use WHERE cvr = 'few'"
    assert values(built, sql) == [("not_comparable", None)]


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("five products", (10, 0, 50, 50, 50, 5)),
        ("two crops", (40, 10, 20, 40, 40, 1)),
        ("one unknown", (10, 0, 20, None, 5, None)),
        ("no area", (None, 0, 20, 10, 10, None)),
        ("clean", (0, 0, 0, 0, 0, None)),
    ],
)
def test_a_company_counts_a_hectare_once_and_keeps_kilograms_from_litres(built, case, expected):
    columns = "treated_area_ha, product_kg, product_l, load, load_at_least, load_per_ha"
    assert values(built, f"SELECT {columns} FROM gold.company_pesticides WHERE cvr = '{case}'") == [expected]


def test_without_a_register_quantities_are_known_and_amounts_are_not(lake):
    put_journal(lake, [row("firm")])
    enrich(AMOUNTS, lake)
    columns = "product_l, load, load_at_least, pfas_kg, rows_after_deadline"
    assert values(lake, f"SELECT {columns} FROM gold.company_pesticides") == [(10, None, None, None, None)]


def test_the_real_register_gives_what_exact_arithmetic_gives(lake, tmp_path, real_data):
    """The file has real substances and concentrations but no loads, so those are made up."""
    real = json.loads((real_data / "pesticides" / "bmd_midler_2026-07-27.json").read_bytes())["midler"]
    listed_as_pfas = ("fludioxonil", "cyhalothrin", "oxathiapiprolin", "picolinafen", "pyroxsulam", "tefluthrin")
    register, journal, expected = [], [], {}
    for number, each in enumerate(each for each in real if "…" not in each["k"]):
        words, names = each["k"].split(" "), each["a"].split("; ")
        amounts, units = words[: len(names)], words[len(names) :]
        quantity, load = Decimal(number + 1) / 8, Decimal(number % 50 + 1) / 100
        register.append([each["n"], each["r"], each["a"], "", " ".join(amounts), " ".join(units), float(load)])
        journal.append(row("firm", 1.0, float(quantity), "kg" if "/kg" in units[0] else "l", each["r"]))
        kg = {
            n: quantity * Decimal(a.rstrip(";").replace(",", ".")) / 1000 for n, a in zip(names, amounts, strict=True)
        }
        total = sum(kg.values()) if units[0].startswith("g/") else None
        pfas = sum(amount for name, amount in kg.items() if name.endswith(listed_as_pfas))
        figures = (quantity * load, total, pfas, kg.get("glyphosat", 0))
        expected[each["r"]] = pytest.approx([figure and float(figure) for figure in figures], abs=1e-9)
    import_files(lake, "pesticide_products", workbook(tmp_path / "bmd.xlsx", register, [*HEADERS, "Samlet belastning"]))
    put_journal(lake, journal)
    enrich(only(use.MODEL), lake)
    found = values(
        lake, "SELECT product_id, load, active_ingredient_kg, pfas_kg, glyphosate_kg FROM gold.pesticide_use"
    )
    assert len(found) == 439
    assert {number: figures for number, *figures in found} == expected
