"""Bronze to silver. All of a source's tables and partitions are published together, or none is."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import duckdb

from landbruget.engine.silver import areas, patches, prefetch
from landbruget.engine.silver.load import load
from landbruget.engine.silver.merge import settle_repeats, without_copies
from landbruget.engine.silver.stage import stage
from landbruget.engine.spreadsheets import Spreadsheets
from landbruget.engine.spreadsheets.clean import clean_files
from landbruget.lake import bronze, resume, run_status
from landbruget.lake.bronze import Run
from landbruget.lake.fingerprints import code_fingerprint, fingerprint
from landbruget.lake.lake import Lake
from landbruget.lake.transaction import LakeTransaction, redo_on_conflict
from landbruget.lake.versions import PartitionKey, State, Version
from landbruget.lake.workspace import LEAN_MEMORY, MEMORY_PER_SLOT, workspace
from landbruget.runtime import duck
from landbruget.runtime.errors import DamagedError, GateError, LandbrugetError, ReadError
from landbruget.schema.feeds import NOT_COVERED
from landbruget.schema.names import without_cpr
from landbruget.schema.results import Outcome, StepResult
from landbruget.schema.sources import Source
from landbruget.schema.tables import Table


@redo_on_conflict
def clean(
    source: Source,
    lake: Lake,
    run_ids: Sequence[str] = (),
    *,
    replay: bool = False,
    accept_loss: bool = False,
    then: Callable[[LakeTransaction], list[StepResult]] | None = None,
) -> list[StepResult]:
    """Apply new bronze runs, or with `replay` all finished ones, oldest first.

    A partition that other code or another declaration made is rebuilt from its own runs too.
    `accept_loss` lets the fetches of a replay drift; a new run says itself whether it was forced.
    `then` adds to the same commit, so that silver is published with its gold or not at all.
    """
    if isinstance(source.feed, Spreadsheets):
        return clean_files(source, source.feed, lake, run_ids, replay=replay)
    new = [run for run in bronze.runs(lake, source.name) if run.finished] if replay else [Run(lake, r) for r in run_ids]
    if replay and not new:
        return [StepResult(source.name, Outcome.SKIPPED, why="bronze holds nothing to replay")]
    build = partial(_build, source, lake, new, then, replay=replay, accept_loss=accept_loss)
    try:
        return build(LEAN_MEMORY)
    except LandbrugetError as error:
        if not isinstance(error.__cause__, duckdb.OutOfMemoryException):
            raise
    # Very large outlines cannot be spilled.
    return build(MEMORY_PER_SLOT)


def _build(
    source: Source,
    lake: Lake,
    new: Sequence[Run],
    then: Callable[[LakeTransaction], list[StepResult]] | None,
    memory: str,
    *,
    replay: bool,
    accept_loss: bool,
) -> list[StepResult]:
    reports: dict[PartitionKey, StepResult] = {}
    try:
        with LakeTransaction(lake) as transaction:
            if not new and not then and not any(_stale(transaction.base, source, table) for table in source.tables):
                return []
            with workspace(lake.home, memory, spatial=source.spatial) as (con, scratch):
                for table in source.tables:
                    if replay:
                        _drop_withdrawn(transaction, table)
                    for run in _plan(transaction, source, table, new, replay):
                        apply = partial(
                            _apply, con, scratch, transaction, source, table, run, accept_loss=accept_loss and replay
                        )
                        applied = _replayed(transaction, run, new, apply) if replay else _applied(run, apply)
                        reports.update({(report.subject, report.partition): report for report in applied})
                        if table.merge.patch and any(report.subject == f"bronze/{run.id}" for report in applied):
                            patches.forget_requests(con, transaction, table.merge.patch, run.id)
                    _retire_stand_ins(con, transaction, source, table)
            if not reports and any(run.manifest.files for run in new):
                raise ReadError(f"The files hold no rows for {source.name}. Check that they are the right ones.")
            further = then(transaction) if then else []
            transaction.commit(source.name)
    finally:
        prefetch.forget(lake, source.name)
    return [reports[key] for key in sorted(reports)] + further + (_still_damaged(source, lake) if replay else [])


def _drop_withdrawn(transaction: LakeTransaction, table: Table) -> None:
    """Drop the partitions that hold a withdrawn run, as those of a catalog from before the rollback do."""
    for version in transaction.base.of(table.name):
        if any((table.name, run) in transaction.base.withdrawn for run in version.bronze):
            transaction.drop(table, version.partition)
            if (table.rejects.name, version.partition) in transaction.base.versions:
                transaction.drop(table.rejects, version.partition)


def _still_damaged(source: Source, lake: Lake) -> list[StepResult]:
    state, why = lake.state(), "its file is damaged or missing, and bronze no longer gives it. Fetch or import it again"
    versions = [v for table in source.tables for each in (table, table.rejects) for v in state.of(each.name)]
    return [StepResult(v.table, Outcome.FAILED, v.partition, why) for v in versions if not lake.is_sound(v)]


def silver_fingerprint(source: Source, table: Table) -> str:
    """Hash the table's declaration and the code that reads its source."""
    return fingerprint(table, code_fingerprint(source.module, type(source.feed).__module__, __name__))


def _stale(state: State, source: Source, table: Table) -> list[Version]:
    current = silver_fingerprint(source, table)
    return [version for version in state.of(table.name) if version.recipe != current]


def _plan(
    transaction: LakeTransaction, source: Source, table: Table, new: Sequence[Run], replay: bool
) -> Iterator[Run]:
    """Yield the runs to apply, in order. A table that must be rebuilt is first emptied in the transaction."""

    def in_order(runs: Iterable[Run], versions: Iterable[Version]) -> list[Run]:
        earlier = (Run(transaction.lake, run_id) for version in versions for run_id in version.bronze)
        return sorted({*runs, *earlier}, key=lambda run: run.id)

    new = [run for run in new if table in source.filled_by(run.manifest.tables)]
    versions = transaction.base.of(table.name)
    is_topped_up = any(run.manifest.adds for run in new) or any(len(version.bronze) > 1 for version in versions)
    if table.is_replaced and not is_topped_up:
        yield from in_order(new, [])
        yield from (run for run in in_order([], _stale(transaction.state, source, table)) if run not in new)
    elif replay or (_is_outdated(transaction, source, table, new) and _has_bronze(transaction.lake, versions)):
        transaction.state = transaction.state.without([table.name, table.rejects.name])
        yield from in_order(new, versions)
    else:
        yield from in_order(new, [])


def _is_outdated(transaction: LakeTransaction, source: Source, table: Table, new: Sequence[Run]) -> bool:
    late = any(run.started <= version.as_of for run in new for version in transaction.base.of(table.name))
    return late or bool(_stale(transaction.base, source, table))


def _has_bronze(lake: Lake, versions: Sequence[Version]) -> bool:
    """True if this home has the bronze to rebuild these versions.

    A lake in a public bucket may have been filled by another machine. Its rows then stay as they are.
    """
    return not lake.public_bucket or all(Run(lake, run).finished for version in versions for run in version.bronze)


def _applied(run: Run, apply: Callable[[], Iterable[StepResult]]) -> list[StepResult]:
    try:
        return list(apply())
    except (GateError, ReadError):
        resume.mark_unusable(run)
        raise


def _replayed(
    transaction: LakeTransaction, run: Run, runs: Sequence[Run], apply: Callable[[], Iterable[StepResult]]
) -> list[StepResult]:
    """Apply one run during a replay, and undo it if it is refused.

    A refusal is a failure, unless the run is an import that was refused before, or a fetch that a later one follows.
    """
    before = transaction.state
    try:
        return _applied(run, apply)
    except (GateError, ReadError) as error:
        transaction.state = before
        # Going on without rows that are published would lose them.
        if any(run.id in v.bronze and before.versions.get(v.key) != v for v in transaction.base.versions.values()):
            raise
        mine = run.manifest
        # Additions do not make up for a whole fetch.
        later = (other.manifest for other in runs if other.id > run.id and (mine.adds or not other.manifest.adds))
        alike = (m for m in later if (m.partition, m.tables) == (mine.partition, mine.tables))
        followed = any(m.complete or (m.area and mine.area and m.area.contains(mine.area.box)) for m in alike)
        is_history = followed or (mine.files and not isinstance(error, DamagedError))
        return [StepResult(f"bronze/{run.id}", Outcome.SKIPPED if is_history else Outcome.FAILED, why=str(error))]


def _superseded(state: State, table: Table, partition: str | None, run: Run) -> bool:
    """True if newer data has replaced the partition since this run began.

    An extract that came while a fetch was under way is no reason to drop the fetch.
    """
    last = state.versions.get((table.name, partition or ""))
    if not table.is_replaced or last is None or last.as_of <= run.started:
        return False
    return last.complete or last.forced or last.retired or not run.manifest.complete


def _predates_history(state: State, table: Table, run: Run) -> bool:
    """True if newer versions of a history table were built without this run.

    Applying it would close rows that are still current.
    """
    later = [version for version in state.of(table.name) if version.as_of > run.started]
    return table.keeps_history and bool(later) and not any(run.id in version.bronze for version in later)


def _retire_stand_ins(con: duck.Connection, transaction: LakeTransaction, source: Source, table: Table) -> None:
    """Empty the partitions that were imported under other names, once all the declared layers are complete."""
    held = {version.partition: version for version in transaction.state.of(table.name)}
    layers = {layer: held.pop(layer, None) for layer in source.feed.layers}
    declared = [version for layer, version in layers.items() if layer not in source.feed.optional_layers]
    if not declared or not all(version and version.complete for version in declared):
        return
    since = min(version.as_of for version in declared if version)
    for old in held.values():
        rejects = transaction.state.versions.get((table.rejects.name, old.partition))
        if old.retired and rejects and not transaction.lake.is_sound(rejects):
            transaction.accept(
                transaction.write(con, table.rejects, old.partition, f"FROM {transaction.lake.rows(table.rejects, [])}")
            )
        is_damaged = old.retired and not transaction.lake.is_sound(old)
        if is_damaged or (old.as_of < since and (old.rows or old.recipe != silver_fingerprint(source, table))):
            empty = transaction.write(con, table, old.partition, f"FROM {transaction.lake.rows(table, [])}")
            transaction.accept(replace(empty, recipe=silver_fingerprint(source, table), as_of=since, retired=True))


def _left_empty(state: State, table: Table, partition: str | None) -> list[str]:
    """Return the partitions to write for a fetch of no rows.

    It is gated like any other fetch, unless it is a merge, where no rows means no changes.
    """
    return [] if table.is_merged and (table.partition or state.of(table.name)) else [partition or ""]


def _drop_misfiled(transaction: LakeTransaction, table: Table, run: Run, partitions: Sequence[str]) -> None:
    """Removes a partition that earlier code filled from an import whose rows belong to another."""
    for version in transaction.state.of(table.name):
        if version.bronze == [run.id] and version.partition not in partitions:
            transaction.drop(table, version.partition)
            transaction.drop(table.rejects, version.partition)


def _apply(
    con: duck.Connection,
    scratch: Path,
    transaction: LakeTransaction,
    source: Source,
    table: Table,
    run: Run,
    *,
    accept_loss: bool,
) -> Iterator[StepResult]:
    manifest, late = run.manifest, "a newer load is already published"
    accepted = manifest.forced or run_status.was_forced(transaction.lake, run.id)
    forced = accepted or (accept_loss and not manifest.files and not _predates_history(transaction.base, table, run))
    if (table.name, run.id) in transaction.base.withdrawn:
        yield StepResult(f"bronze/{run.id}", Outcome.SKIPPED, why="a rollback has withdrawn it")
        return
    if _superseded(transaction.state, table, manifest.partition, run):
        yield StepResult(table.name, Outcome.SKIPPED, manifest.partition or "", late)
        return
    last = transaction.state.versions.get((table.name, manifest.partition or ""))
    if manifest.area and last and last.complete:
        yield StepResult(table.name, Outcome.SKIPPED, last.partition, areas.ALREADY_WHOLE, last.rows)
        return
    try:
        published = [version for version in transaction.base.of(table.name) if run.id in version.bronze]
        staged = stage(con, scratch, source, table, run, [version.partition for version in published])
        if staged.doubts:
            advice = "Its rows stay as they are. If they are wrong, roll the import back and repeat it"
            why = without_cpr(f"{staged.doubts[0]} {advice}")
            yield StepResult(source.name, Outcome.WAITING, f"bronze/{run.id}", why)
        if manifest.files and staged.partitions:
            _drop_misfiled(transaction, table, run, staged.partitions)
        if manifest.files and not staged.partitions:
            return
        if table is source.filled_by(manifest.tables)[0] and manifest.rows not in (None, staged.rows):
            raise ReadError(
                f"{table.name}: the fetch proved {manifest.rows:,} rows, but {staged.rows:,} could be read from "
                f"bronze/{run.id}. Correct the reader and use `{transaction.lake.replay}`."
            )
        if manifest.area:
            staged = areas.add_earlier(con, scratch, source, table, run, staged, areas.fetched_areas(run, last))
        settle_repeats(con, table, without_copies(con, table) if len(staged.loaded) > 1 else "arrived")
        if manifest.area:
            areas.set_related_aside(con)
        for partition in staged.partitions or _left_empty(transaction.state, table, manifest.partition):
            if _superseded(transaction.state, table, partition, run):
                yield StepResult(table.name, Outcome.SKIPPED, partition, late)
            else:
                report = load(
                    con,
                    transaction,
                    table,
                    partition,
                    run,
                    staged,
                    silver_fingerprint(source, table),
                    accept_loss=forced,
                )
                if not accepted and any(gate.overridden for gate in report.gates):
                    run_status.note_forced(transaction.lake, run.id)
                notes = manifest.notes if table is source.filled_by(manifest.tables)[0] else []
                gaps = (f"{source.name}: {note}" for note in notes if NOT_COVERED in note)
                yield replace(report, notes=(*report.notes, *notes), advice=(*report.advice, *gaps))
    except duckdb.Error as error:
        raise LandbrugetError(f"{table.name} could not be built from bronze/{run.id}: {error}") from error
