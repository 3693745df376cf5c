"""The silver tables: a log of requests, and a separate table of values for each aggregation."""

from dataclasses import replace

from landbruget.air_quality.moepp.network import COLUMNS, POLLUTANTS, STATIONS, by_station
from landbruget.schema.columns import Code, Column, Kind
from landbruget.schema.forms import OWN
from landbruget.schema.tables import Merge, Patch, Reading, Remark, Table

# The reader types the values itself.
Whole, Value, Day = Kind("INTEGER", "{}"), Kind("DOUBLE", "{}"), Kind("DATE", "{}")
Time, Flag = Kind("TIMESTAMP", "{}"), Kind("BOOLEAN", "{}")

YEAR = Whole("year", doc="The year of the local day.")
DAY = Day("day", doc="The local day.")
STATION_ID = Whole("station_id", doc="The ministry's id of the station.")
STATION_NAME_EN = Code("station_name_en", doc="The station's name in Latin letters.", form=OWN)
LOCAL_TIME = Time("local_time", doc="The time as sent, taken to be North Macedonia's clock. It is not UTC.")
OCCURRENCE = Whole("occurrence", doc="1, or 2 for the hour that is repeated when summer time ends.")

REQUESTS = Table(
    "silver.requests",
    "Every request that was answered. A value comes from the latest that covers its day, station and pollutant.",
    columns=(
        YEAR,
        Whole("aggregation", "Aggregation", doc="The hours that a value stands for: 1, 8 or 24."),
        Day("first_day", "FromDate", doc="The first day asked for."),
        Day("last_day", "ToDate", doc="The last day asked for, in the same month."),
        Column("station_ids", "INTEGER[]", "The stations asked for.", ("StationIds",)),
        Column("pollutants", "VARCHAR[]", "The pollutants asked for, as their columns are named.", ("Parameters",)),
        Time("asked_at", "asked_at", doc="When the answer came."),
        Flag("is_empty", "is_empty", doc="The answer had no rows. Such an answer withdraws nothing."),
    ),
    key=("aggregation", "first_day", "last_day", "asked_at"),
    partition="year",
    write=Merge(),
    read=Reading(of_requests=True),
)
ASKED = """
    SELECT station_id, day::DATE AS day, name, asked_at
    FROM requests, unnest(station_ids) s(station_id), unnest(pollutants) p(name),
        unnest(generate_series(first_day, last_day, INTERVAL 1 DAY)) d(day)
    WHERE aggregation = {} AND NOT is_empty"""
MEASUREMENTS = f"local_time AS date, station_name_mk, station_name_en, {', '.join(COLUMNS)}"


def _readings(name: str, doc: str, aggregation: int, view: str) -> Table:
    return Table(
        f"silver.{name}",
        f"{doc}, as sent. A row has at least one value. `main.{view}` shows it in nine columns, without `occurrence`, "
        "so the view has no key and only this table tells the two autumn hours apart.",
        columns=(
            STATION_ID.read_from("stationName", "stationNameEN"),
            LOCAL_TIME.read_from("date"),
            OCCURRENCE.read_from("occurrence"),
            *(Value(p.column, p.key, doc=f"{p.label}. Null if it was not measured.", unit=p.unit) for p in POLLUTANTS),
            replace(DAY, sql="local_time::DATE"),
            YEAR,
            Code.derived(
                "station_name_mk",
                by_station({s.id: s.name_mk for s in STATIONS}),
                doc="The station's name in Cyrillic.",
                form=OWN,
            ),
            replace(STATION_NAME_EN, sql=by_station({s.id: s.name_en for s in STATIONS})),
        ),
        key=("station_id", "local_time", "occurrence"),
        partition="year",
        write=Merge(patch=Patch(REQUESTS, ASKED.format(aggregation), COLUMNS, scope=("station_id", "day"))),
        expect=(
            Remark("occurrence = 1", "the hour that is repeated when summer time ends"),
            Remark(f"least({', '.join(COLUMNS)}) >= 0", "a negative value, which gold leaves out"),
        ),
        may_be_empty=True,
        public=True,
        views=((view, MEASUREMENTS),),
    )


HOURLY = _readings("hourly", "Hourly values", 1, "measurements")
READINGS = {
    1: HOURLY,
    8: _readings("eight_hourly", "The ministry's 8-hour values", 8, "measurements_8h"),
    24: _readings("twenty_four_hourly", "The ministry's daily values", 24, "measurements_24h"),
}
