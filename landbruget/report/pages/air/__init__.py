"""North Macedonia's air quality: the five views of the Rill project, each over that dashboard's default range."""

from functools import partial
from pathlib import Path

import orjson

from landbruget.air_quality import AIR_QUALITY
from landbruget.air_quality.moepp.network import POLLUTANTS
from landbruget.export.attribution import Attribution
from landbruget.export.snapshot import Snapshot
from landbruget.report.site import Page, Site
from landbruget.runtime import duck

DAILY = "gold.daily"
STATION = "station_name_en AS station"
VALUES = ", ".join(f"CASE WHEN {p.column} >= 0 THEN {p.column} END AS {p.column}" for p in POLLUTANTS)
VIEWS = {
    "overview": ("silver.hourly", "day", "7 DAYS", f"{STATION}, local_time::VARCHAR AS time, occurrence, {VALUES}"),
    "index": (
        "gold.hourly_index",
        "local_time::DATE",
        "30 DAYS",
        f"{STATION}, local_time::DATE AS day, level, category, dominant_pollutant, advice, count(*) AS hours",
    ),
    "stations": (DAILY, "day", "3 MONTHS", f"{STATION}, * EXCLUDE (year, station_id, station_name_en)"),
    "trends": ("gold.monthly", "month", "5 YEARS", f"{STATION}, * EXCLUDE (station_id, station_name_en)"),
    "anomalies": ("gold.anomalies", "day", "30 DAYS", f"{STATION}, * EXCLUDE (year, station_id, station_name_en)"),
}
"""Each view's table, its date column, how far back from the newest day it goes, and its columns."""


def prepare(site: Site) -> dict[str, object]:
    """Write the page's data, and return its template's variables."""
    snapshot = site.snapshot(AIR_QUALITY.name)
    if not any(version.rows for version in snapshot.versions(DAILY)):
        return {}
    read = [version.meaning for table, *_ in VIEWS.values() for version in snapshot.versions(table)]
    pollutants = [{"column": each.column, "label": each.label, "unit": each.unit} for each in POLLUTANTS]
    found = site.data("air", read, partial(_write, snapshot))
    return {"attribution": Attribution.of(snapshot, [DAILY]), "data": {**found, "pollutants": pollutants}}


def _write(snapshot: Snapshot, folder: Path) -> dict[str, object]:
    con = snapshot.con
    newest, stations = duck.row(
        con, f"SELECT max(day), list_sort(list(DISTINCT station_name_en)) FROM {snapshot.rows(DAILY)} WHERE hours > 0"
    )
    end = f"DATE '{newest}'"
    for name, (table, day, span, columns) in VIEWS.items():
        recent = f"(FROM {snapshot.rows(table)} WHERE {day} > {end} - INTERVAL {span} AND {day} <= {end})"
        rows = duck.records(con, f"SELECT {columns} FROM {recent} GROUP BY ALL ORDER BY ALL")
        (folder / f"{name}.json").write_bytes(orjson.dumps(rows))
    return {"newest": newest, "stations": stations}


PAGE = Page("Air quality", 35, prepare)
