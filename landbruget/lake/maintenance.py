"""Removes files that no version needs, and on request old versions. Bronze is never touched.

It is safe beside writers and readers because a file must have been out of use for seven days, and because no commit
ever names an old file again: a rollback makes a copy.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import PurePosixPath

from landbruget.lake import run_status
from landbruget.lake.lake import Lake
from landbruget.lake.publish import publish, trim_cache
from landbruget.lake.stores import Folder, Store, Stored
from landbruget.runtime import duck
from landbruget.runtime.slots import slot

GRACE = timedelta(days=7)
OWN_FILE = re.compile(r"(tmp_)?[0-9a-f]{32}\.parquet")
# A version is needed while a snapshot that stays has it, or while gold that stays was built from it.
EXPIRING = """
    WITH RECURSIVE spans AS (
        SELECT table_name, partition, snapshot, record,
            lead(snapshot) OVER (PARTITION BY table_name, partition ORDER BY snapshot) AS ended
        FROM catalog.landbruget_versions),
    reads AS (
        SELECT table_name, partition, snapshot, unnest(from_json(record->'inputs', '[["VARCHAR"]]')) AS input
        FROM spans),
    needed AS (
        SELECT table_name, partition, snapshot FROM spans WHERE ended IS NULL OR ended > {oldest}
        UNION
        SELECT input[1], input[2], coalesce(input[3]::BIGINT, snapshot)
        FROM needed JOIN reads USING (table_name, partition, snapshot))
    SELECT table_name, partition, snapshot, record->>'file' AS file, coalesce(snapshot_time, now()) AS left_use
    FROM spans ANTI JOIN needed USING (table_name, partition, snapshot)
    LEFT JOIN catalog.ducklake_snapshot ON snapshot_id = ended
    WHERE record IS NOT NULL"""


@dataclass(frozen=True)
class Removal:
    """A file to remove, and why."""

    store: Store
    file: Stored
    why: str


@dataclass(frozen=True)
class Plan:
    """What maintenance would expire and remove."""

    oldest: int | None
    """The first snapshot that stays, if versions are to expire."""
    snapshots: int
    versions: int
    removals: Sequence[Removal]
    waiting: int
    """Files of expired versions that a reader or the next upload may still need."""


def plan(lake: Lake, oldest: int | None = None) -> Plan:
    """Work out what can be removed. A lake without a catalog is refused, since all its files would look stray."""
    # Listed before the catalog is read, so that a file which is committed meanwhile is seen to be in use.
    files = list(lake.published.store.files(lake.data_key))
    with lake.connect() as con:
        expiring = con.execute(
            f"SELECT file, left_use::TIMESTAMP FROM ({EXPIRING.format(oldest=oldest or 0)})"
        ).fetchall()
        (snapshots,) = duck.row(
            con, f"SELECT count(*) FROM catalog.ducklake_snapshot WHERE snapshot_id BETWEEN 1 AND {oldest or 0} - 1"
        )
        earlier = duck.rows_if_any(con, "SELECT file, left_use::TIMESTAMP FROM catalog.landbruget_expired")
        retired = {_name(file): moment.replace(tzinfo=UTC) for file, moment in [*earlier, *expiring]}
        used = _registered(con) - {_name(file) for file, _ in expiring}
    kept = used | {_name(file) for names in run_status.uploaded(lake).values() for file in names}
    removals = list(_data_files(lake, files, kept, retired))
    waiting = sum(_name(file.key) in retired for file in files) - sum(_name(r.file.key) in retired for r in removals)
    return Plan(oldest, snapshots, len(expiring), [*removals, *_leftovers(lake)], waiting)


def carry_out(lake: Lake, shown: Plan) -> list[Removal]:
    """Remove the files of a plan that are still not needed, and return them."""
    if shown.snapshots or shown.versions:
        publish(lake, lambda con, _: _expire(con, shown.oldest or 0))
    agreed = {(each.store.address(each.file.key)) for each in shown.removals}
    # On local disk this holds back the commit of a transaction that is seven days old, which then finds its file gone.
    with slot(lake.folder("locks"), "catalog"):
        removals = [each for each in plan(lake).removals if each.store.address(each.file.key) in agreed]
        for each in removals:
            each.store.delete(each.file.key)
    trim_cache(lake, lake.state())
    return removals


def _expire(con: duck.Connection, oldest: int) -> None:
    """Expire the snapshots before `oldest`.

    Only the hash of an expired version's rows stays, by which an upload knows a database that holds it.
    """
    old = con.execute(f"SELECT snapshot_id FROM catalog.ducklake_snapshot WHERE snapshot_id < {oldest}").fetchall()
    con.execute(f"""
        CREATE TEMP TABLE expiring AS {EXPIRING.format(oldest=oldest)};
        CREATE TABLE IF NOT EXISTS catalog.landbruget_expired (file VARCHAR, left_use TIMESTAMPTZ);
        DELETE FROM catalog.landbruget_expired WHERE left_use < now() - to_days({GRACE.days});
        INSERT INTO catalog.landbruget_expired SELECT file, left_use FROM expiring;
        CREATE TABLE IF NOT EXISTS catalog.landbruget_former
            (table_name VARCHAR, partition VARCHAR, snapshot BIGINT, content VARCHAR);
        INSERT INTO catalog.landbruget_former SELECT table_name, partition, snapshot, record->>'content'
        FROM catalog.landbruget_versions SEMI JOIN expiring USING (table_name, partition, snapshot);
        DELETE FROM catalog.landbruget_versions
        WHERE (table_name, partition, snapshot) IN (SELECT table_name, partition, snapshot FROM expiring)""")
    if old:
        con.execute(f"CALL ducklake_expire_snapshots('lake', versions => {[number for (number,) in old]})")
    # DuckLake's own clean-up would not know of the files that gold and the upload still need.
    con.execute("DELETE FROM catalog.ducklake_files_scheduled_for_deletion")


def _registered(con: duck.Connection) -> set[str]:
    query = "SELECT record->>'file' FROM catalog.landbruget_versions WHERE record IS NOT NULL"
    paths = con.execute(f"{query} UNION SELECT path FROM catalog.ducklake_data_file").fetchall()
    return {_name(path) for (path,) in paths}


def _data_files(
    lake: Lake, files: Sequence[Stored], kept: set[str], retired: Mapping[str, datetime]
) -> Iterator[Removal]:
    for file in files:
        name = _name(file.key)
        if OWN_FILE.fullmatch(name) and name not in kept and _is_old(retired.get(name, file.modified)):
            yield Removal(lake.published.store, file, "expired" if name in retired else "in no version")


def _leftovers(lake: Lake) -> Iterator[Removal]:
    store, here, home = lake.private.store, Folder(lake.path), Folder(lake.home.path)
    half_written = [file for name in ("accounts", "began", "drive") for file in here.files(name)]
    found = [
        (store, store.files("spent"), "a note on a fetch that is too old to resume"),
        (here, [file for file in half_written if file.key.endswith(".draft")], "left by a killed run"),
        (here, here.files("draft"), "left by a killed run"),
        (home, home.files("scratch"), "left by a killed run"),
    ]
    return (Removal(place, file, why) for place, files, why in found for file in files if _is_old(file.modified))


def _is_old(moment: datetime) -> bool:
    return moment < datetime.now(UTC) - GRACE


def _name(path: str) -> str:
    return PurePosixPath(path).name
