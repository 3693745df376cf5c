"""The SOAP calls for each kind of request, and the checks on their responses."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from urllib.parse import urljoin

from landbruget.denmark import fvst
from landbruget.denmark.fvst.client import Answer, Client, has_more
from landbruget.denmark.sources.chr.asks import EARLIER_STAYS, HERD_LIST, Ask, numbers
from landbruget.denmark.sources.chr.tables import ANTIBIOTICS
from landbruget.readers.elements import Element, leaves
from landbruget.runtime.errors import RefusedError
from landbruget.schema.feeds import Page

VETSTAT = "https://vetstat.fvst.dk/vetstat/services/external/CHRWS"
STAY_WINDOW, DAY = timedelta(days=45), timedelta(days=1)

# The codes and texts of the messages are unpublished, so these words are guesses. They are used only where a miss
# leaves a herd unknown: a herd is closed only if the register says so, and a refusal is not read as "no animals".
GONE = (
    r"\b(ingen|findes ikke|ikke fundet|fandtes ikke)( nogen)?( aktive?)? besætning"
    r"|besætning\w*[\d\s:]+((er|blev|kunne) )?(findes ikke|ikke findes|eksisterer ikke|ikke fundet|ophørt)"
)
REFUSED = r"adgang|rettighed|aftale|bruger|service"
UNKNOWN_TO_VETSTAT = "VETWS008"
NUMBER = re.compile(r"-?\d+([.,]\d+)?([eE][-+]?\d+)?")
CORRECTED_ROWS = 3
"""So many rows of a site's use may always be withdrawn."""


@dataclass(frozen=True)
class Calls:
    """The register's operations. Each returns the pages to store in bronze."""

    client: Client
    url: str
    today: date

    @property
    def vetstat(self) -> str:
        """VetStat's URL. It follows a changed register URL, so that test herds are never sent to the live service."""
        return VETSTAT if self.url == fvst.SERVICES else urljoin(self.url, "/" + VETSTAT.split("/", 3)[3])

    def species(self) -> Page:
        return self.client.call(self._at("CHR_stamdataWS"), "ListDyrearterMedBrugsarter", "species_usages", {}).page

    def herd_list(self, ask: Ask, *, whole: bool = True) -> list[Page]:
        """Fetch the herd numbers for a species and usage: every page, or only the first unless `whole`."""
        assert ask.species is not None and ask.usage is not None
        fields, pages = {"DyreArtKode": ask.species, "BrugsArtKode": ask.usage}, list[Page]()
        while True:
            answer = self.client.call(
                self._at("CHR_besaetningWS"),
                "listBesaetningerMedBrugsart",
                HERD_LIST,
                fields,
                nothing=None if pages else fvst.ANY_MESSAGE,
            )
            pages.append(answer.page)
            if answer.response is None or not whole:
                return pages
            herds = numbers(answer.response, "BesNrListe")
            if min(herds, default=0) < fields.get("FraBesNr", 0):
                raise RefusedError("Expected the next page of herds, but the list started over.")
            if not has_more(answer.response, "FlereBesaetninger", len(herds)):
                return pages
            fields = {**fields, "FraBesNr": max(herds) + 1}

    def herd(self, ask: Ask) -> list[Page]:
        """Fetch one herd's details.

        Closed herds are included, so that a closure arrives as data and not as an error.
        """

        def check(response: Element) -> None:
            _expect(response, "{*}Besaetning/{*}BesaetningsNummer", ask.herd)

        fields = {**ask.wire, "vis": "OphoerteBesaetninger"}
        url, nothing = self._at("CHR_besaetningWS"), None if ask.listed else GONE
        return [self.client.call(url, "hentStamoplysninger", ask.subject, fields, nothing=nothing, check=check).page]

    def site(self, ask: Ask) -> list[Page]:
        """Fetch one site's details, which include its veterinary events."""

        def check(response: Element) -> None:
            _expect(response, "{*}EjendomsOplysninger/{*}ChrNummer", ask.site)

        return [self.client.call(self._at("CHR_ejendomWS"), "hentOplysninger", ask.subject, ask.wire, check=check).page]

    def contacts(self, ask: Ask) -> list[Page]:
        """Fetch one herd's movements from DIKO."""
        url, nothing = self._at("DIKOWS"), _no_rows(ask)
        return [self.client.call(url, "besaetningListFlytninger", ask.subject, ask.wire, nothing=nothing).page]

    def stays(self, ask: Ask, present: Mapping[str, date] = {}) -> list[Page]:
        """Fetch the stays of cattle in a herd, in date windows, since a slaughterhouse's list can take half an hour.

        `present` maps each animal that the lake has in the herd on the first day to the start of its stay. If one is
        missing from the response, its exit was reported late, so earlier windows are fetched until it is found.
        """
        assert ask.since
        firsts = [ask.since + number * STAY_WINDOW for number in range((self.today - ask.since) // STAY_WINDOW + 1)]
        answers = [self._window(ask, first, min(first + STAY_WINDOW - DAY, self.today)) for first in firsts]
        first, missing = ask.since, present
        while missing := _missing_animals(missing, answers[0], first):
            first, last = max(first - STAY_WINDOW, min(missing.values())), first - DAY
            answers.insert(0, self._window(ask, first, last))
        return [answer.page for answer in answers]

    def _window(self, ask: Ask, first: date, last: date) -> Answer:
        return self.client.call(
            self._at("CHR_dyrWS"),
            "besListAktOms",
            ask.subject if last == self.today else EARLIER_STAYS,
            {"BesaetningsNummer": ask.herd, "PeriodeFra": first, "PeriodeTil": last},
            nothing=_no_rows(ask),
            check=_check_animals_listed,
        )

    def antibiotics(self, ask: Ask, held: int = 0) -> list[Page]:
        """Fetch one site's antibiotic use for a species from VetStat. The lake has `held` rows for the period."""
        fields = {"DyreArtKode": ask.species, "PeriodeFra": ask.since, "PeriodeTil": self.today, "CHRNummer": ask.site}
        answer = self.client.call(
            self.vetstat,
            "hentAntibiotikaforbrug",
            ask.subject,
            fields,
            nothing=UNKNOWN_TO_VETSTAT,
            check=partial(_check_use, held),
            often_fails=True,
        )
        return [answer.page]

    def _at(self, service: str) -> str:
        return f"{self.url.rstrip('/')}/{service}"


def _no_rows(ask: Ask) -> str:
    """Return a pattern for the messages that mean an empty list: all but a refusal, or that an active herd is gone."""
    return f"(?s)^(?!.*({REFUSED}|{GONE}))" if ask.listed else f"(?s)^(?!.*({REFUSED}))"


def _check_use(held: int, response: Element) -> None:
    """Refuse an answer that the table's gates would refuse, since a failed gate holds up the whole register."""
    uses = [
        {name.lower(): (value or "").strip() for name, value in leaves(use).items()} for use in response.iter("{*}Data")
    ]
    for column in (column for column in ANTIBIOTICS.columns if column.wire):
        name = column.wire[0].lower()
        stated = [value for use in uses if (value := use.get(name))]
        needed = {"year": len(uses), "month": len(uses), "age_group_code": len(uses), "animal_doses": min(len(uses), 1)}
        is_misread = column.type != "VARCHAR" and not all(map(NUMBER.fullmatch, set(stated)))
        if is_misread or len(stated) < needed.get(column.name, 0):
            raise RefusedError(f"Expected a readable {column.wire[0]} in the rows of use. Correct the source.")
    if len(uses) < held / 2 and held - len(uses) > CORRECTED_ROWS:
        raise RefusedError(f"The lake has {held:,} rows of use in the period, but the answer has only {len(uses):,}.")


def _expect(response: Element, path: str, number: int | None) -> None:
    if response.findtext(path, "").strip() != str(number):
        raise RefusedError(f"Expected {number} in {path.replace('{*}', '')}, but the answer is about something else.")


def _missing_animals(animals: Mapping[str, date], answer: Answer, first: date) -> dict[str, date]:
    """Return the animals that the response lacks and that may have left before its first day."""
    listed = answer.response.iter("{*}CkrNr") if animals and answer.response is not None else ()
    found = {(tag.text or "").strip() for tag in listed}
    return {animal: since for animal, since in animals.items() if since < first and animal not in found}


def _check_animals_listed(response: Element) -> None:
    entries = response.findall(".//{*}Enkeltdyrsoplysninger")
    if not any(map(len, entries)) and any((entry.text or "0").strip() != "0" for entry in entries):
        raise RefusedError("Expected a list of animals, but got only their number.")
