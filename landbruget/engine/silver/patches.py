"""The SQL of a merge that replaces only the values that were asked for."""

from dataclasses import replace

from landbruget.engine.silver.merge import REPEAT
from landbruget.lake.transaction import LakeTransaction
from landbruget.runtime import duck
from landbruget.schema.results import GateResult
from landbruget.schema.tables import Patch, Table

MAX_WITHDRAWN = 0.2
WITHDRAWN_ALLOWANCE = 150


def prepare(con: duck.Connection, table: Table, patch: Patch, old: str | None, requests: str, run: str) -> str | None:
    """Return the query of the partition once the view `part` is written onto `old`, or None if nothing changes."""
    new = "(FROM part WHERE _reject IS NULL)"
    if not old:
        return f"FROM {new} WHERE {_has_value(patch)}"
    # What an answer lacks may be in a row of it that could not be read.
    doubtful = f"SELECT _bronze_page FROM part WHERE _reject <> '{REPEAT}' OR _unreadable <> ''"
    mine = f"(FROM {requests} WHERE _bronze_run = {duck.literal(run)} AND _bronze_page NOT IN ({doubtful}))"
    note_asked(con, table, patch, mine)
    scope, values = ", ".join(patch.scope), ", ".join(column.quoted for column in table.columns)
    spoken_of = f"(SELECT {scope} FROM asked UNION SELECT {scope} FROM {new})"
    con.execute(f"""
        CREATE OR REPLACE TEMP TABLE earlier AS FROM {old} SEMI JOIN {spoken_of} USING ({scope});
        CREATE OR REPLACE TEMP TABLE later AS {patched(table, patch, "earlier", new)}""")
    both = f"(SELECT {values} FROM earlier UNION ALL SELECT {values} FROM later)"
    if not con.execute(f"SELECT {values} FROM {both} GROUP BY ALL HAVING count(*) <> 2 LIMIT 1").fetchall():
        return None
    return f"FROM {old} ANTI JOIN {spoken_of} USING ({scope}) UNION ALL BY NAME FROM later"


def note_asked(con: duck.Connection, table: Table, patch: Patch, requests: str) -> None:
    """Create the table `asked`, of the columns that were requested for each scope."""
    con.execute(f"""
        CREATE OR REPLACE TEMP TABLE asked AS WITH requests AS (FROM {requests})
        SELECT {", ".join(patch.scope)}, list(DISTINCT name) AS _names FROM ({patch.asked}) GROUP BY ALL""")


def patched(table: Table, patch: Patch, old: str, new: str) -> str:
    """Return the query of the old rows with the new values applied. It needs the table from `note_asked`."""

    def value(name: str) -> str:
        if name not in patch.columns:
            return f"coalesce(b.{name}, a.{name})"
        return f"coalesce(b.{name}, CASE WHEN list_contains(_names, '{name}') THEN NULL ELSE a.{name} END)"

    columns = ", ".join(f"{value(column.name)} AS {column.quoted}" for column in table.stored_columns)
    held = f"(FROM {old} LEFT JOIN asked USING ({', '.join(patch.scope)}))"
    joined = f"SELECT {columns} FROM {held} a FULL JOIN {new} b USING ({', '.join(table.key)})"
    return f"FROM ({joined}) WHERE {_has_value(patch)}"


def withdrawal(con: duck.Connection, table: Table, patch: Patch) -> GateResult:
    """Gate on how many values the answers withdraw.

    A server that is half down, or has renamed an attribute, looks like one that withdraws its values.
    """
    held = [f"list_contains(_names, '{name}') AND a.{name} IS NOT NULL" for name in patch.columns]
    lost = [f"{each} AND b.{name} IS NULL" for each, name in zip(held, patch.columns, strict=True)]
    counts = (" + ".join(f"count(*) FILTER ({each})" for each in conditions) for conditions in (held, lost))
    before, gone = duck.row(
        con,
        f"""SELECT {", ".join(counts)} FROM (FROM earlier JOIN asked USING ({", ".join(patch.scope)})) a
        LEFT JOIN later b USING ({", ".join(table.key)})""",
    )
    allowed = max(WITHDRAWN_ALLOWANCE, int(before * MAX_WITHDRAWN))
    detail = f"expected at most {allowed:,} of the {before:,} values that were asked for again to be gone, saw {gone:,}"
    return GateResult("withdrawn", gone <= allowed, detail)


def forget_requests(con: duck.Connection, transaction: LakeTransaction, patch: Patch, run: str) -> None:
    """Drop a refused run's requests, so that what it asked for is fetched again."""
    for old in transaction.state.of(patch.requests.name):
        if run in old.bronze:
            rest = f"FROM {transaction.lake.rows(patch.requests, [old])} WHERE _bronze_run <> {duck.literal(run)}"
            new = transaction.write(con, patch.requests, old.partition, rest)
            runs = [other for other in old.bronze if other != run]
            transaction.accept(replace(new, recipe=old.recipe, complete=old.complete, as_of=old.as_of, bronze=runs))


def _has_value(patch: Patch) -> str:
    return f"coalesce({', '.join(patch.columns)}) IS NOT NULL"
