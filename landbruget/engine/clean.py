"""Bronze to silver. All of a source's tables and partitions are published together, or none is."""

import inspect
from collections.abc import Iterator, Sequence
from pathlib import Path

import duckdb

from landbruget.engine.filing import file_away
from landbruget.engine.loading import load
from landbruget.engine.spreadsheets import Spreadsheets
from landbruget.engine.staging import stage
from landbruget.engine.writing import settle_repeats
from landbruget.lake import bronze, resuming
from landbruget.lake.bronze import Run
from landbruget.lake.drafts import Draft, redo_on_conflict
from landbruget.lake.fingerprints import fingerprint
from landbruget.lake.lake import Lake
from landbruget.lake.versions import Slot, State
from landbruget.lake.workspace import workspace
from landbruget.runtime import duck
from landbruget.runtime.errors import GateError, LandbrugetError, ReadError
from landbruget.schema.reports import Outcome, Report
from landbruget.schema.sources import Source
from landbruget.schema.tables import Mode, Table


@redo_on_conflict
def clean(source: Source, lake: Lake, run_ids: Sequence[str] = (), *, replay: bool = False) -> list[Report]:
    """Apply new bronze runs, or with `replay` all finished ones, oldest first.

    A partition that other code or another declaration made is rebuilt from its own runs too.
    """
    if isinstance(source.feed, Spreadsheets):
        return file_away(source, source.feed, lake, run_ids, replay=replay)
    new = [Run(lake, run_id) for run_id in run_ids]
    if replay:
        new = [run for run in bronze.runs(lake, source.name) if run.finished]
        if not new:
            return [Report(source.name, Outcome.SKIPPED, why="bronze holds nothing to replay")]
    reports: dict[Slot, Report] = {}
    with Draft(lake) as draft:
        plans = [(table, _plan(draft, source, table, new, replay)) for table in source.tables]
        if not any(runs for _, runs in plans):
            return []
        with workspace(lake.home) as (con, scratch):
            for table, runs in plans:
                for run in runs:
                    try:
                        applied = list(_apply(con, scratch, draft, source, table, run))
                    except (GateError, ReadError) as error:
                        resuming.spend(run)
                        if not replay or not _may_pass_over(run, runs):
                            raise
                        applied = [Report(f"bronze/{run.id}", Outcome.SKIPPED, why=str(error))]
                    reports.update({(report.subject, report.partition): report for report in applied})
        if not reports and any(run.manifest.files for run in new):
            raise ReadError(f"The files hold no rows for {source.name}. Check that they are the right ones.")
        draft.commit(source.name)
    return [reports[slot] for slot in sorted(reports)]


def recipe(source: Source, table: Table) -> str:
    """A source that is a package reads with more files than its feed's."""
    feed = Path(inspect.getfile(type(source.feed)))
    files = sorted(feed.parent.glob("*.py")) if feed.parent.name == source.name else [feed]
    return fingerprint(table, *(file.read_bytes() for file in files))


def _plan(draft: Draft, source: Source, table: Table, new: Sequence[Run], replay: bool) -> list[Run]:
    """The runs to apply, in order. A table that must be built up again is emptied in the draft."""
    new = [run for run in new if table in source.filled_by(run.manifest.tables)]
    versions = draft.base.of(table.name)
    stale = [version for version in versions if version.recipe != recipe(source, table)]
    if table.mode is Mode.REPLACE:
        coming = {run.manifest.partition for run in new}
        stale = [version for version in stale if version.partition not in coming]
    elif replay or stale or any(run.started <= version.as_of for run in new for version in versions):
        stale = versions
        draft.state = draft.state.without([table.name, table.rejects.name])
    runs = {*new, *(Run(draft.lake, run_id) for version in stale for run_id in version.bronze)}
    return sorted(runs, key=lambda run: run.id)


def _may_pass_over(run: Run, runs: Sequence[Run]) -> bool:
    """In a replay, a refused import or a fetch that a later one follows is history. The latest fetch is not."""
    later = (other.manifest for other in runs if other.id > run.id)
    return bool(run.manifest.files) or any(m.partition == run.manifest.partition and m.complete for m in later)


def _superseded(state: State, table: Table, partition: str | None, run: Run) -> bool:
    last = state.versions.get((table.name, partition or ""))
    return table.mode is Mode.REPLACE and last is not None and last.as_of > run.started


def _left_empty(state: State, table: Table, partition: str | None) -> list[str]:
    """A fetch of no rows is gated like any other, unless it is a merge that had no news."""
    return [] if table.mode is Mode.MERGE and (table.partition or state.of(table.name)) else [partition or ""]


def _apply(
    con: duck.Connection, scratch: Path, draft: Draft, source: Source, table: Table, run: Run
) -> Iterator[Report]:
    manifest, late = run.manifest, "a newer load is already published"
    if _superseded(draft.state, table, manifest.partition, run):
        yield Report(table.name, Outcome.SKIPPED, manifest.partition or "", late)
        return
    try:
        staged = stage(con, scratch, source, table, run)
        if manifest.files and not staged.partitions:
            return
        if table is source.filled_by(manifest.tables)[0] and manifest.rows not in (None, staged.rows):
            raise ReadError(
                f"{table.name}: the fetch proved {manifest.rows:,} rows, but {staged.rows:,} could be read from "
                f"bronze/{run.id}. Correct the reader and use `landbruget run --replay`."
            )
        settle_repeats(con, table)
        for partition in staged.partitions or _left_empty(draft.state, table, manifest.partition):
            if _superseded(draft.state, table, partition, run):
                yield Report(table.name, Outcome.SKIPPED, partition, late)
            else:
                yield load(con, draft, table, partition, run, staged, recipe(source, table))
    except duckdb.Error as error:
        raise LandbrugetError(f"{table.name} could not be built from bronze/{run.id}: {error}") from error
