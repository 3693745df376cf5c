"""What the catalog knows about each partition of each table."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import Self

from landbruget.schema.areas import Area

PartitionKey = tuple[str, str]
"""A table's name and a partition's value, which is empty in a table without partitions."""


@dataclass(frozen=True)
class Version:
    """One version of one partition: its file, and how it was made. Its field names are a stored format."""

    table: str
    partition: str
    file: str
    """The Parquet file that holds all of its rows, relative to the lake's data folder."""
    columns: dict[str, str]
    rows: int
    content: str
    """A hash of the rows that ignores their order and their bronze lineage."""
    filled: dict[str, float]
    """The share of rows that have a value, by column."""
    recipe: str = ""
    """The fingerprint of what made it."""
    complete: bool = False
    """False for an extract, and for gold that requires one."""
    as_of: datetime = datetime.min  # noqa: DTZ901
    """When its fetch or import began. For gold, that of the oldest input."""
    forced: bool = False
    retired: bool = False
    """It is empty because its rows stood in for layers that have since been loaded whole."""
    bronze: list[str] = field(default_factory=list)
    """The bronze runs that rebuild it."""
    inputs: list[tuple[str, str, int | None]] = field(default_factory=list)
    """For gold: each table and partition that it read, with the snapshot (null until that is committed)."""
    covers: list[str] = field(default_factory=list)
    """For gold: the silver behind it that was complete."""
    snapshot: int | None = None
    """The snapshot that brought these rows; null until they are committed."""
    checksum: str = ""
    """The SHA-256 of its file. A version that lacks one gets it when it is next rebuilt."""
    areas: list[Area] = field(default_factory=list)
    """For an extract that was fetched by area: the area of each of its bronze runs. For gold, those of its inputs."""

    @property
    def key(self) -> PartitionKey:
        return self.table, self.partition

    @property
    def current_rows(self) -> int:
        """In a table that keeps history, the rows whose state has not ended."""
        return round(self.rows * (1 - self.filled.get("valid_to", 0)))

    @property
    def meaning(self) -> tuple[str, bool, list[str], list[Area]]:
        """All that a reader of this version depends on."""
        return self.content, self.complete, self.covers, self.areas

    def to_json(self) -> str:
        return json.dumps({**asdict(self), "as_of": self.as_of.isoformat()})

    @classmethod
    def from_json(cls, text: str) -> Self:
        record = json.loads(text)
        record["as_of"] = datetime.fromisoformat(record["as_of"])
        record["inputs"] = [tuple(entry) for entry in record["inputs"]]
        record["areas"] = [Area.from_record(area) for area in record.get("areas", ())]
        return cls(**record)


@dataclass(frozen=True)
class State:
    """The lake at one moment. A lake that has no catalog yet has no id."""

    id: str | None = None
    snapshot: int = 0
    versions: Mapping[PartitionKey, Version] = field(default_factory=dict)
    withdrawn: frozenset[tuple[str, str]] = frozenset()
    """Each table and bronze run that a rollback has taken out of it."""
    held: frozenset[str] = frozenset()
    """The sources that are not fetched since a rollback."""

    def of(self, table: str) -> list[Version]:
        return [self.versions[key] for key in sorted(self.versions) if key[0] == table]

    def updated(self, versions: Iterable[Version]) -> "State":
        return replace(self, versions={**self.versions, **{v.key: v for v in versions}})

    def without(self, tables: Iterable[str]) -> "State":
        names = set(tables)
        return replace(self, versions={s: v for s, v in self.versions.items() if s[0] not in names})
