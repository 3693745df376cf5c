"""Loads measurements into a DuckDB file. A lake in the home does the work, and changed years are copied to the file."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from landbruget.air_quality import AIR_QUALITY
from landbruget.air_quality.moepp.network import STATIONS
from landbruget.air_quality.moepp.tables import MEASUREMENTS, READINGS, REQUESTS
from landbruget.engine.silver import patches
from landbruget.lake import gates
from landbruget.lake.lake import Lake
from landbruget.lake.versions import State, Version
from landbruget.runtime import duck
from landbruget.runtime.errors import LandbrugetError, UsageError
from landbruget.runtime.home import Home
from landbruget.schema.results import GateResult, Outcome, StepResult
from landbruget.schema.tables import Patch, Table

STATION_IDS = ", ".join(f"({station.id}, '{station.name_en}')" for station in STATIONS)
MARK = "Written by landbruget air, which knows its table by this comment."


def lake(home: Home, path: Path, table: Table) -> Lake:
    """Return the lake behind a DuckDB file, creating the file if needed.

    The file stores its lake's name, so it can be moved, and a new file at an old path starts with an empty lake.
    """
    with _transaction(path) as con:
        if not _has(con, "landbruget.lake"):
            con.execute(f"""
                CREATE SCHEMA landbruget;
                CREATE TABLE landbruget.lake AS
                    SELECT '{AIR_QUALITY.name}-file-{uuid.uuid4().hex[:8]}' AS name, {home.synthetic} AS synthetic;
                CREATE TABLE landbruget.copied (table_name VARCHAR, year VARCHAR, content VARCHAR)""")
        _claim(con, Lake(home), table, path)
        number, synthetic = duck.row(con, "SELECT regexp_extract(name, '[0-9a-f]{8}$'), synthetic FROM landbruget.lake")
    if synthetic != home.synthetic:
        raise UsageError(
            f"{path} holds {'synthetic' if synthetic else 'real'} data, and the two never mix. Name a new file."
        )
    return Lake(home, f"{AIR_QUALITY.name}-file-{number}")


def update(lake: Lake, path: Path, *, accept_loss: bool) -> list[StepResult]:
    """Copy the years that have changed from the lake to the file, in one transaction."""
    state, reports = lake.state(), []
    with _transaction(path) as con:
        copied = set(con.execute("FROM landbruget.copied").fetchall())
        for table in (table for table in READINGS.values() if state.of(table.name)):
            _claim(con, lake, table, path)
            # The file is the user's, who may have deleted rows, or the table.
            held = dict(con.execute(f"SELECT year(date)::VARCHAR, count(*) FROM {_name(table)} GROUP BY 1").fetchall())
            changed = [
                v
                for v in state.of(table.name)
                if (*v.key, v.content) not in copied or held.get(v.partition, 0) < v.rows
            ]
            for version in changed:
                gate = gates.overridable(
                    _copy(con, lake, state, table, version), accept_loss=accept_loss or version.forced
                )
                result = StepResult(_name(table), Outcome.PUBLISHED, version.partition, gates=(gate,))
                gates.enforce(result, f"{path} is as it was. Fetch those days again with --from-date.")
            if changed:
                (rows,) = duck.row(con, f"SELECT count(*) FROM {_name(table)}")
                reports.append(StepResult(_name(table), Outcome.PUBLISHED, path.name, rows=rows))
    return reports


def _name(table: Table) -> str:
    return f"main.{table.views[0][0]}"


def _has(con: duck.Connection, name: str, condition: str = "true") -> bool:
    """Return whether the file has a table or view of this name, in any letter case."""
    listed = f"FROM information_schema.tables WHERE table_catalog = 'file' AND {condition}"
    return bool(con.execute(f"{listed} AND lower(table_schema || '.' || table_name) = ?", [name]).fetchall())


def _claim(con: duck.Connection, lake: Lake, table: Table, path: Path) -> None:
    """Create the table, or check that the existing one was created by this program."""
    if not _has(con, name := _name(table)):
        con.execute(f"""
            CREATE TABLE {name} AS SELECT {MEASUREMENTS} FROM {lake.rows(table, [])};
            COMMENT ON TABLE {name} IS '{MARK}'""")
    elif not _has(con, name, f"table_comment = '{MARK}'"):
        raise UsageError(f"{path} has a {name} that another program made. Rename it, or name a new file.")


def _copy(con: duck.Connection, lake: Lake, state: State, table: Table, version: Version) -> GateResult:
    """Merge one year into the file. Only values that this lake requested are replaced, as other homes may write too."""
    assert table.merge.patch
    name, new, year = _name(table), lake.rows(table, [version]), f"year(date) = {int(version.partition)}"
    held = f"""(
        SELECT *, date AS local_time, date::DATE AS day,
            row_number() OVER (PARTITION BY station_id, date ORDER BY held.rowid) AS occurrence
        FROM {name} held JOIN (VALUES {STATION_IDS}) s(station_id, station_name_en) USING (station_name_en)
        WHERE {year} UNION ALL BY NAME FROM {lake.rows(table, [])})"""
    requests = lake.rows(REQUESTS, [state.versions[REQUESTS.name, version.partition]])
    patches.note_asked(con, table, table.merge.patch, requests)
    con.execute(f"CREATE OR REPLACE TEMP TABLE earlier AS FROM {held}")
    new = _unless_outdated(con, table.merge.patch, new, requests, int(version.partition))
    con.execute(f"""
        CREATE OR REPLACE TEMP TABLE later AS {patches.patched(table, table.merge.patch, "earlier", new)};
        DELETE FROM {name} WHERE {year} AND station_name_en IN (SELECT name FROM (VALUES {STATION_IDS}) s(id, name));
        INSERT INTO {name} BY NAME SELECT {MEASUREMENTS} FROM later ORDER BY local_time, station_id, occurrence;
        DELETE FROM landbruget.copied WHERE table_name = '{table.name}' AND year = '{version.partition}';
        INSERT INTO landbruget.copied VALUES ('{table.name}', '{version.partition}', '{version.content}')""")
    return patches.withdrawal(con, table, table.merge.patch)


def _unless_outdated(con: duck.Connection, patch: Patch, new: str, requests: str, year: int) -> str:
    """Return `new` without the values that another home has requested more recently, and record our requests."""
    mine = f"(SELECT {', '.join(column.quoted for column in REQUESTS.columns)} FROM {requests})"

    def last_asked(rows: str) -> str:
        cells = f"SELECT station_id, day, name, max(asked_at) AS asked_at FROM ({patch.asked}) GROUP BY ALL"
        return f"(WITH requests AS ({rows}) {cells})"

    con.execute(f"""
        CREATE TABLE IF NOT EXISTS landbruget.requests AS FROM {mine} LIMIT 0;
        CREATE OR REPLACE TEMP TABLE outdated AS
            SELECT station_id, day, list(name) AS _outdated
            FROM {last_asked(f"FROM landbruget.requests WHERE year = {year} EXCEPT FROM {mine}")} theirs
            JOIN {last_asked(f"FROM {mine}")} ours USING (station_id, day, name)
            WHERE theirs.asked_at > ours.asked_at AND EXISTS (FROM earlier) GROUP BY ALL;
        UPDATE asked SET _names = list_filter(_names, lambda name: NOT list_contains(_outdated, name))
            FROM outdated WHERE outdated.station_id = asked.station_id AND outdated.day = asked.day;
        INSERT INTO landbruget.requests FROM {mine} EXCEPT FROM landbruget.requests""")
    values = ", ".join(f"if(list_contains(_outdated, '{name}'), NULL, {name}) AS {name}" for name in patch.columns)
    return f"(SELECT * REPLACE ({values}) FROM {new} LEFT JOIN outdated USING (station_id, day))"


@contextmanager
def _transaction(path: Path) -> Iterator[duck.Connection]:
    try:
        with duck.connect() as con:
            con.execute(f"ATTACH {duck.literal(path)} AS file (TYPE duckdb); USE file; BEGIN")
            yield con
            con.execute("COMMIT")
    except duckdb.Error as error:
        raise LandbrugetError(
            f"{path} could not be written, and is as it was: {error} Close any program that has it open, "
            "or name another file."
        ) from None
