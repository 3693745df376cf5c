import shutil
from datetime import date, datetime

import duckdb
import pytest

from cli.summary import summarise
from landbruget.air_quality import AIR_QUALITY
from landbruget.demo.replicas import prepare_home
from landbruget.lake.lake import Lake
from landbruget.query.status import table_statuses
from landbruget.runtime.errors import FetchError, GateError, UsageError
from landbruget.runtime.home import Home
from tests.support.air import ago, hours, reading, rows

DAY = date(2024, 5, 1)
ONE_DAY = {"from_date": DAY, "to_date": DAY}
SUMS = "SELECT station_name_en, count(*), sum(pm10), sum(no2) FROM main.measurements GROUP BY 1 ORDER BY 1"


@pytest.fixture
def loaded(ministry, home, silver_only):
    """One day of two stations, which the ministry has since revised."""
    ministry.serve(hours(DAY, DAY, pm10=1, no2=2), hours(DAY, DAY, "OHRID", pm10=1, no2=2))
    ministry.run(home, **ONE_DAY)
    ministry.serve(hours(DAY, DAY, pm10=10, no2=20), hours(DAY, DAY, "OHRID", pm10=10, no2=20))


def in_file(path, sql=SUMS):
    with duckdb.connect(path) as con:
        return con.execute(sql).fetchall()


def test_one_pollutant_or_one_station_changes_no_other_and_a_replay_agrees(ministry, home, loaded):
    ministry.run(home, **ONE_DAY, parameters="PM10")
    assert rows(home, SUMS) == [("CENTAR", 24, 240, 48), ("OHRID", 24, 240, 48)]
    ministry.run(home, **ONE_DAY, stations=58)
    assert rows(home, SUMS) == [("CENTAR", 24, 240, 48), ("OHRID", 24, 240, 480)]
    Lake(home, "air_quality").catalog.unlink()
    ministry.run(home, replay=True)
    assert rows(home, SUMS) == [("CENTAR", 24, 240, 48), ("OHRID", 24, 240, 480)]


def test_longer_values_have_tables_of_their_own(ministry, home, loaded):
    for aggregation, view, count in ((8, "measurements_8h", 6), (24, "measurements_24h", 2)):
        ministry.run(home, **ONE_DAY, aggregation=aggregation)
        assert rows(home, f"SELECT count(*), avg(pm10) FROM main.{view}") == [(count, 10)]
    assert rows(home, SUMS) == [("CENTAR", 24, 24, 48), ("OHRID", 24, 24, 48)]


@pytest.mark.parametrize("fault", ["error", "html", "truncate"])
def test_an_answer_that_is_no_array_fails_the_run_and_leaves_no_hole(ministry, home, silver_only, monkeypatch, fault):
    monkeypatch.setattr("time.sleep", lambda _: None)
    ministry.serve(hours(date(2024, 4, 30), DAY, pm10=1))
    ministry.replicas.fault(fault, skip=1)
    with pytest.raises(FetchError, match="Expected a JSON array"):
        ministry.run(home, from_date="2024-04-30", to_date=DAY)
    assert Lake(home, "air_quality").state().id is None
    ministry.replicas.clear_faults()
    ministry.replicas.clear_requests()
    ministry.run(home, from_date="2024-04-30", to_date=DAY)
    assert (rows(home, SUMS), len(ministry.replicas.requests())) == ([("CENTAR", 48, 48, None)], 1)


def test_an_increment_brings_late_corrected_and_withdrawn_values_and_leaves_old_years_alone(ministry, home):
    old = hours(ago(800), ago(800), pm10=5)
    ministry.serve(old, hours(ago(4), ago(2), pm10=1, no2=1))
    ministry.run(home, from_date=ago(800), to_date=ago(2))
    lake = Lake(home, "air_quality")
    before = {key: version for key, version in lake.state().versions.items() if key[1] == str(ago(800).year)}
    ministry.serve(old, hours(ago(5), ago(4), pm10=2), hours(ago(2), ago(0), pm10=3, no2=1))
    ministry.run(home)
    assert rows(home, "SELECT day, hours, pm10_mean, no2_hours FROM gold.daily WHERE hours > 0 ORDER BY day") == [
        (ago(800), 24, 5, 0),
        (ago(5), 24, 2, 0),
        (ago(4), 24, 2, 0),
        (ago(2), 24, 3, 24),
        (ago(1), 24, 3, 24),
    ]
    untouched = {key: v.file for key, v in before.items() if "requests" not in key[0]}
    assert untouched.items() <= {key: v.file for key, v in lake.state().versions.items()}.items()
    assert {row.state for row in table_statuses(AIR_QUALITY, lake) if row.table.startswith("gold")} == {"built"}


def test_a_server_that_loses_its_values_wipes_nothing_unless_forced(ministry, home, silver_only):
    month = {"from_date": DAY, "to_date": "2024-05-31"}
    ministry.serve(hours(DAY, date(2024, 5, 31), pm10=1), hours(date(2024, 6, 1), date(2024, 6, 1), pm10=1))
    ministry.run(home, **month)
    ministry.serve([])
    ministry.run(home, **month)
    ministry.serve(hours(DAY, DAY, pm10=1))
    with pytest.raises(GateError, match=r"'withdrawn' failed.*saw 720"):
        ministry.run(home, **month)
    assert rows(home, SUMS) == [("CENTAR", 744, 744, None)]
    ministry.run(home, **month, accept_loss=True)
    assert rows(home, SUMS) == [("CENTAR", 24, 24, None)]


def test_a_range_without_readings_says_so_and_claims_to_publish_nothing(ministry, home):
    ministry.serve([])
    lines, failures = summarise({"moepp": ministry.run(home, None, DAY, "2024-05-03")}, 200)
    assert "Unchanged: moepp (the ministry has no readings from 2024-05-01 to 2024-05-03)" in lines
    assert not failures
    assert "Published" not in "".join(lines)


def test_a_replay_leaves_the_days_of_a_refused_answer_to_be_fetched(ministry, home, silver_only):
    second = date(2024, 5, 2)
    ministry.serve(hours(second, second, pm10=1), hours(second, second, pm10=2))
    with pytest.raises(GateError, match="'rejects' failed"):
        ministry.run(home, from_date=second, to_date=second)
    ministry.serve(hours(DAY, second, pm10=1))
    ministry.run(home, **ONE_DAY)
    ministry.run(home, replay=True)
    ministry.run(home, to_date=second)
    assert rows(home, SUMS) == [("CENTAR", 48, 48, None)]


def test_a_respelt_station_stays_one_and_an_answer_with_a_reject_withdraws_nothing(ministry, home, loaded):
    centre, lake = hours(DAY, DAY, pm10=10), hours(DAY, DAY, "OHRID", pm10=10)
    respelt = [row | {"stationName": "ЦЕНТАР-СКОПЈЕ"} for row in centre]
    ministry.serve(respelt, lake[1:], [lake[0] | {"pM10_Value": 7}], [lake[0]], [centre[0]])
    (report,) = [r for r in ministry.run(home, **ONE_DAY) if r.subject == "silver.hourly"]
    assert sorted(report.rejects.values()) == [1, 1]
    assert rows(home, SUMS) == [("CENTAR", 24, 240, 48), ("OHRID", 24, 237, 48)]


def test_both_autumn_hours_are_kept_once_in_the_lake_and_in_a_file(ministry, home, silver_only, tmp_path):
    twice = datetime(2024, 10, 27, 2)
    ministry.serve([reading(twice, pm10=1, no2=5), reading(twice, pm10=2, no2=6)])
    for options in ({}, {"parameters": "NO2"}, {}):
        for file in (None, "air.duckdb"):
            ministry.run(home, None, twice.date(), twice.date(), output_db=file, **options)
    values = "SELECT pm10, no2 FROM main.measurements ORDER BY 1"
    assert rows(home, values) == in_file(tmp_path / "air.duckdb", values) == [(1, 5), (2, 6)]
    assert rows(home, "SELECT count(DISTINCT (station_id, local_time, occurrence)) FROM silver.hourly") == [(2,)]


def test_a_file_has_the_nine_columns_and_loses_nothing_to_another_home(ministry, home, loaded, tmp_path):
    first, moved = tmp_path / "air.duckdb", tmp_path / "it's moved.duckdb"
    ministry.run(home, **ONE_DAY, output_db=first)
    assert rows(home, SUMS) == [("CENTAR", 24, 24, 48), ("OHRID", 24, 24, 48)]
    nine = "SELECT column_name, column_type FROM (DESCRIBE main.measurements)"
    assert in_file(first, nine) == rows(home, nine)
    assert rows(home, nine) == [
        ("date", "TIMESTAMP"),
        ("station_name_mk", "VARCHAR"),
        ("station_name_en", "VARCHAR"),
    ] + [(name, "DOUBLE") for name in ("pm10", "pm25", "no2", "so2", "o3", "co")]
    shutil.move(first, moved)
    ministry.serve(hours(DAY, DAY, pm10=3, no2=3)[1:])
    ministry.run(Home(tmp_path / "other"), **ONE_DAY, stations=1, parameters="PM10", output_db=moved)
    assert in_file(moved) == [("CENTAR", 24, 69, 480), ("OHRID", 24, 240, 480)]


def test_a_home_does_not_undo_what_another_has_since_corrected_in_their_file(ministry, home, tmp_path):
    path, later = tmp_path / "air.duckdb", date(2024, 5, 2)
    ministry.serve(hours(DAY, later, pm10=1, no2=2))
    ministry.run(home, **ONE_DAY, output_db=path)
    ministry.serve(hours(DAY, later, pm10=10, no2=20)[1:])
    ministry.run(Home(tmp_path / "other"), **ONE_DAY, parameters="PM10", output_db=path)
    ministry.run(home, from_date=later, to_date=later, output_db=path)
    assert in_file(path) == [("CENTAR", 48, (23 + 24) * 10, 24 * 2 + 24 * 20)]


def test_a_server_that_loses_its_values_does_not_wipe_a_file_from_a_new_home(ministry, home, tmp_path):
    month = {"from_date": DAY, "to_date": "2024-05-31", "output_db": tmp_path / "air.duckdb"}
    ministry.serve(hours(DAY, date(2024, 5, 31), pm10=1))
    ministry.run(home, **month)
    ministry.serve(hours(DAY, DAY, pm10=1))
    with pytest.raises(GateError, match=r"'withdrawn' failed.*saw 720"):
        ministry.run(other := Home(tmp_path / "other"), **month)
    assert in_file(month["output_db"]) == [("CENTAR", 744, 744, None)]
    ministry.run(other, **month, accept_loss=True)
    assert in_file(month["output_db"]) == [("CENTAR", 24, 24, None)]


@pytest.mark.parametrize("theirs", ["TABLE measurements", "TABLE Measurements", "VIEW measurements"])
def test_a_file_of_another_program_is_left_alone(ministry, home, tmp_path, theirs):
    in_file(file := tmp_path / "theirs.duckdb", f"CREATE {theirs} AS SELECT 1")
    with pytest.raises(UsageError, match="another program"):
        ministry.run(home, output_db=file)
    assert in_file(file, "SELECT count(*) FROM information_schema.tables") == [(1,)]


def test_a_users_file_keeps_its_own_tables_and_gets_back_a_year_that_was_deleted(ministry, home, tmp_path):
    in_file(file := tmp_path / "mine.duckdb", "CREATE TABLE asked AS SELECT 1 AS n; CREATE TABLE later AS SELECT 2")
    ministry.serve(hours(DAY, DAY, pm10=1))
    ministry.run(home, **ONE_DAY, output_db=file)
    in_file(file, "CREATE TABLE measurements_24h AS FROM measurements LIMIT 3; DROP TABLE measurements")
    with pytest.raises(UsageError, match="measurements_24h that another program made"):
        ministry.run(home, **ONE_DAY, aggregation=24, output_db=file)
    ministry.run(home, from_date="2023-01-01", to_date="2023-01-01", output_db=file)
    assert in_file(file) == [("CENTAR", 24, 24, None)]
    assert in_file(file, "FROM asked, later, (SELECT count(*) FROM measurements_24h)") == [(1, 2, 3)]
    prepare_home(demo := Home(tmp_path / "demo"))
    with pytest.raises(UsageError, match="holds real data"):
        ministry.run(demo, output_db=file)
