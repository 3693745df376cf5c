"""What the models have in common."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from landbruget.air_quality.moepp.network import COLUMNS, POLLUTANTS, REGIONS, STATIONS, ZONE
from landbruget.air_quality.moepp.tables import STATION_ID, STATION_NAME_EN, YEAR, Value, Whole
from landbruget.runtime.duck import Connection
from landbruget.schema.columns import Code, Column
from landbruget.schema.tables import Agrees

STATION = (YEAR, STATION_ID, STATION_NAME_EN, Code("region", doc=f"{', '.join(REGIONS.values())}."))
HOURS = Whole("hours", doc="Hours with a value of any pollutant.")
STATISTICS = {"mean": "Mean", "min": "Lowest", "max": "Highest", "stddev": "Sample standard deviation"}

_STATIONS = ", ".join(f"({s.id}, '{s.name_en}', '{REGIONS[s.region]}')" for s in STATIONS)
_VALID = ", ".join(f"CASE WHEN {name} >= 0 THEN {name} END AS {name}" for name in COLUMNS)


@dataclass(frozen=True)
class Hours:
    """Leaves the views `stations` and `valid`, and the macro `hours_between`.

    A negative concentration is a sentinel or a drifting instrument, so in `valid` it is no value.
    """

    sql: str = f"""
        CREATE TEMP VIEW stations AS FROM (VALUES {_STATIONS}) s(station_id, station_name_en, region);
        CREATE TEMP VIEW valid AS
            SELECT * REPLACE ({_VALID}) FROM silver.hourly WHERE greatest({", ".join(COLUMNS)}) >= 0;
        CREATE TEMP MACRO hours_between(first, next) AS
            (epoch(timezone('{ZONE}', next::TIMESTAMP)) - epoch(timezone('{ZONE}', first::TIMESTAMP))) / 3600"""

    def run(self, con: Connection, scratch: Path) -> None:
        con.execute(self.sql)


def statistics(*names: str) -> Iterator[Column]:
    for each in POLLUTANTS:
        for name in names:
            yield Value(f"{each.column}_{name}", doc=f"{STATISTICS[name]} of hourly {each.label}.", unit=each.unit)
        yield Whole(f"{each.column}_hours", doc=f"Hours with a value of {each.label}.")


EVERY_VALUE_COUNTS = Agrees(
    f"SELECT coalesce(sum({' + '.join(f'{name}_hours' for name in COLUMNS)}), 0) FROM this",
    f"SELECT {' + '.join(f'count(*) FILTER ({name} >= 0)' for name in COLUMNS)} FROM silver.hourly",
    "every hourly value counts once",
)
