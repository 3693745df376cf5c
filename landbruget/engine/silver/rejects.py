"""The rows of `rejects.<table>`: why each was left out, and what could be read of whom and where it is about.

Gold uses that to leave unknown the figures that a lost row might have changed (see `missing.py`).
"""

from landbruget.engine.silver.merge import REPEAT, SUPERSEDED
from landbruget.readers.tables import RAGGED
from landbruget.runtime import duck
from landbruget.schema.areas import BEYOND_AREA
from landbruget.schema.feeds import NOT_ASKED_FOR, UNANSWERED
from landbruget.schema.layouts import NOT_A_ROW
from landbruget.schema.tables import BOX, Table

NO_READABLE = "no readable "
SHARED = "an earlier file has the same row"
HARMLESS = (REPEAT, SUPERSEDED, SHARED, NOT_ASKED_FOR, NOT_A_ROW, BEYOND_AREA)
"""The reasons that lose nothing: the row is counted elsewhere, is outdated, or does not belong in the table."""
YEARS = (1900, 2100)


def rejected_rows(table: Table, staged: str) -> str:
    """Return the query that gives the rejects of a staged table. It keeps no value as it was typed."""
    harmless = ", ".join(map(duck.literal, HARMLESS))
    subject = [f"{_identifier(table, name)} AS {name}" for name in table.subjects]
    if year := table.year_column:
        subject.append(f"CASE WHEN {year} BETWEEN {YEARS[0]} AND {YEARS[1]} THEN {year} END AS {year}")
    if table.geometry:
        subject += _box(table)
    return f"""
        SELECT _partition AS partition, _reject AS reason, {_row_key(table)} AS row_key,
            _reject NOT IN ({harmless}) AND ({table.uncounted}) IS NOT TRUE AS is_lost,
            {"".join(f"{column}, " for column in subject)} _bronze_run, _bronze_page, _bronze_row
        FROM {staged} WHERE _reject IS NOT NULL"""


def still_rejected(table: Table, earlier: str, staged: str) -> str:
    """Return the query for the rejects of earlier loads, once `staged` is written onto their table.

    A row is no longer lost when it has come in readable form. A request that had no answer is made again by its
    feed, which lists it anew if it fails again.
    """
    arrived = f"SELECT {_row_key(table)} FROM {staged} WHERE _reject IS NULL"
    made_good = f"starts_with(reason, '{UNANSWERED}') OR row_key IN ({arrived})"
    return f"""
        FROM {earlier} WHERE is_lost IS NOT TRUE
        UNION ALL BY NAME SELECT * REPLACE (({made_good}) IS NOT TRUE AS is_lost) FROM {earlier} WHERE is_lost"""


def _row_key(table: Table) -> str:
    return f"nullif(concat_ws(', ', {', '.join(map(duck.quote, table.key))}), '')"


def _identifier(table: Table, name: str) -> str:
    """The number, an empty text if the row names none, or null if it may name any."""
    # Where the cells have shifted, only a check digit shows that a number is in its own column.
    readable = f"is_valid_cvr({name})" if name == "cvr" else f"{name} IS NOT NULL AND _reject <> '{RAGGED}'"
    # A bad shape leaves a feature's attributes as they were sent.
    all_read = f"NOT starts_with(_reject, '{UNANSWERED}')" if table.geometry else f"_reject ^@ '{NO_READABLE}'"
    return f"CASE WHEN {readable} THEN {name}::VARCHAR WHEN {all_read} THEN '' END"


def _box(table: Table) -> list[str]:
    """Return SQL for the sides of a rejected shape's bounding box.

    A shape that lies wholly outside the table's extent has wrong coordinates, so its place is unknown.
    """
    plausible = f"ST_Intersects_Extent(geometry, ST_MakeEnvelope{table.extent})"
    sides = zip(("ST_XMin", "ST_YMin", "ST_XMax", "ST_YMax"), BOX, strict=True)
    return [f"CASE WHEN {plausible} THEN {side}(ST_Extent(geometry)) END AS {column.name}" for side, column in sides]
