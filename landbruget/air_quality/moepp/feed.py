"""The ministry's service as a feed."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, field
from itertools import groupby

from landbruget.air_quality.moepp.selection import Selection
from landbruget.air_quality.moepp.tables import READINGS, REQUESTS
from landbruget.air_quality.moepp.windows import EMPTY, LOG, Window, Windows
from landbruget.clients.replies import notes
from landbruget.runtime.text import counted
from landbruget.schema.feeds import Feed, FetchContext, FetchPart, NothingToFetch, Page, Records, Session


@dataclass(frozen=True)
class Measurements(Feed):
    """The feed of the ministry's readings, for the selected stations, pollutants and days."""

    url: str
    selection: Selection = field(default_factory=Selection)
    is_read_early = True

    def parts(self, session: Session, context: FetchContext) -> Sequence[FetchPart]:
        """A part a year, so that a run rewrites only the years that it adds to."""
        from landbruget.air_quality.moepp import plan

        table = READINGS[self.selection.aggregation].name
        if not (windows := plan.windows(context.lake, table, self.selection)):
            raise NothingToFetch("every day of the range is settled; give --from-date to read it again")
        LOG.info("%s, from %s to %s", counted(len(windows), "request"), windows[0].first_day, windows[-1].last_day)
        return [
            FetchPart(year, Windows(self.url, tuple(some)), year, (REQUESTS.name, table), due=True)
            for year, some in groupby(windows, lambda window: str(window.first_day.year))
        ]

    def read(self, table: str, page: Page) -> Iterable[Records]:
        import pyarrow as pa

        from landbruget.air_quality.moepp.answers import readings

        if table != REQUESTS.name:
            return [readings(page)]
        asked = (*astuple(Window.of(page)), page.fetched_at.replace(tzinfo=None), EMPTY in notes(page))
        names = [column.name for column in REQUESTS.columns if column.wire]
        return [Records(pa.table([[value] for value in asked], names), typed=True)]
