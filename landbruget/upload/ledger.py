"""The database's record of uploaded tables, and the checks that stop an upload from overwriting the wrong data."""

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
    """The upload would overwrite data that is not this lake's, or does not suit its route."""


@dataclass(frozen=True)
class UploadOrigin:
    """The lake and snapshot that a table was uploaded from."""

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
    """The database computes it from the rows as they arrive."""

    @classmethod
    def of(cls, version: Version, rows: int) -> "UploadedPartition":
        itself = [f"{version.table} {version.partition}".strip()] if version.complete and not version.covers else []
        return cls(version.file, version.content, rows, version.covers + itself)


@dataclass(frozen=True)
class Entry:
    """The ledger's record of one uploaded table."""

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
    """Refuse the upload if a table name is taken by something that this dataset's upload did not create."""
    for name in taken:
        if name not in ours:
            raise UploadRefusedError(
                f"The database has a table or view public.{name} that this dataset's upload did not make, so nothing "
                "was uploaded. Rename or drop it, or use another database; --replace does not touch it."
            )


def refuse_synthetic(origin: UploadOrigin, entries: Mapping[str, Entry]) -> None:
    """Refuse to upload the demo to a database that holds real data."""
    if origin.synthetic and not all(entry.origin.synthetic for entry in entries.values()):
        raise UploadRefusedError(
            "The database holds real data and this lake is the synthetic demo, so nothing was uploaded. "
            "Give the demo a database of its own; --replace does not override this."
        )


def in_history(lake: Lake, entries: Mapping[str, Entry]) -> set[str]:
    """Return the tables whose uploaded content matches this lake at the snapshot that they were uploaded from.

    A copy of a lake has the same id and continues its snapshot numbers, so only the content tells the two apart.
    """
    with lake.connect() as con:
        then = {at: contents_at(con, at) for at in {entry.origin.snapshot for entry in entries.values()}}
        oldest = VersionHistory.read(con).oldest
    # Expired versions may have left no hashes. Then the file names of the last upload are compared.
    sent = run_status.uploaded(lake)
    return {
        name
        for name, entry in entries.items()
        if entry.contents in (then[entry.origin.snapshot].get(f"{schema}.{name}") for schema in ("gold", "silver"))
        or (entry.origin.snapshot < oldest and {part.file for part in entry.parts.values()} == set(sent.get(name, ())))
    }


def refuse_worse(
    origin: UploadOrigin, name: str, existing: Entry, versions: Collection[Version], *, is_own: bool
) -> None:
    """Refuse to overwrite a table from another lake, a newer snapshot or more complete data.

    The caller skips this check for --replace. `is_own` says that the table is among those of `in_history`.
    """
    advice = "Nothing was uploaded. If that is what you want, repeat with --replace."
    if existing.origin.lake_id != origin.lake_id:
        raise UploadRefusedError(
            f"public.{name} comes from another lake ({existing.origin.lake_id}), and this is {origin.lake_id}. {advice}"
        )
    if existing.origin.snapshot > origin.snapshot:
        raise UploadRefusedError(
            f"public.{name} comes from snapshot {existing.origin.snapshot}, and this lake is older, at "
            f"snapshot {origin.snapshot}. {advice}"
        )
    if not is_own and existing.contents != {version.partition: version.content for version in versions}:
        raise UploadRefusedError(
            f"public.{name} holds other rows than this lake had at snapshot {existing.origin.snapshot}, so it comes "
            f"from a copy whose history has parted from this one's, or this lake was restored from a backup. {advice}"
        )
    for version in versions:
        before = existing.parts.get(version.partition)
        if before and (lost := sorted(set(before.covers) - set(UploadedPartition.of(version, 0).covers))):
            raise UploadRefusedError(
                f"{f'public.{name} {version.partition}'.strip()} was built on all of {', '.join(lost)}, and this "
                f"lake's version only on an extract of that. {advice}"
            )
