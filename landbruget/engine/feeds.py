"""The feeds of map sources: a fixed set of layers, one layer a year, or one of those for each table."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path

import duckdb

from landbruget.clients.arcgis import ArcGis
from landbruget.clients.wfs import Wfs
from landbruget.engine.silver import columns
from landbruget.runtime.errors import ReadError, RefusedError
from landbruget.schema.feeds import Feed, FetchContext, FetchPart, NothingToFetch, Page, Records, Session
from landbruget.schema.tables import Table
from landbruget.schema.years import year_named, years_in


def _local(layer: str | int) -> str:
    return str(layer).rpartition(":")[2]


def _words(name: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", name.lower()))


def _require_years(context: FetchContext, offered: Collection[int]) -> None:
    """Refuse years that the server lacks. If the source was not asked for by name, it is only skipped."""
    if lacking := sorted(set(context.years) - set(offered)):
        why = f"no layer for {', '.join(map(str, lacking))}; the layers run from {min(offered)} to {max(offered)}"
        if not context.years_optional:
            raise RefusedError(f"There is {why}. Ask for another year.")
        if not set(context.years) & set(offered):
            raise NothingToFetch(why)


def _year_of_map(names: Sequence[str], feeds: Sequence["Yearly"]) -> str | None:
    """Return the year in a map file's names. The server's own name for a layer counts too, even with two digits."""

    def years(name: str) -> set[int]:
        return {year for feed in feeds if (year := feed.year_of(name))} or years_in(name)

    year = year_named(names, years)
    return str(year) if year else None


class MapFeed(Feed):
    """The base of feeds of map layers. The readers are imported on use, so that listing the sources stays quick."""

    has_independent_parts = is_read_early = True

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
    """A feed of fixed map layers. Each fills the partition that it is listed under."""

    downloads: dict[str, Wfs | ArcGis]
    told_by: Mapping[str, str] = field(default_factory=dict)
    """For files of any name: an attribute that gives away each layer, tried in order."""
    optional_layers: tuple[str, ...] = ()

    @classmethod
    def one(cls, layer: Wfs | ArcGis) -> "Layers":
        """Return the feed of a single layer."""
        return cls({"": layer})

    @classmethod
    def named(cls, *layers: Wfs, optional: tuple[str, ...] = (), **others: Wfs | ArcGis) -> "Layers":
        """Return a feed whose partitions have the server's names for the layers."""
        return cls({**{_local(layer.layer).lower(): layer for layer in layers}, **others}, {}, optional)

    @property
    def urls(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(part.url for part in self.downloads.values()))

    @property
    def layers(self) -> tuple[str, ...]:
        return tuple(filter(None, self.downloads))

    def parts(self, session: Session, context: FetchContext) -> Sequence[FetchPart]:
        return [FetchPart(name, download, name) for name, download in self.downloads.items()]

    def partition_named(self, layer: str, attributes: Sequence[str]) -> str | None:
        name = _words(_local(layer))
        known = {_words(n): p for p, part in self.downloads.items() for n in (p, _local(part.layer)) if not n.isdigit()}
        # A saved copy is often called `Lavbund_F_samlet (1)`, or has a date added.
        if within := [words for words in known if words and f"_{words}_" in f"_{name}_"]:
            return known[max(within, key=len)]
        if not self.told_by:
            return name
        # Ten letters are all that a shapefile keeps.
        present = {attribute.lower()[:10] for attribute in attributes}
        return next((p for p, attribute in self.told_by.items() if attribute.lower()[:10] in present), None)


@dataclass(frozen=True)
class Yearly(MapFeed):
    """A feed of one layer a year, named with `{year}` or `{yy}`. By default the server's newest are fetched."""

    wfs: Wfs
    newest: int = 1
    also_years: str | None = None
    """A query on the lake for more years that are needed. Until its tables exist, there are none."""
    arcgis: ArcGis | None = None
    """A copy of the same layers. It fills the same partitions, so the two are never added together."""
    route: str = "wfs"

    @property
    def routes(self) -> dict[str, Wfs | ArcGis]:
        return {"wfs": self.wfs, **({"arcgis": self.arcgis} if self.arcgis else {})}

    @property
    def urls(self) -> tuple[str, ...]:
        return (self.routes[self.route].url,)

    def parts(self, session: Session, context: FetchContext) -> Sequence[FetchPart]:
        offered = self.offered(session, context)
        _require_years(context, offered)
        return self.chosen(offered, context)

    def partition_of(self, names: Sequence[str], attributes: Sequence[str]) -> str | None:
        return _year_of_map(names, [self])

    def offered(self, session: Session, context: FetchContext) -> dict[int, str]:
        """Return the server's name for each year's layer."""
        template = self.routes[self.route]
        names, pattern = template.layer_names(session), str(template.layer)
        dated = {name: year for name in names if (year := self.year_of(name))}
        if not dated:
            nearest = ", ".join(map(repr, get_close_matches(pattern, names, 3, cutoff=0))) or "none"
            raise RefusedError(
                f"Expected layers named like {pattern}, but the server has none. The nearest: {nearest}. "
                "If they have been renamed, set `layer` in settings.toml, with {year} or {yy} in it."
            )
        # Another workspace may have layers of the same name. They count only if ours has gone.
        ours = [name for name in dated if name.startswith(pattern.removesuffix(_local(pattern)))]
        offered = {dated[name]: name for name in ours or dated}
        # Next year's layer may appear before its first row does.
        newest = max(offered)
        if len(offered) > 1 and not context.years and replace(template, layer=offered[newest]).count(session) == 0:
            del offered[newest]
        return offered

    def chosen(self, offered: Mapping[int, str], context: FetchContext) -> list[FetchPart]:
        """Return a part for each year that this run needs."""
        years = set(context.years) or {*sorted(offered)[-self.newest :], *self._needed(context)}
        template = self.routes[self.route]
        return [FetchPart(str(y), replace(template, layer=offered[y]), str(y)) for y in sorted(years & set(offered))]

    def year_of(self, layer: str) -> int | None:
        """Return the year in a layer's name.

        Case and punctuation are ignored, since servers and GIS programs change both.
        """
        digits = {"{year}": r"20(\d\d)", "{yy}": r"(\d\d)"}
        words = re.findall(r"\{year}|\{yy}|[^\W_]+", _local(self.routes[self.route].layer))
        found = re.fullmatch(r"[\W_]*".join(digits.get(word, word) for word in words), _local(layer), re.IGNORECASE)
        return 2000 + int(found[1]) if found and found.groups() else None

    def _needed(self, context: FetchContext) -> set[int]:
        try:
            return {year for (year,) in context.lake.execute(self.also_years).fetchall()} if self.also_years else set()
        except duckdb.CatalogException:
            return set()


@dataclass(frozen=True)
class ByTable(MapFeed):
    """A feed in which each table has its own layer, or one a year. The parts are named after the tables."""

    feeds: Mapping[Table, Wfs | Yearly]

    @property
    def urls(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(f.urls[0] if isinstance(f, Yearly) else f.url for f in self.feeds.values()))

    def parts(self, session: Session, context: FetchContext) -> Sequence[FetchPart]:
        parts, years = [], set[int]()
        for table, feed in self.feeds.items():
            if isinstance(feed, Yearly):
                offered = feed.offered(session, context)
                years.update(offered)
                for part in feed.chosen(offered, context):
                    parts.append(replace(part, name=f"{table.short_name}_{part.name}", tables=(table.name,)))
            else:
                parts.append(FetchPart(table.short_name, feed, tables=(table.name,)))
        if years:
            _require_years(context, years)
        return parts

    def read_file(self, table: str, path: Path) -> Iterable[Records]:
        owners: dict[str | None, str] = {}
        for records in super().read_file(table, path):
            if records.layer not in owners:
                owners[records.layer] = self._owner(records).name
            if owners[records.layer] == table:
                yield records

    def partition_of(self, names: Sequence[str], attributes: Sequence[str]) -> str | None:
        return _year_of_map(names, [feed for feed in self.feeds.values() if isinstance(feed, Yearly)])

    def _owner(self, records: Records) -> Table:
        """Return the table that reads most of a layer's attributes, and then the one that misses fewest."""
        attributes = [name for name in records.rows.column_names if not name.startswith("_")]

        def fit(table: Table) -> tuple[int, int]:
            found = len(columns.match(table, attributes).found)
            return found, found - len(columns.read_columns(table))

        best, second, *_ = sorted(self.feeds, key=fit, reverse=True)
        if fit(best) == fit(second):
            raise ReadError(
                f"Its attributes ({', '.join(attributes) or 'none'}) fit {best.name} and {second.name} equally. "
                "Export the layer with all of its attributes."
            )
        return best
