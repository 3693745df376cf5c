import csv
from collections import defaultdict
from dataclasses import replace
from datetime import date, datetime
from statistics import mean, stdev

import pytest

from landbruget.air_quality import AIR_QUALITY
from landbruget.engine.enrich import enrich
from landbruget.lake.lake import Lake
from landbruget.runtime.errors import GateError
from landbruget.runtime.home import Home
from tests.support.air import hours, reading, rows

COLUMNS = {"PM10": "pm10", "PM2.5": "pm25", "NO2": "no2", "SO2": "so2", "O3": "o3", "CO": "co"}
BANDS = [
    ({"pm10": 20, "pm25": 10}, "Good", "PM10"),
    ({"pm10": 20, "pm25": 10.001}, "Fair", "PM2.5"),
    ({"pm10": 50.001, "pm25": 25}, "Moderate", "PM10"),
    ({"pm25": 100}, "Poor", "PM2.5"),
    ({"pm10": 200.001}, "Very Poor", "PM10"),
    ({"pm10": -999, "no2": 1}, None, None),
]


def test_real_skopje_hours_give_the_figures_of_an_independent_calculation(ministry, home, real_data):
    with (real_data / "moepp/measurements_Skopje.csv").open(encoding="utf-8-sig") as file:
        real = {
            datetime.strptime(row["time"], "%d-%m-%y %H:%M"): {ours: float(row[its]) for its, ours in COLUMNS.items()}
            for row in csv.DictReader(file)
        }
    ministry.serve([reading(moment, **values) for moment, values in real.items()])
    ministry.run(home, from_date="2022-01-01", to_date="2022-02-28")
    assert rows(home, "SELECT count(*) FROM main.measurements") == [(841,)]
    for name in COLUMNS.values():
        days, months = defaultdict(list), defaultdict(list)
        for moment, values in real.items():
            days[moment.date()].append(values[name])
            months[moment.month].append(values[name])
        figures = f"{name}_hours, {name}_mean, {name}_min, {name}_max"
        assert rows(home, f"SELECT {figures} FROM gold.daily WHERE hours > 0 ORDER BY day") == [
            pytest.approx((len(v), mean(v), min(v), max(v)), abs=1e-6) for v in days.values()
        ]
        assert rows(home, f"SELECT {figures}, {name}_stddev FROM gold.monthly ORDER BY month") == [
            pytest.approx((len(v), mean(v), min(v), max(v), stdev(v)), abs=1e-6) for v in months.values()
        ]
        january = [mean(values) for day, values in days.items() if day.month == 1]
        assert [
            z for (z,) in rows(home, f"SELECT {name}_z FROM gold.anomalies ORDER BY day LIMIT 31")
        ] == pytest.approx([(value - mean(january)) / stdev(january) for value in january], abs=1e-5)
    assert rows(home, "SELECT round(pm10_mean, 4), is_complete FROM gold.daily ORDER BY day LIMIT 2") == [
        (50.5007, False),
        (42.0257, True),
    ]


@pytest.fixture(scope="module")
def made_up(_ministry, tmp_path_factory):
    home, spring, autumn = Home(tmp_path_factory.mktemp("air")), date(2024, 3, 31), date(2024, 10, 27)
    _ministry.serve(
        [row for row in hours(spring, spring, pm10=1) if row["date"].hour != 2],
        hours(autumn, autumn, pm10=1) + hours(autumn, autumn, pm10=26)[2:3],
        [reading(datetime(2024, 5, 1, hour), "OHRID", **values) for hour, (values, *_) in enumerate(BANDS)],
        hours(date(2024, 6, 1), date(2024, 6, 15), "LISICE", pm10=0.1, no2=10),
        hours(date(2024, 6, 16), date(2024, 6, 16), "LISICE", pm10=0.1, no2=90),
    )
    _ministry.replicas.clear_faults()
    _ministry.run(home, from_date="2024-03-01", to_date="2024-10-31")
    return home


def test_days_and_months_expect_the_hours_of_the_local_clock(made_up):
    daily = "SELECT hours, hours_expected, pm10_mean FROM gold.daily WHERE station_id = 1 AND"
    assert rows(made_up, f"{daily} hours > 0 ORDER BY day") == [(23, 23, 1), (25, 25, 2)]
    assert rows(made_up, f"{daily} day = '2024-07-01'") == [(0, 24, None)]
    monthly = "SELECT hours_expected, pm10_completeness FROM gold.monthly WHERE station_id = 1 ORDER BY month"
    march, april, *_, october = rows(made_up, monthly)
    assert [march, april, october] == [(743, round(23 / 743, 6)), (720, 0), (745, round(25 / 745, 6))]


def test_a_station_that_falls_silent_is_still_expected(made_up):
    for table in ("daily", "monthly"):
        totals = f"SELECT sum(hours), sum(hours_expected) FROM gold.{table} WHERE station_id = 32"
        assert rows(made_up, totals) == [(16 * 24, 245 * 24)]


def test_the_index_takes_the_worse_band_with_its_upper_bound_and_no_sentinel(made_up):
    index = "SELECT category, dominant_pollutant FROM gold.hourly_index WHERE station_id = 58 ORDER BY local_time"
    assert rows(made_up, index) == [tuple(expected) for _, *expected in BANDS]
    assert rows(made_up, "SELECT pm10_min, pm10_hours FROM gold.daily WHERE station_id = 58 AND hours > 0") == [(20, 4)]


def test_one_day_in_sixteen_stands_out_and_a_constant_or_absent_pollutant_does_not(made_up):
    judged = "SELECT no2_z, pm10_z, o3_z, severity, primary_pollutant FROM gold.anomalies WHERE station_id = 32"
    assert rows(made_up, f"{judged} ORDER BY day") == [(-0.25, 0, None, "Normal", None)] * 15 + [
        (3.75, 0, None, "High", "NO2")
    ]


@pytest.mark.parametrize("model", AIR_QUALITY.models, ids=lambda model: model.table.name)
def test_a_model_that_loses_a_station_is_not_published_and_each_row_has_its_inputs(made_up, model, tmp_path):
    for name, condition in model.uses.items():
        orphans = f"SELECT count(*) FROM {model.table.name} this ANTI JOIN {name} that ON {condition}"
        assert rows(made_up, orphans + " WHERE hours > 0" * any(c.name == "hours" for c in model.table.columns)) == [
            (0,)
        ]
    (broken := tmp_path / "broken.sql").write_text(f"FROM ({model.sql_file.read_text()}) WHERE station_id <> 58")
    models = tuple(replace(each, sql_file=broken) if each is model else each for each in AIR_QUALITY.models)
    with pytest.raises(GateError, match="every"):
        enrich(replace(AIR_QUALITY, models=models), Lake(made_up, "air_quality"))
