"""The published catalog is never written. A copy is, and then takes its place: by a rename under a lock, or in a
bucket by a write that succeeds only if nobody else's came first."""

import shutil
import uuid
from collections.abc import Callable
from pathlib import Path

from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_random_exponential

from landbruget.lake import rollbacks
from landbruget.lake.lake import FORMAT, IDLE_CATALOG_SECONDS, Lake
from landbruget.lake.room import writing_in
from landbruget.lake.versions import State
from landbruget.runtime import duck
from landbruget.runtime.errors import ConflictError, UnreachableError
from landbruget.runtime.files import flush
from landbruget.runtime.slots import slot

# Small blocks keep the file, which every commit copies, at a twentieth of the size.
WRITE_OPTIONS = ("DATA_INLINING_ROW_LIMIT 0", "METADATA_PARAMETERS MAP {'block_size': '16384'}")
PATIENCE_SECONDS = 600
UNANSWERED_WRITES = 3
IDLE_FILE_SECONDS = 24 * 3600

Change = Callable[[duck.Connection, State], None]
"""Is given the copy, attached as `lake` and `catalog`, and what it holds. May be called again with a newer one."""


class CommitRaceError(ConflictError):
    """Another machine published first, or may have."""


def publish(lake: Lake, change: Change) -> None:
    """Apply a change to a copy of the catalog and publish the copy. It starts again if another machine was first."""
    commit_id, unanswered = uuid.uuid4().hex, 0

    def attempt() -> State:
        nonlocal unanswered
        published, tag = lake.tagged_catalog()
        now = lake.load_state(published)
        # A write whose answer was lost may have landed. Registering its files again would double their rows.
        if tag and _holds(published, commit_id):
            return now
        draft, state = _changed_copy(lake, published, now, change, commit_id)
        try:
            _swap(lake, draft, tag)
        except UnreachableError as error:
            unanswered += 1
            raise error if unanswered == UNANSWERED_WRITES else CommitRaceError(str(error)) from None
        return state

    lake.writable()
    with slot(lake.folder("locks"), "catalog"):
        state = Retrying(
            retry=retry_if_exception_type(CommitRaceError),
            wait=wait_random_exponential(0.1, max=5),
            stop=stop_after_delay(PATIENCE_SECONDS),
            reraise=True,
        )(attempt)
        trim_cache(lake, state)


def _swap(lake: Lake, draft: Path, tag: str) -> None:
    if not (bucket := lake.published.bucket):
        draft.replace(lake.catalog)
    elif new_tag := bucket.put(lake.catalog_key, draft, only_if=tag):
        draft.replace(lake.cached_catalog(new_tag))
    else:
        raise CommitRaceError(f"Other runs kept changing {lake.address}. Run this again.")


def _holds(catalog: Path, commit_id: str) -> bool:
    with duck.connect() as con:
        con.execute(f"ATTACH {duck.literal(catalog)} AS catalog (TYPE duckdb, READ_ONLY)")
        return duck.row(con, f"SELECT count(*) FROM catalog.landbruget_commits WHERE id = '{commit_id}'")[0] > 0


def _changed_copy(lake: Lake, published: Path, now: State, change: Change, commit_id: str) -> tuple[Path, State]:
    # DuckDB keeps a file open after a write to it has failed, and refuses that name for the rest of the process.
    draft = lake.folder("draft") / f"{uuid.uuid4().hex}.ducklake"
    for leftover in draft.parent.iterdir():
        leftover.unlink()
    # A commit is dozens of tiny queries. A second thread only spins beside them, and nearly doubles their CPU time.
    with writing_in(lake.path), duck.connect("ducklake", threads=1) as con:
        if now.id:
            shutil.copyfile(published, draft)
        lake.attach(con, draft, *WRITE_OPTIONS)
        if not now.id:
            _found(con, lake)
        change(con, now)
        _sign(con, lake, commit_id)
        state = lake.read_state(con)
        con.execute("CHECKPOINT catalog; DETACH lake")
    draft.chmod(0o600)
    flush(draft)
    lake.remember(draft, state)
    return draft, state


def _found(con: duck.Connection, lake: Lake) -> None:
    con.execute(f"""
        CREATE TABLE catalog.landbruget_lake AS
            SELECT '{uuid.uuid4()}' AS id, {FORMAT} AS format, {lake.home.synthetic} AS synthetic;
        CREATE TABLE catalog.landbruget_versions
            (table_name VARCHAR, partition VARCHAR, snapshot BIGINT, current BOOLEAN, record VARCHAR);
        CREATE TABLE catalog.landbruget_commits (id VARCHAR, made TIMESTAMPTZ)""")
    rollbacks.record(con, ())  # Every read of the state asks for it, and a missing table takes 15 ms to say so.


def _sign(con: duck.Connection, lake: Lake, commit_id: str) -> None:
    """Record the commit's id in the catalog, and the data path that any other DuckLake reader follows."""
    if location := lake.published.location:
        data = duck.literal(location.address(f"{lake.data_key}/"))
        con.execute(f"""
            DELETE FROM catalog.landbruget_commits WHERE made < now() - INTERVAL 7 DAYS;
            INSERT INTO catalog.landbruget_commits VALUES ('{commit_id}', now());
            UPDATE catalog.ducklake_metadata SET value = {data} WHERE key = 'data_path' AND value <> {data}""")


def trim_cache(lake: Lake, state: State) -> None:
    """Evict the cached files that have not been used lately."""
    current = {f"{lake.data_key}/{version.file}" for version in state.versions.values()}
    lake.published.evict(lake.data_key, IDLE_FILE_SECONDS, keep=current)
    lake.published.evict("catalogs", IDLE_CATALOG_SECONDS)
    lake.private.evict("bronze", IDLE_FILE_SECONDS)
