"""What the models have in common."""

from collections.abc import Iterator

from landbruget.air_quality.moepp.network import COLUMNS, POLLUTANTS, REGIONS, STATIONS, ZONE
from landbruget.air_quality.moepp.tables import STATION_ID, STATION_NAME_EN, YEAR, Value, Whole
from landbruget.schema.columns import Code, Column
from landbruget.schema.forms import OWN
from landbruget.schema.models import Sql
from landbruget.schema.tables import Agrees

STATION = (YEAR, STATION_ID, STATION_NAME_EN, Code("region", doc=f"{', '.join(REGIONS.values())}.", form=OWN))
HOURS = Whole("hours", doc="Hours with a value of any pollutant.")
STATISTICS = {"mean": "Mean", "min": "Lowest", "max": "Highest", "stddev": "Sample standard deviation"}

_STATIONS = ", ".join(f"({s.id}, '{s.name_en}', '{REGIONS[s.region]}')" for s in STATIONS)
_VALID = ", ".join(f"CASE WHEN {name} >= 0 THEN {name} END AS {name}" for name in COLUMNS)


VALID = Sql(
    f"""
    CREATE TEMP VIEW stations AS FROM (VALUES {_STATIONS}) s(station_id, station_name_en, region);
    CREATE TEMP VIEW valid AS
        SELECT * REPLACE ({_VALID}) FROM silver.hourly WHERE greatest({", ".join(COLUMNS)}) >= 0"""
)
"""The view `valid` treats a negative concentration as missing: it is a placeholder or a drifting instrument."""
EXPECTED = Sql(
    f"""
    CREATE TEMP VIEW expected AS
        SELECT station_id, day,
            (epoch(timezone('{ZONE}', (day + 1)::TIMESTAMP)) - epoch(timezone('{ZONE}', day::TIMESTAMP))) / 3600 AS span
        FROM (
            SELECT DISTINCT station_id, day::DATE AS day
            FROM silver.requests, unnest(station_ids) s(station_id),
                unnest(generate_series(first_day, last_day, INTERVAL 1 DAY)) d(day)
            WHERE aggregation = 1)
        WHERE station_id IN (SELECT station_id FROM valid)"""
)
"""The hours of each day that was asked for, of the stations that measured in that year."""


ITS_STATION = "that.aggregation = 1 AND list_contains(that.station_ids, this.station_id)"


def statistics(*names: str) -> Iterator[Column]:
    """Yield a column for each pollutant and each of the named statistics."""
    for each in POLLUTANTS:
        for name in names:
            yield Value(f"{each.column}_{name}", doc=f"{STATISTICS[name]} of hourly {each.label}.", unit=each.unit)
        yield Whole(f"{each.column}_hours", doc=f"Hours with a value of {each.label}.")


EVERY_VALUE_COUNTS = Agrees(
    f"SELECT coalesce(sum({' + '.join(f'{name}_hours' for name in COLUMNS)}), 0) FROM this",
    f"SELECT {' + '.join(f'count(*) FILTER ({name} >= 0)' for name in COLUMNS)} FROM silver.hourly",
    "every hourly value counts once",
)
