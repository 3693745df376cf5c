"""What it takes to bring one table in the database level with the lake."""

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
from landbruget.upload.rows import count_unique, vanished

EMPTY = {"rows": 0, "checksum": 0}


class Load(NamedTuple):
    kind: str
    """`sent` for rows, and `gone` for the keys of rows that are to go."""
    columns: Sequence[Column]
    rows: str
    total: int | None = None


@dataclass
class Transfer:
    lake: Lake
    table: Table
    layout: Layout
    origin: UploadOrigin
    there: Entry | None
    found: Mapping[str, Mapping[str, int]]
    """The count and checksum of each partition in the database, if its columns are still ours."""
    is_own: bool
    """What is there comes from this lake's own history."""
    parts: dict[str, UploadedPartition] = field(default_factory=dict)
    """What it is to hold."""
    kept: dict[str, UploadedPartition] = field(default_factory=dict)
    """The partitions that are as an upload left them, and of which only changes need travel."""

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
        """The database's instructions, if it has anything to do. A later snapshot with the same rows is nothing."""
        sweep = not self._alike or bool({*self.parts, *self.found} - self.kept.keys())
        if self.there and self.is_own and not sweep and self.there.origin.snapshot <= self.origin.snapshot:
            origin = replace(self.origin, snapshot=self.there.origin.snapshot)
            if self.there == Entry(origin, self.layout, self.parts):
                return None
        parts = {partition: asdict(part) for partition, part in self.parts.items()}
        return {"layout": asdict(self.layout), "parts": parts, "kept": list(self.kept), "sweep": sweep}

    def loads(self, con: duck.Connection) -> Iterator[Load]:
        """Each must be read before the next is asked for."""
        key = self.layout.key
        for partition, part in self.parts.items():
            known = self.kept.get(partition)
            if known and known.content == part.content:
                continue
            with row_hashes.unsent(
                con, self.lake, self.table, partition, known.file if known else None, part.file
            ) as rows:
                yield Load("sent", self.table.public_columns, rows, None if known else part.rows)
            if known:
                gone = vanished(self._rows(known.file), self._rows(part.file), key)
                yield Load("gone", [self.table.column(name) for name in key], gone)

    def reports(self, done: Mapping[str, Mapping[str, int]]) -> Iterator[StepResult]:
        subject = f"upload {self.name}"
        if self.there and self.there.layout != self.layout:
            yield StepResult(subject, Outcome.PUBLISHED, why="columns or comments changed")
        for partition in sorted({*self.parts, *done.get("deleted", ())}):
            written, deleted = (done.get(what, {}).get(partition, 0) for what in ("written", "deleted"))
            rows = self.parts[partition].rows if partition in self.parts else 0
            if self.there and not written and not deleted:
                yield StepResult(subject, Outcome.UNCHANGED, partition, rows=rows)
                continue
            why = f"{written:,} rows written, {deleted:,} deleted"
            if self.there and self._alike and partition in self.there.parts and not self._intact(partition):
                why += "; it had been changed in the database"
            yield StepResult(subject, Outcome.PUBLISHED, partition, why, rows)

    @property
    def _alike(self) -> bool:
        return bool(self.there and self.there.layout.holds_like(self.layout))

    def _intact(self, partition: str) -> UploadedPartition | None:
        """The version that the database holds, unless its columns, count or checksum say otherwise."""
        part = self.there.parts.get(partition) if self.there and self._alike else None
        matches = part and self.found.get(partition, EMPTY) == {"rows": part.rows, "checksum": part.checksum}
        return part if matches else None

    def _rows(self, file: str) -> str:
        return public_rows(self.table, self.lake.file(file))
