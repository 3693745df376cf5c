"""Bronze to silver for a source that comes as files.

Its table is what the files give when they are added in the order of their arrival, under the rules in `files.toml`.
New files are added to the published table. When the rules or the code change, all are added anew. A loaded file that
is then refused keeps its published rows, and is reported in every run until the operator settles it.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

import duckdb

from landbruget.engine.silver.rejects import SHARED
from landbruget.engine.spreadsheets import Spreadsheets, file_rules
from landbruget.engine.spreadsheets.file_rules import Rules
from landbruget.engine.spreadsheets.intake import Arrival, arrivals, file_id
from landbruget.engine.spreadsheets.layouts import DetailOnlyError
from landbruget.engine.spreadsheets.loaded_files import LoadedFile, LoadedFiles, remainder_id
from landbruget.lake import drive_ledger
from landbruget.lake.bronze import Run
from landbruget.lake.fingerprints import code_fingerprint, fingerprint
from landbruget.lake.gates import GatesFailed
from landbruget.lake.lake import Lake
from landbruget.lake.locks import run_lock
from landbruget.lake.transaction import LakeTransaction
from landbruget.lake.workspace import workspace
from landbruget.runtime import duck
from landbruget.runtime.errors import DamagedFileError, ReadError
from landbruget.schema.names import without_cpr
from landbruget.schema.results import Outcome, StepResult
from landbruget.schema.sources import Source
from landbruget.schema.tables import Table

REPLACED = "a later file replaces it"
UNSETTLED = "unsettled"
"""Ends a version's `recipe`, so that the next run reads the files again."""


def clean_files(
    source: Source, feed: Spreadsheets, lake: Lake, batches: Collection[str], *, replay: bool
) -> list[StepResult]:
    """Load a source's files into silver.

    A report for each file of `batches`, and for each other one that was loaded or is waiting.
    """
    rules, table = file_rules.load(lake.home), feed.table
    with run_lock(lake, f"files-{source.name}"):
        transaction = LakeTransaction(lake)
        mine = [
            each
            for each in arrivals(lake)
            if _source_of(each, rules) == source.name and (table.name, each.run) not in transaction.base.withdrawn
        ]
        versions, recipe = transaction.base.of(table.name), _recipe(source, rules, mine)
        published = {run for version in versions for run in version.bronze}
        latest = max((version.as_of for version in versions), default=None)
        earlier = [each for each in mine if latest and _arrived(lake, each) <= latest]
        anew = replay or any(v.recipe != recipe for v in versions) or any(each.batch in batches for each in earlier)
        due = mine if anew else mine[len(earlier) :]
        if not due and not (anew and versions):
            return [StepResult(source.name, Outcome.SKIPPED, why="bronze holds nothing to replay")] * replay
        with transaction, workspace(lake.home) as (con, scratch):
            if not anew and _shares_rows(con, transaction, table):
                anew, due = True, mine
            # Where a file of the table is damaged, bronze alone must give all of its rows.
            damaged = [
                v for v in (*versions, *transaction.base.of(table.rejects.name)) if anew and not lake.is_sound(v)
            ]
            standing = (
                {} if damaged else _published(con, transaction, feed, [each for each in mine if each.run in published])
            )
            before = {} if anew else {held.file_id: held for held in standing.values()}
            years = _years_loaded(con, feed, mine, standing) if anew else {}
            loaded_files = LoadedFiles(con, scratch, lake, source, feed, rules, before, years)
            reports = dict(_add_in_order(loaded_files, mine, due, standing))
            refused = [r.why for each, r in reports.items() if each.run in published and r.outcome is Outcome.FAILED]
            if damaged and refused:
                raise DamagedFileError(f"{lake.damage(damaged[0])} But first settle this: {refused[0]}")
            loaded_files.count_once()
            files = list(loaded_files.files.values())
            recipe += UNSETTLED if any(held.is_unsettled for held in files) else ""
            changed = _write(con, transaction, table, files, standing.values(), recipe, anew=anew)
            transaction.commit(source.name)
    removed = {file_id(entry.identity) for entry in drive_ledger.read(lake).values() if entry.gone}
    return list(_results_to_report(reports, loaded_files, batches, published, removed, changed=changed))


def _source_of(arrival: Arrival, rules: Rules) -> str:
    mapped = rules.of(arrival.name, arrival.file_id).source
    return mapped if mapped and not arrival.is_elsewhere else arrival.folder


def _shares_rows(con: duck.Connection, transaction: LakeTransaction, table: Table) -> bool:
    """True if files share rows, so that the published rows are not all that each file has."""
    rejects = transaction.lake.rows(table.rejects, transaction.base.of(table.rejects.name))
    return bool(con.execute(f"FROM {rejects} WHERE reason = '{SHARED}' LIMIT 1").fetchall())


def files_fingerprint(source: Source) -> str:
    """Hash the source's declaration and code. A version's `recipe` starts with this, and ends with its files' rules."""
    return fingerprint(source.feed, code_fingerprint(source.module, __name__))


def _recipe(source: Source, rules: Rules, mine: Sequence[Arrival]) -> str:
    used = {pattern for each in mine for pattern in rules.about(each.name, each.file_id)}
    used |= {remainder_id(each) for each in mine}
    return files_fingerprint(source) + fingerprint(
        [section for section in rules.sections.items() if section[0] in used]
    )


def _arrived(lake: Lake, arrival: Arrival) -> datetime:
    return Run(lake, arrival.run).started


def _published(
    con: duck.Connection, transaction: LakeTransaction, feed: Spreadsheets, loaded: Sequence[Arrival]
) -> dict[Arrival, LoadedFile]:
    """Return the rows that each file has in the published table."""
    table, files = feed.table, {}
    ids = con.execute(
        f"SELECT DISTINCT file_id FROM {transaction.lake.rows(table, transaction.base.of(table.name))}"
    ).fetchall()
    for arrival in loaded:
        versions = [version for version in transaction.base.of(table.name) if arrival.run in version.bronze]
        rejects = [transaction.base.versions[table.rejects.name, version.partition] for version in versions]
        is_remainder = (remainder_id(arrival),) in ids
        file = remainder_id(arrival) if is_remainder else arrival.file_id
        files[arrival] = LoadedFile(
            arrival,
            f"(FROM {transaction.lake.rows(table, versions)} WHERE file_id = '{file}')",
            f"(FROM {transaction.lake.rows(table.rejects, rejects)} WHERE starts_with(row_key, '{file}'))",
            [version.partition for version in versions],
            is_remainder=is_remainder,
        )
    return files


def _years_loaded(
    con: duck.Connection, feed: Spreadsheets, mine: Sequence[Arrival], published: Mapping[Arrival, LoadedFile]
) -> dict[Arrival, int]:
    """Return the year of each published file that has one year only, and that other bytes have since overwritten."""
    newest, years = {each.file_id: each.sha256 for each in mine}, dict[Arrival, int]()
    for arrival, held in published.items():
        if arrival.sha256 != newest[arrival.file_id]:
            first, last = duck.row(con, f"SELECT min({feed.row_year}), max({feed.row_year}) FROM {held.rows}")
            years |= {arrival: first} if first and first == last else {}
    return years


def _add_in_order(
    loaded_files: LoadedFiles, mine: Sequence[Arrival], due: Sequence[Arrival], published: Mapping[Arrival, LoadedFile]
) -> Iterator[tuple[Arrival, StepResult]]:
    """Add the files in order.

    A copy that added nothing is tried again when its original is overwritten, since it is then all that is left.
    """

    def add(arrival: Arrival) -> StepResult:
        report = _added(loaded_files, arrival)
        if report.outcome is not Outcome.FAILED or arrival not in published:
            return report
        loaded_files.keep_published(arrival, published)
        why = report.why.replace(" Nothing was published.", "")
        return replace(report, rows=None, why=f"{why} Until then, the rows that were loaded from it stay as they were.")

    for arrival in due:
        last = loaded_files.files.get(arrival.file_id)
        yield arrival, add(arrival)
        now = loaded_files.files.get(arrival.file_id)
        if last and (not now or now.arrival.sha256 != last.arrival.sha256):
            for copy in {each.file_id: each for each in mine[: mine.index(arrival) + 1]}.values():
                if copy.sha256 == last.arrival.sha256 and copy.file_id not in loaded_files.files:
                    yield copy, add(copy)


def _added(loaded_files: LoadedFiles, arrival: Arrival) -> StepResult:
    refused = StepResult(loaded_files.feed.table.name, Outcome.FAILED, arrival.name)
    try:
        report = loaded_files.add(arrival)
    except GatesFailed as error:
        report = error.report
    except DetailOnlyError as error:
        return replace(refused, outcome=Outcome.SKIPPED, why=str(error))
    except ReadError as error:
        report = replace(refused, why=str(error))
    except duckdb.DataError as error:
        # DuckDB's own message may quote a cell.
        report = replace(refused, why=f"Its rows could not be typed ({type(error).__name__}). Check its values.")
    return replace(
        report,
        why=without_cpr(
            report.why and f"{arrival.name}: {report.why}" if report.outcome is Outcome.FAILED else report.why
        ),
        notes=tuple(map(without_cpr, report.notes)),
        gates=tuple(replace(verdict, detail=without_cpr(verdict.detail)) for verdict in report.gates),
    )


def _write(
    con: duck.Connection,
    transaction: LakeTransaction,
    table: Table,
    files: Sequence[LoadedFile],
    before: Collection[LoadedFile],
    recipe: str,
    *,
    anew: bool,
) -> bool:
    """Write the partitions whose files are not the published ones. Return True if any rows have changed."""
    lake, changed = transaction.lake, False
    published = {version.partition: version for version in transaction.base.of(table.name)}
    for partition in sorted({*published, *(partition for held in files for partition in held.partitions)}):
        parts, last = [held for held in files if partition in held.partitions], published.get(partition)
        runs = [held.arrival.run for held in parts]
        if last and set(last.bronze) == set(runs) and all(held in before for held in parts) and not anew:
            continue
        if files and not parts:
            # An empty year would make the whole table pass for an extract.
            transaction.drop(table, partition)
            transaction.drop(table.rejects, partition)
            changed = True
            continue
        as_of = max((_arrived(lake, held.arrival) for held in parts), default=None) or published[partition].as_of
        rows = [f"FROM {held.rows} WHERE {table.holding(partition)}" for held in parts]
        rejects = [f"FROM {held.rejects} WHERE {table.rejects.holding(partition)}" for held in parts]
        dropped, version = (
            transaction.write(
                con, each, partition, " UNION ALL BY NAME ".join(queries) or f"FROM {lake.rows(each, [])}"
            )
            for each, queries in ((table.rejects, rejects), (table, rows))
        )
        transaction.accept(replace(dropped, as_of=as_of))
        forced = any(held.arrival.forced for held in parts)
        # A table whose files have all been withdrawn says nothing, rather than that there is nothing.
        changed |= transaction.accept(
            replace(version, recipe=recipe, complete=bool(parts), as_of=as_of, forced=forced, bronze=runs)
        )
    return changed


def _results_to_report(
    reports: dict[Arrival, StepResult],
    loaded_files: LoadedFiles,
    batches: Collection[str],
    published: Collection[str],
    removed: Collection[str],
    *,
    changed: bool,
) -> Iterator[StepResult]:
    """Yield the results worth reporting. An old refusal is reported as waiting, until its file is `removed`."""
    newest = {arrival.file_id: arrival for arrival in reports}
    loaded = {held.arrival: held for held in loaded_files.files.values()}
    for arrival, report in reports.items():
        if held := loaded.get(arrival):
            if held.is_unsettled:
                yield report
            elif not held.is_remainder:
                yield report if changed else replace(report, outcome=Outcome.UNCHANGED)
        elif arrival.run in published and arrival.file_id not in loaded_files.files:
            yield StepResult(report.subject, Outcome.PUBLISHED, arrival.name, report.why or REPLACED, rows=0)
        elif arrival.batch in batches:
            passed = report.outcome is Outcome.PUBLISHED and not arrival.is_elsewhere
            yield StepResult(report.subject, Outcome.SKIPPED, arrival.name, REPLACED) if passed else report
        elif newest[arrival.file_id] is arrival and report.outcome is Outcome.FAILED and arrival.file_id not in removed:
            yield replace(report, outcome=Outcome.WAITING, rows=None)
