"""Candid's seal of transparency, through its Premier API."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from landbruget.charities.eins import dashed
from landbruget.charities.sources.feed import EVALUATIONS, Ask, NothingThereError, PerCharity, answers
from landbruget.charities.tables import SOURCE_URL, Row, merged, renewed
from landbruget.clients.replies import json_with
from landbruget.runtime.errors import ReadError
from landbruget.schema.columns import Code
from landbruget.schema.feeds import Page, Session
from landbruget.schema.sources import Cadence, Credential, Evidence, Licence, Source
from landbruget.schema.tables import Table

SEALS = ("platinum", "gold", "silver", "bronze")

PROFILES = renewed(
    merged(
        "candid_profiles",
        "Candid's profiles.",
        Code("name", doc="The charity's name."),
        Code("mission", doc="In its own words."),
        Code("website", doc="The charity's own."),
        Code("seal", doc="`platinum`, `gold`, `silver` or `bronze`. Null if it has none, or an expired one."),
        SOURCE_URL,
    )
)


@dataclass(frozen=True)
class Premier(PerCharity):
    """Candid's Premier API."""

    url: str = "https://api.candid.org/premier/v3"

    tables = (PROFILES, answers("candid"))
    ttl_days = 60

    def ask(self, session: Session, ask: Ask, secrets: Mapping[str, str]) -> Sequence[Page]:
        """Fetch the charity's profile."""
        reply = session.get(
            f"{self.url.rstrip('/')}/{dashed(ask.ein)}",
            headers={"Subscription-Key": secrets["api_key"]},
            accept=(404,),
            # A 404 without the API's own `code` is about the address, as when this version is retired.
            check=lambda reply: json_with("code" if reply.status == 404 else "data", reply),
        )
        if reply.status == 404:
            raise NothingThereError("Candid does not know the EIN")
        return self.checked(reply, ask.ein)

    def rows(self, table: Table, page: Page, ein: str) -> Iterator[Row]:
        """Yield the profile as a row."""
        summary = json_with("data", page)["summary"]
        if (stated := re.sub(r"\D", "", str(summary["ein"])).zfill(9)) != ein:
            raise ReadError(f"Expected the EIN {ein}, but the reply is about {stated[:20]}. Check the address.")
        level = (summary.get("gs_profile_update_level") or "").lower().split()
        yield {
            "ein": ein,
            "name": summary.get("organization_name"),
            "mission": summary.get("mission"),
            "website": summary.get("website_url"),
            "seal": next((seal for seal in SEALS if seal in level and "expired" not in level), None),
            "source_url": f"https://www.guidestar.org/profile/{dashed(ein)}",
        }


SOURCE = Source(
    name="candid",
    title="Candid profiles",
    publisher="Candid",
    licence=Licence("restricted", "By subscription, on Candid's terms."),
    evidence=Evidence.OTHER_CLIENTS,
    cadence=Cadence.MONTHLY,
    feed=Premier(),
    tables=Premier.tables,
    credential=Credential("candid", ("api_key",)),
    needs=(EVALUATIONS,),
    unconfirmed="Everything: no response has been seen. The publisher's current version is v4.",
)
