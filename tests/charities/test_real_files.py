"""Real returns and responses. The expected values were read from the files by other means."""

import zipfile
from datetime import date

import httpx
import pytest

from landbruget.charities import CHARITIES, collection
from landbruget.charities.eins import Entry
from landbruget.charities.evaluations import store
from landbruget.charities.lists import read_list
from landbruget.engine.clean import clean
from landbruget.engine.import_files import store_files
from landbruget.lake.lake import Lake
from landbruget.runtime.errors import ReadError
from landbruget.runtime.home import Home
from tests.support.lakes import query

IRS = CHARITIES.source("irs990")
COLUMNS = (
    "ein, period_end::VARCHAR, form, schema_version, revenue_usd, expenses_usd, program_expenses_usd, assets_usd, "
    "liabilities_usd, net_assets_usd, board_size"
)
FILINGS = """
    113705864 2021-12-31 990 2021v4.0 327310 304110 304110 23200 0 23200 3
    142007220 2015-12-31 990 2015v2.1 17046930 12461149 10716533 11552064 285437 11266627 10
    201585919 2014-12-31 990 2014v5.0 1726766 1464282 1223015 866826 0 866826 5
    237036033 2015-09-30 990 2014v5.0 228081 178808 - 2628782 7578 2621204 6
    311520982 2015-12-31 990PF 2015v2.1 682297426 688329126 - 62735923 0 62735923 -
    320602660 2020-12-31 990PF 2020v4.1 39442 62908 - 587895 0 587895 -
    521465729 2023-05-31 990 2022v5.0 436971 399870 214618 706032 47761 658271 13
    851348032 2023-05-31 990EZ 2022v5.0 2470 4736 0 9874 - 9874 -
    854196083 2022-06-30 990PF 2021v4.2 67425 61128 - 7789 1661 6128 -
    871046551 2022-12-31 990PF 2022v5.0 0 0 - 0 0 0 -
    941156365 2015-08-31 990 2014v6.0 6035405120 5050927315 4427038915 36213882456 5780402229 30433480227 38"""


def load(lake, *paths):
    return clean(IRS, lake, [store_files(IRS, lake, paths)])


def rows(lake, sql):
    return [tuple(row.values()) for row in query(lake, sql)]


@pytest.fixture(scope="module")
def folder(real_data):
    return real_data / "charities"


@pytest.fixture(scope="module")
def real(folder, tmp_path_factory):
    """A lake of all the returns, and of ProPublica's recorded responses, played back with no socket."""

    def recorded(request):
        return httpx.Response(200, content=(folder / "propublica" / request.url.path.rpartition("/")[2]).read_bytes())

    lake = Lake(Home(tmp_path_factory.mktemp("real")), "charities")
    lake.home.path.joinpath("settings.charities.toml").write_text('[sources.propublica]\nurl = "http://127.0.0.1/v2"')
    reports = load(lake, folder / "irs990")
    collection.enrol(lake, [Entry(path.stem) for path in folder.glob("propublica/[0-9]*.json")])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(httpx.HTTPTransport, "handle_request", lambda _, request: recorded(request))
        collection.crawl(lake, "propublica")
    collection.process(lake, as_of=date(2026, 1, 1))
    return lake, reports


def test_every_return_gives_its_values_and_an_absent_element_is_null(real):
    found = rows(real[0], f"SELECT {COLUMNS} FROM silver.filings ORDER BY ein")
    assert [" ".join("-" if value is None else str(value) for value in row) for row in found] == [
        line.strip() for line in FILINGS.strip().splitlines()
    ]


def test_a_990_t_is_skipped_and_the_account_says_so(real):
    assert "1 row with a form that is skipped, such as 990-T" in real[1][0].notes


def test_grants_add_up(real):
    sql = "SELECT ein, kind, count(*), sum(cash_usd)::BIGINT FROM silver.grants WHERE kind <> 'foreign individuals'"
    assert rows(real[0], f"{sql} GROUP BY ALL ORDER BY ALL") == [
        ("311520982", "foundation", 1, 662647955),
        ("320602660", "foundation", 7, 42700),
        ("521465729", "domestic", 1, 10000),
        ("854196083", "foundation", 5, 39935),
        ("941156365", "domestic", 52, 21258200),
        ("941156365", "foreign", 43, 5696815),
    ]


def test_flags_are_read_in_each_spelling_and_long_names_whole(real):
    flags = dict(rows(real[0], "SELECT ein, [is_audited, is_amended] FROM silver.filings"))
    assert [flags[ein] for ein in ("142007220", "941156365", "113705864")] == [[True, False]] * 2 + [[False, True]]
    ((name, website),) = rows(real[0], "SELECT name, website FROM silver.filings WHERE ein = '311520982'")
    assert (name, website) == ("JOHNSON & JOHNSON PATIENT ASSISTANCE FOUNDATION INC", None)


@pytest.mark.parametrize("table", ["filings", "filing_totals"])
def test_the_return_and_propublica_agree_with_the_published_figures(real, table):
    columns = "revenue_usd, expenses_usd, assets_usd, liabilities_usd, net_assets_usd, contributions_usd"
    found = rows(real[0], f"SELECT {columns} FROM silver.{table} WHERE ein = '142007220' AND period_end = '2015-12-31'")
    assert found == [(17046930, 12461149, 11552064, 285437, 11266627, 16882164)]


def test_every_total_that_is_read_from_propublica_exists_in_each_form(real):
    sql = "SELECT form, bool_and(COLUMNS('_usd') IS NOT NULL) FROM silver.filing_totals GROUP BY 1 ORDER BY 1"
    with real[0].connect() as con:
        assert con.execute(sql).fetchall() == [(form, *[True] * 6) for form in ("990", "990EZ", "990PF")]


def test_an_ein_that_lost_its_leading_zero_is_still_the_charity(real):
    sql = "SELECT count(*), min(month(period_end)) FROM silver.filing_totals WHERE ein = '043091431'"
    assert rows(real[0], sql) == [(13, 6)]


def test_a_foundation_whose_filing_requirement_is_zero_keeps_its_filings(real):
    assert rows(real[0], "SELECT count(*) FROM silver.filing_totals WHERE ein = '743183459'") == [(10,)]


def test_a_placeholder_is_no_organisation(real):
    assert rows(real[0], "SELECT ein FROM silver.propublica_answers WHERE outcome <> 'found'") == [("999999999",)]
    assert rows(real[0], "SELECT count(*) FROM silver.organisations") == [(13,)]


def test_a_return_of_2015_lends_no_amount_to_the_totals_of_2022(real):
    charities = store.load(real[0])
    facts = charities.pop("142007220").draft.facts
    assert (facts["revenue"].value, facts["revenue"].period) == (44530761, "2022-12-31")
    assert not {"program_expenses", "program_ratio"} & facts.keys()
    assert (facts["board_size"].value, facts["board_size"].period) == (10, "2015-12-31")
    assert {charity.state for charity in charities.values()} == {"not_started"}


def test_an_amended_return_wins_in_any_order_and_an_archive_is_read(folder, tmp_path):
    first = next(folder.glob("irs990/201585919*"))
    amended = first.read_bytes().replace(b"<ReturnTs>2015", b"<ReturnTs>2016").replace(b">1726766<", b">5<")
    with zipfile.ZipFile(tmp_path / "batch.zip", "w") as archive:
        archive.writestr("2016/1_public.xml", amended)
    lake = Lake(Home(tmp_path / "home"), "charities")
    load(lake, tmp_path / "batch.zip")
    load(lake, first)
    assert rows(lake, "SELECT revenue_usd, source_url FROM silver.filings") == [(5, "file:1_public.xml")]


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (
            lambda body: body.replace(b'returnVersion="2014v5.0"', b'returnVersion="2012v2.1"'),
            "schema of 2013 or later",
        ),
        (lambda body: body[: len(body) // 2], "broken at line"),
        (lambda _: b"<html/>", "other XML"),
    ],
)
def test_a_file_that_is_no_readable_return_is_refused_by_name(folder, tmp_path, spoil, said):
    (path := tmp_path / "odd.xml").write_bytes(spoil(next(folder.glob("irs990/201585919*")).read_bytes()))
    with pytest.raises(ReadError, match=rf"odd\.xml: .*{said}"):
        load(Lake(Home(tmp_path / "home"), "charities"), path)


def test_the_pilot_list_is_read_whole(folder):
    entries = read_list((folder / "pilot_charities.txt").read_bytes(), "pilot")
    assert len(entries) == 165, "one more line is a rule of equals signs"
    assert entries[0] == Entry("954453134", "Islamic Relief USA", "https://irusa.org")
    assert next(entry for entry in entries if entry.ein == "530196605").hidden
