"""The attribution in every exported file: its sources, their licences, and whether the data is synthetic."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Self

from landbruget.export.snapshot import Snapshot
from landbruget.schema import areas
from landbruget.schema.columns import Column

SYNTHETIC = "SYNTHETIC DEMO DATA. Every figure and name is invented; the sources named are only imitated."
EXTRACT = "Built on an extract, so it may not cover the whole country."


@dataclass(frozen=True)
class SourceCredit:
    """One source as it is credited. The field names are written to exported files."""

    title: str
    publisher: str
    licence: str
    licence_note: str
    fetched: str


@dataclass(frozen=True)
class Attribution:
    """The sources and warnings for some tables at one snapshot. The field names are written to exported files."""

    synthetic: bool
    warnings: list[str]
    lake: str
    snapshot: int
    sources: list[SourceCredit]

    @classmethod
    def of(cls, snapshot: Snapshot, tables: Iterable[str], partition: str | None = None) -> Self:
        """Return the attribution for these tables. An optional source that the lake lacks is not named."""
        state, names = snapshot.state, [name for name in tables if name in snapshot.tables]
        versions = [version for name in names for version in snapshot.versions(name, partition)]
        read, origins = snapshot.with_inputs(versions), []
        for source in {s.name: s for name in names for s in snapshot.dataset.origins(name)}.values():
            loaded = {table.name: state.of(table.name) for table in source.tables}
            if fetches := [version for version in read if version.table in loaded] or [*chain(*loaded.values())]:
                licence, fetched = source.licence, max(version.as_of for version in fetches)
                origins.append(
                    SourceCredit(source.title, source.publisher, licence.name, licence.note, f"{fetched:%F}")
                )
        synthetic = snapshot.lake.home.synthetic
        partial = any(not version.complete for version in versions)
        limited = areas.caution(area for version in versions for area in version.areas)
        warnings = [SYNTHETIC] * synthetic + [EXTRACT] * partial + [limited] * bool(limited)
        return cls(synthetic, warnings, str(state.id), state.snapshot, origins)

    @property
    def one_line(self) -> str:
        """The warnings and publishers on one line, as under a map."""
        named = dict.fromkeys(f"{origin.publisher} (licence: {origin.licence})" for origin in self.sources)
        return " ".join([*self.warnings, f"Sources: {'; '.join(named)}."])

    def lines(self, name: str, doc: str) -> list[str]:
        """Return the lines that describe a table and its sources in an exported file."""
        sources = (
            f"{o.title}: {o.publisher}. Fetched {o.fetched}. Licence: {o.licence}. {o.licence_note}"
            for o in self.sources
        )
        version = f"Exported by landbruget from snapshot {self.snapshot} of lake {self.lake}."
        return [*self.warnings, f"{name}: {doc}", version, "", "Sources", *sources]


def describe_columns(columns: Iterable[Column]) -> list[str]:
    """Return the lines that explain each column."""
    meanings = (f"{column.name}{f' ({column.unit})' if column.unit else ''}: {column.doc}" for column in columns)
    return ["", "Columns. An empty value is unknown, not zero.", *meanings]
