"""The questions that the crawl puts to the register, one herd or site at a time."""

from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Self

import orjson

from landbruget.denmark import fvst
from landbruget.readers.elements import Element
from landbruget.runtime.errors import RefusedError
from landbruget.schema.feeds import Page

# A page's format is the subject that it answers, or one of these.
HERD_LIST, EARLIER_STAYS, FAILED_ONCE, GAP = "herd_list", "earlier_cattle_stays", "failed_once", "gap"
CATTLE, PIGS = 12, 15


@dataclass(frozen=True)
class Ask:
    subject: str
    """The short name of the table that it chiefly fills."""
    herd: int | None = None
    species: int | None = None
    site: int | None = None
    since: date | None = None
    listed: bool = True
    """The register lists the herd as active, so it cannot be gone."""

    def __str__(self) -> str:
        name = f"site {self.site}" if self.herd is None else f"herd {self.herd}"
        return name if self.species is None else f"{name} (species {self.species})"

    @property
    def wire(self) -> dict[str, object]:
        named = {"BesaetningsNummer": self.herd, "DyreArtKode": self.species, "ChrNummer": self.site}
        return {name: value for name, value in named.items() if value is not None}

    def gap(self, reason: str, format: str) -> Page:
        """Our own note in bronze, in place of the answer that never came."""
        note = {"subject": self.subject, "herd": self.herd, "species": self.species, "site": self.site}
        return Page(orjson.dumps([note, reason]), f"{self.subject} of {self}", datetime.now(UTC), format)

    @classmethod
    def of_gap(cls, page: Page) -> tuple[Self, str]:
        note, reason = orjson.loads(page.body)
        return cls(**note), reason


def active_herds(answer: Element, page: Page) -> list[Element]:
    """A closure may be reported ahead of its day."""
    today = str(fvst.danish_day(page.fetched_at))
    closures = ((herd, herd.findtext("{*}DatoOphoer", "").strip()[:10]) for herd in answer.iter("{*}Besaetning"))
    return [herd for herd, day in closures if not day or day > today]


def numbers(element: Element, name: str) -> list[int]:
    try:
        return [int(each.text or "") for each in element.iter(f"{{*}}{name}")]
    except ValueError:
        raise RefusedError(f"Expected a number in every {name}, but one holds something else.") from None
