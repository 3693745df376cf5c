from datetime import date, datetime, time, timedelta

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from landbruget.air_quality import jobs
from landbruget.air_quality.moepp import plan
from landbruget.air_quality.moepp.network import COLUMNS, FIRST_DAY
from landbruget.air_quality.moepp.selection import Selection, select
from landbruget.runtime import duck
from landbruget.runtime.errors import UsageError
from tests.support.air import ago

ALL = Selection().stations


@pytest.fixture(scope="module")
def con():
    with duck.connect() as con:
        yield con


def planned(con, requests, selection=None, measured=()):
    """`measured` has the days on which station 1 had PM10."""
    con.execute(f"""
        CREATE SCHEMA IF NOT EXISTS silver;
        CREATE OR REPLACE TABLE silver.requests (aggregation INT, first_day DATE, last_day DATE, station_ids INT[],
            pollutants TEXT[], asked_at TIMESTAMP, is_empty BOOL);
        CREATE OR REPLACE TABLE held (day DATE, station_id INT, {" DOUBLE, ".join(COLUMNS)} DOUBLE)""")
    for each in requests:
        con.execute("INSERT INTO silver.requests VALUES (?, ?, ?, ?, ?, ?, ?)", each)
    con.register("days", pa.table({"day": pa.array(measured, pa.date32())}))
    con.execute("INSERT INTO held BY NAME SELECT day, 1 AS station_id, 9 AS pm10 FROM days")
    return plan.windows(con, "held", selection or Selection())


def request(first, last, stations=ALL, pollutants=COLUMNS, aggregation=1, on=0, empty=False):
    return aggregation, ago(first), ago(last), stations, pollutants, datetime.combine(ago(on), time(2)), empty


def days(windows):
    return [w.first_day + timedelta(n) for w in windows for n in range((w.last_day - w.first_day).days + 1)]


def span(first, last):
    return [ago(n) for n in range(first, last - 1, -1)]


@given(st.dates(FIRST_DAY, date(2024, 1, 1)), st.integers(0, 200))
def test_a_range_is_cut_at_calendar_months_whatever_is_held(con, first, length):
    windows = planned(con, [request(9000, 1)], select(first, first + timedelta(length)))
    assert days(windows) == [first + timedelta(n) for n in range(length + 1)]
    assert all(w.first_day.replace(day=1) == w.last_day.replace(day=1) for w in windows)
    assert all(w.first_day.day == 1 for w in windows[1:])


def test_the_first_run_goes_from_2007_through_yesterday(con):
    assert days(planned(con, [])) == span((ago(0) - FIRST_DAY).days, 1)


@pytest.mark.parametrize("since", [1, 30])
def test_a_run_reads_the_last_runs_final_week_again_and_catches_up(con, since):
    assert days(planned(con, [request(400, since + 1, on=since)])) == span(since + 6, 1)


@pytest.mark.parametrize("only", [{"stations": [1]}, {"pollutants": ["pm10"]}, {"aggregation": 24}], ids=str)
def test_a_filtered_run_moves_nothing_for_the_rest(con, only):
    windows = planned(con, [request(400, 101, on=90), request(100, 1, **only)])
    assert days(windows) == span(100, 1)
    assert windows[0].stations == tuple(s for s in ALL if [s] != only.get("stations"))
    assert windows[0].pollutants == tuple(p for p in COLUMNS if [p] != only.get("pollutants"))


def test_a_station_that_was_never_asked_for_starts_in_2007(con):
    assert planned(con, [request(30, 1, stations=[1])])[0].first_day == FIRST_DAY


GAPS = {
    "never asked": [],
    "answered empty": [request(299, 290, empty=True)],
    "empty for the rest after a one-station run": [request(299, 290, [1]), request(299, 290, ALL[1:], empty=True)],
    "empty for one station in an outage": [request(299, 290, ALL[1:]), request(299, 290, [1], on=9, empty=True)],
}


@pytest.mark.parametrize("between", GAPS.values(), ids=GAPS)
def test_a_gap_is_filled(con, between):
    assert days(planned(con, [request(400, 300), *between, request(289, 1)])) == span(299, 290) + span(6, 1)


@pytest.mark.parametrize(("on", "first"), [(0, 6), (9, 400)], ids=["before the network began", "an outage"])
def test_an_empty_history_is_believed_only_of_a_server_that_gave_other_rows(con, on, first):
    assert planned(con, [request(400, 21, on=on, empty=True), request(20, 1)])[0].first_day == ago(first)


def test_a_silent_station_alone_is_asked_again_for_two_months(con):
    windows = planned(con, [request(400, 1)], measured=span(400, 81))
    assert days(windows) == span(60, 1)
    assert {(w.stations, w.pollutants) for w in windows if w.first_day < ago(6)} == {((1,), ("pm10",))}


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ({"regions": [4]}, r"no region '4'. Choose from 1 \(Skopje\), 2"),
        ({"stations": ["CENTAR"]}, r"Choose from 1 \(CENTAR\), 31"),
        ({"stations": [""]}, "no station ''"),
        ({"regions": [2], "stations": [1]}, r"no station '1' in region 2. Choose from 36 \(KICHEVO\)"),
        ({"parameters": ["PM1"]}, "PM10, PM25, NO2, SO2, O3, CO"),
        ({"aggregation": 12}, r"1 \(hourly\), 8"),
        ({"from_date": "2006-12-31"}, "from 2007-01-01 to"),
        ({"from_date": "01/02/2024"}, "YYYY-MM-DD"),
        ({"to_date": ago(-1)}, f"to {ago(0)}"),
        ({"from_date": "2024-02-02", "to_date": "2024-02-01"}, "is after"),
        ({"destination": "s3"}, "ducklake, duckdb"),
        ({"destination": "ducklake"}, "MOEPP_R2_KEY_ID, MOEPP_R2_SECRET, MOEPP_R2_ACCOUNT_ID, MOEPP_R2_BUCKET"),
        ({"output_db": "nowhere/air.duckdb"}, "folder that exists"),
        ({"log_level": "LOUD"}, "DEBUG, INFO"),
        ({"replay": True, "stations": [1]}, "Leave out"),
    ],
    ids=str,
)
def test_a_wrong_call_is_refused_with_the_choices_before_any_request(ministry, home, arguments, says):
    with pytest.raises(UsageError, match=says):
        ministry.run(home, **arguments)
    assert not ministry.replicas.requests()
    assert not home.path.exists()


def test_the_destination_follows_the_flag_then_the_variable_then_the_env_file(monkeypatch, tmp_path):
    assert jobs.build_job(select()).file is None
    assert jobs.build_job(select(), "duckdb").file == tmp_path / "moepp.duckdb"
    (tmp_path / ".env").write_bytes(b"\xef\xbb\xbfMOEPP_OUTPUT_DB='saved.duckdb'\r\n")
    assert jobs.build_job(select()).file == tmp_path / "saved.duckdb"
    monkeypatch.setenv("MOEPP_OUTPUT_DB", "set.duckdb")
    assert jobs.build_job(select()).file == tmp_path / "set.duckdb"
    assert jobs.build_job(select(), output_db="given.duckdb").file == tmp_path / "given.duckdb"
