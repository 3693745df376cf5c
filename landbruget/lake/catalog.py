"""Commits. The published catalog is never written: a copy is, and then takes its place in one rename."""

import shutil
import uuid
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from landbruget.lake.lake import FORMAT, Lake
from landbruget.lake.versions import State, Version
from landbruget.runtime import duck
from landbruget.runtime.errors import ConflictError, LandbrugetError
from landbruget.runtime.files import flush
from landbruget.runtime.slots import slot
from landbruget.schema.tables import Table

# Small blocks keep the file, which every commit copies, at a twentieth of the size.
WRITE_OPTIONS = ("DATA_INLINING_ROW_LIMIT 0", "METADATA_PARAMETERS MAP {'block_size': '16384'}")
SYNTHETIC = "SYNTHETIC DEMO DATA. "


def commit(
    lake: Lake,
    base: State,
    versions: Sequence[Version],
    tables: Mapping[str, Table],
    message: str,
    read: Collection[str] = (),
) -> State:
    """Publish `versions` together, unless a table that they replace or `read` has moved since `base`.

    A version that keeps its file only updates the bookkeeping, and makes no snapshot.
    """
    versions = [version for version in versions if version != base.versions.get(version.slot)]
    if not versions:
        return base
    with slot(lake.folder("locks"), "catalog"):
        now = lake.load_state()
        _refuse_if_moved(base, now, {version.table for version in versions}, read)
        draft = lake.folder("draft") / lake.catalog.name
        for leftover in draft.parent.iterdir():
            leftover.unlink()
        if now.id:
            shutil.copyfile(lake.catalog, draft)
        with duck.connect("ducklake") as con:
            lake.attach(con, draft, *WRITE_OPTIONS)
            if not now.id:
                _found(con)
            if fresh := [version for version in versions if version.snapshot is None]:
                _register(con, lake, now, fresh, tables, message)
            _record(con, versions)
            state = lake.read_state(con, "catalog")
            con.execute("CHECKPOINT catalog; DETACH lake")
        flush(draft)
        draft.replace(lake.catalog)
    return state


def _refuse_if_moved(base: State, now: State, written: Collection[str], read: Collection[str]) -> None:
    def meaning(state: State, table: str) -> list[object]:
        return [(version.partition, version.meaning) for version in state.of(table)]

    moved = {table for table in written if base.of(table) != now.of(table)}
    moved |= {table for table in read if meaning(base, table) != meaning(now, table)}
    if moved:
        raise ConflictError(f"Another run changed {', '.join(sorted(moved))} meanwhile. Run this again.")


def _found(con: duck.Connection) -> None:
    con.execute(f"CREATE TABLE catalog.landbruget_lake AS SELECT '{uuid.uuid4()}' AS id, {FORMAT} AS format")
    con.execute(
        "CREATE TABLE catalog.landbruget_versions "
        "(table_name VARCHAR, partition VARCHAR, snapshot BIGINT, current BOOLEAN, record VARCHAR)"
    )


def _register(
    con: duck.Connection,
    lake: Lake,
    now: State,
    fresh: Sequence[Version],
    tables: Mapping[str, Table],
    message: str,
) -> None:
    con.execute("BEGIN")
    for name in dict.fromkeys(version.table for version in fresh):
        table, mine = tables[name], [version for version in fresh if version.table == name]
        _make_room(con, lake, table, now, mine)
        if files := [duck.literal(lake.data / version.file) for version in mine if version.rows]:
            con.execute(
                f"CALL ducklake_add_data_files('lake', '{table.short_name}', [{', '.join(files)}], "
                f"schema => '{table.schema}', hive_partitioning => false)"
            )
    con.execute(f"CALL lake.set_commit_message('landbruget', {duck.literal(message)}); COMMIT")


def _make_room(con: duck.Connection, lake: Lake, table: Table, now: State, fresh: Sequence[Version]) -> None:
    """Create the table, or empty the partitions that `fresh` replaces."""
    columns, before = list(fresh[0].columns.items()), now.of(table.name)
    if before and list(before[0].columns.items()) == columns:
        for version in fresh:
            if version.slot in now.versions:
                con.execute(f"DELETE FROM lake.{table.name} WHERE {table.holding(version.partition)}")
        return
    if left := sorted({v.partition for v in before} - {v.partition for v in fresh}):
        raise LandbrugetError(
            f"The columns of {table.name} have changed, but {', '.join(left)} was not rebuilt with them. "
            "Rebuild it all with `landbruget run --replay`."
        )
    definition = ", ".join(f"{duck.quote(name)} {kind}" for name, kind in columns)
    doc = SYNTHETIC * lake.home.synthetic + table.doc
    con.execute(f"CREATE SCHEMA IF NOT EXISTS lake.{table.schema}")
    con.execute(f"CREATE OR REPLACE TABLE lake.{table.name} ({definition})")
    con.execute(f"COMMENT ON TABLE lake.{table.name} IS {duck.literal(doc)}")
    for name, selected in table.views:
        con.execute(f"CREATE OR REPLACE VIEW lake.main.{name} AS SELECT {selected} FROM {table.name}")


def _record(con: duck.Connection, versions: Sequence[Version]) -> None:
    (latest,) = duck.row(con, "SELECT max(snapshot_id) FROM catalog.ducklake_snapshot")
    stamped = [replace(v, snapshot=latest) if v.snapshot is None else v for v in versions]
    values = ", ".join(
        f"({duck.literal(v.table)}, {duck.literal(v.partition)}, {v.snapshot}, true, {duck.literal(v.to_json())})"
        for v in stamped
    )
    con.execute(f"""
        CREATE TEMP TABLE incoming AS FROM (VALUES {values}) AS v(table_name, partition, snapshot, current, record);
        DELETE FROM catalog.landbruget_versions
        WHERE (table_name, partition, snapshot) IN (SELECT table_name, partition, snapshot FROM incoming);
        UPDATE catalog.landbruget_versions SET current = false
        WHERE current AND (table_name, partition) IN (SELECT table_name, partition FROM incoming);
        INSERT INTO catalog.landbruget_versions FROM incoming;
    """)
