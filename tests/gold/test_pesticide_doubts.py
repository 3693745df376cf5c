"""Journal rows that cannot be true. Each company is one case, and is called after it."""

from dataclasses import replace

import pytest

from landbruget.denmark.gold.pesticides import companies, coverage, use
from landbruget.engine.enrich import enrich
from landbruget.runtime.errors import GateError
from tests.support.companies import models
from tests.support.lakes import new_lake, only, put, values
from tests.support.pesticides import MODELS, PESTICIDES, product, put_fields, put_journal, row

FIELDS, DOSE = "area_far_above_fields", "dose_far_above_usual"
BARLEY = [(14.3, False)]
# The journal's rows, the fields of its map year, and the reason for each row.
CASES = {
    "lost comma": ([(1430, 1430), (20, 20, "l", "1-1", 1)], [*BARLEY, (20, False, 1)], [FIELDS, None]),
    "lost comma on an estate": ([(143, 143)], [(1.43, False), (3000, False, 1)], [FIELDS]),
    "fifty times": ([(715, 715)], [*BARLEY, (3000, False, 1)], [FIELDS]),
    "square metres": ([(143_000, 14.3)], BARLEY, [FIELDS]),
    "other crop, vast": ([(900, 900, "l", "1-1", 1)], BARLEY, [FIELDS]),
    "three times": ([(43, 43)], BARLEY, [None]),
    "other crop code": ([(12, 12)], [(0.3, False), (200, False, 1)], [None]),
    "really large": ([(12_000, 12_000)], [(12_000, False)], [None]),
    "hundredfold dose": ([(14.3, 1430)], BARLEY, [DOSE]),
    "area too small": ([(0.143, 14.3)], BARLEY, [DOSE]),
    "no area": ([(None, 1430)], BARLEY, [DOSE]),
    "tenfold dose": ([(14.3, 143)], BARLEY, [None]),
    "spot spraying": ([(14.3, 0.3)], BARLEY, [None]),
    "millilitres": ([(14.3, 0.0143)], BARLEY, ["dose_far_below_usual"]),
    "no map": ([(700, 700)], [], [None]),
    "no map, vast": ([(143_000, 143_000)], [], ["area_above_any_farm"]),
    "no map, thin": ([(1430, 14.3)], [], ["dose_far_below_usual"]),
    "no map, own rows": ([(14.3, 14.3), (1430, 1430, "l", "rare")], [], [None, "area_far_above_other_rows"]),
    "only user": ([(10, 300, "l", "lone")], [(10, False)], [None]),
    "only user, high": ([(10, 3000, "l", "lone high")], [(10, False)], ["dose_high_and_unconfirmed"]),
    "one of two": ([(10, 10, "l", "pair")], [(10, False)], [None]),
    "other of two": ([(10, 1000, "l", "pair")], [(10, False)], [DOSE]),
    "banned": ([(1430, 1430, "l", "banned")], BARLEY, [FIELDS]),
    "only last year": ([(1430, 1430)], [], [FIELDS]),
    "grown since last year": ([(300, 300)], [], [None]),
    **{f"orchard {n}": ([(10, 400, "l", "1-1", 528)], [(10, False, 528)], [None]) for n in range(3)},
    **{f"usual {n}": ([(10, 10)], [(10, False)], [None]) for n in range(5)},
    "tiny": ([(0.2, 2)], [(0.2, False)], [None]),
}
JOURNAL = [
    row(case, area and float(area), float(quantity), *rest)
    for case, (rows, *_) in CASES.items()
    for area, quantity, *rest in rows
]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    lake = new_lake(tmp_path_factory.mktemp("doubts"))
    put_journal(lake, JOURNAL)
    banned = product("banned", load_total=2.0, use_deadline="2010-01-01", status="Produkt udgået")
    put(lake, "silver.pesticide_products", [product("1-1", load_total=2.0), banned])
    put_fields(lake, {case: fields for case, (_, fields, _) in CASES.items()})
    put_fields(lake, {"only last year": BARLEY, "grown since last year": [(4, False), (90, False, 1)]}, 2021)
    enrich(only(*MODELS, *models("companies")), lake)
    return lake


def test_a_row_is_doubtful_only_if_it_is_tens_of_times_off(built):
    found = values(built, "SELECT cvr, list(doubt_reason ORDER BY row_id) FROM gold.pesticide_use GROUP BY cvr")
    assert dict(found) == {case: reasons for case, (*_, reasons) in CASES.items()}


def test_it_is_counted_apart_and_in_no_total_bound_or_rate(built):
    columns = """product_l, product_l_at_least, load, load_at_least, load_per_ha, treated_area_ha,
        treated_area_ha_at_least, doubtful_rows, doubtful_l, doubt_reasons"""
    assert values(built, f"SELECT {columns} FROM gold.company_pesticides WHERE cvr = 'lost comma'") == [
        (None, 20, None, 40, None, None, 20, 1, 1430, FIELDS)
    ]
    assert values(built, "SELECT year, stated, unit FROM gold.doubtful_rows WHERE cvr = 'hundredfold dose'") == [
        (2022, 100, "l/ha")
    ]


def test_it_reaches_no_field_and_is_no_lead(built):
    fields = "SELECT status, estimated_load_at_least FROM gold.field_pesticides WHERE cvr = 'hundredfold dose'"
    assert values(built, fields) == [("not_allocated", None)]
    assert values(built, "SELECT outcome, reason FROM gold.pesticide_compliance WHERE cvr = 'banned'") == [
        ("cannot_tell", "doubtful")
    ]


def test_reported_is_sound_and_doubtful(built):
    reasons = [reason for *_, each in CASES.values() for reason in each]
    doubtful = [each["quantity"] for each, reason in zip(JOURNAL, reasons, strict=True) if reason]
    assert values(built, "SELECT reported_l, doubtful_l, doubtful_rows FROM gold.pesticide_coverage") == [
        pytest.approx((sum(each["quantity"] for each in JOURNAL), sum(doubtful), len(doubtful)))
    ]


def test_a_list_counts_the_doubtful_the_unknown_and_the_small_that_it_leaves_out(built):
    listed = "ranking = 'pesticide_load_per_ha' AND year = 2022"
    doubted = {case for case, (*_, reasons) in CASES.items() if any(reasons)}
    unknown_product = {"only user", "one of two"}
    ranked = {cvr for (cvr,) in values(built, f"SELECT cvr FROM gold.rankings WHERE {listed}")}
    assert ranked == set(CASES) - doubted - unknown_product - {"tiny"}
    columns = "title, firms_doubtful, firms_unknown, firms_too_small, firms_not_comparable"
    assert values(built, f"SELECT {columns} FROM gold.ranking_lists WHERE {listed}") == [
        ("Pesticide load per treated hectare (at least 5 ha treated)", len(doubted), 2, 1, len(doubted) + 3)
    ]


def test_an_extract_of_the_map_makes_only_a_clear_slip_doubtful(lake):
    put_journal(lake, [row("more fields elsewhere", 120.0, 120.0), row("lost comma", 143.0, 143.0)])
    put_fields(lake, {"more fields elsewhere": [(2, False)], "lost comma": [(1.43, False)]}, complete=False)
    enrich(only(use.MODEL), lake)
    assert values(lake, "SELECT cvr, compared_with FROM gold.pesticide_use WHERE doubt_reason NOTNULL") == [
        ("lost comma", 1.43)
    ]


def test_a_map_that_comes_later_corrects_the_totals(lake):
    put_journal(lake, [row("firm", 1430.0, 1430.0)])
    enrich(PESTICIDES, lake)
    assert values(lake, "SELECT product_l, doubtful_rows FROM gold.company_pesticides") == [(1430, 0)]
    put_fields(lake, {"firm": BARLEY})
    enrich(PESTICIDES, lake)
    assert values(lake, "SELECT product_l, product_l_at_least, doubtful_rows FROM gold.company_pesticides") == [
        (None, 0, 1)
    ]


@pytest.mark.parametrize(
    ("module", "broken", "gate"),
    [
        (use, "SELECT * REPLACE (quantity AS product_l) FROM ({})", "a doubtful row has no amount"),
        (companies, "SELECT * REPLACE (0 AS doubtful_l) FROM ({})", "sound and doubtful add up"),
        (coverage, "SELECT * REPLACE (0 AS doubtful_l) FROM ({})", "sound and doubtful add up"),
    ],
)
def test_a_model_that_loses_or_counts_a_doubtful_row_stops_the_publish(built, tmp_path, module, broken, gate):
    (tmp_path / "broken.sql").write_text(broken.format(module.MODEL.sql_file.read_text()))
    with pytest.raises(GateError, match=gate):
        enrich(only(replace(module.MODEL, sql_file=tmp_path / "broken.sql")), built)
