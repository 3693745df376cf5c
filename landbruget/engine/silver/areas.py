"""Puts the fetches of several areas together as one partition, in which every feature occurs once.

A feature belongs to the latest fetch whose box it touches. The earlier fetches are read from bronze again, since a
key's pieces and repeats can only be settled all at once.
"""

from dataclasses import replace
from pathlib import Path

from landbruget.engine.silver.stage import PLAIN, Staged, stage
from landbruget.lake.bronze import Run
from landbruget.lake.versions import Version
from landbruget.runtime import duck
from landbruget.schema.areas import BEYOND_AREA, RELATED_PAGES, Area
from landbruget.schema.sources import Source
from landbruget.schema.tables import Table

ALREADY_WHOLE = "the lake has all of it, which an area never replaces"
IS_RELATED = f"starts_with(_bronze_page, '{RELATED_PAGES}')"


def fetched_areas(run: Run, last: Version | None) -> dict[Run, Area]:
    """Return the fetches that make up the partition once `run` is added, oldest first, with their areas."""
    runs = {run, *(Run(run.lake, each) for each in (last.bronze if last and last.areas else ()))}
    kept: dict[Run, Area] = {}
    for each in sorted(runs, key=lambda each: each.id):
        area = each.manifest.area
        assert area
        kept = {earlier: held for earlier, held in kept.items() if not area.contains(held.box)} | {each: area}
    return kept


def add_earlier(
    con: duck.Connection, scratch: Path, source: Source, table: Table, run: Run, staged: Staged, areas: dict[Run, Area]
) -> Staged:
    """Make the view `arrived`, which holds the rows of `run`, hold those of all the areas.

    A server may send more than it was asked for, so every row is held against the boxes.
    """
    con.execute("DROP VIEW IF EXISTS arrived_last; ALTER VIEW arrived RENAME TO arrived_last")
    touches = [f"coalesce(ST_Intersects(geometry, ST_MakeEnvelope{area.box}), false)" for area in areas.values()]
    own, related = [], []
    for number, each in enumerate(areas):
        view = "arrived_last" if each == run else f"arrived_{number}"
        if each != run:
            (folder := scratch / view).mkdir(exist_ok=True)
            stage(con, folder, source, table, each)
            con.execute(f"DROP VIEW IF EXISTS {view}; ALTER VIEW arrived RENAME TO {view}")
        rows = f"SELECT * REPLACE (_row + {number << 40} AS _row) FROM {view}"
        is_here = f"{touches[number]} OR geometry IS NULL OR _reject IS NOT NULL"
        own.append(f"{rows} WHERE NOT {IS_RELATED} AND ({is_here}) AND NOT ({_any(touches[number + 1 :])})")
        related.append(f"{rows} WHERE {IS_RELATED} AND NOT ({_any(touches)})")
    if column := table.read.related_by:
        latest = f"_bronze_run = max(_bronze_run) OVER (PARTITION BY {duck.quote(column)})"
        own.append(f"FROM ({' UNION ALL '.join(related)}) QUALIFY {latest}")
    # The rows are read many times from here on, and the test of each against the boxes is not cheap.
    file = scratch / "areas.parquet"
    con.execute(f"COPY ({' UNION ALL '.join(f'({each})' for each in own)}) TO {duck.literal(file)} ({PLAIN})")
    con.execute(f"CREATE VIEW arrived AS FROM {duck.parquet([file])}")
    return replace(staged, areas=areas)


def set_related_aside(con: duck.Connection) -> None:
    """Reject the rows of `staged` that lie beyond the areas. They have served to number the repeats of a key."""
    con.execute("DROP VIEW IF EXISTS with_related; ALTER VIEW staged RENAME TO with_related")
    reason = f"CASE WHEN {IS_RELATED} THEN '{BEYOND_AREA}' ELSE _reject END"
    con.execute(f"CREATE VIEW staged AS SELECT * REPLACE ({reason} AS _reject) FROM with_related")


def _any(tests: list[str]) -> str:
    return " OR ".join(tests) or "false"
