"""Bronze to silver for a source that comes as files.

Its table is what the files give when they are added in the order of their arrival, under the rules in `files.toml`.
New files are added to the published table. When the rules or the code change, all are added anew.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import datetime

import duckdb

from landbruget.engine import file_rules
from landbruget.engine.arrivals import Arrival, arrivals
from landbruget.engine.file_rules import Rules
from landbruget.engine.holdings import Held, Holdings
from landbruget.engine.rejects import SHARED
from landbruget.engine.shaping import DetailOnlyError
from landbruget.engine.spreadsheets import Spreadsheets
from landbruget.lake.bronze import Run
from landbruget.lake.drafts import Draft
from landbruget.lake.fingerprints import code_fingerprint, fingerprint
from landbruget.lake.gates import GatesFailed
from landbruget.lake.lake import Lake
from landbruget.lake.turns import turn
from landbruget.lake.workspace import workspace
from landbruget.runtime import duck
from landbruget.runtime.errors import GateError, ReadError
from landbruget.schema.names import without_cpr
from landbruget.schema.reports import Outcome, Report
from landbruget.schema.sources import Source
from landbruget.schema.tables import Table

REPLACED = "a later file replaces it"


def file_away(
    source: Source, feed: Spreadsheets, lake: Lake, batches: Collection[str], *, replay: bool
) -> list[Report]:
    """A report for each file of `batches`, and for each other one that was loaded or is waiting."""
    rules, table = file_rules.load(lake.home), feed.table
    with turn(lake, f"files-{source.name}"):
        draft = Draft(lake)
        mine = [
            each
            for each in arrivals(lake)
            if _source_of(each, rules) == source.name and (table.name, each.run) not in draft.base.withdrawn
        ]
        versions, recipe = draft.base.of(table.name), _recipe(source, rules, mine)
        published = {run for version in versions for run in version.bronze}
        latest = max((version.as_of for version in versions), default=None)
        earlier = [each for each in mine if latest and _arrived(lake, each) <= latest]
        anew = replay or any(v.recipe != recipe for v in versions) or any(each.batch in batches for each in earlier)
        due = mine if anew else mine[len(earlier) :]
        if not due and not (anew and versions):
            return [Report(source.name, Outcome.SKIPPED, why="bronze holds nothing to replay")] * replay
        with draft, workspace(lake.home) as (con, scratch):
            if not anew and _shares_rows(con, draft, table):
                anew, due = True, mine
            before = (
                {} if anew else {each.file_id: _published(draft, table, each) for each in mine if each.run in published}
            )
            holdings = Holdings(con, scratch, lake, source, feed, rules, before)
            reports = dict(_added_in_turn(holdings, mine, due))
            _keep_last_good(holdings, {each: report for each, report in reports.items() if each.run in published})
            holdings.count_once()
            changed = _write(con, draft, table, list(holdings.files.values()), recipe, anew=anew)
            draft.commit(source.name)
    return list(_told(reports, holdings, batches, published, changed=changed))


def _source_of(arrival: Arrival, rules: Rules) -> str:
    mapped = rules.of(arrival.name, arrival.file_id).source
    return mapped if mapped and not arrival.is_elsewhere else arrival.folder


def _shares_rows(con: duck.Connection, draft: Draft, table: Table) -> bool:
    """Then the published rows are not all that each file has."""
    rejects = draft.lake.rows(table.rejects, draft.base.of(table.rejects.name))
    return bool(con.execute(f"FROM {rejects} WHERE reason = '{SHARED}' LIMIT 1").fetchall())


def code_recipe(source: Source) -> str:
    """Hash the source's declaration and code. A version's recipe starts with this, and ends with its files' rules."""
    return fingerprint(source.feed, code_fingerprint(source.module, __name__))


def _recipe(source: Source, rules: Rules, mine: Sequence[Arrival]) -> str:
    used = {pattern for each in mine for pattern in rules.about(each.name, each.file_id)}
    return code_recipe(source) + fingerprint([section for section in rules.sections.items() if section[0] in used])


def _arrived(lake: Lake, arrival: Arrival) -> datetime:
    return Run(lake, arrival.run).started


def _published(draft: Draft, table: Table, arrival: Arrival) -> Held:
    versions = [version for version in draft.base.of(table.name) if arrival.run in version.bronze]
    rejects = [draft.base.versions[table.rejects.name, version.partition] for version in versions]
    return Held(
        arrival,
        f"(FROM {draft.lake.rows(table, versions)} WHERE file_id = '{arrival.file_id}')",
        f"(FROM {draft.lake.rows(table.rejects, rejects)} WHERE starts_with(row_key, '{arrival.file_id}'))",
        [version.partition for version in versions],
    )


def _added_in_turn(
    holdings: Holdings, mine: Sequence[Arrival], due: Sequence[Arrival]
) -> Iterator[tuple[Arrival, Report]]:
    """A copy that added nothing is tried again when its original is overwritten, since it is then all that is left."""
    for arrival in due:
        last = holdings.files.get(arrival.file_id)
        yield arrival, _added(holdings, arrival)
        now = holdings.files.get(arrival.file_id)
        if last and (not now or now.arrival.sha256 != last.arrival.sha256):
            for copy in {each.file_id: each for each in mine[: mine.index(arrival) + 1]}.values():
                if copy.sha256 == last.arrival.sha256 and copy.file_id not in holdings.files:
                    yield copy, _added(holdings, copy)


def _added(holdings: Holdings, arrival: Arrival) -> Report:
    refused = Report(holdings.feed.table.name, Outcome.FAILED, arrival.name)
    try:
        report = holdings.add(arrival)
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


def _keep_last_good(holdings: Holdings, once_published: dict[Arrival, Report]) -> None:
    """Rows leave only when the operator says so, never because new rules or code cannot read their file."""
    for arrival, report in once_published.items():
        held = holdings.files.get(arrival.file_id)
        followed = held and _arrived(holdings.lake, held.arrival) > _arrived(holdings.lake, arrival)
        if report.outcome is Outcome.FAILED and not followed:
            raise GateError(
                f"A loaded file would now be refused, so {report.subject} stays as it was. Correct "
                f"{file_rules.FILE}, or withdraw the file there. {report.why}"
            )


def _write(con: duck.Connection, draft: Draft, table: Table, files: Sequence[Held], recipe: str, *, anew: bool) -> bool:
    """Writes the partitions whose files are not the published ones. True if any rows have changed."""
    lake, changed = draft.lake, False
    published = {version.partition: version for version in draft.base.of(table.name)}
    for partition in sorted({*published, *(partition for held in files for partition in held.partitions)}):
        parts, last = [held for held in files if partition in held.partitions], published.get(partition)
        runs = [held.arrival.run for held in parts]
        if last and set(last.bronze) == set(runs) and not anew:
            continue
        as_of = max((_arrived(lake, held.arrival) for held in parts), default=None) or published[partition].as_of
        rows = [f"FROM {held.rows} WHERE {table.holding(partition)}" for held in parts]
        rejects = [f"FROM {held.rejects} WHERE {table.rejects.holding(partition)}" for held in parts]
        dropped, version = (
            draft.write(con, each, partition, " UNION ALL BY NAME ".join(queries) or f"FROM {lake.rows(each, [])}")
            for each, queries in ((table.rejects, rejects), (table, rows))
        )
        draft.accept(replace(dropped, as_of=as_of))
        forced = any(held.arrival.forced for held in parts)
        # A partition whose files have all been withdrawn says nothing, rather than that there is nothing.
        changed |= draft.accept(
            replace(version, recipe=recipe, complete=bool(parts), as_of=as_of, forced=forced, bronze=runs)
        )
    return changed


def _told(
    reports: dict[Arrival, Report],
    holdings: Holdings,
    batches: Collection[str],
    published: Collection[str],
    *,
    changed: bool,
) -> Iterator[Report]:
    """A file's earlier versions are history, and so is an old refusal, except as something that still waits."""
    newest = {arrival.file_id: arrival for arrival in reports}
    loaded = {held.arrival for held in holdings.files.values()}
    for arrival, report in reports.items():
        if arrival in loaded:
            yield report if changed else replace(report, outcome=Outcome.UNCHANGED)
        elif arrival.run in published and arrival.file_id not in holdings.files:
            yield Report(report.subject, Outcome.PUBLISHED, arrival.name, report.why or REPLACED, rows=0)
        elif arrival.batch in batches:
            passed = report.outcome is Outcome.PUBLISHED and not arrival.is_elsewhere
            yield Report(report.subject, Outcome.SKIPPED, arrival.name, REPLACED) if passed else report
        elif newest[arrival.file_id] is arrival and report.outcome is Outcome.FAILED:
            yield replace(report, outcome=Outcome.WAITING)
