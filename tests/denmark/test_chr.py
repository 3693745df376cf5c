"""The livestock register and VetStat through their replicas, against the rows that the generator made."""

from datetime import UTC, date, datetime, timedelta

import pyarrow.compute as pc
import pytest

from landbruget.clients.http import HttpSession
from landbruget.demo import API_KEY, chr_answers, livestock
from landbruget.demo.credentials import FVST_USER
from landbruget.demo.farms import CPR_SHAPED
from landbruget.demo.fvst import MessageError, tag, today
from landbruget.denmark import DENMARK, fvst
from landbruget.denmark.fvst.client import Client
from landbruget.denmark.gold.livestock import herd_sizes
from landbruget.denmark.sources.chr.asks import Ask
from landbruget.denmark.sources.chr.calls import Calls
from landbruget.engine.clean import clean
from landbruget.engine.enrich import enrich
from landbruget.runtime.errors import FetchError
from landbruget.schema.feeds import Page
from landbruget.schema.results import Outcome
from tests.support.fvst import login, no_waiting, stored  # noqa: F401
from tests.support.lakes import only, query
from tests.support.pipeline import demo_lake, run
from tests.support.truth import assert_same_rows

HISTORIES = ("herds", "herd_sizes", "herd_holders", "livestock_sites", "veterinary_events")


@pytest.fixture(scope="module")
def loaded(tmp_path_factory, _replicas):
    lake = demo_lake(tmp_path_factory.mktemp("chr"))
    reports = run(lake, "chr", _replicas)
    _replicas.reset()
    assert [report.subject for report in reports if report.notes or report.rejects] == ["silver.herds"]
    said = " ".join(note for report in reports for note in report.notes)
    assert '"DEMO Ingen data fundet" (1)' in said
    return lake


@pytest.fixture
def lake(tmp_path):
    return demo_lake(tmp_path)


def values(lake, sql):
    return sorted(tuple(row.values()) for row in query(lake, sql))


def same(*names):
    return {name: name for name in names}


def padded(truth, *names):
    for name in names:
        text = pc.utf8_lpad(truth[name].cast("string"), 6, "0")
        truth = truth.set_column(truth.column_names.index(name), name, text)
    return truth


def test_herds_are_the_generated_ones_with_their_stated_totals(loaded, world):
    columns = same("chr", "herd_number", "species_code", "species", "usage_code", "animals")
    assert_same_rows(loaded, "silver.herds", padded(world.layer("chr"), "chr"), columns)
    assert values(loaded, "SELECT DISTINCT created_on FROM silver.herds") == [(date(2001, 3, 1),)]
    assert values(loaded, "SELECT usage_code FROM silver.herds WHERE is_organic GROUP BY 1") == [(13,)]
    assert values(loaded, "SELECT usage_code FROM silver.species_usages WHERE species_code = 0") == [(66,)]


def test_sizes_add_up_to_the_total_without_counting_it_again(loaded, world):
    herds = [herd for herd in world.layer("chr").to_pylist() if herd["animals"]]
    summed = values(loaded, "SELECT herd_number, species_code, sum(animals) FROM silver.herd_sizes GROUP BY ALL")
    assert summed == sorted((herd["herd_number"], herd["species_code"], herd["animals"]) for herd in herds)


@pytest.mark.parametrize(("role", "farm"), [("owner", "farm"), ("keeper", "keeper_farm")])
def test_owners_and_keepers_are_known_by_cvr(loaded, world, role, farm):
    herds = world.layer("chr")
    truth = herds.append_column("cvr", world.farms["cvr"].take(herds[farm]))
    assert_same_rows(
        loaded, "silver.herd_holders", truth, same("herd_number", "species_code", "cvr"), f"role = '{role}'"
    )


def test_a_site_with_zeros_for_coordinates_is_kept_without_a_location(loaded, world):
    truth = {(f"{herd['chr']:06}", herd["easting"], herd["northing"]) for herd in world.layer("chr").to_pylist()}
    sites = values(loaded, "SELECT chr, ST_X(geometry), ST_Y(geometry) FROM silver.livestock_sites")
    assert len(sites) == len(truth)
    assert [site[1:] for site in sites if site not in truth] == [(None, None)]


def test_events_moves_and_antibiotics_are_the_generated_ones(loaded, world):
    for table, truth in {
        "veterinary_events": padded(world.once(livestock.events), "chr").drop_columns("remark"),
        "herd_contacts": padded(world.once(livestock.contacts), "other_chr"),
        "cattle_stays": world.once(livestock.stays),
        "antibiotic_use": padded(world.once(livestock.antibiotics), "chr"),
    }.items():
        names = {{"rate": "add_per_100_animals_per_day"}.get(name, name): name for name in truth.column_names}
        assert_same_rows(loaded, f"silver.{table}", truth, names)


def test_a_herd_without_animals_is_covered(loaded, world):
    cattle = {(herd["herd_number"],) for herd in world.layer("chr").to_pylist() if herd["species_code"] == 12}
    covered = values(loaded, "SELECT DISTINCT number FROM silver.chr_coverage WHERE subject = 'cattle_stays'")
    assert covered == sorted(cattle)
    assert len(values(loaded, "SELECT DISTINCT herd_number FROM silver.cattle_stays")) == len(cattle) - 1


def test_no_cpr_number_leaves_bronze_and_no_secret_reaches_it(loaded):
    bronze, data = stored(loaded.path / "bronze"), stored(loaded.path / "data")
    assert CPR_SHAPED in bronze
    assert "[CPR]" in data
    assert CPR_SHAPED not in data
    assert [secret for secret in (API_KEY, FVST_USER, login()["certificate"][100:160]) if secret in bronze + data] == []


def test_a_closure_ends_a_herds_history_and_a_correction_replaces_its_row(lake, replicas, world):
    run(lake, "chr", replicas)
    before = values(lake, "SELECT count(*), sum(animal_doses) FROM silver.antibiotic_use")
    replicas.change("chr:herds", "DatoOphoer", "2026-01-01")
    replicas.change("chr:antibiotics", "CVRNummer", "12345674")
    replicas.drop_last("chr:herds", 1)
    run(lake, "chr", replicas, force=True, accept_loss=True)
    herds = [(herd["herd_number"], herd["species_code"]) for herd in world.layer("chr").to_pylist()]
    ended = values(lake, "SELECT herd_number, species_code FROM silver.herds WHERE valid_to IS NOT NULL")
    assert ended == sorted([herds[0], herds[-1]])
    assert values(lake, "SELECT count(*), sum(animal_doses) FROM silver.antibiotic_use") == before
    assert values(lake, "SELECT count(*) FROM silver.antibiotic_use WHERE cvr = '12345674'") == [(1,)]
    assert {report.outcome for report in clean(DENMARK.source("chr"), lake, replay=True)} == {Outcome.UNCHANGED}


def test_what_always_fails_is_named_and_reads_as_neither_closed_nor_zero(lake, replicas, world):
    run(lake, "chr", replicas)
    for layer in ("herds", "events", "contacts", "stays", "antibiotics"):
        replicas.change(f"chr:{layer}", "trouble", "yes")
    reports = {report.subject: report for report in run(lake, "chr", replicas, refresh=True)}
    herd = world.layer("chr").to_pylist()[0]
    name = f"herd {herd['herd_number']} (species {herd['species_code']})"
    assert reports["silver.herds"].notes[0] == f"not updated, with no answer for {name}"
    for table in (*HISTORIES, "herd_contacts", "cattle_stays", "antibiotic_use"):
        assert reports[f"silver.{table}"].outcome is Outcome.UNCHANGED
    gaps = values(lake, "SELECT subject FROM silver.chr_gaps WHERE reason LIKE '%systemfejl%'")
    assert gaps == [("antibiotic_use",), ("cattle_stays",), ("herd_contacts",), ("herds",), ("livestock_sites",)]


def test_a_site_that_vetstat_fails_on_is_not_covered_until_a_later_run_gets_it(lake, replicas, world):
    replicas.change("chr:antibiotics", "trouble", "yes")
    run(lake, "chr", replicas)
    failed, *others = dict.fromkeys(world.once(livestock.antibiotics)["chr"].to_pylist())
    covered = values(lake, "SELECT DISTINCT number FROM silver.chr_coverage WHERE subject = 'antibiotic_use'")
    assert covered == sorted(zip(others))
    assert values(lake, "SELECT subject, number FROM silver.chr_gaps") == [("antibiotic_use", failed)]

    replicas.reset()
    run(lake, "chr", replicas, refresh=True)
    assert values(lake, "FROM silver.chr_gaps") == []
    assert (failed,) in values(lake, "SELECT number FROM silver.chr_coverage WHERE subject = 'antibiotic_use'")


def no_use(monkeypatch, replicas):
    monkeypatch.setattr(chr_answers, "element", lambda *_: "")


def other_names(monkeypatch, replicas):
    monkeypatch.setattr(chr_answers, "element", lambda name, _: tag(name, tag("Periode", "2026-01")))


VETSTAT_TROUBLES = {
    "always 500": lambda _, replicas: replicas.fault("status", status=500, layer="chr:antibiotics"),
    "down": lambda _, replicas: replicas.fault("reset", host="vetstat.fvst.dk"),
    "no access": lambda _, replicas: replicas.fault("status", status=401, layer="chr:antibiotics"),
    "no use anywhere": no_use,
    "other names": other_names,
}


@pytest.mark.parametrize("trouble", VETSTAT_TROUBLES)
def test_whatever_vetstat_does_the_register_is_published_and_use_is_unknown(
    lake, replicas, world, monkeypatch, trouble
):
    VETSTAT_TROUBLES[trouble](monkeypatch, replicas)
    reports = run(lake, "chr", replicas, attempts=1)
    assert [line.startswith("chr: antibiotic_use: ") for report in reports for line in report.advice] == [True]
    assert len(query(lake, "FROM silver.herds")) == len(world.layer("chr"))
    assert values(lake, "SELECT DISTINCT subject FROM silver.chr_coverage") == [("cattle_stays",)]
    assert values(lake, "SELECT DISTINCT subject FROM silver.chr_gaps") == [("antibiotic_use",)]
    asked = len(replicas.requests(layer="chr:antibiotics"))
    if trouble == "no access":
        assert asked == 1
    if trouble == "always 500":
        assert asked == 2 * len(query(lake, "FROM silver.chr_gaps"))
        monkeypatch.undo()
        replicas.reset()
        run(lake, "chr", replicas)
        assert len(query(lake, "FROM silver.antibiotic_use")) == len(world.once(livestock.antibiotics))


def test_an_answer_that_has_lost_most_of_a_sites_use_replaces_none_of_it(calls, world):
    use = world.once(livestock.antibiotics).to_pylist()[0]
    ask = Ask("antibiotic_use", species=use["species_code"], site=use["chr"], since=today() - timedelta(days=1000))
    rows = calls.antibiotics(ask)[0].body.count(b"<ns2:Data>")
    assert calls.antibiotics(ask, held=2 * rows)
    with pytest.raises(FetchError, match=f"has only {rows}"):
        calls.antibiotics(ask, held=2 * rows + 9)


def test_a_message_for_every_herd_is_not_read_as_no_animals(lake, replicas, world, monkeypatch):
    replicas.drop_last("chr:stays", len(world.once(livestock.stays)))
    saying(monkeypatch, "Prøv igen i morgen")
    run(lake, "chr", replicas)
    assert values(lake, "SELECT DISTINCT subject FROM silver.chr_coverage") == [("antibiotic_use",)]
    assert values(lake, "SELECT DISTINCT subject FROM silver.chr_gaps WHERE reason LIKE '%i morgen%'") == [
        ("cattle_stays",)
    ]


def test_any_number_of_herds_may_leave_in_unforeseen_words(lake, replicas, monkeypatch):
    run(lake, "chr", replicas)
    replicas.drop_last("chr:herds", 5)
    saying(monkeypatch, "Ukendt nummer")
    run(lake, "chr", replicas, refresh=True)
    assert values(lake, "SELECT count(*) FROM silver.chr_gaps WHERE subject = 'herds'") == [(5,)]
    assert values(lake, "FROM silver.herds WHERE valid_to IS NOT NULL") == []


def test_a_register_that_lists_no_herd_at_all_fails_with_its_own_words(lake, replicas, world):
    replicas.change("chr:herds", "DatoOphoer", "2026-01-01", rows=len(world.layer("chr")))
    with pytest.raises(FetchError, match="Ingen data fundet"):
        run(lake, "chr", replicas)


def test_a_list_that_always_fails_leaves_only_its_species_unknown(lake, replicas, world, monkeypatch):
    herds = [herd for herd in world.layer("chr").to_pylist() if herd["species_code"] == 12]
    broken, find = (12, herds[0]["usage_code"]), Calls.herd_list

    def herd_list(calls, ask):
        if (ask.species, ask.usage) == broken:
            raise FetchError("SYSTEMFEJL")
        return find(calls, ask)

    monkeypatch.setattr(Calls, "herd_list", herd_list)
    run(lake, "chr", replicas)
    assert values(lake, "SELECT item FROM silver.chr_gaps") == [(f"the list of herds (species 12, usage {broken[1]})",)]
    enrich(only(herd_sizes.MODEL), lake)
    known = "SELECT species_code, count(animals) > 0 FROM gold.herd_sizes WHERE species_code IN (12, 15) GROUP BY 1"
    assert values(lake, known) == [(12, False), (15, True)]


def test_an_outage_publishes_nothing_names_the_sites_and_is_resumed(lake, replicas):
    replicas.fault("status", layer="chr:sites")
    with pytest.raises(FetchError, match=r"livestock_sites: \d+ requests failed.*: (site \d+, ){3}"):
        run(lake, "chr", replicas)
    assert not lake.state().versions
    replicas.reset()
    # These fail their first round, and are answered in the second.
    replicas.fault("status", status=400, layer="chr:sites", times=2)
    run(lake, "chr", replicas)
    assert {entry["layer"] for entry in replicas.requests(asks="page")} == {"chr:sites", "chr:contacts", "chr:stays"}
    assert values(lake, "FROM silver.chr_gaps") == []


def test_a_wrong_password_stops_the_crawl_at_its_first_call(lake, replicas):
    with pytest.raises(FetchError, match="GLR0003") as raised:
        run(lake, "chr", replicas, secrets=login(password="wrong"))
    assert not raised.value.retryable
    assert len(replicas.requests(asks="page")) == 1


def test_months_that_vetstat_no_longer_serves_are_kept(lake, replicas, monkeypatch):
    run(lake, "chr", replicas)
    later = today() + timedelta(days=400)
    monkeypatch.setattr(fvst, "danish_day", lambda _: later)
    monkeypatch.setattr(chr_answers, "today", lambda: later)
    reports = {report.subject: report.outcome for report in run(lake, "chr", replicas, refresh=True)}
    assert reports["silver.antibiotic_use"] is reports["silver.cattle_stays"] is Outcome.UNCHANGED
    ((oldest,),) = values(lake, "SELECT min(make_date(year, month, 1)) FROM silver.antibiotic_use")
    assert (later - oldest).days > 5 * 366
    assert values(lake, "SELECT max(last_day) FROM silver.chr_coverage") == [(later,)]


def test_an_exit_that_is_reported_late_closes_the_stay_and_a_withdrawn_stay_goes(lake, replicas, world):
    born = date(2020, 1, 1)
    replicas.change("chr:stays", "DatoIndgaaet", str(born), rows=2)
    replicas.change("chr:stays", "DatoAfgaaet", None, rows=2)
    run(lake, "chr", replicas)
    before = values(lake, "SELECT animal_id, left_on FROM silver.cattle_stays")
    late, withdrawn = world.once(livestock.stays)["animal_id"].to_pylist()[:2]

    left = today() - timedelta(days=80)
    replicas.change("chr:stays", "DatoAfgaaet", str(born), rows=2)
    replicas.change("chr:stays", "DatoAfgaaet", str(left))
    run(lake, "chr", replicas, refresh=True)
    expected = [(animal, left if animal == late else day) for animal, day in before if animal != withdrawn]
    assert (late, None) in before
    assert values(lake, "SELECT animal_id, left_on FROM silver.cattle_stays") == expected


@pytest.fixture
def calls(tmp_path, replicas):
    with HttpSession({}, tmp_path, mirror=replicas.url) as session:
        yield Calls(Client(session, login()), fvst.SERVICES, today())


def saying(monkeypatch, text):
    """In place of each of the replica's own messages."""
    monkeypatch.setattr(chr_answers, "MessageError", lambda *_: MessageError(text))


@pytest.mark.parametrize(
    "text", ["Ingen adgang til besætninger", "Brugeren findes ikke", "Aftalen er ophørt", "Servicen er lukket"]
)
def test_a_refusal_is_not_read_as_no_such_herd_or_no_animals(calls, monkeypatch, text):
    saying(monkeypatch, text)
    for call in (calls.herd, calls.stays):
        with pytest.raises(FetchError, match=text):
            call(Ask("herds", 1, 12, since=today(), listed=False))


def test_an_active_herd_that_the_cattle_service_does_not_know_is_not_covered(calls, monkeypatch):
    saying(monkeypatch, "Besætningen findes ikke")
    assert calls.stays(Ask("cattle_stays", 1, 12, since=today(), listed=False))
    with pytest.raises(FetchError, match="findes ikke"):
        calls.stays(Ask("cattle_stays", 1, 12, since=today()))


def test_an_error_code_inside_vetstats_response_is_not_a_year_without_use(calls, monkeypatch, world):
    monkeypatch.setattr(chr_answers, "tag", lambda name, _: tag(name, tag("Fejl", "VETWS999 Teknisk fejl")))
    site, kind = (world.once(livestock.antibiotics)[name][0].as_py() for name in ("chr", "species_code"))
    with pytest.raises(FetchError, match="VETWS999"):
        calls.antibiotics(Ask("antibiotic_use", species=kind, site=site, since=today() - timedelta(days=1000)))


@pytest.mark.parametrize(("closes", "rows"), [("2026-03-01", 0), ("2026-03-02+01:00", 0), ("2026-03-03", 1)])
def test_a_herd_is_active_until_the_day_that_it_closes(closes, rows):
    body = f"<Response><Besaetning><ChrNummer>1</ChrNummer><DatoOphoer>{closes}</DatoOphoer></Besaetning></Response>"
    page = Page(body.encode(), "", datetime(2026, 3, 2, 12, tzinfo=UTC), "herds")
    assert len(DENMARK.source("chr").feed.read("silver.herds", page)) == rows
