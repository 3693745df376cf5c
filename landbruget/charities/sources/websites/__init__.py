"""What each charity says on its own website."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from landbruget.charities.sources.candid import PROFILES
from landbruget.charities.sources.charity_navigator import RATINGS
from landbruget.charities.sources.feed import EVALUATIONS, Ask, PerCharity, address, answers
from landbruget.charities.sources.irs990 import FILINGS
from landbruget.charities.sources.websites.tables import CLAIMS, HTML
from landbruget.charities.tables import Row
from landbruget.clients.http import Session
from landbruget.schema.feeds import Page
from landbruget.schema.sources import UNKNOWN_LICENCE, Cadence, Evidence, Source
from landbruget.schema.tables import Table


@dataclass(frozen=True)
class Websites(PerCharity):
    url: str = ""
    allow_loopback: bool = False
    pause_seconds: float = 2

    tables = (CLAIMS, answers("websites"))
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

    def ask(self, session: Session, ask: Ask, secrets: Mapping[str, str]) -> Sequence[Page]:
        from landbruget.charities.sources.websites.visit import Visit

        return Visit(session, self.pause_seconds, self.allow_loopback).read(ask.about)

    def rows(self, table: Table, page: Page, ein: str) -> Iterator[Row]:
        from landbruget.charities.sources.websites.claims import claims

        for (kind, value), quote in (claims(page.body) if page.format == HTML else {}).items():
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
    unconfirmed="How much the rules find on real sites: none has been read.",
)
