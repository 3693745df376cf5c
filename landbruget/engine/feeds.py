"""The feeds of map sources: a fixed set of layers, or one layer a year."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from landbruget.clients.arcgis import ArcGis
from landbruget.clients.wfs import Wfs
from landbruget.runtime.errors import RefusedError, UsageError
from landbruget.schema.feeds import Feed, Page, Part, Records, Wanted

if TYPE_CHECKING:
    from landbruget.clients.http import Session


def _local(layer: str | int) -> str:
    return str(layer).rpartition(":")[2]


class MapFeed(Feed):
    """The readers are imported on use, so that listing the sources stays quick."""

    @property
    def suffixes(self) -> Collection[str]:
        from landbruget.readers.files import SUFFIXES

        return SUFFIXES

    def read(self, table: str, page: Page) -> Iterable[Records]:
        from landbruget.readers.pages import read_page

        return [read_page(page)]

    def read_file(self, table: str, path: Path) -> Iterable[Records]:
        from landbruget.readers.files import read_file

        return read_file(path)


@dataclass(frozen=True)
class Layers(MapFeed):
    """Each layer fills the partition that it is listed under."""

    downloads: dict[str, Wfs | ArcGis]
    told_by: Mapping[str, str] = field(default_factory=dict)
    """For files of any name: an attribute that gives away each layer, tried in order."""

    @classmethod
    def one(cls, layer: Wfs | ArcGis) -> "Layers":
        return cls({"": layer})

    @classmethod
    def named(cls, *layers: Wfs, **others: Wfs | ArcGis) -> "Layers":
        """Partitions that are called what the server calls the layers."""
        return cls({**{_local(layer.layer).lower(): layer for layer in layers}, **others})

    @property
    def urls(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(part.url for part in self.downloads.values()))

    @property
    def layers(self) -> tuple[str, ...]:
        return tuple(filter(None, self.downloads))

    def parts(self, session: "Session", wanted: Wanted) -> Sequence[Part]:
        return [Part(name, download, name) for name, download in self.downloads.items()]

    def partition_named(self, layer: str, attributes: Sequence[str]) -> str | None:
        name = _local(layer).lower()
        for partition, part in self.downloads.items():
            if name in (partition, _local(part.layer).lower()):
                return partition
        if not self.told_by:
            return re.sub(r"\W+", "_", name)
        # Ten letters are all that a shapefile keeps.
        present = {attribute.lower()[:10] for attribute in attributes}
        return next((p for p, attribute in self.told_by.items() if attribute.lower()[:10] in present), None)


@dataclass(frozen=True)
class Yearly(MapFeed):
    """One layer a year, named with `{year}`. By default the newest that the server has are fetched."""

    template: Wfs
    first_year: int
    newest: int = 3
    also_years: str | None = None
    """A query on the lake for more years that are needed. Until its tables exist, there are none."""

    @property
    def urls(self) -> tuple[str, ...]:
        return (self.template.url,)

    def parts(self, session: "Session", wanted: Wanted) -> Sequence[Part]:
        if early := [year for year in wanted.years if year < self.first_year]:
            raise UsageError(f"The layers start in {self.first_year}, so there is none for {early[0]}.")
        offered = self._offered(session)
        if not offered or set(wanted.years) - set(offered):
            raise RefusedError(
                f"Expected {self.template.layer} for {', '.join(map(str, wanted.years)) or 'some year'}, but the "
                f"server has it for {', '.join(map(str, offered)) or 'no year'}. Ask for another year, or if the "
                "layer has been renamed, set `layer` in settings.toml."
            )
        years = wanted.years or {*list(offered)[-self.newest :], *(self._needed(wanted) & set(offered))}
        return [Part(str(year), replace(self.template, layer=offered[year]), str(year)) for year in sorted(years)]

    def partition_named(self, layer: str, attributes: Sequence[str]) -> str | None:
        years = set(re.findall(r"(?<!\d)20\d\d(?!\d)", layer))
        return years.pop() if len(years) == 1 else None

    def _offered(self, session: "Session") -> dict[int, str]:
        pattern = re.escape(_local(self.template.layer)).replace(r"\{year\}", r"(\d{4})")
        # Another workspace may have a layer of the same name; ours sorts last and so wins.
        workspace = self.template.layer.removesuffix(_local(self.template.layer))
        names = sorted(self.template.layer_names(session), key=lambda name: name.startswith(workspace))
        matches = ((re.fullmatch(pattern, _local(name), re.IGNORECASE), name) for name in names)
        return dict(sorted({int(m[1]): name for m, name in matches if m and m.groups()}.items()))

    def _needed(self, wanted: Wanted) -> set[int]:
        try:
            return {year for (year,) in wanted.lake.execute(self.also_years).fetchall()} if self.also_years else set()
        except duckdb.CatalogException:
            return set()
