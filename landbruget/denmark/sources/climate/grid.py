"""Daily values on DMI's 10 km grid, a month and a parameter at a time."""

import json
from calendar import monthrange
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import product
from typing import TYPE_CHECKING, TypeVar

from landbruget.clients.crawl import Crawl
from landbruget.clients.replies import BrokenError, noted
from landbruget.runtime.errors import FetchError, ReadError, RefusedError
from landbruget.schema.feeds import Download, Page, Pages, ProgressCallback, Proof, Session

if TYPE_CHECKING:
    import pyarrow as pa


R = TypeVar("R")
Keys = set[tuple[str, str]]
"""Cells, each with a day."""


def days_in(month: date) -> int:
    """Return the number of days in a month."""
    return monthrange(month.year, month.month)[1]


def features(page: Page) -> "pa.Table":
    """Return the attributes of a page's features, without their shapes."""
    from landbruget.readers.geojson import read_geojson

    return read_geojson(page.body).rows.drop_columns("_geometry")


def _has_features(page: Page) -> bool:
    """Whether a page has any feature. Every run asks this, so the slow import of the reader is left to odd replies."""
    with suppress(ValueError):
        match json.loads(page.body):
            case {"type": "FeatureCollection", "features": list(found), **rest} if not rest.keys() & {
                "error",
                "exceptions",
            }:
                return bool(found)
    return features(page).num_rows > 0


@dataclass(frozen=True)
class GridMonths(Download):
    """A download of some months of the grid's values."""

    url: str
    parameters: tuple[str, ...]
    months: tuple[date, ...]
    """Each by its first day, in order."""
    page_size: int

    def sample(self, session: Session) -> Sequence[Page]:
        return [self._ask(session, features, self.parameters[0], self.months[-1], self.months[-1], 20)[0]]

    def exist(self, session: Session, parameter: str) -> bool:
        """Whether the server has any value of the parameter, from the first month to the last."""
        return self._ask(session, _has_features, parameter, self.months[0], self.months[-1], 1)[1]

    def fetch(self, session: Session, pages: Pages, on_progress: ProgressCallback) -> Proof:
        crawl = Crawl(session, pages, on_progress)
        items = [f"{parameter} {month}" for month, parameter in product(self.months, self.parameters)]
        crawl.each("month", self.url, items, lambda item: self._proven(session, *item.split()), pack=1)
        return crawl.proof(
            "each month was paged to an empty page, and has each of its cells once on every day, "
            "or else has the same gaps when read with other page breaks"
        )

    def _proven(self, session: Session, parameter: str, start: str) -> list[Page]:
        month = date.fromisoformat(start)
        pages, keys = self._read(session, parameter, month, self.page_size)
        if keys and len(keys) == len({cell for cell, _ in keys}) * days_in(month):
            return pages
        # Gaps are real in the current month, and in years when a parameter was not measured.
        first_page = features(pages[0]).num_rows if pages else 1
        if self._read(session, parameter, month, first_page * 2 // 3 + 1)[1] != keys:
            raise FetchError("Two readings of the month gave different days or cells. Run again later.")
        return pages

    def _read(self, session: Session, parameter: str, month: date, limit: int) -> tuple[list[Page], Keys]:
        """A short page may be a silent cap, so only an empty one is the end."""
        pages, keys, offset = list[Page](), Keys(), 0
        while True:
            page, rows = self._ask(session, features, parameter, month, month, limit, offset)
            if not rows.num_rows:
                return pages, {(cell, day) for cell, day in keys if day.startswith(f"{month:%Y-%m}")}
            pages.append(page)
            keys |= _keys(rows)
            if len(keys) != (offset := offset + rows.num_rows):
                raise FetchError("A cell came twice for one day, so the pages shifted. Run again later.")

    def _ask(
        self,
        session: Session,
        reader: Callable[[Page], R],
        parameter: str,
        first: date,
        last: date,
        limit: int,
        offset: int = 0,
    ) -> tuple[Page, R]:
        """The page notes its first month, by which the reader tells any days from outside it."""
        read = []

        def check(reply: Page) -> None:
            try:
                read.append(reader(reply))
            except ReadError as error:
                raise BrokenError(str(error)) from None

        # A value is sent only if the interval encloses its Danish day, which starts one or two hours before UTC's.
        interval = f"{first - timedelta(1)}T21:00:00Z/{last + timedelta(days_in(last))}T01:00:00Z"
        params = {"parameterId": parameter, "timeResolution": "day", "datetime": interval}
        reply = session.get(self.url, {**params, "limit": limit, "offset": offset}, check=check)
        return replace(noted(reply, month=f"{first:%Y-%m}"), format="geojson", crs="EPSG:4326"), read[-1]


def _keys(rows: "pa.Table") -> Keys:
    if any(name not in rows.column_names or rows[name].null_count for name in ("cellId", "from")):
        raise RefusedError(
            f"Expected cellId and from in every feature, but saw {', '.join(rows.column_names)}. "
            "If one has been renamed, correct the source."
        )
    return {
        (cell, start[:10]) for cell, start in zip(rows["cellId"].to_pylist(), rows["from"].to_pylist(), strict=True)
    }
