"""Plans the changes that bring one table in the database up to date with the lake."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

from landbruget.lake.lake import Lake
from landbruget.lake.versions import Version
from landbruget.query.public import public_rows
from landbruget.runtime import duck
from landbruget.runtime.errors import LandbrugetError
from landbruget.schema.columns import Column
from landbruget.schema.results import Outcome, StepResult
from landbruget.schema.tables import Table
from landbruget.upload import row_hashes
from landbruget.upload.layout import Layout
from landbruget.upload.ledger import Entry, UploadedPartition, UploadOrigin
from landbruget.upload.rows import count_unique, deleted_keys

EMPTY = {"rows": 0, "checksum": 0}


class Load(NamedTuple):
    """Rows to send to one staging table."""

    kind: str
    """`sent` for rows, and `gone` for the keys of rows that are to go."""
    columns: Sequence[Column]
    rows: str
    total: int | None = None


@dataclass
class Transfer:
    """The upload of one table: what the database has, what it should have, and which rows to send."""

    lake: Lake
    table: Table
    layout: Layout
    origin: UploadOrigin
    existing: Entry | None
    found: Mapping[str, Mapping[str, int]]
    """The count and checksum of each partition in the database, if its columns are still ours."""
    is_own: bool
    """The table in the database comes from this lake's own history."""
    parts: dict[str, UploadedPartition] = field(default_factory=dict)
    """The partitions that the table should have after the upload."""
    kept: dict[str, UploadedPartition] = field(default_factory=dict)
    """The partitions that are unchanged since the last upload, so that only their differences need to be sent."""

    @property
    def name(self) -> str:
        return self.table.short_name

    def check(self, con: duck.Connection, versions: Sequence[Version], earlier: Sequence[Version]) -> None:
        """Work out what is to be done, and refuse what cannot be sent. `earlier` has the table's past versions."""
        for version in versions:
            partition, known = version.partition, self._intact(version.partition)
            if known and known.content == version.content:
                self.kept[partition] = known
                self.parts[partition] = replace(UploadedPartition.of(version, known.rows), file=known.file)
                continue
            label = f"{self.table.name} {partition}".strip()
            if missing := [column for column in self.layout.columns if column not in version.columns]:
                raise LandbrugetError(
                    f"{label} was built without {', '.join(missing)}, which it now declares. "
                    "Rebuild it with `landbruget run`, and upload again."
                )
            self.lake.sound_file(version)
            count = count_unique(con, label, self._rows(version.file), self.layout.key)
            self.parts[partition] = UploadedPartition.of(version, count)
            # The lake keeps the file that was last uploaded, so the two are compared here, not over the network.
            if known:
                expired = replace(version, file=known.file, content=known.content, checksum="")
                if self.lake.is_sound(next((each for each in earlier if each.file == known.file), expired)):
                    self.kept[partition] = known

    def step(self) -> dict[str, Any] | None:
        """Return the instructions for the database, or None if it is up to date apart from the snapshot number."""
        sweep = not self._same_structure or bool({*self.parts, *self.found} - self.kept.keys())
        if self.existing and self.is_own and not sweep and self.existing.origin.snapshot <= self.origin.snapshot:
            origin = replace(self.origin, snapshot=self.existing.origin.snapshot)
            if self.existing == Entry(origin, self.layout, self.parts):
                return None
        parts = {partition: asdict(part) for partition, part in self.parts.items()}
        return {"layout": asdict(self.layout), "parts": parts, "kept": list(self.kept), "sweep": sweep}

    def loads(self, con: duck.Connection) -> Iterator[Load]:
        """Yield the rows to send and the keys to delete. Each load must be read before the next is requested."""
        key = self.layout.key
        for partition, part in self.parts.items():
            known = self.kept.get(partition)
            if known and known.content == part.content:
                continue
            with row_hashes.unsent_rows(
                con, self.lake, self.table, partition, known.file if known else None, part.file
            ) as rows:
                yield Load("sent", self.table.public_columns, rows, None if known else part.rows)
            if known:
                gone = deleted_keys(self._rows(known.file), self._rows(part.file), key)
                yield Load("gone", [self.table.column(name) for name in key], gone)

    def results(self, done: Mapping[str, Mapping[str, int]]) -> Iterator[StepResult]:
        """Yield the result for each partition, given the database's counts of rows written and deleted."""
        subject = f"upload {self.name}"
        if self.existing and self.existing.layout != self.layout:
            yield StepResult(subject, Outcome.PUBLISHED, why="columns or comments changed")
        for partition in sorted({*self.parts, *done.get("deleted", ())}):
            written, deleted = (done.get(what, {}).get(partition, 0) for what in ("written", "deleted"))
            rows = self.parts[partition].rows if partition in self.parts else 0
            if self.existing and not written and not deleted:
                yield StepResult(subject, Outcome.UNCHANGED, partition, rows=rows)
                continue
            why = f"{written:,} rows written, {deleted:,} deleted"
            if (
                self.existing
                and self._same_structure
                and partition in self.existing.parts
                and not self._intact(partition)
            ):
                why += "; it had been changed in the database"
            yield StepResult(subject, Outcome.PUBLISHED, partition, why, rows)

    @property
    def _same_structure(self) -> bool:
        return bool(self.existing and self.existing.layout.same_structure(self.layout))

    def _intact(self, partition: str) -> UploadedPartition | None:
        """Return the partition as last uploaded, or None if its columns, count or checksum have since changed."""
        part = self.existing.parts.get(partition) if self.existing and self._same_structure else None
        matches = part and self.found.get(partition, EMPTY) == {"rows": part.rows, "checksum": part.checksum}
        return part if matches else None

    def _rows(self, file: str) -> str:
        return public_rows(self.table, self.lake.file(file))
