"""Commits: new versions of partitions, registered in DuckLake and in the history beside it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from landbruget.lake.lake import Lake
from landbruget.lake.publishing import publish
from landbruget.lake.versions import State, Version
from landbruget.runtime import duck
from landbruget.runtime.errors import ConflictError, LandbrugetError
from landbruget.schema.tables import Table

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
    fresh = [version for version in versions if version.snapshot is None]

    def change(con: duck.Connection, now: State) -> None:
        _refuse_if_moved(base, now, {version.table for version in versions}, read)
        if fresh:
            _register(con, lake, now, fresh, tables, message)
        _record(con, versions)

    lake.writable()
    lake.published.send(f"{lake.data_key}/{version.file}" for version in fresh)
    # DuckLake reads what it replaces. Fetching that now keeps the race for the catalog short.
    lake.files(base.versions[version.slot].file for version in fresh if version.slot in base.versions)
    return publish(lake, change)


def _refuse_if_moved(base: State, now: State, written: Collection[str], read: Collection[str]) -> None:
    def meaning(state: State, table: str) -> list[object]:
        return [(version.partition, version.meaning) for version in state.of(table)]

    moved = {table for table in written if base.of(table) != now.of(table)}
    moved |= {table for table in read if meaning(base, table) != meaning(now, table)}
    if moved:
        raise ConflictError(f"Another run changed {', '.join(sorted(moved))} meanwhile. Run this again.")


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
        if files := [duck.literal(lake.data_path + version.file) for version in mine if version.rows]:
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
