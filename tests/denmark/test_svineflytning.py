"""Pig movements through their replica, and the response that the publisher's guide prints."""

import itertools
import re
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pyarrow.compute as pc
import pytest

from landbruget.demo.farms import CPR_SHAPED
from landbruget.demo.fvst import MessageError, today
from landbruget.demo.sources import svineflytning as replica
from landbruget.denmark import DENMARK, fvst
from landbruget.engine.clean import clean
from landbruget.runtime.errors import FetchError, UsageError
from landbruget.schema.feeds import Page
from landbruget.schema.results import Outcome
from tests.support.fvst import login, no_waiting, stored  # noqa: F401
from tests.support.lakes import query
from tests.support.pipeline import demo_lake, run
from tests.support.truth import assert_same_rows

NAME, LAYER = "svineflytning", "svineflytning:moves"
BUSY = today() - timedelta(days=replica.BUSY_DAY)


@pytest.fixture
def lake(tmp_path):
    return demo_lake(tmp_path)


def fetch_day(lake, replicas, day):
    return run(lake, NAME, replicas, first_day=day, last_day=day)


def animals(lake):
    return {(row["origin"], row["movement_id"]): row["animals"] for row in query(lake, "FROM silver.svineflytning")}


def test_a_first_load_takes_a_year_and_a_backfill_the_rest(lake, replicas, world):
    reports = run(lake, NAME, replicas)
    assert [note for report in reports for note in report.notes] == []
    (first,) = query(
        lake, "SELECT min(first_day) AS day, count_if(NOT is_final) AS open FROM silver.svineflytning_windows"
    )
    assert 365 <= (today() - first["day"]).days <= 367
    assert first["open"] == 1
    assert [report.outcome for report in run(lake, NAME, replicas)] == [Outcome.SKIPPED]

    run(lake, NAME, replicas, first_day=today() - timedelta(days=replica.DAYS), last_day=first["day"])
    truth = world.layer(NAME).filter(pc.invert(world.layer(NAME)["deleted"]))
    names = ("origin", "movement_id", "moved_on", "animals", "dead_sows", "receiver_country")
    assert_same_rows(lake, "silver.svineflytning", truth, {name: name for name in names})
    move = truth.to_pylist()[0]
    (row,) = query(lake, "FROM silver.svineflytning WHERE origin = 'INDL' AND movement_id = 1")
    assert (row["sender_chr"], row["moved_at"]) == (f"{move['sender_chr']:06}", time(*divmod(move["clock"], 100)))
    reported = datetime.combine(move["changed_on"], time(11, 39, 3), ZoneInfo("Europe/Copenhagen"))
    assert row["reported_at"].replace(tzinfo=UTC) == reported
    assert CPR_SHAPED in stored(lake.path / "bronze")
    assert CPR_SHAPED not in stored(lake.path / "data")


def test_missed_weeks_catch_up_and_nothing_else_is_fetched_again(lake, replicas, monkeypatch):
    monkeypatch.setattr("landbruget.denmark.sources.svineflytning.feed.FIRST_LOAD", timedelta(days=6))
    with monkeypatch.context() as earlier:
        earlier.setattr(fvst, "danish_day", lambda _: today() - timedelta(days=30))
        run(lake, NAME, replicas)
    run(lake, NAME, replicas)
    windows = query(lake, "FROM silver.svineflytning_windows ORDER BY first_day")
    assert len(windows) == 13
    assert [window["is_final"] for window in windows] == [True] * 12 + [False]
    assert all((window["last_day"] - window["first_day"]).days == 2 for window in windows[:-1])
    replicas.clear_requests()
    run(lake, NAME, replicas, refresh=True)
    assert len(replicas.requests(asks="page")) == 1


def test_a_backfill_neither_undoes_a_correction_nor_revives_a_deletion(lake, replicas):
    replicas.change(LAYER, "changed", (today() - date(1970, 1, 1)).days, rows=2)
    replicas.change(LAYER, "AntalDyr/AntalDyrIAlt", 9999, rows=2)
    replicas.change(LAYER, "Handling", "slet")
    fetch_day(lake, replicas, today())
    replicas.reset()
    fetch_day(lake, replicas, BUSY)
    held = animals(lake)
    assert ("INDL", 1) not in held
    assert held["INDL", 2] == 9999
    assert ("INDL", replica.BUSY_MOVES) in held
    assert {report.outcome for report in clean(DENMARK.source(NAME), lake, replay=True)} == {Outcome.UNCHANGED}


def test_a_later_correction_wins_and_a_later_deletion_removes(lake, replicas):
    fetch_day(lake, replicas, BUSY)
    assert ("INDL", 1) in animals(lake)
    replicas.change(LAYER, "changed", (today() - date(1970, 1, 1)).days, rows=2)
    replicas.change(LAYER, "AntalDyr/AntalDyrIAlt", 9999, rows=2)
    replicas.change(LAYER, "Handling", "slet")
    fetch_day(lake, replicas, today())
    assert ("INDL", 1) not in animals(lake)
    assert animals(lake)["INDL", 2] == 9999


def test_a_record_that_leaves_a_window_between_its_pages_hides_no_other(lake, replicas, monkeypatch):
    positions, calls = replica.positions, []

    def shrinking(*arguments):
        calls.append(found := positions(*arguments))
        return found if len(calls) == 1 else found[found != calls[0][0]]

    monkeypatch.setattr(replica, "positions", shrinking)
    fetch_day(lake, replicas, BUSY)
    assert {("INDL", number) for number in range(2, replica.BUSY_MOVES + 1)} <= set(animals(lake))


def test_pages_that_end_when_the_services_time_is_up_need_not_break_alike_twice(lake, replicas, monkeypatch):
    tag, sizes = replica.tag, itertools.cycle([2, 5, 3, 4, 1, 4, 5])

    def hurried(name, content, **attributes):
        if name == "Response" and attributes["antal"] > (size := next(sizes)):
            moves = re.findall("<ns2:Svineflytning>.*?</ns2:Svineflytning>", content)
            content = tag("SvineflytningListe", "".join(moves[:size]))
            attributes |= {"antal": size, "FlereFlytninger": True}
        return tag(name, content, **attributes)

    monkeypatch.setattr(replica, "tag", hurried)
    fetch_day(lake, replicas, BUSY)
    assert {("INDL", number) for number in range(1, replica.BUSY_MOVES + 1)} <= set(animals(lake))


def test_a_window_that_fails_is_named_and_not_recorded_as_empty(lake, replicas):
    replicas.fault("error", asks="page")
    with pytest.raises(FetchError, match="2012-06-04"):
        fetch_day(lake, replicas, date(2012, 6, 5))
    assert not lake.state().versions


def test_a_window_that_gets_only_a_message_is_not_covered_and_holds_up_no_other(lake, replicas, monkeypatch):
    def positions(*arguments, usual=replica.positions):
        if len(found := usual(*arguments)) >= replica.BUSY_MOVES:
            raise MessageError("Ingen data fundet")
        return found

    monkeypatch.setattr("landbruget.denmark.sources.svineflytning.feed.FIRST_LOAD", timedelta(days=20))
    covered = f"FROM silver.svineflytning_windows WHERE DATE '{BUSY}' BETWEEN first_day AND last_day"
    with monkeypatch.context() as silent:
        silent.setattr(replica, "positions", positions)
        notes = [note for report in run(lake, NAME, replicas) for note in report.notes]
        assert ["Ingen data fundet" in note for note in notes] == [True]
        with pytest.raises(FetchError, match="Ingen data fundet"):
            fetch_day(lake, replicas, BUSY)
    assert query(lake, covered) == []
    run(lake, NAME, replicas)
    assert len(query(lake, covered)) == 1


def test_a_wrong_password_is_sent_once_although_windows_go_side_by_side(lake, replicas):
    with pytest.raises(FetchError, match="GLR0003"):
        run(lake, NAME, replicas, secrets=login(password="wrong"))
    assert len(replicas.requests(asks="page")) == 1


@pytest.mark.parametrize(("first", "last"), [(date(2012, 5, 31), None), (date(2020, 1, 2), date(2020, 1, 1))])
def test_a_range_that_the_service_cannot_have_is_refused(lake, replicas, first, last):
    with pytest.raises(UsageError, match="Correct the dates"):
        run(lake, NAME, replicas, first_day=first, last_day=last)


def test_the_response_in_the_publishers_guide_has_only_names_that_are_declared(real_data):
    body = (real_data / "chr" / "svineflyt_listFlytninger_response.xml").read_bytes()
    source = DENMARK.source(NAME)
    table = source.tables[-1]
    (records,) = source.feed.read(table.name, Page(body, "", datetime.now(UTC)))
    rows = records.rows.to_pydict()
    assert rows[table.column("animals").wire[0]] == ["249", "11"]
    assert rows[table.column("sender_chr").wire[0]] == ["11015", "11015"]
    assert rows[table.column("receiver_herd_number").wire[0]] == ["82663", "5204"]
    assert set(rows) <= {*table.ignore, *(name for column in table.columns for name in column.wire)}
