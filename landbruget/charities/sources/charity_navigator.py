"""Charity Navigator's rating, through its GraphQL API."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from landbruget.charities.sources.feed import EVALUATIONS, Ask, NothingThereError, PerCharity, answers
from landbruget.charities.tables import SOURCE_URL, Row, merged, renewed
from landbruget.clients.replies import DoubtfulError, excerpt, json_object, json_with
from landbruget.schema.columns import Code, Number
from landbruget.schema.feeds import Page, Session
from landbruget.schema.sources import Cadence, Credential, Evidence, Licence, Source
from landbruget.schema.tables import Table

QUERY = """{ publicSearchFaceted(term: %s, from: 0, result_size: 10) { result_count results {
  ein name mission organization_url charity_navigator_url cause encompass_score encompass_star_rating } } }"""

RATINGS = renewed(
    merged(
        "navigator_ratings",
        "Charity Navigator's ratings.",
        Number("score", doc="Its overall score, taken to be out of 100. Null if it has not rated the charity."),
        Number("stars", doc="From 0 to 4."),
        Code("website", doc="The charity's own."),
        SOURCE_URL,
    )
)


@dataclass(frozen=True)
class Search(PerCharity):
    """Charity Navigator's search API."""

    url: str = "https://api.charitynavigator.org/graphql"

    tables = (RATINGS, answers("charity_navigator"))
    ttl_days = 30

    def ask(self, session: Session, ask: Ask, secrets: Mapping[str, str]) -> Sequence[Page]:
        """Search for the EIN."""
        reply = session.post(
            self.url,
            json={"query": QUERY % json.dumps(ask.ein)},
            headers={"Authorization": secrets["api_key"]},
            check=_check,
        )
        pages = self.checked(reply, ask.ein)
        if not list(self.rows(RATINGS, reply, ask.ein)):
            raise NothingThereError("Charity Navigator does not list the EIN")
        return pages

    def rows(self, table: Table, page: Page, ein: str) -> Iterator[Row]:
        """Yield the result with this EIN. It is a search, so other charities come too."""
        for hit in json_with("data", page)["publicSearchFaceted"]["results"]:
            if re.sub(r"\D", "", str(hit["ein"])).zfill(9) == ein:
                yield {
                    "ein": ein,
                    "score": hit.get("encompass_score"),
                    "stars": hit.get("encompass_star_rating"),
                    "website": hit.get("organization_url"),
                    "source_url": f"https://www.charitynavigator.org/ein/{ein}",
                }
                return


def _check(reply: Page) -> None:
    """Refuse an answer with errors. Results beside errors may lack the charity, which would then lose its rating."""
    if errors := json_object(reply).get("errors"):
        raise DoubtfulError(f"Expected results, but the server said: {excerpt(str(errors))}. Run again later.")
    json_with("data", reply)


SOURCE = Source(
    name="charity_navigator",
    title="Charity Navigator ratings",
    publisher="Charity Navigator",
    licence=Licence("restricted", "Reported to require attribution and to forbid redistribution."),
    evidence=Evidence.OTHER_CLIENTS,
    cadence=Cadence.MONTHLY,
    feed=Search(),
    tables=Search.tables,
    credential=Credential("charity-navigator", ("api_key",)),
    needs=(EVALUATIONS,),
    unconfirmed="Everything: no response has been seen. The score's scale, and whether the key needs `Bearer`.",
)
