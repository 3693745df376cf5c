"""Limits a source's fetch to an area, and says why where that cannot be done."""

import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from landbruget.clients.arcgis import ArcGis
from landbruget.clients.wfs import Wfs
from landbruget.engine.feeds import ByTable, Layers, Yearly
from landbruget.engine.silver.areas import ALREADY_WHOLE
from landbruget.lake.bronze import Run
from landbruget.lake.lake import Lake
from landbruget.lake.versions import State, Version
from landbruget.runtime.errors import FetchError, RefusedError
from landbruget.schema.areas import RELATED_PAGES, Area, Filter
from landbruget.schema.feeds import Download, FetchPart, NothingToFetch, Page, Pages, ProgressCallback, Proof, Session
from landbruget.schema.sources import Source
from landbruget.schema.tables import DANISH_WATERS, Table

VALUES_IN_A_REQUEST = 40
"""A WFS filter of so many takes 6 kB of the address, and servers commonly allow 8 kB."""


def can_cut(source: Source) -> bool:
    """Return whether the source's server can be asked for an area."""
    return isinstance(source.feed, Layers | Yearly | ByTable) and all(table.is_replaced for table in source.tables)


def require_fetchable(source: Source, state: State) -> None:
    """Raise NothingToFetch for a source that a run for an area must leave alone."""
    if not (can_cut(source) or source.feed.has_inbox or source.is_small):
        raise NothingToFetch("large, and cannot be cut to an area; `landbruget run NAME` fetches all of a source")
    # A file of another name may have been imported as the whole source, in place of its layers.
    layers, held = source.feed.layers, state.of(source.tables[0].name)
    if can_cut(source) and layers and any(v.complete and not v.retired and v.partition not in layers for v in held):
        raise NothingToFetch(ALREADY_WHOLE)


def limited(source: Source, part: FetchPart, area: Area) -> FetchPart:
    """Return the part as it is fetched for an area. That of a small source is fetched whole."""
    if not can_cut(source):
        return part
    assert isinstance(part.download, Wfs | ArcGis)
    (table,), area = source.filled_by(part.tables), area.widened(source.area_margin_m)
    return replace(part, download=AreaDownload(part.download, area, source, table))


@dataclass(frozen=True)
class AreaDownload(Download):
    """The features of a layer that touch an area, and the rows elsewhere that are related to them."""

    layer: Wfs | ArcGis
    area: Area
    source: Source = field(repr=False)
    table: Table = field(repr=False)

    def needless(self, lake: Lake, last: Version, *, again: bool) -> str | None:
        """Return why the partition `last` needs no such fetch, or None. With `again`, being fresh is no reason."""
        if last.complete:
            return ALREADY_WHOLE
        covering = (run for run, area in zip(last.bronze, last.areas, strict=False) if area.contains(self.area.box))
        due = max((Run(lake, run).started + self.source.cadence.value for run in covering), default=None)
        return f"fresh until {due:%Y-%m-%d}" if due and datetime.now(UTC) < due and not again else None

    def sample(self, session: Session) -> Sequence[Page]:
        return self._only(Filter(self.area.box)).sample(session)

    def fetch(self, session: Session, pages: Pages, on_progress: ProgressCallback) -> Proof:
        proof = replace(self._only(Filter(self.area.box)).fetch(session, pages, on_progress), area=self.area)
        if proof.rows == 0:
            self._confirm_empty(session)
        if not self.table.read.related_by:
            return proof
        try:
            related = self._related(session, pages, proof.pages)
        except FetchError as error:
            return replace(proof, how=f"{proof.how}; without the related rows outside the area: {error}")
        names = tuple(name for each in (proof, *related) for name in each.pages)
        rows = sum(each.rows or 0 for each in (proof, *related))
        return Proof(names, rows, proof.how, replace(self.area, has_related=True))

    def _only(self, wanted: Filter) -> Download:
        return replace(self.layer, only=wanted)

    def _confirm_empty(self, session: Session) -> None:
        """Raise RefusedError unless an area without rows can be believed.

        Such an area counts as a true 0, but a server that misreads the box, or has lost the layer, gives the same
        answer.
        """
        west, south, east, north = map(int, DANISH_WATERS)
        if self._has_rows(self._only(Filter((west, south, east, north))).sample(session)):
            return
        if self._has_rows(self.layer.sample(session)):
            raise RefusedError(
                "The layer has rows, but the server finds none in a box around Denmark, so it cannot be cut to an "
                "area. Fetch this source without --area."
            )
        if not self.table.may_be_empty:
            raise RefusedError("Expected rows, but the whole layer is empty. Run again later.")

    def _has_rows(self, pages: Sequence[Page]) -> bool:
        return any(each.rows.num_rows for page in pages for each in self.source.feed.read(self.table.name, page))

    def _related(self, session: Session, pages: Pages, inside: Sequence[str]) -> list[Proof]:
        """Fetch all rows that share a value with those on the pages `inside`, some values at a time."""
        found = sorted({each for name in inside for each in self._values(pages.get(name)) if each})
        if not found:
            return []

        def fetch(asked: Sequence[tuple[str, str]]) -> Proof:
            attribute = asked[0][0]

            def check(page: Page) -> None:
                if not set(self._values(page)) <= set(asked):
                    raise RefusedError(f"The server ignores a filter on {attribute}.")

            own, wanted = RelatedPages(pages, check), Filter(None, attribute, tuple(value for _, value in asked))
            proof = self._only(wanted).fetch(session, own, lambda done, total: None)
            if (proof.rows or 0) < len(asked):
                raise RefusedError(f"The server does not find the rows by their {attribute}.")
            return replace(proof, pages=tuple(own.prefix + name for name in proof.pages))

        first, *rest = (found[at : at + VALUES_IN_A_REQUEST] for at in range(0, len(found), VALUES_IN_A_REQUEST))
        with ThreadPoolExecutor(session.host(self.layer.url).concurrency) as pool:
            # The first goes alone, so that a server that cannot filter is asked only once.
            return [fetch(first), *pool.map(fetch, rest)]

    def _values(self, page: Page) -> Iterator[tuple[str, str] | None]:
        """Yield, for each row, the attribute that relates rows and its value, or None if it has none."""
        assert self.table.read.related_by
        wanted = {name.lower() for name in self.table.column(self.table.read.related_by).wire}
        for records in self.source.feed.read(self.table.name, page):
            name = next((name for name in records.rows.column_names if name.lower() in wanted), None)
            values = records.rows[name].to_pylist() if name else [None] * records.rows.num_rows
            yield from ((name, value) if name and value and value.strip() else None for value in values)


class RelatedPages:
    """The `Pages` of a download of related rows. They join the area's own pages, and are never resumed."""

    def __init__(self, pages: Pages, check: Callable[[Page], None]) -> None:
        self._pages, self._check = pages, check

    def begin(self, signature: str) -> Sequence[str]:
        self.prefix = f"{RELATED_PAGES}{uuid.uuid4().hex[:12]}-"
        return ()

    def add(self, name: str, *pages: Page) -> None:
        for page in pages:
            self._check(page)
        self._pages.add(self.prefix + name, *pages)

    def get(self, name: str) -> Page:
        return self._pages.get(self.prefix + name)

    def pack(self, name: str) -> Sequence[Page]:
        return self._pages.pack(self.prefix + name)

    def abandon(self) -> None:
        """Nothing is needed, since `begin` always starts afresh."""
