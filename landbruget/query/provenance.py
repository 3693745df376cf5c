"""Finds which sources, fetched when, the published company figures were built from."""

from collections.abc import Sequence
from datetime import date
from functools import cache
from typing import NamedTuple

from landbruget.denmark.gold.companies.figures import Topic
from landbruget.engine.model_inputs import is_whole
from landbruget.lake.versions import State, Version
from landbruget.runtime import duck
from landbruget.schema import areas
from landbruget.schema.datasets import Dataset


class FetchOrigin(NamedTuple):
    """The sources of a figure, the date of their oldest fetch, and whether any is an extract."""

    sources: str
    fetched_on: date | None
    is_extract: bool
    limited_to: str | None
    """The areas that any of them was fetched for."""


class Provenance:
    """Looks up the silver versions that gold was built from, which may be older than the current ones."""

    def __init__(self, dataset: Dataset, con: duck.Connection, state: State) -> None:
        self._dataset, self._con, self._state = dataset, con, state
        self._read = {each for version in state.versions.values() for each in version.inputs}
        self._origin = cache(self._find)

    def of(self, topic: Topic, year: int | None) -> FetchOrigin:
        """Return the origin of a topic's figures for a year."""
        return self._origin(topic.sources, topic.otherwise, year)

    def _find(self, tables: Sequence[str], otherwise: Sequence[str], year: int | None) -> FetchOrigin:
        versions = self._versions(tables, year) or self._versions(otherwise, year)
        names = dict.fromkeys(source.name for v in versions for source in self._dataset.origins(v.table))
        oldest = min((version.as_of.date() for version in versions), default=None)
        read = {version.table: [each for each in versions if each.table == version.table] for version in versions}
        partial = [name for name in read if not is_whole(self._dataset, self._dataset.tables[name], read[name])]
        limited = areas.names(area for name in partial for version in read[name] for area in version.areas)
        return FetchOrigin(", ".join(names), oldest, bool(partial), limited or None)

    def _versions(self, tables: Sequence[str], year: int | None) -> list[Version]:
        # A plan year counts in the year in which it ends.
        partitions = {"year": str(year), "plan_year": str(year and year - 1)}
        return [
            self._as_read(version)
            for name in tables
            for version in self._state.of(name)
            if version.partition == partitions.get(str(self._dataset.tables[name].partition), version.partition)
            and any(each[:2] == version.key for each in self._read)
        ]

    def _as_read(self, version: Version) -> Version:
        snapshot = max(snapshot or 0 for *key, snapshot in self._read if tuple(key) == version.key)
        if snapshot == version.snapshot:
            return version
        records = self._con.execute(
            "SELECT record FROM catalog.landbruget_versions WHERE (table_name, partition, snapshot) = (?, ?, ?)",
            [*version.key, snapshot],
        ).fetchall()
        return Version.from_json(records[0][0]) if records else version
