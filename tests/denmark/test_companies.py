"""The company register and annual reports, through the replica and from real files."""

import socket
from dataclasses import replace
from datetime import date

import pyarrow.compute as pc
import pytest

from landbruget.clients.http import HttpSession
from landbruget.demo import API_KEY
from landbruget.demo.service import Response
from landbruget.demo.sources.companies import CONTRACTOR, filings, register
from landbruget.demo.virk import LOGIN, PERSON, Reports
from landbruget.denmark import DENMARK
from landbruget.engine.clean import clean
from landbruget.engine.doctor import diagnose
from landbruget.engine.enrich import enrich
from landbruget.engine.fetch import fetch
from landbruget.engine.request import Request, opened
from landbruget.lake import bronze
from landbruget.lake.transaction import LakeTransaction
from landbruget.runtime.errors import FetchError, GateError, ReadError, RefusedError
from landbruget.schema.columns import Code
from landbruget.schema.feeds import Page
from landbruget.schema.results import Outcome
from landbruget.schema.tables import Table
from tests.support.companies import model
from tests.support.lakes import only, put, query, values
from tests.support.pipeline import demo_lake, failures, import_files, run
from tests.support.truth import assert_same_rows

SOURCE = DENMARK.source("companies")
SECRETS = {"username": API_KEY, "password": API_KEY}
INSPECTIONS = Table("silver.work_inspections", "Inspections.", (Code("p_number", doc="The unit."),), ("p_number",))
FIGURES = ("cvr", "filing_id", "revenue", "gross_profit", "profit", "equity", "assets")


def same(*names):
    return {name: name for name in names}


def farmed(folder, farms, settings=""):
    lake = demo_lake(folder, settings)
    put(lake, "silver.fields", farms.select(["cvr", "cvr_valid"]), partition="2025")
    return lake


@pytest.fixture
def no_pauses(monkeypatch):
    monkeypatch.setitem(HttpSession.__init__.__kwdefaults__, "backoff_seconds", 0)


@pytest.fixture(scope="module")
def fetched(tmp_path_factory, world, _replicas):
    """A lake that names the farms, the contractor's unit and a unit that does not exist."""
    lake = farmed(tmp_path_factory.mktemp("companies"), world.farms, "[sources.companies]\npage_size = 3")
    table = DENMARK.tables.get(INSPECTIONS.name, INSPECTIONS)
    put(lake, table, [{"p_number": world.layer("companies")["p_number"][-1].as_py()}, {"p_number": "1000000001"}])
    holder = replace(SOURCE, name="inspections", tables=(table,))
    dataset = replace(DENMARK, sources=(*DENMARK.sources, holder))
    reports = clean(SOURCE, lake, fetch(dataset, SOURCE, lake, Request(mirror=_replicas.url, secrets=SECRETS)).runs)
    assert [report.rejects for report in reports] == [{}] * len(SOURCE.tables)
    assert ["not in XBRL" in note for report in reports for note in report.notes] == [True]
    _replicas.reset()
    return lake


def test_firms_and_units_are_in_their_newest_state_and_flagged_by_legal_form(fetched, world):
    names = ("cvr", "name", "street", "industry_code", "legal_form_code", "is_personal", "advertising_protected")
    assert_same_rows(fetched, "silver.companies", world.once(register), same(*names))
    assert_same_rows(fetched, "silver.production_units", world.layer("companies"), same("p_number", *names))
    states = query(fetched, "SELECT DISTINCT status, ended_on, capital, industry_code_2 FROM silver.companies")
    assert {tuple(state.values()) for state in states} == {
        ("AKTIV", None, None, None),
        ("NORMAL", None, 125_000, None),
        ("OPHØRT", date(2025, 12, 31), None, None),
    }


def test_a_unit_resolves_to_its_owner_on_the_day(fetched, world):
    seller, buyer, *_, contractor = world.layer("companies").to_pylist()

    def owners(unit, day):
        where = f"p_number = '{unit['p_number']}' AND '{day}' BETWEEN owned_from AND coalesce(owned_to, '9999-01-01')"
        return [row["cvr"] for row in query(fetched, f"SELECT cvr FROM silver.production_unit_owners WHERE {where}")]

    assert (owners(buyer, "2022-06-30"), owners(buyer, "2022-07-01")) == ([seller["cvr"]], [buyer["cvr"]])
    assert owners(contractor, "2024-01-01") == [CONTRACTOR]


def test_owning_firms_are_looked_up_for_their_groups_and_get_no_figures(fetched, world):
    put(fetched, "gold.company_profiles", [{"cvr": CONTRACTOR, "year": year} for year in (2024, 2025)])
    enrich(only(model("gold.company_owners"), model("gold.company_groups")), fetched)
    *limited, _ = world.layer("companies").filter(~pc.field("is_personal"))["cvr"].to_pylist()
    heads = {row["name"]: row["cvr"] for row in query(fetched, "FROM silver.companies WHERE name LIKE '%Holding%'")}
    expected = {
        (cvr, year, heads[f"Demo Holding {place // 4 + 1}"])
        for place, cvr in enumerate(limited)
        for year in [(2024, 2025), (2024, 2025), (2025,), ()][place % 4]
    }
    assert set(values(fetched, "SELECT cvr, year, group_cvr FROM gold.company_groups WHERE level > 0")) == expected
    assert heads
    assert not {cvr for (cvr,) in values(fetched, "SELECT cvr FROM silver.company_employees")} & set(heads.values())


def test_the_newer_monthly_series_wins_and_a_band_is_no_count(fetched, world):
    employers = world.layer("companies").filter(pc.field("employees") > 0)
    for table, key in (("silver.company_employees", "cvr"), ("silver.production_unit_employees", "p_number")):
        for period in ("period = 'month' AND number_in_year = 9", "period = 'quarter' AND number_in_year = 3"):
            assert_same_rows(fetched, table, employers, same(key, "employees"), period)
        (years,) = query(fetched, f"SELECT count(employees) n, count(employees_band) b FROM {table} WHERE year = 2014")
        assert years == {"n": 0, "b": len(employers)}


def test_each_period_has_its_own_figures_from_its_newest_filing(fetched, world):
    filed = world.once(filings)
    assert_same_rows(fetched, "silver.company_filings", filed, same("filing_id", "cvr", "is_refiled"))
    assert_same_rows(fetched, "silver.annual_reports", filed.filter(filed["is_current"]), same(*FIGURES))
    kinds = query(fetched, "SELECT DISTINCT period_end, currency, reading FROM silver.annual_reports ORDER BY 1")
    assert [tuple(kind.values()) for kind in kinds] == [
        (date(2011, 12, 31), None, "It is not in XBRL."),
        (date(2025, 12, 31), "DKK", "read"),
    ]


def test_numbers_that_the_register_lacks_are_recorded_and_not_asked_again(fetched, world, replicas):
    lacking = world.farms.filter(world.farms["cvr_valid"])["cvr"][-1].as_py()
    unknown = query(fetched, "SELECT kind, number FROM silver.company_lookups WHERE NOT found ORDER BY 1")
    assert unknown == [{"kind": "cvr", "number": lacking}, {"kind": "p_number", "number": "1000000001"}]
    assert {report.outcome for report in run(fetched, "companies", replicas)} == {Outcome.SKIPPED}
    assert replicas.requests() == []


def test_no_login_and_no_owners_name_reaches_bronze_and_no_person_reaches_silver(fetched, replicas):
    pages = [
        page for each in bronze.runs(fetched, "companies") for name in each.page_names() for page in each.pack(name)
    ]
    with opened(DENMARK, SOURCE, fetched, Request(mirror=replicas.url, secrets=SECRETS)) as (_, parts):
        kept = repr([parts, [(page.request, page.body) for page in pages]])
    assert PERSON in kept
    assert not any(word in kept for word in (API_KEY, LOGIN[6:], f'"navn":"{PERSON}"', "ontaktoplysning"))
    assert not any(PERSON in repr(query(fetched, f"FROM {table.name}")) for table in SOURCE.tables)


@pytest.mark.usefixtures("no_pauses")
def test_doctor_passes_a_good_login_and_names_a_bad_one_without_showing_it(fetched, replicas):
    assert diagnose(DENMARK, SOURCE, fetched, Request(mirror=replicas.url, secrets=SECRETS)).findings == []
    wrong = {"username": "someone", "password": "æ@:/%41#word"}
    (finding,) = diagnose(DENMARK, SOURCE, fetched, Request(mirror=replicas.url, secrets=wrong)).findings
    assert "credentials set cvr" in finding
    assert "word" not in finding
    assert "https://distribution.virk.dk" in finding


def test_without_a_valid_cvr_the_source_is_skipped(tmp_path, world, replicas):
    lake = farmed(tmp_path, world.farms.filter(~pc.field("cvr_valid")))
    (report,) = run(lake, "companies", replicas)
    assert (report.outcome, "no valid CVR" in report.why) == (Outcome.SKIPPED, True)


def test_a_new_cvr_is_added_at_once_and_the_others_wait_for_their_turn(tmp_path, world, replicas, monkeypatch):
    filed = world.once(filings).filter(pc.field("is_current") & (pc.field("cvr") != CONTRACTOR))
    first, *others = filed.filter(pc.field("document").is_valid()).to_pylist()
    lake = farmed(tmp_path, world.farms.filter(pc.field("cvr") == first["cvr"]))
    # At first the register has only the report that is later refiled.
    replicas.drop_last("offentliggoerelser", len(world.once(filings)) - 2)
    run(lake, "companies", replicas)
    assert query(lake, "SELECT filing_id FROM silver.annual_reports WHERE assets > 0") == [
        {"filing_id": "urn:ofk:oid:2"}
    ]

    replicas.reset()
    put(lake, "silver.fields", world.farms.select(["cvr", "cvr_valid"]), partition="2025")
    replicas.fault("status", status=404, layer="regnskaber", times=1)
    (whole,) = lake.state().of("silver.companies")
    run(lake, "companies", replicas)
    assert len(replicas.requests(layer="regnskaber")) == len(others)
    farms = "SELECT cvr, _bronze_run FROM silver.companies WHERE name NOT LIKE '%Holding%' ORDER BY 1"
    firms = query(lake, farms)
    assert {firm["cvr"] for firm in firms} == set(world.layer("companies")["cvr"].to_pylist()) - {CONTRACTOR}
    earlier = f"SELECT cvr FROM silver.production_units WHERE _bronze_run = '{whole.bronze[0]}'"
    assert query(lake, earlier) == [{"cvr": first["cvr"]}]
    assert lake.state().of("silver.companies")[0].as_of == whole.as_of
    with monkeypatch.context() as upgraded:
        upgraded.setattr("landbruget.engine.clean.silver_fingerprint", lambda *_: "newer code")
        assert clean(SOURCE, lake)
    assert query(lake, farms) == firms
    assert len(query(lake, "FROM silver.annual_reports WHERE reading = 'The server did not send it.'")) == 1

    replicas.reset()
    run(lake, "companies", replicas, refresh=True)
    assert len(replicas.requests(layer="regnskaber")) == 2
    assert len(lake.state().of("silver.companies")[0].bronze) == 1
    assert_same_rows(lake, "silver.annual_reports", filed, same(*FIGURES))


def test_additions_do_not_make_an_extract_complete(tmp_path, world, replicas):
    lake = farmed(tmp_path, world.farms.filter(world.farms["cvr_valid"]).slice(0, 1))
    run(lake, "companies", replicas)
    put(lake, "silver.fields", world.farms.select(["cvr", "cvr_valid"]), partition="2025")
    (units,) = lake.state().of("silver.production_units")
    with LakeTransaction(lake) as transaction:
        transaction.accept(replace(units, complete=False))
        transaction.commit("an extract")
    run(lake, "companies", replicas)
    (added,) = lake.state().of("silver.production_units")
    assert (added.rows > units.rows, added.complete) == (True, False)


@pytest.mark.usefixtures("no_pauses")
def test_a_web_page_in_place_of_reports_fails_but_a_damaged_report_does_not(tmp_path, world, replicas):
    lake = farmed(tmp_path, world.farms)
    replicas.fault("html", layer="regnskaber")
    with pytest.raises(FetchError, match=r"reports: \d failed of \d: urn:ofk:oid:.*an HTML page") as caught:
        run(lake, "companies", replicas, will_retry=True)
    assert not isinstance(caught.value, RefusedError)
    replicas.reset()
    replicas.fault("error", layer="regnskaber")
    run(lake, "companies", replicas)
    assert {request["layer"] for request in replicas.requests()} == {"regnskaber"}
    (row,) = query(lake, "SELECT DISTINCT assets, reading FROM silver.annual_reports WHERE document_url <> ''")
    assert row["assets"] is None
    assert "damaged" in row["reading"]


def test_reports_that_nearly_all_cannot_be_read_are_not_published(lake):
    damaged = bronze.Run.start(lake, "companies")
    filed = "#cvrNummer=12345674&dokumentUrl=x&regnskab.regnskabsperiode.slutDato={}-12-31"
    damaged.add("a", *(Page(b"<other/>", filed.format(year), damaged.started, "xbrl") for year in range(2000, 2021)))
    damaged.finish(bronze.Manifest(True, "", ["a"], tables=["silver.annual_reports"]))
    with pytest.raises(GateError, match="most reports in XBRL can be read"):
        clean(SOURCE, lake, [damaged.id])


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))


@pytest.mark.parametrize(
    ("name", "text", "says"),
    [
        ("bomb.xml", f'<!DOCTYPE xbrl [<!ENTITY e0 "ha">{LAUGHS}]><xbrl>&e12;</xbrl>', "entity bomb"),
        ("other.xml", "<other/>", "other XML"),
        ("cut.json", '{"hits": {', "damaged at line 1"),
        ("other.json", "[]", "other JSON"),
        ("flat.json", '{"hits": {"hits": [{"_source": {"Vrvirksomhed": {"attributter": [1]}}}]}}', "another layout"),
    ],
)
def test_a_file_of_another_kind_is_refused_by_name(lake, tmp_path, name, text, says):
    (tmp_path / name).write_text(text)
    with pytest.raises(ReadError, match=f"{name}: .*{says}"):
        import_files(lake, "companies", tmp_path / name)


def test_a_report_that_always_fails_holds_up_nothing_in_any_run(tmp_path, world, replicas, monkeypatch):
    filed = world.once(filings).filter(pc.field("is_current") & (pc.field("cvr") != CONTRACTOR))
    bad, usual = filed["document"].drop_null()[0].as_py(), Reports.answer
    lake = farmed(tmp_path, world.farms)
    monkeypatch.setattr(
        Reports, "answer", lambda *ask: Response(b"", status=500) if ask[1].address.endswith(f"/{bad}") else usual(*ask)
    )
    for _ in range(2):
        reports = run(lake, "companies", replicas, refresh=True, attempts=1)
        assert [note for each in reports for note in each.notes if "XBRL" not in note] == [
            "1 row with a report that gave no figures: see `reading`"
        ]
    monkeypatch.undo()
    run(lake, "companies", replicas, refresh=True)
    assert_same_rows(lake, "silver.annual_reports", filed, same(*FIGURES))


@pytest.mark.usefixtures("no_pauses")
def test_a_register_without_https_fails_soon_and_names_the_setting(tmp_path, world, replicas):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        settings = f'[sources.companies]\npage_size = 1\nurl = "https://127.0.0.1:{unused.getsockname()[1]}"'
        with pytest.raises(FetchError, match=r"register: (?!companies: \d+ failed).*allow_unencrypted_login = true"):
            run(farmed(tmp_path, world.farms, settings), "companies", replicas, attempts=1)


def test_a_password_goes_over_http_only_by_consent(tmp_path, world, replicas):
    lake = farmed(tmp_path, world.farms, '[sources.companies]\nurl = "http://distribution.virk.dk"')
    replicas.clear_requests()
    assert "allow_unencrypted_login" in failures(run(lake, "companies", replicas))
    assert [request for request in replicas.requests() if "cvr-permanent" in request["address"]] == []
    lake.home.settings_file.write_text("[sources.companies]\nallow_unencrypted_login = true")
    run(lake, "companies", replicas, refresh=True)
    (page,) = {row["_bronze_run"] for row in query(lake, "FROM silver.companies")}
    first = bronze.Run(lake, page)
    assert first.get(first.manifest.pages[0]).request.startswith("http://distribution.virk.dk/")
