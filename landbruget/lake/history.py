"""Every version that a lake has published, and which of them made up a table at any moment."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from operator import itemgetter
from typing import NamedTuple, Self

from landbruget.lake.lake import Lake
from landbruget.lake.versions import Version
from landbruget.runtime import duck
from landbruget.runtime.errors import LandbrugetError, UsageError

WEEK = timedelta(days=7)


class TableVersion(NamedTuple):
    """A whole table as one commit left it."""

    snapshot: int
    published: datetime
    versions: Sequence[Version]

    @property
    def rows(self) -> int:
        return sum(version.current_rows for version in self.versions)


@dataclass(frozen=True)
class VersionHistory:
    """The time of every snapshot, and every version that each table has had."""

    times: Mapping[int, datetime]
    """When each snapshot was committed, oldest first."""
    records: Mapping[str, Sequence[tuple[str, int, str | None]]]
    """For each table, the partition, snapshot and record of its versions, oldest first. A partition that a rollback
    removed has an entry with no record."""

    @classmethod
    def of(cls, lake: Lake) -> Self:
        """Read a lake's history."""
        with lake.connect() as con:
            return cls.read(con)

    @classmethod
    def read(cls, con: duck.Connection) -> Self:
        """Read the history from the catalog that a connection has attached."""
        times = con.execute(
            "SELECT snapshot_id, snapshot_time::TIMESTAMP FROM catalog.ducklake_snapshot "
            "WHERE snapshot_id > 0 ORDER BY 1"
        ).fetchall()
        records = con.execute(
            "SELECT table_name, list((partition, snapshot, record) ORDER BY snapshot) "
            "FROM catalog.landbruget_versions GROUP BY 1"
        ).fetchall()
        return cls({number: moment.replace(tzinfo=UTC) for number, moment in times}, dict(records))

    @property
    def latest(self) -> int:
        return max(self.times)

    @property
    def oldest(self) -> int:
        """The oldest snapshot, which is above 1 if earlier ones have expired."""
        return min(self.times)

    def at(self, table: str, snapshot: int) -> list[Version]:
        """Return a table's partitions at a snapshot, or none if it did not exist yet."""
        then = {partition: record for partition, since, record in self.records.get(table, ()) if since <= snapshot}
        return [Version.from_json(record) for _, record in sorted(then.items()) if record]

    def since(self, table: str, snapshot: int) -> list[Version]:
        """Return the versions that were published after a snapshot."""
        return [Version.from_json(record) for _, at, record in self.records.get(table, ()) if at > snapshot and record]

    def table_versions(self, table: str) -> list[TableVersion]:
        """Return the table as each of its commits left it, oldest first."""
        snapshots = sorted({max(snapshot, self.oldest) for _, snapshot, _ in self.records.get(table, ())})
        return [TableVersion(snapshot, self.times[snapshot], self.at(table, snapshot)) for snapshot in snapshots]

    def snapshot(self, when: int | str | date) -> int:
        """Return the snapshot that a person means by a number, a date (its end) or a time."""
        text = str(when).strip()
        if re.fullmatch("[0-9]{1,18}", text):
            found = int(text) if int(text) in self.times else None
        else:
            found = self.snapshot_at(_moment(text))
        if found is None:
            first = self.oldest
            expired = first > 1 and not (text.isdigit() and int(text) > first)
            raise UsageError(
                f"The lake has no version as of {text}{': `maintain` has expired the older ones' * expired}. "
                f"Its snapshots are {first} to {self.latest}, the first from "
                f'{self.times[first]:%Y-%m-%d %H:%M:%S} UTC; list them with `landbruget sql "FROM snapshots()"`.'
            )
        return found

    def span(self, table: str, since: str | None, until: str | None) -> tuple[int, int]:
        """Return two snapshots to compare a table between. By default, the two that last changed it."""
        end = self.latest if until is None else self.snapshot(until)
        *earlier, last = [0, *sorted({at for _, at, _ in self.records.get(table, ()) if at <= end})]
        if not earlier:
            raise LandbrugetError(f"{table} had no rows at snapshot {end}. See `landbruget status`.")
        if since is None:
            if self.oldest > 1 and last <= self.oldest:
                raise LandbrugetError(
                    f"{table} has not changed since snapshot {self.oldest}, and `maintain` has expired the older ones."
                )
            return earlier[-1] and max(earlier[-1], self.oldest), last
        return self._from(since, end)

    def week(self, since: str | None, until: str | None) -> tuple[int, int]:
        """Return two snapshots to compare the lake between.

        By default seven days apart, or as far back as there are any.
        """
        end = self.latest if until is None else self.snapshot(until)
        if since is not None:
            return self._from(since, end)
        moment = (datetime.now(UTC) if until is None else self.times[end]) - WEEK
        return self.snapshot_at(moment) or (self.oldest if self.oldest > 1 else 0), end

    def _from(self, since: str, end: int) -> tuple[int, int]:
        if (start := self.snapshot(since)) > end:
            raise UsageError(f"Expected --from to be before --to, but they are snapshots {start} and {end}. Swap them.")
        return start, end

    def describe(self, snapshot: int) -> str:
        when = f" ({self.times[snapshot]:%Y-%m-%d %H:%M} UTC)" if snapshot in self.times else ""
        return f"snapshot {snapshot}{when}"

    def snapshot_at(self, moment: datetime) -> int | None:
        """Return the snapshot that was current at a moment, if any."""
        return max((snapshot for snapshot, published in self.times.items() if published <= moment), default=None)


def contents_at(con: duck.Connection, snapshot: int) -> dict[str, dict[str, str]]:
    """Return the content hash of each partition of each table at a snapshot, also at one that has expired."""
    entries = con.execute(
        "SELECT snapshot, table_name, partition, record->>'content' FROM catalog.landbruget_versions"
    ).fetchall()
    entries += duck.rows_if_any(con, "SELECT snapshot, table_name, partition, content FROM catalog.landbruget_former")
    then = {(table, part): content for at, table, part, content in sorted(entries, key=itemgetter(0)) if at <= snapshot}
    tables: dict[str, dict[str, str]] = {}
    for (table, partition), content in then.items():
        if content:
            tables.setdefault(table, {})[partition] = content
    return tables


def _moment(when: str) -> datetime:
    try:
        is_day = len(when) <= len("2024-12-31")
        moment = datetime.combine(date.fromisoformat(when), time.max) if is_day else datetime.fromisoformat(when)
    except ValueError:
        raise UsageError(
            f"Expected a snapshot number, a date (2025-03-31) or a time (2025-03-31T14:00), but saw {when!r}."
        ) from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
