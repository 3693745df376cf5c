"""Compares the rows of a new file, which are the view `this`, with those of a loaded file or of its other sheets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from landbruget.engine.silver.merge import CONFLICT, REPEAT
from landbruget.engine.silver.stage import Staged
from landbruget.engine.spreadsheets import Spreadsheets
from landbruget.runtime import duck
from landbruget.schema.columns import Column
from landbruget.schema.layouts import DATES, FILE_ID, FILE_NAME, known_by

MAX_REPEATED = 0.5
# Sheets that are parts of one table may be about so many of the same things.
FEW = 3


@dataclass(frozen=True)
class Overlap:
    """Counts of the rows that a new file shares with a loaded one."""

    shared: int
    """The new rows that are about the same subject as one of the loaded file's."""
    equal: int
    differing: int
    size: int
    """The rows of the loaded file."""


def overlap(con: duck.Connection, feed: Spreadsheets, rows: str) -> Overlap:
    """Compare the new file with a loaded file's rows."""
    same = same_values(feed)
    # Rows without a company number seem to be about the same one.
    named = "new.cvr IS NOT NULL" if any(column.name == "cvr" for column in feed.table.columns) else "true"
    shared, size, equal, differing = duck.row(
        con,
        f"""SELECT count(new.row_id), count(*), count(*) FILTER ({same}),
            count(new.row_id) FILTER ({named} AND NOT ({same}))
        FROM this AS new RIGHT JOIN {rows} AS old ON old.row_id = new.row_id""",
    )
    altered = max((_altered(con, rows, key) for key in _other_keys(con, feed, rows)), default=0)
    return Overlap(shared + altered, equal, differing + altered, size)


def same_values(feed: Spreadsheets) -> str:
    """Return SQL that is true where the rows `old` and `new` differ in nothing but their file."""
    return _equal([column for column in feed.table.columns if column not in (FILE_ID, FILE_NAME)])


def is_redated(con: duck.Connection, feed: Spreadsheets, rows: str, lacking: str) -> bool:
    """Whether the new file seems to hold those of the loaded `rows` that are `lacking`, under another year."""
    dated = [feed.year_column, feed.table.column("row_id"), FILE_ID, FILE_NAME]
    undated = _equal([column for column in feed.table.columns if column not in dated and column.type not in DATES])
    added = f"(FROM this AS new ANTI JOIN {rows} AS old ON {same_values(feed)})"
    alike, count = duck.row(
        con,
        f"""SELECT (SELECT count(*) FROM {lacking} AS old SEMI JOIN {added} AS new ON {undated}),
            (SELECT count(*) FROM {lacking})""",
    )
    return alike > MAX_REPEATED * count or overlap(con, feed, lacking).shared > 0


def counted_once(con: duck.Connection, feed: Spreadsheets, staged: Staged) -> str:
    """Return the rows of `arrived`, with a reject for each that would count something in the same file twice.

    A row that an earlier sheet has too is a copy. Rows that share the agency's number but not their key or date
    contradict each other, and nothing tells which is right.
    """
    reasons = []
    if number := list(map(duck.quote, feed.numbered_by)):
        subject = ", ".join(column.quoted for column in (*known_by(feed.table), *feed.table.dates[:1]))
        differ = f"count(DISTINCT row({subject})) OVER (PARTITION BY {', '.join(number)}) > 1"
        reasons.append(f"CASE WHEN {number[-1]} IS NOT NULL AND {differ} THEN '{CONFLICT}' END")
    if len(staged.layers) > 1:
        values = ", ".join(column.quoted for column in feed.table.columns)
        is_copy = f"_file_layer > min(_file_layer) OVER (PARTITION BY {values})"
        reasons.append(f"CASE WHEN {is_copy} THEN '{REPEAT}' END")
    if not reasons:
        return "arrived"
    con.execute(f"""
        CREATE OR REPLACE TEMP TABLE twice AS
        SELECT _row, coalesce({", ".join(reasons)}) AS _why FROM arrived
        WHERE _reject IS NULL QUALIFY _why IS NOT NULL""")
    return "(SELECT arrived.* REPLACE (coalesce(_reject, _why) AS _reject) FROM arrived LEFT JOIN twice USING (_row))"


def repeated_sheets(
    con: duck.Connection, feed: Spreadsheets, staged: Staged
) -> Iterator[tuple[str | None, str | None]]:
    """Yield each sheet that repeats an earlier one, with that one."""
    subject = "row_id"
    if number := list(map(duck.quote, feed.numbered_by)):
        subject = f"CASE WHEN {number[-1]} IS NULL THEN {subject} ELSE concat_ws('|', {', '.join(number)}) END"
    readable = "(FROM arrived WHERE _reject IS NULL)"
    sheets = [
        (name, f"SELECT DISTINCT {subject} FROM {readable} WHERE _bronze_row BETWEEN {first} AND {last}")
        for name, (first, last) in staged.layers.items()
    ]
    for (old, olds), (new, news) in combinations(sheets, 2):
        counts = (f"(SELECT count(*) FROM ({rows}))" for rows in (f"{olds} INTERSECT {news}", olds, news))
        shared, *sizes = duck.row(con, f"SELECT {', '.join(counts)}")
        if shared > min(FEW, MAX_REPEATED * min(sizes)):
            yield new, old


def _other_keys(con: duck.Connection, feed: Spreadsheets, rows: str) -> Iterator[list[Column]]:
    """Yield columns that show two rows to be about one subject although their `row_id` differs.

    They are the agency's own number for a row, and what is left of the key if one file lacks a column of it.
    """
    if feed.numbered_by:
        yield [feed.table.column(name) for name in feed.numbered_by]
    key = known_by(feed.table)
    filled = ", ".join(f"count({column.quoted}) > 0" for column in key)
    new, old = (duck.row(con, f"SELECT {filled} FROM {each}") for each in ("this", rows))
    common = [column for column, *both in zip(key, new, old, strict=True) if all(both)]
    if new != old and any(column is not feed.year_column for column in common):
        yield common


def _altered(con: duck.Connection, rows: str, key: Sequence[Column]) -> int:
    """Counts the new rows that match a loaded row in `key`, where neither has a match in `row_id`."""
    new, old = f"(FROM this ANTI JOIN {rows} USING (row_id))", f"(FROM {rows} ANTI JOIN this USING (row_id))"
    matches = f"FROM {new} AS new SEMI JOIN {old} AS old ON {_equal(key)} WHERE new.{key[-1].quoted} IS NOT NULL"
    return int(duck.row(con, f"SELECT count(*) {matches}")[0])


def _equal(columns: Sequence[Column]) -> str:
    return " AND ".join(f"old.{column.quoted} IS NOT DISTINCT FROM new.{column.quoted}" for column in columns)
