"""Runs an upload by either route: survey the database, refuse or plan, stage the rows, and apply them at once."""

import dataclasses
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Protocol

import duckdb
import pyarrow as pa

from landbruget.lake import damage, run_status
from landbruget.lake.history import VersionHistory
from landbruget.lake.lake import Lake
from landbruget.lake.versions import State, Version
from landbruget.lake.workspace import workspace
from landbruget.query.licences import licence_caution
from landbruget.runtime import duck, progress
from landbruget.runtime.errors import LandbrugetError
from landbruget.schema import areas
from landbruget.schema.datasets import Dataset
from landbruget.schema.results import Outcome, StepResult
from landbruget.schema.tables import Table
from landbruget.upload import ledger, rows
from landbruget.upload.layout import Layout
from landbruget.upload.ledger import Entry, UploadOrigin, UploadRefusedError
from landbruget.upload.plan import Load, Transfer

# The buffer counts 16 bytes for a geometry of any size, so a larger one would hold most of a partition.
STREAMING = "SET streaming_buffer_size = '2MB'"
DIRECT = "the direct route (`landbruget upload --database-url URL`)"
# The SQLSTATE prefixes of transient errors: connection, deadlock, resources, locks or a concurrent upload, shutdown or
# cancellation, and an idle transaction.
TRANSIENT = ("08", "40", "53", "55", "57", "25P03")
NO_ROOM = ("53100", "25006")
"""A full disk, and a read-only database, which is what a Supabase project becomes when it passes its limit."""
RAISED, DEPENDED_ON = "P0001", "2BP01"


class DatabaseUnavailableError(LandbrugetError):
    """The database could not be reached, or broke off. Trying again may help."""

    retryable = True


class Route(Protocol):
    """A way to reach the database: directly, or through the API."""

    def carries(self, table: Table, versions: Sequence[Version]) -> bool:
        """Return False for a table that is left to the direct route. It may also refuse the whole upload."""

    def call(self, routine: str, request: Mapping[str, Any]) -> Any:
        """Call one of the database functions in `upload/sql`."""

    def send(self, place: Mapping[str, str], load: Load, batches: Iterator[pa.RecordBatch]) -> None:
        """Add rows to a staging table."""


@contextmanager
def reading_lake(lake: Lake) -> Iterator[None]:
    """Check that the lake has data, and turn a DuckDB error inside the block into a message for the operator."""
    if not lake.catalog.exists():
        raise LandbrugetError(f"Nothing is published in {lake.address} to upload. Fill it with `landbruget run` first.")
    progress.advance("upload", "connecting")
    try:
        yield
    except duckdb.Error as error:
        damage.blame(lake, error)
        raise LandbrugetError(
            f"The lake could not be read, so nothing was uploaded: {error}. Rebuild it with `landbruget run --replay`."
        ) from None


def explain_error(sqlstate: str, message: str) -> LandbrugetError:
    """Return a PostgreSQL error as a message for the operator, marked as retryable if it is transient."""
    if sqlstate in NO_ROOM:
        return LandbrugetError(
            f"The database is full or read-only, and nothing was changed: {message}. Supabase's free plan holds 500 MB "
            "and turns read-only past that. Give the database more room, or use the API route, which sends less."
        )
    if sqlstate.startswith(TRANSIENT):
        return DatabaseUnavailableError(
            f"The upload broke off: {message}. Readers see no part of an unfinished upload. Run it again."
        )
    remedy = {
        RAISED: "",
        DEPENDED_ON: " What is no longer public must go, so drop or change what depends on it, and upload again.",
    }.get(sqlstate, " Correct that in the database, or connect as its owner, and upload again.")
    return LandbrugetError(f"The database refused the upload, and nothing was changed: {message}.{remedy}")


def run(route: Route, dataset: Dataset, lake: Lake, replace: bool) -> list[StepResult]:
    """Upload a dataset's public tables by `route`, and return a result for each partition."""
    survey = route.call("survey", {"names": [table.short_name for table in dataset.tables.values() if table.public]})
    # Read after the survey, so that an upload which had to wait never brings older data.
    state = lake.state()
    origin = UploadOrigin(dataset.name, str(state.id), state.snapshot, lake.home.synthetic)
    public = _public_tables(dataset, state)
    tables = {name: table for name, table in public.items() if route.carries(table, state.of(table.name))}

    entries = {name: Entry.read(record) for name, record in survey["tables"].items()}
    ours = {name: entry for name, entry in entries.items() if entry.origin.dataset == dataset.name}
    ledger.refuse_synthetic(origin, entries)
    ledger.refuse_foreign([name for name in survey["taken"] if name in tables], ours)
    # A table that the route does not carry stays, unless it is another lake's.
    left = {
        name: ours.pop(name) if name in ours and ours[name].origin.lake_id == origin.lake_id else None
        for name in public
        if name not in tables
    }
    notices = [_skipped_result(public[name], state.of(public[name].name), entry) for name, entry in left.items()]
    own = ledger.in_history(lake, ours)
    if not replace:
        for name, entry in ours.items():
            versions = state.of(tables[name].name) if name in tables else []
            ledger.refuse_worse(origin, name, entry, versions, is_own=name in own)

    withdrawn = [name for name in ours if name not in tables]
    plan = {"origin": dataclasses.asdict(origin), "fingerprint": survey["fingerprint"], "withdrawn": withdrawn}
    history = VersionHistory.of(lake)
    with workspace(lake.home) as (con, _):
        con.execute(STREAMING)
        transfers = []
        for name, table in tables.items():
            limited = areas.caution(_areas(state, [table]))
            layout, existing = Layout.of(dataset, table, synthetic=origin.synthetic, caution=limited), ours.get(name)
            found = (
                route.call("measure", {"name": name}) if existing and existing.layout.same_structure(layout) else None
            )
            transfers.append(Transfer(lake, table, layout, origin, existing, found or {}, name in own))
            transfers[-1].check(con, state.of(table.name), history.since(table.name, 0))
        done = _apply(route, con, plan, transfers)
    run_status.note_uploaded(lake, {each.name: [part.file for part in each.parts.values()] for each in transfers})
    results = [result for transfer in transfers for result in transfer.results(done.get(transfer.name, {}))]
    why = "removed, since this lake does not publish it"
    results += [StepResult(f"upload {name}", Outcome.PUBLISHED, why=why, rows=0) for name in withdrawn]
    if caution := licence_caution(dataset, state, [table.name for table in tables.values()]):
        results = add_note(results, caution)
    if named := areas.names(_areas(state, tables.values())):
        results = add_note(results, f"The maps cover only {named}. The comments on the uploaded tables say so.")
    return results + notices or [StepResult("upload", Outcome.SKIPPED, why="no public table is built yet")]


def add_note(results: list[StepResult], note: str) -> list[StepResult]:
    """Return an upload's results with a note about the whole upload, which is attached to the first."""
    return [dataclasses.replace(results[0], notes=(*results[0].notes, note)), *results[1:]]


def _areas(state: State, tables: Iterable[Table]) -> list[areas.Area]:
    return [area for table in tables for version in state.of(table.name) for area in version.areas]


def _public_tables(dataset: Dataset, state: State) -> dict[str, Table]:
    """Return the public tables that are built, keyed by their names in the database."""
    tables: dict[str, Table] = {}
    for table in dataset.tables.values():
        if table.public and state.of(table.name):
            if twin := tables.get(table.short_name):
                raise LandbrugetError(
                    f"{twin.name} and {table.name} would both be public.{twin.short_name}. Rename one."
                )
            tables[table.short_name] = table
    return tables


def _skipped_result(table: Table, versions: Sequence[Version], existing: Entry | None) -> StepResult:
    """Return the result for a table that the API route skips. Refuse if it holds columns that are no longer public."""
    why = f"too large for the API at national size; use {DIRECT}"
    if existing and (
        private := sorted(existing.layout.types.keys() - {column.name for column in table.public_columns})
    ):
        raise UploadRefusedError(
            f"public.{table.short_name} holds {', '.join(private)}, which is no longer public, and only {DIRECT} can "
            "change that table. Nothing was uploaded. Upload that way, or drop the table."
        )
    if existing and existing.contents != {v.partition: v.content for v in versions}:
        why = f"out of date in the database, and {why}"
    return StepResult(f"upload {table.short_name}", Outcome.SKIPPED, why=why)


def _apply(route: Route, con: duck.Connection, plan: Mapping[str, Any], transfers: Sequence[Transfer]) -> Any:
    steps = {transfer.name: step for transfer in transfers if (step := transfer.step())}
    if not steps and not plan["withdrawn"]:
        return {}
    upload = uuid.uuid4().hex
    staging = route.call("prepare", {**plan, "upload": upload, "steps": steps})
    sent = dict.fromkeys(steps, 0)

    def batches(name: str, load: Load) -> Iterator[pa.RecordBatch]:
        done = 0
        for batch in rows.batches(con, load.columns, load.rows):
            yield batch
            done += len(batch)
            progress.advance("upload", f"sending {name}", done, load.total)
        sent[name] += done if load.kind == "sent" else 0

    for transfer in transfers:
        for load in transfer.loads(con):
            name = transfer.name
            place = {"upload": upload, "name": name, "kind": load.kind, "table": staging[f"{load.kind} {name}"]}
            route.send(place, load, batches(name, load))
    progress.advance("upload", "applying and verifying")
    return route.call("apply", {"upload": upload, "sent": sent})
