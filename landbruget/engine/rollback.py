"""Returns silver tables to an earlier snapshot and rebuilds gold from them, all in one new commit.

The loads that came since are withdrawn, so that no replay applies them. The source is held, so that no run fetches
the same again before the operator releases it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from landbruget.engine.enrich import add_gold, tables_read
from landbruget.engine.spreadsheets import Spreadsheets
from landbruget.engine.stale import stale_tables, update_gold
from landbruget.lake import bronze
from landbruget.lake.history import VersionHistory
from landbruget.lake.lake import Lake
from landbruget.lake.locks import run_lock
from landbruget.lake.transaction import LakeTransaction, redo_on_conflict
from landbruget.lake.versions import State, Version
from landbruget.runtime.errors import LandbrugetError, UsageError
from landbruget.schema.datasets import Dataset
from landbruget.schema.results import Outcome, StepResult
from landbruget.schema.sources import Source
from landbruget.schema.tables import Table


def tables_named(dataset: Dataset, names: Sequence[str]) -> list[Table]:
    """Return the tables for these names, each of which is a source or one of its tables."""
    sources = {source.name: source for source in dataset.sources}
    tables = [t for name in names for t in (sources[name].tables if name in sources else [_alone(dataset, name)])]
    return list({table.name: table for table in tables}.values())


def _alone(dataset: Dataset, name: str) -> Table:
    table = dataset.table(name)
    origins = dataset.origins(table.name)
    if table.schema == "gold":
        raise UsageError(
            f"{table.name} is always built from silver as it stands. Roll back one or more of its sources instead: "
            f"{', '.join(source.name for source in origins)}."
        )
    if len(origins[0].tables) > 1 and any(not each.is_replaced for each in origins[0].tables):
        raise UsageError(
            f"The tables of {origins[0].name} are built up together, so {table.name} cannot go back alone. "
            f"Roll back {origins[0].name}."
        )
    return table


def differing(state: State, tables: Sequence[Table], history: VersionHistory, snapshot: int) -> list[Table]:
    """Return the tables that have changed since a snapshot."""

    def meaning(versions: Sequence[Version]) -> list[object]:
        return [(version.partition, version.meaning) for version in versions]

    return [table for table in tables if meaning(state.of(table.name)) != meaning(history.at(table.name, snapshot))]


def roll_back(dataset: Dataset, lake: Lake, tables: Sequence[Table], snapshot: int) -> list[StepResult]:
    """Return tables to a snapshot, and rebuild gold.

    Silver that other code made is then rebuilt from its own bronze, and its gold follows in a second commit.
    """
    reports = _roll_back(dataset, lake, tables, snapshot)
    if reports and stale_tables(lake.state(), dataset.sources):
        reports += [each for each in update_gold(dataset, lake) if each.outcome in (Outcome.PUBLISHED, Outcome.FAILED)]
    return reports


@redo_on_conflict
def _roll_back(dataset: Dataset, lake: Lake, tables: Sequence[Table], snapshot: int) -> list[StepResult]:
    with run_lock(lake, "gold"), LakeTransaction(lake) as transaction:
        history = VersionHistory.of(lake)
        history.snapshot(snapshot)  # which may have expired meanwhile
        changed = differing(transaction.base, tables, history, snapshot)
        if not changed:
            return []
        reports = [report for table in changed for report in _restore(transaction, table, history, snapshot)]
        for table in changed:
            _withdraw(transaction, dataset.origins(table.name)[0], table, history, snapshot)
        if not stale_tables(transaction.state, dataset.sources):
            reports += [report for report in add_gold(dataset, transaction) if report.outcome is Outcome.PUBLISHED]
        message = f"rollback of {', '.join(table.name for table in changed)} to snapshot {snapshot}"
        transaction.commit(message, read=tables_read(dataset))
    return reports


def release(lake: Lake, sources: Sequence[Source]) -> list[str]:
    """Let runs fetch these sources again, and return the names of those that were held."""
    with LakeTransaction(lake) as transaction:
        held = transaction.base.held & {source.name for source in sources}
        transaction.state = replace(transaction.state, held=transaction.state.held - held)
        transaction.commit("release")
    return sorted(held)


def _restore(
    transaction: LakeTransaction, table: Table, history: VersionHistory, snapshot: int
) -> Iterator[StepResult]:
    for each in (table, table.rejects):
        then = {version.partition: version for version in history.at(each.name, snapshot)}
        for version in then.values():
            if each is table and version.columns != {column.name: column.type for column in each.stored_columns}:
                raise LandbrugetError(
                    f"{each.name} had other columns at snapshot {snapshot}, so nothing was rolled back. "
                    "Choose a later snapshot, or use the release of landbruget that made that one."
                )
            if transaction.restore(each, version) and each is table:
                yield StepResult(table.name, Outcome.PUBLISHED, version.partition, "as it was", version.rows)
        for version in transaction.base.of(each.name):
            if version.partition not in then:
                transaction.drop(each, version.partition)
                if each is table:
                    yield StepResult(table.name, Outcome.PUBLISHED, version.partition, "removed: it came later", 0)


def _withdraw(
    transaction: LakeTransaction, source: Source, table: Table, history: VersionHistory, snapshot: int
) -> None:
    """Withdraw the runs that came after the snapshot.

    Going forward again, to a snapshot from before a rollback, takes back that rollback's withdrawals.
    """
    then, cut = history.at(table.name, snapshot), history.times[snapshot]
    of_files = isinstance(source.feed, Spreadsheets)
    if not of_files:
        # A fetch may have been under way at the snapshot, and a version remembers only the last that gave its rows.
        cut = min((version.as_of for version in then), default=datetime.min.replace(tzinfo=UTC))
    later = {run.id for run in bronze.runs(transaction.lake, source.name) if run.started > cut}
    later |= {run for version in history.since(table.name, snapshot) for run in version.bronze}
    restored = {(table.name, run) for version in then for run in version.bronze}
    withdrawn = (transaction.state.withdrawn | {(table.name, run) for run in later}) - restored
    # A file that was taken is not taken again, so its source needs no hold.
    held = set() if of_files else {source.name}
    transaction.state = replace(transaction.state, withdrawn=withdrawn, held=transaction.state.held | held)
