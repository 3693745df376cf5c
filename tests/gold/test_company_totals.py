"""Sums by firm of the sources that are sent as files. Each company is one case, and is called after it."""

import pytest

from landbruget.denmark import DENMARK
from landbruget.denmark.gold.companies.companies import NAMING_FIRMS
from landbruget.denmark.gold.companies.topics import TOPICS
from landbruget.engine.enrich import enrich
from landbruget.query.company import profiles
from tests.support.companies import model, models, numbered, of
from tests.support.lakes import new_lake, only, put, values
from tests.support.models import strip

PAID, CLAIM = "Betalingsudligning", "Fordringsudligning"
TARGETED = "Målrettede efterafgrøder"


def entries(cvr, *booked):
    return [
        of(cvr, year=year, journal_number=journal, entry_type=kind, amount_dkk=amount and float(amount))
        for year, journal, kind, amount in booked
    ]


def premium(cvr, year, amount=5000.0, animals=5, applicant=None):
    return of(cvr, year=year, amount_dkk=amount, animals=animals, applicant_id=applicant or cvr)


def account(cvr, used, area=100.0):
    return of(cvr, used_kg_n=used, area_ha=area)


UNPARTITIONED = {
    "de_minimis": [
        *entries(
            "rebooked", *((2023, "a", PAID, n) for n in (1000, 900)), *((2023, "a", CLAIM, n) for n in (-900, -100))
        ),
        *entries("paid before the ledger", (2023, "a", CLAIM, -70)),
        *entries("claim without a year", (2023, "a", PAID, 100), (None, "a", CLAIM, -30)),
        *entries("stray claim", (2023, "a", PAID, 100), (None, None, CLAIM, -5)),
        *entries("unread claim", (2023, "a", PAID, 100), (2023, "a", CLAIM, None), (2023, "b", PAID, 7)),
        *entries("unread payment", (2023, "a", PAID, 100), (2023, "a", PAID, None)),
        *entries("above the ceiling", (2023, "a", PAID, 11_236_400), (2023, "b", PAID, 7)),
    ],
    "slaughter_premiums": [
        *(premium(cvr, year) for cvr in ("gap", "unnamed in the gap") for year in (2021, 2023)),
        premium(None, 2022, applicant="unnamed in the gap"),
        premium("taken back", 2022),
        premium("taken back", 2022, -2000.0, 2),
        premium("lost comma", 2023, 498_485.0),
        premium("lost comma", 2023),
    ],
    "project_grants": [
        of("granted", amount_dkk=400.0, granted_dkk=900.0, lapsed_dkk=50.0),
        of("granted", year=2023, amount_dkk=10.0),
    ],
    "antibiotic_use": [
        of("lost comma", chr="000010", year=2023, month=month, species_code=15, animal_days=days, animal_doses=doses)
        for month, days, doses in ((1, 30_000.0, 2000.0), (2, 30_000.0, 200_000.0), (3, 30.0, 100.0))
    ],
}
OF_2023 = {
    "catch_crops": [
        of("catch crops", kind=TARGETED, area_ha=10.0, converted_area_ha=10.0),
        of("catch crops", kind="Tidlig såning af visse vinterafgrøder", area_ha=4.0, converted_area_ha=2.0),
        of("catch crops", precision_area_ha=11.0, converted_area_ha=1.0),
        of("catch crops", area_ha=3.0),
        of("lost comma", kind=TARGETED, area_ha=1430.0, converted_area_ha=1430.0),
        of("lost comma", kind=TARGETED, area_ha=2.0, converted_area_ha=2.0),
        of("small farm", kind=TARGETED, area_ha=250.0, converted_area_ha=250.0),
    ],
    "fertiliser_accounts": [
        account("lost comma", 1_700_000.0),
        *[account("listed twice", 17_000.0)] * 2,
        account("two accounts", 17_000.0),
        account("two accounts", 15_000.0),
    ],
    "area_subsidies": [
        of("lost comma", area_ha=1.43, grundbet_eligible_ha=143.0),
        of("lost comma", area_ha=2.0, grundbet_eligible_ha=2.0),
        of("organic only", area_ha=2.0, biooeabasis_eligible_ha=2.0),
    ],
    "field_plans": [
        *[of("listed twice", field_number="1-0", area_ha=2.0, quota_kg_n=300.0)] * 2,
        of("lost comma", field_number="1-0", area_ha=2.0, quota_kg_n=30_000.0),
    ],
    "organic_commitments": [strip(0, 100, area_ha=1.0, measure=name, **of("listed twice")) for name in "ab"],
    "fields": [of("small farm", field_id="1", crop_code=1, declared_area_ha=2.5)],
    "livestock_snapshots": [
        of("gap", chr="000020", species_code=12, animals=40),
        of("lost comma", chr="000010", species_code=15, animals=1000),
    ],
}


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    lake = new_lake(tmp_path_factory.mktemp("totals"))
    for tables, partition in ((UNPARTITIONED, ""), (OF_2023, "2023")):
        for name, rows in tables.items():
            put(lake, f"silver.{name}", numbered(*rows), partition=partition)
    enrich(only(*models("companies"), model("gold.herd_sizes"), model("gold.antibiotics")), lake)
    return lake


def figures(lake, cvr, columns, year=2023):
    return values(lake, f"SELECT {columns} FROM gold.company_profiles WHERE cvr = '{cvr}' AND year = {year}")


@pytest.mark.parametrize(
    ("case", "figure", "total", "at_least"),
    [
        ("rebooked", "de_minimis_paid_dkk", 900, 900),
        ("paid before the ledger", "de_minimis_paid_dkk", None, 0),
        ("paid before the ledger", "de_minimis_net_dkk", -70, -70),
        ("claim without a year", "de_minimis_paid_dkk", 70, 70),
        ("stray claim", "de_minimis_paid_dkk", None, 100),
        ("unread claim", "de_minimis_paid_dkk", None, 7),
        ("unread payment", "de_minimis_paid_dkk", None, 100),
        ("above the ceiling", "de_minimis_paid_dkk", None, 7),
        ("lost comma", "slaughter_premium_dkk", None, 5000),
        ("lost comma", "catch_crop_ha", None, 2),
        ("small farm", "catch_crop_ha", None, 0),
        ("catch crops", "catch_crop_declared_ha", 17, 17),
        ("catch crops", "catch_crop_ha", 10, 10),
        ("catch crops", "catch_crop_converted_ha", 13, 13),
        ("lost comma", "nitrogen_used_kg_n", None, 0),
        ("listed twice", "nitrogen_used_kg_n", 17_000, 17_000),
        ("listed twice", "manure_kg_n", None, None),
        ("two accounts", "nitrogen_used_kg_n", None, 15_000),
        ("lost comma", "basic_payment_ha", None, 2),
        ("organic only", "basic_payment_ha", 0, 0),
        ("organic only", "biooeabasis_eligible_ha", 2, 2),
        ("listed twice", "planned_quota_kg_n", 300, 300),
        ("lost comma", "planned_quota_kg_n", None, 0),
        ("listed twice", "organic_commitment_ha", 1, 1),
        ("lost comma", "pig_animal_doses", None, 2100),
    ],
)
def test_a_total_is_net_and_holds_no_impossible_row(lake, case, figure, total, at_least):
    assert figures(lake, case, f"{figure}, {figure}_at_least") == [(total, at_least)]


def test_a_premium_that_is_taken_back_is_netted(lake):
    assert figures(lake, "taken back", "slaughter_premium_dkk, slaughter_premium_animals", 2022) == [(3000, 3)]


def test_each_doubtful_row_is_listed_with_its_reason_and_unranked(lake):
    listed = "SELECT source[8:], doubt_reason, stated FROM gold.doubtful_rows WHERE cvr = 'lost comma' ORDER BY 1"
    assert values(lake, listed) == [
        ("antibiotic_use", "doses_far_above_animals", 200_000),
        ("area_subsidies", "area_far_above_field", 143),
        ("catch_crops", "area_above_any_field", 1430),
        ("fertiliser_accounts", "nitrogen_far_above_usual", 1_700_000),
        ("field_plans", "nitrogen_far_above_usual", 30_000),
        ("slaughter_premiums", "amount_far_above_usual", 498_485),
    ]
    left_out = "SELECT firms_ranked, firms_doubtful FROM gold.ranking_lists WHERE ranking = 'pig_animal_doses'"
    assert values(lake, f"{left_out} AND year = 2023") == [(0, 1)]


def test_none_is_zero_only_where_the_source_shows_it(lake):
    assert figures(lake, "gap", "slaughter_premium_dkk", 2022) == [(0,)]
    assert figures(lake, "unnamed in the gap", "slaughter_premium_dkk", 2022) == []
    animals = "livestock_sites, cattle_animals, pig_animals"
    assert figures(lake, "gap", animals) == [(1, 40, 0)]
    assert figures(lake, "catch crops", f"{animals}, animals_period") == [(0, 0, 0, "2023-06-01")]
    assert figures(lake, "gap", animals, 2021) == [(None, None, None)]


def facts(lake, cvr, **options):
    (found,) = profiles(lake, cvr, **options)
    return {fact.label: fact for fact in found.facts}


def test_granted_and_paid_are_named_apart(lake):
    assert {label: fact.value for label, fact in facts(lake, "granted").items() if "grants" in label} == {
        "Project grants paid": 10,
        "Other project grants granted": 900,
        "Other project grants lapsed": 50,
        "Other project grants paid": 400,
    }
    assert facts(lake, "stray claim")["Balance of other de minimis entries"].value == -5


def test_a_figure_says_what_it_leaves_out(lake):
    assert facts(lake, "taken back")["Slaughter premiums paid"].share_without_cvr == pytest.approx(1 / 3, abs=1e-6)
    assert facts(lake, "lost comma")["Declared as catch crops"].note == (
        "Leaves out 1 doubtful row: one field is over 1,000 ha."
    )


def test_every_source_that_names_firms_is_in_the_profile():
    def sources(tables):
        return {source.name for table in tables for source in DENMARK.origins(table)}

    assert sources(NAMING_FIRMS) <= sources(table for topic in TOPICS for table in topic.sources + topic.otherwise)
