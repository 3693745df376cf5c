"""What each charity says on its own website."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import orjson

from landbruget.charities.sources.candid import PROFILES
from landbruget.charities.sources.charity_navigator import RATINGS
from landbruget.charities.sources.feed import EVALUATIONS, Ask, PerCharity, address, answers
from landbruget.charities.sources.irs990 import FILINGS
from landbruget.charities.sources.websites.tables import CLAIMS, HTML, READING, STATEMENTS
from landbruget.charities.tables import Row
from landbruget.runtime import duck
from landbruget.runtime.errors import FetchError
from landbruget.schema.feeds import Page, Session
from landbruget.schema.sources import UNKNOWN_LICENCE, Cadence, Evidence, Source
from landbruget.schema.tables import Table

if TYPE_CHECKING:
    from landbruget.charities.sources.websites.extraction import Reader


@dataclass(frozen=True)
class Websites(PerCharity):
    """Visits each site, and has a model read it if there is one. The rules read it in any case."""

    url: str = ""
    allow_loopback: bool = False
    pause_seconds: float = 2
    reader: "Reader | None" = field(default=None, repr=False)

    tables = (CLAIMS, STATEMENTS, answers("websites"))
    ttl_days = 14
    pack = 1
    fuse = None
    subjects = f"""
        SELECT ein, coalesce(listed_website, filed.website, candid.website, rated.website) AS about
        FROM {EVALUATIONS}
        LEFT JOIN (
            SELECT ein, arg_max(website, (period_end, filed_at)) AS website FROM {FILINGS.name} GROUP BY ein
        ) filed USING (ein)
        LEFT JOIN {PROFILES.name} candid USING (ein)
        LEFT JOIN {RATINGS.name} rated USING (ein)"""

    @property
    def is_outdated(self) -> str:
        """Return SQL that is true of a site which the model has not read."""
        if not self.reader:
            return "false"
        return f"ein NOT IN (SELECT ein FROM {STATEMENTS.name} WHERE model = {duck.literal(self.reader.model)})"

    def ask(self, session: Session, ask: Ask, secrets: Mapping[str, str]) -> Sequence[Page]:
        """Fetch the site. If the model is down, an earlier reading stands, and a first visit does without it."""
        from landbruget.charities.sources.websites.visit import Visit

        pages = Visit(session, self.pause_seconds, self.allow_loopback).read(ask.about)
        if not self.reader or not (shown := [page for page in pages if page.format == HTML]):
            return pages
        try:
            rows = self.reader.read(shown)
        except FetchError as error:
            if ask.last_asked is None:
                return pages
            raise FetchError(f"The model could not read the site. {error}") from None
        return [*pages, Page(orjson.dumps(rows), address(shown[0]), datetime.now(UTC), READING)]

    def rows(self, table: Table, page: Page, ein: str) -> Iterator[Row]:
        """Yield a page's statements: the rules' of a web page, and the model's of its reading."""
        from landbruget.charities.sources.websites.claims import claims

        if table is STATEMENTS and page.format == READING:
            yield from ({"ein": ein, **row} for row in orjson.loads(page.body))
        elif table is CLAIMS and page.format == HTML:
            for (kind, value), quote in claims(page.body).items():
                yield {"ein": ein, "kind": kind, "value": value, "source_url": address(page), "quote": quote}


SOURCE = Source(
    name="websites",
    title="Charities' own websites",
    publisher="each charity",
    licence=UNKNOWN_LICENCE,
    evidence=Evidence.OTHER_CLIENTS,
    cadence=Cadence.WEEKLY,
    feed=Websites(),
    tables=Websites.tables,
    needs=(EVALUATIONS, FILINGS.name, PROFILES.name, RATINGS.name),
    unconfirmed="How much the rules or a model find on real sites.",
)
