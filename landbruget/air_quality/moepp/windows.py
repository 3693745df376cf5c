"""A request for some days of one month, and the download of several."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from logging import getLogger
from typing import Self

from landbruget.air_quality.moepp.network import STATIONS
from landbruget.clients.crawl import Crawl
from landbruget.clients.replies import describe, noted, notes
from landbruget.runtime.errors import FetchError
from landbruget.runtime.text import counted
from landbruget.schema.feeds import Download, Page, Pages, ProgressCallback, Proof, Session

LOG = getLogger("landbruget.air")
MAX_BYTES = 32 << 20
"""Ten times a full month."""
EMPTY = "empty"
"""The note on an answer without rows."""
EDGE = 200
BEFORE_JSON = b"\xef\xbb\xbf \t\r\n"


@dataclass(frozen=True)
class Window:
    """One request: a range of days, for some stations and pollutants."""

    aggregation: int
    first_day: date
    last_day: date
    stations: tuple[int, ...]
    pollutants: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.first_day} to {self.last_day}"

    @classmethod
    def of(cls, page: Page) -> Self:
        asked = notes(page)
        return cls(
            int(asked["aggregation"]),
            date.fromisoformat(asked["first_day"]),
            date.fromisoformat(asked["last_day"]),
            tuple(map(int, asked["stations"].split())),
            tuple(asked["pollutants"].split()),
        )

    def ask(self, session: Session, url: str) -> Page:
        """Stations are always named: an empty list means all that the server has, which may be more than we know."""
        body = {
            "FromDate": str(self.first_day),
            "ToDate": str(self.last_day),
            "Aggregation": str(self.aggregation),
            "RegionIds": sorted({str(station.region) for station in STATIONS if station.id in self.stations}),
            "StationIds": [str(station) for station in self.stations],
            "Parameters": [name.upper() for name in self.pollutants],
        }
        reply = session.post(url, json=body, headers={"Accept": "application/json"}, check=_check, max_bytes=MAX_BYTES)
        LOG.debug(
            "%s, %s, %s: %d bytes",
            self,
            counted(len(self.stations), "station"),
            " ".join(self.pollutants),
            len(reply.body),
        )
        return noted(
            reply,
            aggregation=str(self.aggregation),
            first_day=str(self.first_day),
            last_day=str(self.last_day),
            stations=" ".join(map(str, self.stations)),
            pollutants=" ".join(self.pollutants),
            **({} if b"{" in reply.body else {EMPTY: "true"}),
        )


def _check(reply: Page) -> None:
    """Rows hold no lists, so a closing bracket at the end is the array's own. Parsing is left to the reader."""
    opens, closes = reply.body[:EDGE].lstrip(BEFORE_JSON)[:1] == b"[", reply.body[-EDGE:].rstrip()[-1:] == b"]"
    if not (opens and closes):
        seen = "one that is cut short" if opens else describe(reply.body)
        raise FetchError(f"Expected a JSON array, but saw {seen}. Check the address, or run again later.")


@dataclass(frozen=True)
class Windows(Download):
    """A download of several windows, with one request for each."""

    url: str
    windows: tuple[Window, ...]

    def sample(self, session: Session) -> Sequence[Page]:
        return [self.windows[-1].ask(session, self.url)]

    def fetch(self, session: Session, pages: Pages, on_progress: ProgressCallback) -> Proof:
        crawl = Crawl(session, pages, on_progress)
        crawl.each("months", self.url, self.windows, lambda window: [window.ask(session, self.url)], pack=1)
        return crawl.proof("a whole array for every month", len(self.windows))
