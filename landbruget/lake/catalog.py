"""Commits: new versions of partitions, registered in DuckLake and in the history beside it."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from landbruget.lake import rollbacks
from landbruget.lake.lake import Lake
from landbruget.lake.publish import publish
from landbruget.lake.versions import PartitionKey, State, Version
from landbruget.runtime import duck
from landbruget.runtime.errors import ConflictError, LandbrugetError
from landbruget.schema.tables import LINEAGE, Table

SYNTHETIC = "SYNTHETIC DEMO DATA. "


def commit(
    lake: Lake,
    base: State,
    wanted: State,
    dropped: Collection[PartitionKey],
    tables: Mapping[str, Table],
    message: str,
    read: Collection[str] = (),
) -> None:
    """Publish what `wanted` changes, all together, unless a table that it writes or `read` has moved since `base`.

    A version that keeps its rows makes no snapshot. If it has a new file, that takes the place of a damaged one.
    """
    versions = [version for version in wanted.versions.values() if version != base.versions.get(version.key)]
    fresh = [version for version in versions if version.snapshot is None]
    mended = [v for v in versions if v.snapshot is not None and v.file != base.versions[v.key].file]
    before, after = rollbacks.entries(base), rollbacks.entries(wanted)
    if not (versions or dropped or before != after):
        # That there is nothing to publish was also concluded from what was read.
        if read:
            _refuse_if_moved(base, lake.state(), (), read)
        return

    def change(con: duck.Connection, now: State) -> None:
        _refuse_if_moved(base, now, {table for table, _ in [*dropped, *(v.key for v in versions)]}, read)
        if fresh or dropped:
            _register(con, lake, now, fresh, dropped, tables, message)
        for version in mended:
            _exchange(con, lake, base.versions[version.key], version)
        _record(con, versions, dropped)
        if before != after or (before and not now.id):
            rollbacks.record(con, rollbacks.entries(now) - (before - after) | (after - before))

    lake.writable()
    lake.published.send(f"{lake.data_key}/{version.file}" for version in [*fresh, *mended])
    # A note counts by itself, so it goes before the commit and comes after it.
    rollbacks.forget(lake.private.store, before - after)
    publish(lake, change)
    rollbacks.note(lake.private.store, after - before)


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
    dropped: Collection[PartitionKey],
    tables: Mapping[str, Table],
    message: str,
) -> None:
    con.execute("BEGIN")
    ended = [now.versions[key] for key in {*dropped, *(version.key for version in fresh)} & now.versions.keys()]
    now = replace(now, versions={key: version for key, version in now.versions.items() if key not in dropped})
    for name in sorted({name for name, _ in dropped}):
        _remove(con, lake, tables[name], now)
    for name in dict.fromkeys(version.table for version in fresh):
        table, mine = tables[name], [version for version in fresh if version.table == name]
        _create(con, lake, table, now, mine)
        if files := [duck.literal(lake.data_path + version.file) for version in mine if version.rows]:
            con.execute(
                f"CALL ducklake_add_data_files('lake', '{table.short_name}', [{', '.join(files)}], "
                f"schema => '{table.schema}', hive_partitioning => false)"
            )
    con.execute(f"CALL lake.set_commit_message('landbruget', {duck.literal(message)}); COMMIT")
    if ended:
        _end(con, ended)


def _entries(versions: Sequence[Version]) -> str:
    """Return SQL that is true for the versions' rows in `ducklake_data_file`."""
    return f"parse_filename(path) IN ({', '.join(duck.literal(PurePosixPath(v.file).name) for v in versions)})"


def _end(con: duck.Connection, versions: Sequence[Version]) -> None:
    """End the versions' files at the latest snapshot. A DELETE records the same, but fails on a damaged file."""
    (latest,) = duck.row(con, "SELECT max(snapshot_id) FROM catalog.ducklake_snapshot")
    ended = con.execute(
        f"UPDATE catalog.ducklake_data_file SET end_snapshot = {latest} "
        f"WHERE end_snapshot IS NULL AND {_entries(versions)} RETURNING table_id"
    ).fetchall()
    changes = "".join(f",deleted_from_table:{table}" for (table,) in sorted(set(ended)))
    con.execute(
        f"UPDATE catalog.ducklake_snapshot_changes SET changes_made = changes_made || '{changes}' "
        f"WHERE snapshot_id = {latest}"
    )


def _exchange(con: duck.Connection, lake: Lake, damaged: Version, new: Version) -> None:
    """Put a new file with the same rows in the place of a damaged one, in every snapshot that has it."""
    path, entry = lake.data / new.file, f"catalog.ducklake_data_file WHERE {_entries([damaged])}"
    with path.open("rb") as file:
        size = file.seek(-8, os.SEEK_END) + 8
        footer = int.from_bytes(file.read(4), "little")
    # The rows may have been read from another bronze run, so the ranges of their lineage no longer hold.
    lineage = f"""(table_id, column_id) IN (SELECT table_id, column_id FROM catalog.ducklake_column
        WHERE column_name IN ({", ".join(duck.literal(column.name) for column in LINEAGE)}))"""
    con.execute(f"""
        DELETE FROM catalog.ducklake_file_column_stats
        WHERE {lineage} AND data_file_id IN (SELECT data_file_id FROM {entry});
        UPDATE catalog.ducklake_table_column_stats SET min_value = NULL, max_value = NULL
        WHERE {lineage} AND table_id IN (SELECT table_id FROM {entry});
        UPDATE catalog.ducklake_data_file
        SET path = replace(path, parse_filename(path), '{path.name}'), file_size_bytes = {size}, footer_size = {footer}
        WHERE {_entries([damaged])}""")


def _remove(con: duck.Connection, lake: Lake, table: Table, left: State) -> None:
    if left.of(table.name):
        _describe(con, lake, table)
        return
    for name, _ in table.views:
        con.execute(f"DROP VIEW IF EXISTS lake.main.{name}")
    con.execute(f"DROP TABLE lake.{table.name}")


def _describe(con: duck.Connection, lake: Lake, table: Table) -> None:
    """Set the table's comment. It also makes a snapshot, which a change to empty partitions alone would not."""
    con.execute(f"COMMENT ON TABLE lake.{table.name} IS {duck.literal(SYNTHETIC * lake.home.synthetic + table.doc)}")


def _create(con: duck.Connection, lake: Lake, table: Table, now: State, fresh: Sequence[Version]) -> None:
    """Create the table, unless it is there with the columns of `fresh`."""
    columns, before = list(fresh[0].columns.items()), now.of(table.name)
    if before and list(before[0].columns.items()) == columns:
        if not any(version.rows for version in fresh):
            _describe(con, lake, table)
        return
    if left := sorted({v.partition for v in before} - {v.partition for v in fresh}):
        raise LandbrugetError(
            f"The columns of {table.name} have changed, but {', '.join(left)} was not rebuilt with them. "
            f"Rebuild it all with `{lake.replay}`."
        )
    definition = ", ".join(f"{duck.quote(name)} {kind}" for name, kind in columns)
    con.execute(f"CREATE SCHEMA IF NOT EXISTS lake.{table.schema}")
    con.execute(f"CREATE OR REPLACE TABLE lake.{table.name} ({definition})")
    _describe(con, lake, table)
    for name, selected in table.views:
        con.execute(f"CREATE OR REPLACE VIEW lake.main.{name} AS SELECT {selected} FROM {table.name}")


def _record(con: duck.Connection, versions: Sequence[Version], dropped: Collection[PartitionKey]) -> None:
    """Append the versions to the history.

    A partition that is dropped gets an entry with no record, so that the history says when it ended.
    """
    (latest,) = duck.row(con, "SELECT max(snapshot_id) FROM catalog.ducklake_snapshot")

    def entry(version: Version) -> tuple[PartitionKey, int, str]:
        snapshot = latest if version.snapshot is None else version.snapshot
        inputs = [(table, partition, latest if at is None else at) for table, partition, at in version.inputs]
        record = replace(version, snapshot=snapshot, inputs=inputs).to_json()
        return version.key, snapshot, f"true, {duck.literal(record)}"

    entries = [*map(entry, versions), *((key, latest, "false, NULL") for key in dropped)]
    if not entries:
        return
    values = ", ".join(f"({', '.join(map(duck.literal, key))}, {at}, {rest})" for key, at, rest in entries)
    con.execute(f"""
        CREATE TEMP TABLE incoming AS FROM (VALUES {values}) AS v(table_name, partition, snapshot, current, record);
        DELETE FROM catalog.landbruget_versions
        WHERE (table_name, partition, snapshot) IN (SELECT table_name, partition, snapshot FROM incoming);
        UPDATE catalog.landbruget_versions SET current = false
        WHERE current AND (table_name, partition) IN (SELECT table_name, partition FROM incoming);
        INSERT INTO catalog.landbruget_versions FROM incoming;
    """)
