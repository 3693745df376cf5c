"""Legal owners, groups and their totals, from the register's documents to every way out of the lake."""

import csv
import json
from datetime import date

import openpyxl
import pytest

from cli.company import company
from cli.story import story
from cli.trace import trace
from landbruget.demo.farms import valid_cvrs
from landbruget.engine.enrich import enrich
from landbruget.runtime.errors import GateError
from tests.commands.calling import call
from tests.support.companies import broken, model
from tests.support.lakes import new_lake, only, put, values
from tests.support.pipeline import import_files

NAMES = ("gold.companies", "gold.company_owners", "gold.company_groups", "gold.group_profiles", "gold.rankings")
MODELS = only(*map(model, NAMES))
HEAD, FARM, BOUGHT, HALF, TRADER, OF_TRADER, RING_1, RING_2, UNKNOWN = map(str, valid_cvrs(9))
SECRET = "Hemmelig Hansen"


def owner(cvr, *shares, role="EJERREGISTER", votes=None):
    """Each share is a value, a first day and a last day."""

    def attribute(kind, dated):
        return {
            "type": kind,
            "vaerdier": [{"vaerdi": v, "periode": {"gyldigFra": a, "gyldigTil": b}} for v, a, b in dated],
        }

    attributes = [attribute("EJERANDEL_PROCENT", shares), attribute("EJERANDEL_STEMMERET_PROCENT", votes or shares)]
    who = {"enhedstype": "VIRKSOMHED" if cvr else "PERSON", "forretningsnoegle": cvr and int(cvr)}
    named = {"hovedtype": "REGISTER", "organisationsNavn": [{"navn": role}]}
    return {
        "deltager": who | {"enhedsNummer": 4000000077, "navne": [{"navn": SECRET}]},
        "organisationer": [named | {"medlemsData": [{"attributter": attributes}]}],
    }


def always(share):
    return share, "2015-01-01", None


OWNERS = {
    HEAD: [owner(None, always("1.0")), owner(None, always("0.2372"), role="Reelle ejere")],
    FARM: [owner(HEAD, always("0.33"), votes=[always("0.6667")]), owner(FARM, always("0.1"))],
    BOUGHT: [owner(FARM, ("1.0", "2024-06-02", None), ("0.05", "2020-01-01", "2024-06-01"))],
    HALF: [owner(HEAD, always("0.5")), owner(None, always("0.5"))],
    TRADER: [],
    OF_TRADER: [owner(TRADER, always("1.0"))],
    RING_1: [owner(RING_2, always("0.9"))],
    RING_2: [owner(RING_1, always("0.9"))],
    UNKNOWN: [owner(HEAD, always("most"))],
}


def profile(cvr, year, hectares, **figures):
    known = {"area_ha": hectares, "fields": 1, **figures}
    return {"cvr": cvr, "year": year, **known, **{f"{name}_at_least": value for name, value in known.items()}}


@pytest.fixture(scope="module")
def owned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("owned")
    lake = new_lake(folder)
    firms = [
        {
            "cvrNummer": int(cvr),
            "reklamebeskyttet": False,
            "navne": [{"navn": SECRET if cvr == TRADER else f"Firma {cvr}"}],
            "virksomhedsform": [{"virksomhedsformkode": 10 if cvr == TRADER else 80}],
            "deltagerRelation": relations,
        }
        for cvr, relations in OWNERS.items()
    ]
    hits = [{"_source": {"Vrvirksomhed": firm}} for firm in firms]
    (folder / "firms.json").write_text(json.dumps({"hits": {"total": len(hits), "hits": hits}}))
    import_files(lake, "companies", folder / "firms.json", complete=True)
    profiles = [
        profile(FARM, 2024, 100.0, pig_animals=5, pesticide_load=2.0),
        profile(BOUGHT, 2024, 30.0),
        profile(FARM, 2025, 110.0, pig_animals=7, pesticide_load=3.0),
        profile(BOUGHT, 2025, 40.0, pig_animals=1),
        profile(HALF, 2025, 900.0),
        profile(UNKNOWN, 2025, 8.0),
    ]
    put(lake, "gold.company_profiles", profiles)
    paid = {"source": "s", "scheme": "s", "paid_dkk": 10.0, "paid_dkk_at_least": 10.0}
    years = [{"year": year, "period": str(year), "has_eu_list": year == 2025} for year in (2024, 2025)]
    put(lake, "gold.company_support", [{"cvr": c, **paid, **year} for c in (HEAD, FARM, BOUGHT) for year in years])
    enrich(MODELS, lake)
    return lake


def test_shares_are_bands_with_periods_and_persons_are_only_counted(owned):
    columns = "cvr, owner_cvr, owned_to, capital_band, votes_band, has_majority"
    assert values(owned, f"SELECT {columns} FROM gold.company_owners ORDER BY cvr, period_number") == [
        (FARM, HEAD, None, "33-49.99%", "66.67-89.99%", True),
        (BOUGHT, FARM, date(2024, 6, 1), "5-9.99%", "5-9.99%", False),
        (BOUGHT, FARM, None, "100%", "100%", True),
        (HALF, HEAD, None, "50-66.66%", "50-66.66%", None),
        (RING_1, RING_2, None, "90-99.99%", "90-99.99%", True),
        (RING_2, RING_1, None, "90-99.99%", "90-99.99%", True),
    ]
    counts = {cvr: rest for cvr, *rest in values(owned, "SELECT cvr, COLUMNS('_owners') FROM gold.companies")}
    assert [counts[cvr] for cvr in (HEAD, HALF, TRADER, OF_TRADER, UNKNOWN)] == [
        [1, 1],
        [2, 1],
        [0, 0],
        [1, 1],
        [None, None],
    ]


def test_a_group_is_that_of_1_june_and_needs_a_sure_majority(owned):
    assert values(owned, "SELECT year, cvr, group_cvr, level FROM gold.company_groups ORDER BY ALL") == [
        (2024, HEAD, HEAD, 0),
        (2024, FARM, HEAD, 1),
        (2025, HEAD, HEAD, 0),
        (2025, FARM, HEAD, 1),
        (2025, BOUGHT, HEAD, 2),
    ]


def test_a_groups_total_is_null_where_one_firms_part_is_unknown(owned):
    columns = "firms, area_ha, pig_animals, cattle_animals, COLUMNS('^(pesticide_load|support_dkk)')"
    assert values(owned, f"SELECT {columns} FROM gold.group_profiles ORDER BY year") == [
        (2, 100, 5, None, 2, 2, None, 20),
        (3, 150, 8, None, None, 3, 30, 30),
    ]


def test_land_that_is_counted_twice_stops_gold(owned, tmp_path):
    with pytest.raises(GateError, match="area_ha_at_least adds up"):
        enrich(broken(tmp_path, "gold.group_profiles", "sum(COLUMNS", "sum(2 * COLUMNS"), owned)


def test_the_story_places_a_group_among_single_firms(owned, tmp_path):
    call(story, owned.home, "groups", "-o", tmp_path / "a.xlsx")
    title, _, headers, first, *notes = openpyxl.load_workbook(tmp_path / "a.xlsx")["groups"].values
    assert (title[0][-4:], headers[3]) == ("2025", "Farmed area (ha)")
    assert first == (1, HEAD, f"Firma {HEAD}", 150, "whole", 2, 2, "no")
    assert "150 ha of the 1,058 ha" in repr(notes)
    assert "unknown farm 8 ha" in repr(notes)


def test_company_shows_owners_as_bands_and_the_group_and_the_years_side_by_side(owned):
    shown = " ".join(call(company, owned.home, BOUGHT).stdout.split())
    for words in (
        f"Firma {FARM}, CVR {FARM}: votes 100 %",
        "2020-01-01 to 2024-06-01",
        f"The group of Firma {HEAD}, CVR {HEAD} on 1 June 2025",
        "Farmed area 150 ha",
        "Pesticide load at least 3",
        "Farmed area (ha) 30 40",
    ):
        assert words in shown
    rows = csv.DictReader(call(company, owned.home, BOUGHT, "--year", 2023, "--format", "csv").stdout.splitlines())
    assert [(row["value"], row["at_least"], row["at_most"]) for row in rows] == [("", "5.0", "9.99")] * 2
    rows = csv.DictReader(call(company, owned.home, BOUGHT, "--all-years", "--format", "csv").stdout.splitlines())
    assert [row["year"] for row in rows if row["figure"] == "area_ha"] == ["2025", "2024"]


def test_no_table_or_saved_original_identifies_a_person_or_holds_a_beneficial_owner(owned, tmp_path):
    traced = call(trace, owned.home, "gold.group_profiles", HEAD, 2025, "--save", tmp_path / "saved")
    assert "is not saved" in traced.stderr
    assert not (tmp_path / "saved").exists()
    held = repr([values(owned, f"FROM {name}") for name in NAMES])
    assert not any(word in held for word in (SECRET, "4000000077", "23.72"))
    held = repr(values(owned, f"FROM silver.companies WHERE cvr <> '{TRADER}'"))
    assert not any(word in held for word in (SECRET, "4000000077", "0.2372"))


def test_the_real_document_has_one_owning_firm_and_one_person(real_data, lake):
    import_files(lake, "companies", real_data / "cvr" / "virksomhed_25052943.json")
    enrich(MODELS, lake)
    columns = "owner_cvr, owner_name, owned_from, owned_to, capital_band, votes_band"
    assert values(lake, f"SELECT {columns} FROM gold.company_owners") == [
        ("32067174", None, date(2014, 5, 1), None, "66.67-89.99%", "66.67-89.99%")
    ]
    assert values(lake, "SELECT legal_owners, personal_owners FROM gold.companies") == [(2, 1)]
