"""What the database records about the tables that uploads have made, and the refusals that follow from it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from landbruget.lake import run_status
from landbruget.lake.history import VersionHistory, contents_at
from landbruget.lake.lake import Lake
from landbruget.lake.versions import Version
from landbruget.runtime.errors import LandbrugetError
from landbruget.upload.layout import Layout


class UploadRefusedError(LandbrugetError):
    """The upload would destroy something that is not this lake's to replace, or does not suit its route."""


@dataclass(frozen=True)
class UploadOrigin:
    dataset: str
    lake_id: str
    snapshot: int
    synthetic: bool


@dataclass(frozen=True)
class UploadedPartition:
    """One partition as it was uploaded."""

    file: str
    content: str
    rows: int
    covers: list[str]
    checksum: int = field(default=0, compare=False)
    """The database takes it, of the rows as they arrive."""

    @classmethod
    def of(cls, version: Version, rows: int) -> "UploadedPartition":
        itself = [f"{version.table} {version.partition}".strip()] if version.complete and not version.covers else []
        return cls(version.file, version.content, rows, version.covers + itself)


@dataclass(frozen=True)
class Entry:
    origin: UploadOrigin
    layout: Layout
    """With the types and key that the table has now."""
    parts: dict[str, UploadedPartition]

    @property
    def contents(self) -> dict[str, str]:
        return {partition: part.content for partition, part in self.parts.items()}

    @classmethod
    def read(cls, record: Mapping[str, Any]) -> "Entry":
        layout = Layout(**{**record["layout"], "types": record["types"], "key": record["key"]})
        return cls(
            UploadOrigin(**record["origin"]),
            layout,
            {name: UploadedPartition(**part) for name, part in record["parts"].items()},
        )


def refuse_foreign(taken: Collection[str], ours: Collection[str]) -> None:
    for name in taken:
        if name not in ours:
            raise UploadRefusedError(
                f"The database has a table or view public.{name} that this dataset's upload did not make, so nothing "
                "was uploaded. Rename or drop it, or use another database; --replace does not touch it."
            )


def refuse_synthetic(origin: UploadOrigin, entries: Mapping[str, Entry]) -> None:
    if origin.synthetic and not all(entry.origin.synthetic for entry in entries.values()):
        raise UploadRefusedError(
            "The database holds real data and this lake is the synthetic demo, so nothing was uploaded. "
            "Give the demo a database of its own; --replace does not override this."
        )


def in_history(lake: Lake, entries: Mapping[str, Entry]) -> set[str]:
    """Return the tables that hold what this lake itself held at the snapshot that they were uploaded from.

    A copy of a lake has its id and goes on counting its snapshots, so only the rows tell the two apart.
    """
    with lake.connect() as con:
        then = {at: contents_at(con, at) for at in {entry.origin.snapshot for entry in entries.values()}}
        oldest = VersionHistory.read(con).oldest
    # A catalog may have expired versions without keeping their hashes. The files of the last upload then tell.
    sent = run_status.uploaded(lake)
    return {
        name
        for name, entry in entries.items()
        if entry.contents in (then[entry.origin.snapshot].get(f"{schema}.{name}") for schema in ("gold", "silver"))
        or (entry.origin.snapshot < oldest and {part.file for part in entry.parts.values()} == set(sent.get(name, ())))
    }


def refuse_worse(origin: UploadOrigin, name: str, there: Entry, versions: Collection[Version], *, is_own: bool) -> None:
    """What only --replace may do to a table of ours. `is_own` says that it is `in_history`."""
    advice = "Nothing was uploaded. If that is what you want, repeat with --replace."
    if there.origin.lake_id != origin.lake_id:
        raise UploadRefusedError(
            f"public.{name} comes from another lake ({there.origin.lake_id}), and this is {origin.lake_id}. {advice}"
        )
    if there.origin.snapshot > origin.snapshot:
        raise UploadRefusedError(
            f"public.{name} comes from snapshot {there.origin.snapshot}, and this lake is older, at "
            f"snapshot {origin.snapshot}. {advice}"
        )
    if not is_own and there.contents != {version.partition: version.content for version in versions}:
        raise UploadRefusedError(
            f"public.{name} holds other rows than this lake had at snapshot {there.origin.snapshot}, so it comes from "
            f"a copy whose history has parted from this one's, or this lake was restored from a backup. {advice}"
        )
    for version in versions:
        before = there.parts.get(version.partition)
        if before and (lost := sorted(set(before.covers) - set(UploadedPartition.of(version, 0).covers))):
            raise UploadRefusedError(
                f"{f'public.{name} {version.partition}'.strip()} was built on all of {', '.join(lost)}, and this "
                f"lake's version only on an extract of that. {advice}"
            )
