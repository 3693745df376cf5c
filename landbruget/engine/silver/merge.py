"""The SQL that settles repeated keys, and that applies each of the three write modes."""

from collections.abc import Sequence
from datetime import datetime

from landbruget.runtime import duck
from landbruget.runtime.errors import ReadError
from landbruget.schema.tables import History, Table

REPEAT = "joined to the row that has the same key and attributes"
SUPERSEDED = "a later version came in the same load"
CONFLICT = "the same key as a row that says otherwise"
ARRIVAL = "_bronze_page, _bronze_row"


def settle_repeats(con: duck.Connection, table: Table, rows: str = "arrived") -> None:
    """Create the view `staged` from `rows`, which are those of `arrived`, with repeated keys resolved.

    Rows that share a key are numbered, or yield to the latest version, if the table says so. Otherwise those with
    equal attributes become one, with the union of their shapes. Those that still share a key contradict each other,
    and all of them are rejected, since nothing tells which is right.
    """
    key = ", ".join(map(duck.quote, table.key))
    if table.read.in_pieces or not (table.version or table.number_repeats):
        rows = _settled(con, rows, key, "joined", _joined(table))
    if table.version:
        rows = _settled(con, rows, key, "latest", _latest(table, key, table.version))
    elif table.number_repeats:
        rows = _settled(con, rows, key, "numbered", _numbered(table, key))
    if rows != "arrived" and not table.number_repeats:
        rows = _settled(con, rows, key, "conflicting", _conflicting(table, key))
    con.execute(f"CREATE OR REPLACE VIEW staged AS FROM {rows}")


def _settled(con: duck.Connection, rows: str, key: str, name: str, query: str) -> str:
    """Return `rows`, with those that share a key replaced by the table `name`.

    `query` makes that table of them, as `repeats`.
    """
    kept = f"FROM {rows} WHERE _reject IS NULL"
    repeated = f"SELECT {key} {kept} GROUP BY ALL HAVING count(*) > 1"
    if not duck.row(con, f"CREATE OR REPLACE TEMP TABLE repeated AS {repeated}")[0]:
        return rows
    repeats = f"FROM ({kept}) SEMI JOIN repeated USING ({key})"
    con.execute(f"CREATE OR REPLACE TEMP TABLE {name} AS WITH repeats AS ({repeats}) {query}")
    return f"(FROM {rows} ANTI JOIN {name} USING (_row) UNION ALL BY NAME FROM {name})"


def without_copies(con: duck.Connection, table: Table) -> str:
    """Return the rows without copies of a feature that two files, members or layers both hold."""
    if not (table.number_repeats and table.geometry):
        return "arrived"
    values = [column.quoted for column in table.columns if column.wire]
    same = " AND ".join(f"a.{name} IS NOT DISTINCT FROM b.{name}" for name in values)
    con.execute(f"""
        CREATE OR REPLACE TEMP TABLE copies AS
        SELECT a._row, any_value(concat_ws(', ', {", ".join(f"a.{duck.quote(k)}" for k in table.key)})) AS key,
            bool_or({same} AND outline_id(a.geometry) = outline_id(b.geometry)) AS is_exact
        FROM arrived a JOIN arrived b ON {_equal(table.key)} AND a._file_layer > b._file_layer
        WHERE a._reject IS NULL AND b._reject IS NULL
        GROUP BY a._row
        HAVING is_exact OR max(ST_Area(ST_Intersection(a.geometry, b.geometry))) > 1""")
    differing, example = duck.row(con, "SELECT count(*), min(key) FROM copies WHERE NOT is_exact")
    if differing:
        raise ReadError(
            f"The files hold different versions of {differing:,} rows of {table.name}, such as ({example}). "
            "Import only one version of the map."
        )
    reason = f"CASE WHEN _row IN (SELECT _row FROM copies) THEN '{REPEAT}' ELSE _reject END"
    return f"(SELECT * REPLACE ({reason} AS _reject) FROM arrived)"


def _latest(table: Table, key: str, version: str) -> str:
    order = f"{duck.quote(version)} DESC, ({table.merge.deleted}) IS TRUE DESC, _row DESC"
    reasons = [f"WHEN _row < max(_row) OVER file THEN '{REPEAT}'"] if table.merge.adds_up else []
    is_older = f"row_number() OVER (PARTITION BY {key} ORDER BY {order}) > 1"
    if table.read.in_pieces:
        # A tie may be another piece of land, which must not vanish as if it were outdated.
        is_older = f"{duck.quote(version)} < max({duck.quote(version)}) OVER (PARTITION BY {key})"
    reasons.append(f"WHEN {is_older} THEN '{SUPERSEDED}'")
    sums = (
        f"CASE WHEN bool_and({name} IS NOT NULL) OVER file THEN sum({name}) OVER file END AS {name}"
        for name in map(duck.quote, table.merge.adds_up)
    )
    changes = ", ".join([f"CASE {' '.join(reasons)} END AS _reject", *sums])
    return f"SELECT * REPLACE ({changes}) FROM repeats WINDOW file AS (PARTITION BY {key}, _bronze_page)"


def _conflicting(table: Table, key: str) -> str:
    """Return the query that rejects rows which share a key.

    A row that deletes the old ones may come beside its key's new row.
    """
    stays = f"({table.merge.deleted}) IS NOT TRUE"
    reason = f"CASE WHEN {stays} AND count(*) FILTER ({stays}) OVER (PARTITION BY {key}) > 1 THEN '{CONFLICT}' END"
    return f"SELECT * REPLACE ({reason} AS _reject) FROM repeats"


def _numbered(table: Table, key: str) -> str:
    last = duck.quote(table.key[-1])
    place = ["ST_XMin(geometry)", "ST_YMin(geometry)", "outline_id(geometry)"] if table.geometry else []
    order = ", ".join([*place, *(column.quoted for column in table.columns if not column.shape)])
    number = f"row_number() OVER (PARTITION BY {key} ORDER BY {order})"
    return f"SELECT * REPLACE (concat({last}, '~' || nullif({number}, 1)) AS {last}) FROM repeats"


def _joined(table: Table) -> str:
    measured = [c for c in table.columns if "geometry" in (c.sql or "") and c.name not in table.key]
    same = ", ".join(c.quoted for c in table.columns if not c.shape and not c.per_piece and c not in measured)
    changes = [f"CASE WHEN row_number() OVER (alike ORDER BY {ARRIVAL}) > 1 THEN '{REPEAT}' END AS _reject"]
    changes += [f"min({c.quoted}) OVER alike AS {c.quoted}" for c in table.columns if c.per_piece]
    if table.geometry:
        changes.append("ST_Multi(ST_Normalize(ST_Union_Agg(geometry) OVER alike)) AS geometry")
    query = f"SELECT * REPLACE ({', '.join(changes)}) FROM repeats WINDOW alike AS (PARTITION BY {same})"
    for column in measured:
        query = f"SELECT * REPLACE (({column.sql}) AS {column.quoted}) FROM ({query})"
    return query


def resulting_rows(table: Table, load: str, old: str, deletions: str | None, *, complete: bool, as_of: datetime) -> str:
    """Return the query of the whole partition, once the staged rows in `load` are written onto those of `old`."""
    new = f"(FROM {load} WHERE _reject IS NULL)"
    if table.is_replaced:
        return f"FROM {new}"
    if table.is_merged:
        return _merged(table, new, old, deletions)
    key = _equal(table.key)
    same = " AND ".join(f"a.{c.quoted} IS NOT DISTINCT FROM b.{c.quoted}" for c in table.columns)
    now = f"TIMESTAMP '{as_of:%Y-%m-%d %H:%M:%S.%f}'"
    # An extract says nothing about the rows that it lacks, and a row that could not be read is not known to be gone.
    scope = table.write.scope if isinstance(table.write, History) else ()
    unknown = f"EXISTS (FROM {load} b WHERE _reject <> '{REPEAT}' AND {_equal(scope or table.key)})"
    spoken_of = f"EXISTS (FROM {new} b WHERE {key})" + f" OR NOT {unknown}" * complete
    ended = f"a.valid_to IS NULL AND ({spoken_of}) AND NOT EXISTS (FROM {new} b WHERE {same})"
    return f"""
        SELECT * REPLACE (CASE WHEN {ended} THEN {now} ELSE valid_to END AS valid_to) FROM {old} a
        UNION ALL BY NAME
        SELECT a.*, {now} AS valid_from FROM {new} a ANTI JOIN (FROM {old} WHERE valid_to IS NULL) b ON {same}"""


def _merged(table: Table, new: str, old: str, deletions: str | None) -> str:
    merge = table.merge
    replaced, added = _equal(table.key), f"FROM {new} WHERE ({merge.deleted}) IS NOT TRUE"
    if table.version:
        version = duck.quote(table.version)
        added = f"SELECT a.* FROM ({added}) a ANTI JOIN {old} b ON {replaced} AND b.{version} > a.{version}"
        replaced += f" AND b.{version} >= a.{version}"
    if deletions:
        added = f"SELECT a.* FROM ({added}) a ANTI JOIN {deletions} b ON {replaced}"
    if merge.removes:
        old = f"(SELECT old.* FROM {old} old ANTI JOIN (FROM {new} WHERE {merge.deleted}) new ON {merge.removes})"
    merged = f"SELECT a.* FROM {old} a ANTI JOIN {new} b ON {replaced} UNION ALL BY NAME {added}"
    if not (merge.supersedes and table.version):
        return merged
    earlier, later = (f"({row}.{version}, {row}._bronze_run, {row}._bronze_page)" for row in ("old", "new"))
    return f"""
        FROM ({merged}) old
        WHERE NOT EXISTS (FROM ({merged}) new WHERE {merge.supersedes} AND {later} > {earlier})"""


def _equal(columns: Sequence[str]) -> str:
    return " AND ".join(f"a.{name} = b.{name}" for name in map(duck.quote, columns))
