"""The page on data health: each table's age, size over time, rejects and recent changes.

Private tables are shown only as counts. Error messages are left out, since they may quote a file or a server.
"""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import accumulate

from landbruget import datasets
from landbruget.export.snapshot import Snapshot
from landbruget.lake.history import WEEK, TableVersion, VersionHistory
from landbruget.lake.versions import Version
from landbruget.query.diff import Comparison
from landbruget.query.status import TableStatus, table_statuses
from landbruget.report.site import Page, Site
from landbruget.schema.feeds import UNANSWERED
from landbruget.schema.tables import Table

FAILED = ("failed", "not loaded")


@dataclass(frozen=True)
class RecentChange:
    """How a table has changed since a given time."""

    table: str
    counts: list[int] | None
    """Added, removed and changed. None if the earlier version has expired, is damaged or had another key."""


def prepare(site: Site) -> dict[str, object]:
    snapshot = site.snapshot
    tables, rows = snapshot.dataset.tables, list(table_statuses(snapshot.dataset, snapshot.lake))
    table_versions = _table_versions(snapshot)
    return {
        "tables": [_standing(row) for row in rows if row.table in tables],
        "failures": Counter(row.table for row in rows if row.state in FAILED),
        "rejects": [(table.name, *each) for table in tables.values() for each in _rejects(snapshot, table)],
        "changes": _recent_changes(site, snapshot),
        "new": sum(found[0].published > datetime.now(UTC) - WEEK for found in table_versions.values()),
        "total": _total(table_versions),
        "sizes": {name: [(each.published, each.rows) for each in found] for name, found in table_versions.items()},
    }


def _standing(row: TableStatus) -> dict[str, object]:
    """Return a table's status. Its note is kept only where it names the tables that it waits for."""
    fetched = row.fetched if row.fetched and row.fetched.year > 1 else None
    return {**row._asdict(), "fetched": fetched, "note": row.note if row.state == "waiting" else None}


def _table_versions(snapshot: Snapshot) -> dict[str, list[TableVersion]]:
    if not snapshot.state.id:
        return {}
    history = VersionHistory.of(snapshot.lake)
    return {name: found for name in snapshot.dataset.tables if (found := history.table_versions(name))}


def _total(table_versions: dict[str, list[TableVersion]]) -> list[tuple[datetime, int]]:
    """Return the total rows in silver after the last commit of each day."""
    steps = sorted(
        (table_version.published, table_version.rows - before)
        for name, found in table_versions.items()
        if name.startswith("silver.")
        for table_version, before in zip(found, [0, *(each.rows for each in found)], strict=False)
    )
    totals = zip((moment for moment, _ in steps), accumulate(step for _, step in steps), strict=True)
    return list({moment.date(): (moment, total) for moment, total in totals}.values())


def _rejects(snapshot: Snapshot, table: Table) -> list[tuple[str, int]]:
    versions = [version for version in snapshot.state.of(table.rejects.name) if version.rows]
    if table.schema != "silver" or not versions:
        return []
    # The reason for an unanswered request goes on to name what was asked about.
    return snapshot.con.execute(
        f"""SELECT if(starts_with(reason, ?), 'a request that was not answered', reason), count(*)
        FROM {snapshot.lake.rows(table.rejects, versions)} GROUP BY 1 ORDER BY 2 DESC, 1""",
        [UNANSWERED],
    ).fetchall()


def _recent_changes(site: Site, snapshot: Snapshot) -> list[RecentChange]:
    """Return the tables that have changed in the last week, between the snapshots that `landbruget diff` compares."""
    if not snapshot.state.id:
        return []
    history = VersionHistory.of(snapshot.lake)
    first, last = history.week(None, None)
    pairs = {name: (history.at(name, first), history.at(name, last)) for name in snapshot.dataset.tables}
    pairs = {name: (before, after) for name, (before, after) in pairs.items() if before != after}
    counts = site.data(
        "changes",
        [[version.file for side in pair for version in side] for pair in pairs.values()],
        lambda _: {name: _counts(snapshot, name, *pair) for name, pair in pairs.items()},
    )
    return [RecentChange(name, counts[name]) for name in pairs if counts[name] != [0, 0, 0]]


def _counts(snapshot: Snapshot, name: str, before: list[Version], after: list[Version]) -> list[int] | None:
    comparison = Comparison(snapshot.con, snapshot.lake, snapshot.dataset.tables[name], before, after)
    kept = all(map(snapshot.lake.is_sound, before))
    return list(comparison.count()) if kept and comparison.comparable else None


PAGE = Page(90, prepare, menu="foot", lakes=datasets.NAMES)
