"""Plan year 2021 runs from 1 August 2021 to 31 July 2022. No field map is loaded."""

from datetime import date

import pytest

from landbruget.denmark.gold.pesticides import companies, compliance, use
from landbruget.engine.enrich import enrich
from tests.support.lakes import new_lake, only, put, values
from tests.support.pesticides import no_use, product, put_journal, row

GONE = {"status": "Produkt afmeldt"}
BANNED = {**GONE, "use_deadline": date(2021, 7, 31)}
CASES = {
    # The product, the journal row, and the verdict.
    "deadline the day before": (BANNED, {}, "after_deadline"),
    "deadline on the first day": ({**GONE, "use_deadline": date(2021, 8, 1)}, {}, "deadline_inside_year"),
    "deadline a day short": ({**GONE, "use_deadline": date(2022, 7, 30)}, {}, "deadline_inside_year"),
    "deadline on the last day": ({**GONE, "use_deadline": date(2022, 7, 31)}, {}, "no_breach_found"),
    "withdrawn years later": ({**GONE, "use_deadline": date(2025, 1, 1)}, {}, "no_breach_found"),
    "expired years later": ({**GONE, "expires_on": date(2025, 1, 1)}, {}, "no_breach_found"),
    "expired with no deadline": ({**GONE, "expires_on": date(2010, 1, 1)}, {}, "withdrawn_without_date"),
    "withdrawn some time": (GONE, {}, "withdrawn_without_date"),
    "a new status": ({"status": "Under behandling"}, {}, "withdrawn_without_date"),
    "approved": ({"approved_on": date(2021, 8, 1)}, {}, "no_breach_found"),
    "renewed": ({"approved_on": date(2035, 1, 1)}, {}, "approved_later"),
    "a huge dose": ({}, {"quantity": 1e6}, "no_breach_found"),
    "approved today": ({**BANNED, "status": "Produktet er lovligt"}, {}, "register_contradicts_itself"),
    "approved again": ({**BANNED, "approved_on": date(2021, 9, 1)}, {}, "register_contradicts_itself"),
    "none of it": (BANNED, {"quantity": 0.0}, "use_not_certain"),
    "a correction": (BANNED, {"quantity": -5.0}, "use_not_certain"),
    "says both": (BANNED, {"no_pesticides": True}, "use_not_certain"),
    "old number": ({**BANNED, "name": "NEW-name"}, {}, "possible_wrong_number"),
    "trade name": ({**BANNED, "name": "Alias"}, {}, "possible_wrong_number"),
    "mistyped number": (BANNED, {"product_name": "New name"}, "possible_wrong_number"),
    "namesake banned too": ({**BANNED, "name": "Old name"}, {}, "after_deadline"),
    "unknown": ({}, {"product_id": "9-9"}, "unknown_product"),
    "no number": ({}, {"product_id": None}, "unknown_product"),
}
NAMESAKES = [
    product("new", name="New name", other_names="Other; Alias"),
    product("newer", name="New name"),
    product("old", name="Old name", **BANNED),
]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    lake = new_lake(tmp_path_factory.mktemp("compliance"))
    put(lake, "silver.pesticide_products", [*NAMESAKES, *(product(case, **each[0]) for case, each in CASES.items())])
    put_journal(lake, [no_use("clean"), *(row(case, product=case, **each[1]) for case, each in CASES.items())])
    put_journal(lake, [row("earlier", product="deadline the day before")], 2020)
    enrich(only(use.MODEL, compliance.MODEL, companies.MODEL), lake)
    return lake


def test_each_row_is_judged_by_the_dates_then_in_force(built):
    assert dict(values(built, "SELECT cvr, coalesce(reason, outcome) FROM gold.pesticide_compliance")) == {
        **{case: verdict for case, (*_, verdict) in CASES.items()},
        "clean": "no_use",
        "earlier": "no_breach_found",
    }


def test_the_product_that_may_have_been_meant_is_named(built):
    sql = "SELECT outcome, possible_product_id FROM gold.pesticide_compliance WHERE cvr = 'old number'"
    assert values(built, sql) == [("cannot_tell", "new")]


def test_doubt_is_never_counted_against_a_company(built):
    accused = values(built, "SELECT cvr FROM gold.company_pesticides WHERE rows_after_deadline > 0 ORDER BY 1")
    assert accused == [("deadline the day before",), ("namesake banned too",)]
