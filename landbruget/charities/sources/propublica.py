"""ProPublica's Nonprofit Explorer: who a charity is, and the totals of its filings."""

from calendar import monthrange
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from landbruget.charities.sources.feed import EVALUATIONS, Ask, NothingThereError, PerCharity, address, answers
from landbruget.charities.tables import SOURCE_URL, Row, dollars, merged, renewed
from landbruget.clients.replies import json_with
from landbruget.runtime.errors import ReadError
from landbruget.schema.columns import Code, Date, Integer
from landbruget.schema.feeds import Page, Session
from landbruget.schema.sources import Cadence, Evidence, Licence, Source
from landbruget.schema.tables import Table

PLACEHOLDER = "Unknown Organization"
FORMS = {
    0: ("990", "totnetassetend", "totcntrbgfts"),
    1: ("990EZ", "totnetassetsend", "totcntrbs"),
    2: ("990PF", "tfundnworth", "grscontrgifts"),
}
"""By `formtype`: the form, and its names for net assets and contributions."""

ORGANISATIONS = renewed(
    merged(
        "organisations",
        "Each organisation as the IRS master file has it.",
        Code("name", doc="Its name."),
        Code("city", doc="Of its postal address."),
        Code("state", doc="Likewise."),
        Code("zip", doc="Likewise."),
        Code("ntee_code", doc="Its field of work, such as `K31`."),
        Integer("subsection", doc="3 is a 501(c)(3) charity."),
        Date("ruling_date", doc="When its exemption was granted."),
        Code("latest_object_id", doc="Its newest e-filed return."),
        SOURCE_URL,
    )
)
TOTALS = merged(
    "filing_totals",
    "The totals of each year's return, from the IRS's annual extract. It has no programme expenses.",
    Date("period_end", doc="The last day of the financial year."),
    Code("form", doc="`990`, `990EZ` or `990PF`."),
    dollars("revenue", "Total revenue."),
    dollars("expenses", "Total expenses."),
    dollars("assets", "At the year's end."),
    dollars("liabilities", "At the year's end."),
    dollars("net_assets", "At the year's end."),
    dollars("contributions", "Gifts and grants received."),
    SOURCE_URL,
    key=("period_end",),
)


@dataclass(frozen=True)
class Explorer(PerCharity):
    """ProPublica's Nonprofit Explorer API."""

    url: str = "https://projects.propublica.org/nonprofits/api/v2"

    tables = (ORGANISATIONS, TOTALS, answers("propublica"))
    ttl_days = 90

    def ask(self, session: Session, ask: Ask, secrets: Mapping[str, str]) -> Sequence[Page]:
        """Fetch the organisation with its filings."""
        reply = session.get(
            f"{self.url.rstrip('/')}/organizations/{ask.ein}.json",
            accept=(404,),
            check=lambda reply: reply.status == 404 or json_with("organization", reply),
        )
        if reply.status == 404:
            raise NothingThereError("ProPublica does not know the EIN")
        pages = self.checked(reply, ask.ein)
        if json_with("organization", reply).get("name") == PLACEHOLDER:
            raise NothingThereError("ProPublica has only a placeholder for the EIN")
        return pages

    def rows(self, table: Table, page: Page, ein: str) -> Iterator[Row]:
        """Yield the organisation, or its yearly totals."""
        known = {"ein": ein, "source_url": address(page)}
        if table is TOTALS:
            # The list is newest first, so of two returns for a period the first is kept.
            periods = {filing["tax_prd"]: filing for filing in reversed(json_with("filings_with_data", page))}
            yield from ({**known, **_totals(filing)} for filing in periods.values())
            return
        body = json_with("organization", page)
        # It is sent as a number, without its leading zero.
        if (stated := str(body["ein"]).zfill(9)) != ein:
            raise ReadError(f"Expected the EIN {ein}, but the reply is about {stated[:20]}. Check the address.")
        same = {
            name: body.get(name) for name in ("name", "city", "state", "ntee_code", "ruling_date", "latest_object_id")
        }
        yield {**known, **same, "zip": body.get("zipcode"), "subsection": body.get("subsection_code")}


def _totals(filing: Row) -> Row:
    year, month = divmod(int(filing["tax_prd"]), 100)
    form, net_assets, contributions = FORMS[filing["formtype"]]
    return {
        "period_end": f"{year}-{month:02}-{monthrange(year, month)[1]}",
        "form": form,
        "revenue_usd": filing.get("totrevenue"),
        "expenses_usd": filing.get("totfuncexpns"),
        "assets_usd": filing.get("totassetsend"),
        "liabilities_usd": filing.get("totliabend"),
        "net_assets_usd": filing.get(net_assets),
        "contributions_usd": filing.get(contributions),
    }


SOURCE = Source(
    name="propublica",
    title="Nonprofit Explorer",
    publisher="ProPublica, from IRS extracts",
    licence=Licence("unknown", "The IRS's data is public record. The API falls under ProPublica's terms of use."),
    evidence=Evidence.REAL_FILE,
    cadence=Cadence.STATIC,
    feed=Explorer(),
    tables=Explorer.tables,
    needs=(EVALUATIONS,),
    unconfirmed="The rate limit.",
)
