"""North Macedonia's air quality: the five views of the Rill project, for any period that the lake holds."""

from functools import partial
from itertools import groupby
from pathlib import Path

from landbruget.air_quality import AIR_QUALITY
from landbruget.air_quality.moepp.network import POLLUTANTS
from landbruget.export.snapshot import Snapshot
from landbruget.report.site import Page, Site, write_json
from landbruget.runtime import duck

DAILY = "gold.daily"
STATION = "station_name_en AS station"
VALUES = ", ".join(f"CASE WHEN {p.column} >= 0 THEN {p.column} END AS {p.column}" for p in POLLUTANTS)
VIEWS = {
    "overview": ("silver.hourly", "%Y-%m", f"day, {STATION}, local_time::VARCHAR AS time, occurrence, {VALUES}"),
    "index": (
        "gold.hourly_index",
        "%Y-%m",
        f"local_time::DATE AS day, {STATION}, level, category, dominant_pollutant, advice, count(*) AS hours",
    ),
    "stations": (DAILY, "%Y-%m", f"day, {STATION}, * EXCLUDE (day, year, station_id, station_name_en)"),
    "trends": ("gold.monthly", "%Y", f"month AS day, {STATION}, * EXCLUDE (station_id, station_name_en)"),
    "anomalies": ("gold.anomalies", "%Y-%m", f"day, {STATION}, * EXCLUDE (day, year, station_id, station_name_en)"),
}
"""Each view's table, the part of a date that names its files, and its columns, of which the first is the day."""


def prepare(site: Site) -> dict[str, object]:
    snapshot = site.snapshot
    first, last, stations = duck.row(
        snapshot.con,
        f"""SELECT min(day), max(day), list_sort(list(DISTINCT station_name_en))
        FROM {snapshot.rows(DAILY)} WHERE hours > 0""",
    )
    files: dict[str, list[str]] = {view: [] for view in VIEWS}
    for year in (version.partition for version in snapshot.versions(DAILY)):
        read = site.contents(*(table for table, *_ in VIEWS.values()), partition=year)
        for view, names in site.data(f"air-{year}", read, partial(_write_year, snapshot, year)).items():
            files[view] += names
    return {
        "first": first,
        "last": last,
        "stations": stations,
        "files": files,
        "pollutants": [{"column": each.column, "label": each.label, "unit": each.unit} for each in POLLUTANTS],
        "credit": site.credit(DAILY, [source.name for source in AIR_QUALITY.sources]),
    }


def _write_year(snapshot: Snapshot, year: str, folder: Path) -> dict[str, list[str]]:
    """Write each view's rows by month or year, and return the months or years that have any."""
    written: dict[str, list[str]] = {view: [] for view in VIEWS}
    for view, (table, part, columns) in VIEWS.items():
        result = snapshot.con.execute(f"SELECT {columns} FROM {snapshot.rows(table, year)} GROUP BY ALL ORDER BY ALL")
        names = [column[0] for column in result.description]
        for period, rows in groupby(result.fetchall(), lambda row: row[0].strftime(part)):  # noqa: B023
            write_json(folder / f"{view}-{period}.json", {"columns": names, "rows": list(rows)})
            written[view].append(period)
    return written


PAGE = Page(0, prepare, lakes=(AIR_QUALITY.name,))
