"""Support by firm, year and scheme, and the story of its largest recipients."""

import re
from collections import Counter
from datetime import date

import openpyxl
import pytest

from cli.story import story
from landbruget.engine.enrich import enrich
from landbruget.runtime.errors import GateError, LandbrugetError, UsageError
from tests.commands.calling import call
from tests.support.companies import broken, model, numbered, of
from tests.support.files import drop
from tests.support.lakes import new_lake, only, put, values
from tests.support.pipeline import import_files

MODELS = only(*map(model, ("gold.company_support", "gold.support_coverage", "gold.companies")))


@pytest.fixture(scope="module")
def paid(tmp_path_factory):
    lake = new_lake(tmp_path_factory.mktemp("support"))
    listed = numbered(
        of("listed", scheme="Basic payment scheme", amount_dkk=1000.0),
        of("listed", scheme="Ring til Test Testesen", amount_dkk=30.0),
        of("person", scheme="Basic payment scheme", amount_dkk=2000.0),
        of(None, scheme="Basic payment scheme", amount_dkk=7.0),
    )
    put(lake, "silver.cap_payments", listed, partition="2023")
    premiums = numbered(
        of("listed", year=2021, paid_on=date(2022, 10, 15), amount_dkk=100.0),
        of("listed", year=2021, paid_on=date(2022, 10, 16), amount_dkk=200.0),
        of("unlisted", year=2022, amount_dkk=400.0),
        of(None, year=2022, amount_dkk=5.0),
    )
    put(lake, "silver.slaughter_premiums", premiums)
    grants = numbered(
        of("listed", scheme="GUDP 2020", granted_dkk=900.0, amount_dkk=50.0),
        of("doubted", year=2023, scheme="Dyrevelfærd", amount_dkk=5000.0),
        of("doubted", year=2023, scheme="Dyrevelfærd", amount_dkk=6e8),
    )
    put(lake, "silver.project_grants", grants)
    firms = [of("listed", name="=Demo ApS", is_personal=False), of("person", name="Privatnavn", is_personal=True)]
    put(lake, "silver.companies", firms)
    enrich(MODELS, lake)
    return lake


def test_a_premium_counts_once_and_granted_stands_apart_from_paid(paid):
    columns = "cvr, year, scheme, granted_dkk, paid_dkk, paid_dkk_at_least, has_eu_list"
    assert values(paid, f"SELECT {columns} FROM gold.company_support ORDER BY ALL") == [
        ("doubted", 2023, "Dyrevelfærd", None, None, 5000, True),
        ("listed", 2022, "Slaughter premium", None, 100, 100, False),
        ("listed", 2023, "Basic payment scheme", None, 1000, 1000, True),
        ("listed", 2023, "Other EU measures", None, 30, 30, True),
        ("listed", None, "GUDP 2020", 900, 50, 50, False),
        ("person", 2023, "Basic payment scheme", None, 2000, 2000, True),
        ("unlisted", 2023, "Slaughter premium", None, 400, 400, True),
    ]
    assert values(paid, "SELECT COLUMNS('_dkk') FROM gold.support_coverage WHERE year = 2023 ORDER BY source") == [
        (3037, 3030, 0, 7, 0),
        (6e8 + 5000, 5000, 0, 0, 6e8),
        (605, 400, 205, 0, 0),
    ]


def test_a_payment_that_is_counted_twice_stops_gold(paid, tmp_path):
    with pytest.raises(GateError, match="paid_dkk_at_least adds up"):
        enrich(broken(tmp_path, "gold.company_support", " AND NOT is_in_eu_list", ""), paid)


def test_a_rejected_row_leaves_every_scheme_of_its_firm_unknown(lake):
    rows = ["99000015;MRDM;2019;10;Rente", "99000015;MREG;2019;5;Rente;stray", "99000023;MREG;2019;5;Rente"]
    drop(lake, {"aid.csv": "\n".join(["CVR;Støtteordning;Støtteår;Beløb;Bogføringstype", *rows])})
    enrich(MODELS, lake)
    assert values(lake, "SELECT paid_dkk, paid_dkk_at_least FROM gold.company_support WHERE scheme = 'MRDM'") == [
        (None, 10)
    ]


def test_the_workbook_has_titles_period_coverage_and_sources_and_no_person(paid, tmp_path):
    call(story, paid.home, "support", "-o", tmp_path / "a.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx")["support"]
    title, _, headers, *rest = sheet.values
    assert (title[0], headers[4]) == ("The ten largest recipients of farm support, 2023", "Paid (DKK)")
    assert [(row[0], row[1], row[4]) for row in rest[:3]] == [
        (1, "person", 2000),
        (2, "listed", 1030),
        (3, "unlisted", 400),
    ]
    assert (sheet["C5"].value, sheet["C5"].data_type) == ("=Demo ApS", "s")
    for words in (
        "16 October 2022 to 15 October 2023",
        "of which 7 went",
        "is unknown: 1,",
        "Source: Recipients of EU",
    ):
        assert words in repr(rest)
    assert "Privatnavn" not in repr(rest)
    with pytest.raises(UsageError, match="--overwrite"):
        call(story, paid.home, "support", "-o", tmp_path / "a.xlsx")


def test_a_story_without_its_data_says_so(paid, lake):
    earlier = call(story, paid.home, "support", "--year", 2022)
    assert "recipients of slaughter premiums, 2022" in earlier.stdout
    assert "Source: Slaughter premiums" in earlier.stderr
    assert "Recipients of EU" not in earlier.stderr
    with pytest.raises(UsageError, match="one of 2022, 2023"):
        call(story, paid.home, "support", "--year", 2001)
    with pytest.raises(LandbrugetError, match="has no figures"):
        call(story, lake.home, "support")


def test_the_real_ledgers_add_up_as_a_plain_reading_of_them_does(real_data, lake):
    def cells(source, file):
        import_files(lake, source, real_data / "subsidies" / file)
        return list(openpyxl.load_workbook(real_data / "subsidies" / file, read_only=True).active.values)[1:]

    expected = Counter()
    for _, _, cvr, *_, amount, day in cells("slaughter_premiums", "SLP_2019_2023_ubetalt.xlsx"):
        if cvr := re.sub(r"_x003(\d)_", r"\1", cvr or ""):
            expected[cvr, day.year + ((day.month, day.day) > (10, 15))] += amount
    enrich(MODELS, lake)
    found = values(lake, "SELECT cvr, year, paid_dkk FROM gold.company_support")
    assert {(cvr, year): amount for cvr, year, amount in found} == pytest.approx(expected, abs=0.005)
    assert values(lake, "SELECT round(sum(reported_dkk), 2) FROM gold.support_coverage") == [(1_151_013_161.04,)]


def test_support_and_nitrogen_are_ranked_where_they_are_whole(paid):
    accounts = numbered(
        of("listed", area_ha=100.0, used_kg_n=15_000.0),
        of("listed", area_ha=100.0, used_kg_n=15_000.0),
        of("person", area_ha=20.0, used_kg_n=4_000.0),
        of("doubted", area_ha=2.0, used_kg_n=900.0),
        of("unlisted", area_ha=0.0, used_kg_n=50.0),
    )
    put(paid, "silver.fertiliser_accounts", accounts, partition="2023")
    built = ("companies", "company_declarations", "company_profiles", "rankings", "ranking_lists")
    enrich(only(*(model(f"gold.{name}") for name in built)), paid)
    assert values(paid, "SELECT ranking, year, cvr, value FROM gold.rankings ORDER BY ranking, national_rank") == [
        ("nitrogen_kg_n_per_ha", 2023, "person", 200),
        ("nitrogen_kg_n_per_ha", 2023, "listed", 150),
        ("support_dkk", 2023, "person", 2000),
        ("support_dkk", 2023, "listed", 1030),
        ("support_dkk", 2023, "unlisted", 400),
    ]
    left_out = "SELECT firms_too_small, firms_unknown FROM gold.ranking_lists WHERE firms_ranked > 0 ORDER BY ranking"
    assert values(paid, left_out) == [(1, 1), (0, 1)]
