"""The requests that the crawl sends to the register, each about one herd or site."""

from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Self

import orjson

from landbruget.denmark import fvst
from landbruget.readers.elements import Element
from landbruget.runtime.errors import RefusedError
from landbruget.schema.feeds import Page

# A page's `format` is the subject of its request, or one of these.
HERD_LIST, EARLIER_STAYS, FAILED_ONCE, GAP = "herd_list", "earlier_cattle_stays", "failed_once", "gap"
CATTLE, PIGS = 12, 15


@dataclass(frozen=True)
class Ask:
    """One request about a herd, a site or a list. Its field names are stored in bronze, in the note of a gap."""

    subject: str
    """The short name of the table that it mainly fills."""
    herd: int | None = None
    species: int | None = None
    site: int | None = None
    since: date | None = None
    listed: bool = True
    """The register lists the herd as active, so it cannot be gone."""
    usage: int | None = None
    """Set for the list of all herds of a species and usage."""

    def __str__(self) -> str:
        if self.usage is not None:
            return f"the list of herds (species {self.species}, usage {self.usage})"
        name = f"site {self.site}" if self.herd is None else f"herd {self.herd}"
        return name if self.species is None else f"{name} (species {self.species})"

    @property
    def wire(self) -> dict[str, object]:
        """The herd, species and site under the service's field names."""
        named = {"BesaetningsNummer": self.herd, "DyreArtKode": self.species, "ChrNummer": self.site}
        return {name: value for name, value in named.items() if value is not None}

    def gap(self, reason: str, format: str) -> Page:
        """Return a page that records this request's failure, to be stored in bronze in place of the response."""
        note = {"subject": self.subject, "herd": self.herd, "species": self.species, "site": self.site}
        note |= {} if self.usage is None else {"usage": self.usage}
        return Page(orjson.dumps([note, reason]), f"{self.subject} of {self}", datetime.now(UTC), format)

    @classmethod
    def of_gap(cls, page: Page) -> tuple[Self, str]:
        """Return the request and the reason for its failure from a page made by `gap`."""
        note, reason = orjson.loads(page.body)
        return cls(**note), reason


def active_herds(answer: Element, page: Page) -> list[Element]:
    """Return the herds in a response that are open on the day of the fetch. A closure may be dated in the future."""
    today = str(fvst.danish_day(page.fetched_at))
    closures = ((herd, herd.findtext("{*}DatoOphoer", "").strip()[:10]) for herd in answer.iter("{*}Besaetning"))
    return [herd for herd, day in closures if not day or day > today]


def numbers(element: Element, name: str) -> list[int]:
    """Return the integer in every descendant element with this name."""
    try:
        return [int(each.text or "") for each in element.iter(f"{{*}}{name}")]
    except ValueError:
        raise RefusedError(f"Expected a number in every {name}, but one holds something else.") from None
