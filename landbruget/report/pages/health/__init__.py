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

ALL_SOURCES = "all source tables"
TONES = {"fresh": "good", "built": "good", "static": "good", "due": "warn", "failed": "bad", "not loaded": "bad"}


@dataclass(frozen=True)
class RecentChange:
    """How a table has changed since a given time."""

    table: str
    counts: list[int] | None
    """Added, removed and changed. None if the earlier version has expired, is damaged or had another key."""


def prepare(site: Site) -> dict[str, object]:
    """Return the template's variables for every lake that has data or a failure."""
    lakes, sizes = [], {}
    for snapshot in map(site.snapshot, datasets.NAMES):
        rows = list(table_statuses(snapshot.dataset, snapshot.lake))
        if not snapshot.state.id and not any(TONES.get(row.state) == "bad" for row in rows):
            continue
        table_versions = _table_versions(snapshot)
        lakes.append(_lake(site, snapshot, rows, table_versions))
        sizes[snapshot.lake.name] = {
            ALL_SOURCES: _total(table_versions),
            **{name: [(each.published, each.rows) for each in found] for name, found in table_versions.items()},
        }
    return {"lakes": lakes, "tones": TONES, "data": sizes}


def _table_versions(snapshot: Snapshot) -> dict[str, list[TableVersion]]:
    if not snapshot.state.id:
        return {}
    history = VersionHistory.of(snapshot.lake)
    return {name: found for name in snapshot.dataset.tables if (found := history.table_versions(name))}


def _lake(
    site: Site, snapshot: Snapshot, rows: list[TableStatus], table_versions: dict[str, list[TableVersion]]
) -> object:
    tables = snapshot.dataset.tables
    silver = [row for row in rows if row.table in tables and tables[row.table].schema == "silver"]
    return {
        "name": snapshot.lake.name,
        "sources": [row for row in silver if row.state != "absent"],
        "absent": [row.table for row in silver if row.state == "absent"],
        "gold": [row for row in rows if row.table in tables and row not in silver],
        "failures": Counter(row.table for row in rows if TONES.get(row.state) == "bad"),
        "rejects": [(table.name, *each) for table in tables.values() for each in _rejects(snapshot, table)],
        "movements": _recent_changes(site, snapshot),
        "new": sum(found[0].published > datetime.now(UTC) - WEEK for found in table_versions.values()),
    }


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
        f"changes-{snapshot.lake.name}",
        [[version.file for side in pair for version in side] for pair in pairs.values()],
        lambda _: {name: _counts(snapshot, name, *pair) for name, pair in pairs.items()},
    )
    return [RecentChange(name, counts[name]) for name in pairs if counts[name] != [0, 0, 0]]


def _counts(snapshot: Snapshot, name: str, before: list[Version], after: list[Version]) -> list[int] | None:
    comparison = Comparison(snapshot.con, snapshot.lake, snapshot.dataset.tables[name], before, after)
    kept = all(map(snapshot.lake.is_sound, before))
    return list(comparison.count()) if kept and comparison.comparable else None


PAGE = Page("Data health", 90, prepare)
