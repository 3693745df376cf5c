"""Brings one table in the database level with the lake."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from psycopg import sql

from landbruget.lake.lake import Lake
from landbruget.lake.versions import Version
from landbruget.publish import layout, ledger, outgoing
from landbruget.publish.layout import Layout, listed
from landbruget.publish.ledger import Entry, Origin, Part
from landbruget.publish.session import Connection
from landbruget.runtime import duck, progress
from landbruget.runtime.errors import LandbrugetError
from landbruget.schema.reports import Outcome, Report
from landbruget.schema.tables import Table

BATCH_ROWS = 2048


@dataclass
class Transfer:
    pg: Connection
    con: duck.Connection
    lake: Lake
    table: Table
    versions: Sequence[Version]
    layout: Layout
    origin: Origin
    there: Entry | None
    found: dict[str, int] = field(default_factory=dict)
    """The rows in the database, by partition."""
    parts: dict[str, Part] = field(default_factory=dict)
    """What it is to hold."""

    @property
    def name(self) -> str:
        return self.table.short_name

    @property
    def target(self) -> str:
        return layout.qualified(self.name)

    def check(self) -> None:
        """Work out what is to be done, and refuse what cannot be sent. Writes nothing."""
        if self.there and self._same_columns:
            self.found = self._counts()
        for version in self.versions:
            known = self._known(version.partition)
            if known and known.content == version.content:
                self.parts[version.partition] = replace(Part.of(version, known.rows), file=known.file)
                continue
            label = f"{self.table.name} {version.partition}".strip()
            if missing := [column for column in self.layout.columns if column not in version.columns]:
                raise LandbrugetError(
                    f"{label} was built without {', '.join(missing)}, which it now declares. "
                    "Rebuild it with `landbruget run`, and upload again."
                )
            count = outgoing.count_unique(self.con, label, self._rows(version.file), self.layout.key)
            self.parts[version.partition] = Part.of(version, count)

    def apply(self) -> list[Report]:
        if self.there:
            reports = self._update(self.there)
        else:
            layout.create(self.pg, self.name, self.layout)
            reports = [self._load(partition) for partition in self.parts]
            progress.advance("upload", f"indexing {self.name}")
            layout.finish(self.pg, self.name, self.layout)
        entry = Entry(self.origin, self.layout, self.parts)
        if any(report.outcome is Outcome.PUBLISHED for report in reports) or self._outdates(entry):
            self._verify()
            ledger.write(self.pg, self.name, entry)
        return reports

    def _outdates(self, entry: Entry) -> bool:
        """A later snapshot with the same rows is no reason to write."""
        if not self.there or self.there.origin.snapshot > self.origin.snapshot:
            return True
        return entry != replace(self.there, origin=replace(self.there.origin, snapshot=self.origin.snapshot))

    @property
    def _same_columns(self) -> bool:
        old = self.there and self.there.layout
        return bool(old and (old.columns, old.key) == (self.layout.columns, self.layout.key))

    def _known(self, partition: str) -> Part | None:
        """The version that the database holds, unless its columns or its count say otherwise."""
        part = self.there.parts.get(partition) if self.there and self._same_columns else None
        return part if part and part.rows == self.found.get(partition, 0) else None

    def _rows(self, file: str) -> str:
        return outgoing.public_rows(self.table, self.lake.data / file)

    def _holding(self, partition: str) -> str:
        column = self.table.partition
        return f"t.{duck.quote(column)} = {sql.quote(partition, self.pg)}" if column else "true"

    def _counts(self) -> dict[str, int]:
        column = duck.quote(self.table.partition) if self.table.partition else "''::text"
        return dict(self.pg.execute(f"SELECT {column}::text, count(*) FROM {self.target} GROUP BY {column}").fetchall())

    def _load(self, partition: str) -> Report:
        part = self.parts[partition]
        self._copy(self.target, list(self.layout.columns), self._rows(part.file), part.rows, fresh=True)
        return self._report(partition, part.rows, 0)

    def _update(self, there: Entry) -> list[Report]:
        reports = []
        if there.layout != self.layout:
            layout.alter(self.pg, self.name, there.layout, self.layout)
            reports.append(Report(f"upload {self.name}", Outcome.PUBLISHED, why="columns or comments changed"))
            self.found = self._counts()
        for partition in sorted(self.found.keys() - self.parts.keys()):
            deleted = self.pg.execute(f"DELETE FROM {self.target} t WHERE {self._holding(partition)}").rowcount
            reports.append(self._report(partition, 0, deleted))
        return reports + [self._level(partition, part) for partition, part in self.parts.items()]

    def _level(self, partition: str, part: Part) -> Report:
        """The lake keeps the file that was last uploaded, so the two are compared here, not over the network."""
        known, key, new = self._known(partition), self.layout.key, self._rows(part.file)
        if known and known.content == part.content:
            return self._report(partition, 0, 0)
        same_key = f"({listed(key, 't.')}) = ({listed(key, 's.')})"
        if known and (self.lake.data / known.file).exists():
            old = self._rows(known.file)
            self._stage("sent", list(self.layout.columns), outgoing.changed(self.table, old, new, key))
            self._stage("gone", key, outgoing.vanished(old, new, key))
            surplus = f"USING pg_temp.gone s WHERE {same_key}"
        else:
            self._stage("sent", list(self.layout.columns), new, part.rows)
            surplus = f"WHERE {self._holding(partition)} AND NOT EXISTS (SELECT FROM pg_temp.sent s WHERE {same_key})"
        deleted = self.pg.execute(f"DELETE FROM {self.target} t {surplus}").rowcount
        columns = self.layout.columns
        written = self.pg.execute(f"""
            INSERT INTO {self.target} AS t ({listed(columns)}) TABLE pg_temp.sent
            ON CONFLICT ({listed(key)}) DO UPDATE SET ({listed(columns)}) = ROW({listed(columns, "excluded.")})
            WHERE ({listed(columns, "t.")}) IS DISTINCT FROM ({listed(columns, "excluded.")})""").rowcount
        self.pg.execute("DROP TABLE IF EXISTS pg_temp.sent, pg_temp.gone")
        return self._report(partition, written, deleted)

    def _stage(self, name: str, columns: list[str], rows: str, total: int | None = None) -> None:
        self.pg.execute(f"CREATE TEMP TABLE {name} AS SELECT {listed(columns)} FROM {self.target} WITH NO DATA")
        self._copy(f"pg_temp.{name}", columns, rows, total)
        self.pg.execute(f"ANALYZE pg_temp.{name} ({listed(self.layout.key)})")

    def _copy(self, into: str, columns: list[str], rows: str, total: int | None, *, fresh: bool = False) -> None:
        """Rows copied into a table made in this transaction are frozen at once, which spares its first readers."""
        result = self.con.execute(outgoing.for_postgres([self.table.column(name) for name in columns], rows))
        statement = f"COPY {into} ({listed(columns)}) FROM STDIN (FORMAT binary, FREEZE {fresh})"
        with self.pg.cursor().copy(statement) as copy:
            copy.set_types(["bytea" if c in self.layout.geometries else self.layout.columns[c] for c in columns])
            done = 0
            while batch := result.fetchmany(BATCH_ROWS):
                for row in batch:
                    copy.write_row(row)
                done += len(batch)
                progress.advance("upload", f"sending {self.name}", done, total)

    def _verify(self) -> None:
        expected, seen = {name: part.rows for name, part in self.parts.items() if part.rows}, self._counts()
        if seen != expected:
            raise LandbrugetError(
                f"Expected public.{self.name} to hold {expected} rows by partition, but counted {seen}, so nothing "
                "was uploaded. Look for a trigger on it or another writer, or drop it to have it made anew."
            )

    def _report(self, partition: str, written: int, deleted: int) -> Report:
        subject, rows = f"upload {self.name}", self.parts[partition].rows if partition in self.parts else 0
        if self.there and not written and not deleted:
            return Report(subject, Outcome.UNCHANGED, partition, rows=rows)
        return Report(subject, Outcome.PUBLISHED, partition, f"{written:,} rows written, {deleted:,} deleted", rows)
