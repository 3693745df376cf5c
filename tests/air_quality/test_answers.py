from datetime import UTC, date, datetime

import orjson
import pytest

from landbruget.air_quality.moepp import answers
from landbruget.runtime.errors import ReadError
from landbruget.schema.feeds import Page

ASKED = "x#aggregation=1&first_day=2024-10-01&last_day=2024-10-31&stations=1+32&pollutants=pm10+co"
ROW = {"date": "2024-10-02 15:00", "stationName": "ЦЕНТАР", "stationNameEN": "CENTAR", "pM10_Value": 80.049}
READ = {
    "station_id": 1,
    "local_time": datetime(2024, 10, 2, 15),
    "occurrence": 1,
    "pM10_Value": 80.049,
    "cO_Value": None,
}


def read(body):
    body = body if isinstance(body, bytes) else orjson.dumps([ROW | change for change in body])
    found = answers.readings(Page(body, ASKED, datetime.now(UTC))).rows.to_pylist()
    return [{name: value for name, value in row.items() if name != "_problem" or value} for row in found]


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"date": "2024-10-02 15:00:00"},
        {"date": "2024-10-02T15:00:00"},
        {"date": " 2024-10-02 15:00"},
        {"cO_Value": None},
        {"cO_Value": "NULL"},
        {"pM10_Value": "80.049"},
        {"o3_Value": 4},
        {"stationName": " Центар ", "stationNameEN": "CENTER"},
        {"stationName": None, "stationNameEN": "Centar "},
    ],
    ids=str,
)
def test_every_known_spelling_reads_the_same(change):
    assert read([change]) == [READ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_an_indented_answer_reads_the_same(encoding):
    assert read(orjson.dumps([ROW], option=orjson.OPT_INDENT_2).decode().encode(encoding)) == [READ]


def test_a_plain_answer_never_takes_the_slow_way(monkeypatch):
    monkeypatch.delattr(answers, "_row")
    assert len(read([{}] * 2000)) == 2000


@pytest.mark.parametrize("pm10", [1, "1"])
def test_an_unknown_attribute_is_passed_on_to_be_reported(pm10):
    assert "pM1_Value" in read([{"pM1_Value": 3, "pM10_Value": pm10}])[0]


def test_a_stamp_without_a_time_is_that_days_midnight():
    assert read([{"date": "2024-10-02"}])[0]["local_time"].date() == date(2024, 10, 2)


@pytest.mark.parametrize("stamp", ["soon", "2024-10-02T15:00:00Z", "2024-10-02 15:00+02:00", None])
def test_a_time_that_is_not_plainly_local_is_not_guessed(stamp):
    assert [row["local_time"] for row in read([{"date": stamp}, {}])] == [None, READ["local_time"]]


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"pM10_Value": "12,5"}, answers.UNREADABLE),
        ({"pM10_Value": "NaN"}, answers.UNREADABLE),
        ({"stationName": "НОВА", "stationNameEN": "NOVA"}, "an unknown station"),
        ({"stationName": "ОХРИД", "stationNameEN": "OHRID"}, answers.UNASKED),
        ({"date": "2024-11-01 00:00"}, answers.UNASKED),
        ({"pM10_Value": 1}, answers.CONTRADICTION),
    ],
)
def test_a_bad_row_has_its_reason_and_spoils_no_other(change, problem):
    good, bad = read([{}, change])
    assert (good, bad["_problem"]) == (READ, problem)


@pytest.mark.parametrize(("day", "occurrences"), [(27, [1, 2]), (20, [1, 1])])
def test_only_the_hour_when_summer_time_ends_comes_twice(day, occurrences):
    assert [row["occurrence"] for row in read([{"date": f"2024-10-{day} 02:00"}] * 2)] == occurrences


@pytest.mark.parametrize("body", [b"[1, 2]", b"[{]", b"[null]", b'[],"x":[]'])
def test_an_array_of_anything_else_is_refused(body):
    with pytest.raises(ReadError, match="JSON array of objects"):
        read(body)
