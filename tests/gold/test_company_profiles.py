"""Companies, profiles, rankings and the `company` command, on one worked example."""

import csv
import json
import shutil
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, date, datetime

import pytest

from cli.company import company
from landbruget.denmark import DENMARK
from landbruget.engine.enrich import enrich
from landbruget.lake.gates import GatesFailed
from landbruget.lake.history import VersionHistory
from landbruget.lake.lake import Lake
from landbruget.lake.transaction import LakeTransaction
from landbruget.query import company as profile
from landbruget.query.company import profiles
from landbruget.query.sql import scratch_connection
from landbruget.query.trace import Lineage
from landbruget.runtime.errors import LandbrugetError, UsageError
from landbruget.runtime.home import Home
from landbruget.schema.results import Outcome
from tests.commands.calling import call
from tests.support.companies import broken, model, models, numbered, of
from tests.support.lakes import new_lake, only, put, values

LIMITED, SOLE, TWIN, UNLISTED, FOREIGN = "12345674", "99000031", "99000201", "99000732", "10000009"
COMPANIES = only(*models("companies"), model("gold.company_environment"))
SILVER = {
    "companies": [
        of(LIMITED, name="=Gård ApS", is_personal=False, advertising_protected=True, municipality_code="0791")
        | {"street": "Markvej", "house_number": "7", "postcode": "8800", "municipality": "VIBORG"},
        of(SOLE, name="Navn Navnesen", street="Hjemvej", is_personal=True, municipality_code="0791")
        | {"advertising_protected": False},
        of(TWIN, name="Uden Form", municipality_code="0851", advertising_protected=False),
        of(FOREIGN, name="Euro A/S", is_personal=False),
    ],
    "annual_reports": [
        of(LIMITED, period_start="2023-07-01", period_end="2024-06-30", currency="DKK", profit=500.0),
        of(LIMITED, period_start="2023-01-01", period_end="2023-06-30", currency="DKK", profit=-7),
        of(LIMITED, period_start="2022-02-01", period_end="2023-01-31", currency="DKK", profit=99),
        of(FOREIGN, period_start="2024-01-01", period_end="2024-12-31", currency="EUR", profit=900),
    ],
    "company_employees": [
        of(LIMITED, year=2023, period="year", number_in_year=1, employees=8),
        of(LIMITED, year=2023, period="month", number_in_year=12, employees=9),
        of(LIMITED, year=2024, period="quarter", number_in_year=2, employees=10),
        of(LIMITED, year=2024, period="month", number_in_year=5, employees=11),
        of(SOLE, year=2024, period="year", number_in_year=1, employees_band="ANTAL_2_4"),
    ],
    "worker_injuries": numbered(
        of(LIMITED, year=2023, injuries=6, injuries_min=6, injuries_max=6),
        of(LIMITED, year=2024, injuries=5, injuries_min=5, injuries_max=5),
        of(SOLE, year=2024, injuries_min=1, injuries_max=4),
        of(None, year=2024, pooled=True, injuries=300, injuries_min=300, injuries_max=300),
    ),
    "work_permits": numbered(
        of(LIMITED, year=2024, nationality="A", permits=6, permits_min=6, permits_max=6),
        of(LIMITED, year=2024, nationality="B", permits_min=1, permits_max=4),
    ),
    "production_unit_owners": numbered(
        of(SOLE, p_number="1", owned_from="2000-01-01", owned_to="2024-06-01"),
        of(LIMITED, p_number="1", owned_from="2024-06-01"),
    ),
    "work_inspections": numbered(
        {"p_number": "1", "decided_on": "2024-03-01", "decision": "påbud", "decisions": 2},
        {"p_number": "1", "decided_on": "2024-06-01", "decision": "strakspåbud", "decisions": 3},
        {"p_number": "2", "decided_on": "2024-08-01", "decision": "påbud", "decisions": 1},
    ),
    "slaughter_premiums": numbered(
        of(LIMITED, year=2024, amount_dkk=1000.0),
        of(LIMITED, year=2024, amount_dkk=200),
        of(LIMITED, year=2023, amount_dkk=50),
        of(SOLE, year=2024, amount_dkk=1, no_marketing=True),
        {"cvr": "99000001", "cvr_valid": False, "year": 2024, "amount_dkk": 5},
    ),
    "de_minimis": numbered(
        of(LIMITED, year=2024, entry_type="Betalingsudligning", amount_dkk=100.0),
        of(LIMITED, year=2024, entry_type="Fordringsudligning", amount_dkk=-30),
    ),
    "project_grants": numbered(of(LIMITED, year=2024, amount_dkk=10.0), of(LIMITED, amount_dkk=4000)),
    "environmental_sites": [
        of(LIMITED, site_url="a"),
        of(None, site_url="b", chr="000010"),
        of(SOLE, site_url="c"),
        of(None, site_url="d", chr="000020"),
    ],
    "environmental_site_pages": [{"site_url": "a"}, {"site_url": "b"}, {"site_url": "d"}],
    "environmental_records": numbered(
        *({"site_url": "a", "kind": "inspection", "record_url": n} for n in "123"),
        {"site_url": "d", "kind": "enforcement"},
    ),
    "environmental_record_pages": [of(FOREIGN, record_url="3")],
}


def field(cvr, number, hectares, place="0791", crop=11, organic=False):
    areas = {"area_m2": hectares * 1e4, "organic_m2": hectares * 1e4 * organic, "is_organic": organic}
    where = {"municipality_code": place, "municipality_name": f"Town {place}"}
    return of(cvr, field_id=f"{cvr}/{number}", crop_code=crop, crop_name=f"Crop {crop}", **areas, **where)


FIELDS = [
    field(LIMITED, 1, 20),
    field(LIMITED, 2, 30, "0851", organic=True),
    field(LIMITED, 3, 10, "0851", crop=216),
    field(SOLE, 1, 5, organic=True),
    field(TWIN, 1, 60),
    field(UNLISTED, 1, 10),
    field(None, 1, 1000),
]


def piece(number, bfe, area_m2, share):
    return of(LIMITED, field_id=f"{LIMITED}/{number}", bfe=bfe, area_m2=area_m2, share_of_field=share)


def backdate(lake, table, day):
    with LakeTransaction(lake) as transaction:
        transaction.state = transaction.state.updated(
            replace(version, as_of=datetime(*day, tzinfo=UTC)) for version in transaction.state.of(table)
        )
        transaction.commit("test")


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    lake = new_lake(tmp_path_factory.mktemp("companies"))
    for name, rows in SILVER.items():
        put(lake, f"silver.{name}", rows)
    for table in ("silver.fields", "gold.field_environment"):
        put(lake, table, FIELDS, partition="2024")
        put(lake, table, FIELDS[:1], partition="2023", complete=False)
    pieces = [piece(1, 1, 199_900.0, 0.9995), piece(1, 2, 100, 0.0005), piece(2, 1, 1e5, 0.3), piece(2, 3, 2e5, 0.7)]
    put(lake, "gold.field_properties", pieces, partition="2024")
    harvests = {f"{LIMITED}/1": 140.0, f"{LIMITED}/2": 240, f"{LIMITED}/3": 400}
    estimates = [
        {**each, "is_cereal": each["crop_code"] == 11, "production_t": harvests.get(each["field_id"]), "straw_t": 1.0}
        for each in FIELDS
    ]
    put(lake, "gold.field_production", estimates, partition="2024")
    sprayed = [
        of(
            LIMITED, treated_area_ha=30.0, product_l=2.0, load=60.0, load_at_least=60.0, load_per_ha=2.0, pfas_load=15.0
        ),
        of(SOLE, treated_area_ha=5, load_at_least=3, diquat_kg=0.000002),
    ]
    put(lake, "gold.company_pesticides", sprayed, partition="2023")
    herds = [of(LIMITED, year=2024, chr="000010", species_code=code, animals=code * 10) for code in (12, 15, 31)]
    put(lake, "gold.herd_sizes", [{**each, "basis": "snapshot", "species": "Høns"} for each in herds])
    put(lake, "gold.livestock_sites", [of(LIMITED, chr="000010"), of(TWIN, chr="000020")])
    backdate(lake, "silver.worker_injuries", (2025, 2, 3))
    enrich(COMPANIES, lake)
    return lake


def figures(lake, cvr, columns, year=2024):
    (row,) = values(lake, f"SELECT {columns} FROM gold.company_profiles WHERE cvr = '{cvr}' AND year = {year}")
    return row


def test_every_valid_number_is_a_company_and_only_impersonal_forms_are_named(lake):
    assert set(values(lake, "SELECT cvr, name, address, advertising_protected FROM gold.companies")) == {
        (LIMITED, "=Gård ApS", "Markvej 7, 8800", True),
        (SOLE, None, None, True),
        (TWIN, None, None, False),
        (UNLISTED, None, None, None),
        (FOREIGN, "Euro A/S", None, None),
    }


def test_a_farm_across_two_municipalities_is_one_company(lake):
    assert figures(lake, LIMITED, "area_ha, fields, municipalities, land_municipality_code") == (60, 3, 2, "0851")
    crops = f"SELECT crop, crop_area_ha, production_t FROM gold.company_crops WHERE cvr = '{LIMITED}' AND year = 2024"
    assert sorted(values(lake, crops)) == [("11", 50, 380), ("216", 10, 400)]


def test_many_rows_on_several_sides_multiply_nothing(lake):
    columns = "area_ha, slaughter_premium_dkk, de_minimis_paid_dkk, de_minimis_net_dkk, project_grants_dkk"
    assert figures(lake, LIMITED, columns) == (60, 1200, 70, 70, 10)
    assert figures(lake, LIMITED, "livestock_sites, cattle_animals, pig_animals") == (1, 120, 150)


def test_properties_count_once_and_slivers_not_at_all(lake):
    assert figures(lake, LIMITED, "properties") == (2,)


def test_cereals_leave_out_straw_and_silage_and_are_unknown_without_a_yield(lake):
    assert figures(lake, LIMITED, "cereals_t") == (380,)
    assert figures(lake, SOLE, "cereals_t") == (None,)


def test_a_plan_year_and_a_financial_year_count_where_they_end(lake):
    assert figures(lake, LIMITED, "pesticide_load, pesticide_pfas_load_per_ha, profit") == (60, 0.5, 500)
    assert figures(lake, LIMITED, "pesticide_load, profit", 2023) == (None, -7)


def test_one_series_of_employment_stands_for_a_year(lake):
    assert figures(lake, LIMITED, "employees, employees_period", 2023) == (8, "2023")
    assert figures(lake, LIMITED, "employees, employees_period") == (10, "quarter 2 of 2024")


def test_withheld_counts_stay_ranges(lake):
    assert figures(lake, SOLE, "injuries, injuries_min, injuries_max, employees, employees_max") == (
        None,
        1,
        4,
        None,
        4,
    )
    assert figures(lake, LIMITED, "work_permits, work_permits_min, work_permits_max") == (None, 7, 10)


def test_a_decision_goes_to_the_firm_that_owned_the_workplace_that_day(lake):
    assert figures(lake, SOLE, "work_decisions, immediate_orders") == (2, 0)
    assert figures(lake, LIMITED, "work_decisions, immediate_orders") == (3, 3)


def test_supervised_sites_join_on_cvr_or_else_chr_and_an_unread_page_is_unknown(lake):
    records = (
        "SELECT cvr, supervised_sites, environmental_inspections, project_grants_so_far_dkk FROM gold.company_records"
    )
    assert sorted(values(lake, records)) == [(LIMITED, 2, 2, 4000), (SOLE, 1, None, None), (TWIN, 1, None, None)]


def test_enforcement_at_a_site_is_not_put_on_whoever_keeps_its_animals_now(lake):
    columns = "environmental_enforcements, environmental_enforcements_at_least"
    assert values(lake, f"SELECT {columns} FROM gold.company_records WHERE cvr = '{TWIN}'") == [(None, 0)]


def ranked(lake, ranking, columns, year=2024):
    rows = values(lake, f"SELECT cvr, {columns} FROM gold.rankings WHERE ranking = '{ranking}' AND year = {year}")
    return {cvr: tuple(rest) for cvr, *rest in rows}


def listed(lake, ranking, columns, year=2024):
    (row,) = values(lake, f"SELECT {columns} FROM gold.ranking_lists WHERE ranking = '{ranking}' AND year = {year}")
    return row


def test_equal_values_share_a_rank(lake):
    assert ranked(lake, "area_ha", "national_rank, national_ties, national_firms") == {
        LIMITED: (1, 1, 4),
        TWIN: (1, 1, 4),
        UNLISTED: (3, 0, 4),
        SOLE: (4, 0, 4),
    }


def test_municipal_ranks_are_among_the_firms_registered_there(lake):
    assert ranked(lake, "area_ha", "municipality_code, municipal_rank, municipal_ties, municipal_firms") == {
        LIMITED: ("0791", 1, 0, 2),
        SOLE: ("0791", 2, 0, 2),
        TWIN: ("0851", 1, 0, 1),
        UNLISTED: (None, None, None, None),
    }
    assert listed(lake, "area_ha", "firms_without_municipality, incomplete_sources") == (1, "silver.fields")


def test_injuries_are_ranked_year_by_year_without_ranges_or_pools(lake):
    assert ranked(lake, "injuries", "value, period, unit, advertising_protected") == {
        LIMITED: (5, "2024", "injuries", True)
    }
    assert listed(lake, "injuries", "firms_ranked, firms_not_comparable") == (1, 1)


def test_other_currencies_small_farms_and_partly_known_loads_are_not_compared(lake):
    assert ranked(lake, "profit", "period") == {LIMITED: ("2023-07-01 to 2024-06-30",)}
    assert ranked(lake, "organic_percent", "value") == {LIMITED: (50,)}
    assert listed(lake, "organic_percent", "firms_at_most_zero, firms_not_comparable") == (1, 2)
    assert ranked(lake, "pesticide_load_per_ha", "value, unit, period") == {
        LIMITED: (2, "B/ha", "2023-08-01 to 2024-07-31")
    }


def test_a_list_that_cannot_be_made_says_why(lake):
    assert listed(lake, "pig_animals_sent", "absence") == (
        "No firm has this figure for 2024. It needs silver.svineflytning.",
    )
    assert listed(lake, "profit", "absence", 2023) == ("No firm has a value above zero that can be compared.",)


@pytest.mark.parametrize(
    ("name", "old", "new", "gate"),
    [
        ("gold.companies", "WHEN NOT entry.is_personal", "WHEN true", "no person is named"),
        ("gold.company_workers", "FROM attributed", "FROM attributed, range(2)", "work_decisions adds up"),
        (
            "gold.company_profiles",
            "UNION SELECT cvr, year FROM gold.company_w",
            "UNION ALL SELECT cvr, year FROM gold.company_w",
            "area_ha adds up",
        ),
    ],
)
def test_a_broken_model_stops_the_publish(lake, tmp_path, name, old, new, gate):
    with pytest.raises(GatesFailed, match=gate):
        enrich(broken(tmp_path, name, old, new), lake)


def test_one_source_is_enough_for_profiles_and_none_leaves_gold_waiting(tmp_path):
    lake = new_lake(tmp_path)
    assert {report.outcome for report in enrich(COMPANIES, lake)} == {Outcome.WAITING}
    put(lake, "silver.slaughter_premiums", SILVER["slaughter_premiums"])
    enrich(COMPANIES, lake)
    assert figures(lake, LIMITED, "slaughter_premium_dkk, area_ha, injuries") == (1200, None, None)
    assert "(no entry from the register)" in call(company, lake.home, LIMITED).stdout


def test_a_profile_is_traced_to_that_firms_rows_of_that_year_only(lake):
    with scratch_connection(lake) as con:
        history = VersionHistory.read(con)
        lineage = Lineage(con, DENMARK, lake, history, history.latest)
        lineage.start(DENMARK.tables["gold.company_profiles"], [LIMITED, "2024"])
        used = {table: [row.key for row in rows] for table, rows in lineage.follow().items()}
    assert used["silver.slaughter_premiums"] == ["f,000", "f,001"]
    assert used["silver.worker_injuries"] == ["f,001"]
    assert used["silver.work_inspections"] == ["001"]
    assert used["silver.annual_reports"] == [f"{LIMITED},2024-06-30"]
    assert used["silver.companies"] == [LIMITED]
    assert used["gold.field_environment"] == [f"2024,{LIMITED}/{number}" for number in (1, 2, 3)]


def facts(lake, cvr, **options):
    (found,) = profiles(lake, cvr, **options)
    return {fact.label: fact for fact in found.facts}


def test_each_figure_has_the_date_of_its_own_source(lake):
    found = facts(lake, LIMITED)
    assert found["Reported injuries"].source_date == date(2025, 2, 3)
    assert found["Farmed area"].source_date == lake.state().of("silver.fields")[-1].as_of.date()
    assert (found["Farmed area"].is_extract, facts(lake, LIMITED, year=2023)["Farmed area"].is_extract) == (False, True)


def test_the_first_in_an_extract_is_not_called_the_first_in_the_country(lake):
    assert facts(lake, LIMITED, year=2023)["Farmed area"].national_rank is None
    marked = "SELECT DISTINCT year, ranking FROM gold.rankings WHERE field_map_is_extract ORDER BY ALL"
    assert values(lake, marked) == [(2023, "area_ha"), (2023, "fields")]


def test_a_fetch_that_gold_has_not_taken_in_does_not_date_its_figures(lake, tmp_path):
    shutil.copytree(lake.home.path, tmp_path / "copy")
    later = Lake(Home(tmp_path / "copy"))
    put(later, "silver.worker_injuries", SILVER["worker_injuries"][:1])
    assert facts(later, LIMITED)["Reported injuries"].source_date == date(2025, 2, 3)


def test_all_firms_at_once_give_the_same_as_each_alone(lake, monkeypatch):
    monkeypatch.setattr(profile, "FIRMS_AT_A_TIME", 3)
    together = {each.company["cvr"]: each for each in profiles(lake, all_years=True)}
    assert list(together) == sorted([LIMITED, SOLE, TWIN, UNLISTED, FOREIGN])
    assert [together[cvr] for cvr in (LIMITED, TWIN)] == [
        each for cvr in (LIMITED, TWIN) for each in profiles(lake, cvr, all_years=True)
    ]


def lines(result):
    return [" ".join(line.split()) for line in result.stdout.splitlines()]


def test_the_profile_reads_as_figures_under_their_period_and_source(lake):
    shown = lines(call(company, lake.home, "DK", "12", "34", "56", "74"))
    assert shown[0] == f"=Gård ApS, CVR {LIMITED}"
    assert any(line.startswith("Protected against advertising") for line in shown)
    assert shown[shown.index("2024. From worker_injuries, fetched 2025-02-03.") + 1] == (
        "Reported injuries 5 injuries (no. 1 of 1)"
    )
    assert {
        "(25% of the source's rows have no valid CVR, and count for no firm.)",
        "Farmed area 60 ha (joint no. 1 of 4)",
        "Crop 11: harvest 380 t",
        "Høns: animals 310 head",
        "Work permits 7 to 10 permits",
        "Environmental inspections 2 records",
    } <= set(shown)
    assert any(line.startswith("2024-03-01 to 2024-08-01, a part year.") for line in shown)


def test_a_person_is_not_named_and_a_partly_known_total_is_a_lower_bound(lake):
    shown = lines(call(company, lake.home, SOLE))
    assert {"Pesticide load at least 3 B", "Diquat 0.000002 kg", "Fields 1 field (joint no. 2 of 4)"} <= set(shown)
    assert "Navnesen" not in str(shown)
    assert "Hjemvej" not in str(shown)


def test_a_year_shows_that_year_only_as_json_or_as_csv_that_no_spreadsheet_runs(lake):
    rows = json.loads(call(company, lake.home, LIMITED, "--year", 2023, "--format", "json").stdout)
    assert {(row["year"], row["advertising_protected"]) for row in rows} == {(2023, True)}
    assert {row["figure"]: row["value"] for row in rows}.items() >= {"injuries": 6, "profit": -7}.items()
    (row,) = csv.DictReader(call(company, lake.home, FOREIGN, "--format", "csv").stdout.splitlines())
    assert (row["value"], row["unit"], row["period"]) == ("900.0", "EUR", "2024-01-01 to 2024-12-31")
    assert ",'=Gård ApS," in call(company, lake.home, LIMITED, "--format", "csv").stdout


def test_a_year_without_figures_names_the_years_that_have_some(lake):
    assert "in 2010. It has figures for 2023, 2024." in call(company, lake.home, LIMITED, "--year", 2010).stderr


def test_a_firm_is_found_by_words_of_its_name_unless_that_is_withheld(lake):
    found = json.loads(call(company, lake.home, "aps", "GÅRD", "--format", "json").stdout)
    assert [(firm["cvr"], firm["advertising_protected"]) for firm in found] == [(LIMITED, True)]
    with pytest.raises(LandbrugetError, match="No firm in this lake has that in its name"):
        call(company, lake.home, "Navnesen")


@pytest.mark.parametrize("typed", ["12345675", "1234567", "DK 1234567"])
def test_an_invalid_number_is_a_wrong_call(lake, typed):
    with pytest.raises(UsageError, match="Expected a CVR number of eight digits"):
        call(company, lake.home, typed)


@pytest.mark.parametrize("typed", ["0101019996", "010101-9996", "010101 9996", "101019996"])
def test_what_may_be_a_cpr_number_is_not_repeated(lake, typed):
    with pytest.raises(UsageError) as refusal:
        call(company, lake.home, *typed.split())
    assert "9996" not in str(refusal.value)


def test_a_valid_number_that_no_source_names_is_said_to_be_unknown(lake):
    with pytest.raises(LandbrugetError, match="25313763 is a valid CVR number, but no source"):
        call(company, lake.home, "25313763")


def test_the_command_imports_nothing_heavy(lake):
    script = (
        "import sys; from cli.main import application; application()(sys.argv[1:], standalone_mode=False); "
        "assert not {'prefect', 'pandas', 'numba', 'shapely'} & sys.modules.keys()"
    )
    environment = {"LANDBRUGET_HOME": str(lake.home.path)}
    subprocess.run([sys.executable, "-c", script, "company", LIMITED], env=environment, check=True, capture_output=True)
