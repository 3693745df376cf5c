"""The list of sites. It has no total and is sorted by name while it changes, so it is read until nothing is new."""

import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Any

from landbruget.clients.pages import resolved
from landbruget.clients.replies import json_object, noted
from landbruget.runtime.errors import FetchError, RefusedError
from landbruget.schema.feeds import Page, Session

LIST = "list"
MAX_READINGS = 5
MAX_PAGES = 20_000
ACTIVITIES = (20000112, 20000430, 292, *range(429, 434), 437, 470, *range(490, 498), 1000, 1001)
ON = "searched sortAscending visVirksomhed visBeliggenhed"
OFF = """indenforKortudsnit medtagInaktive kunRisikovirksomheder harMCPAnlaeg harLCPAnlaeg omfattetAfVOC harTilsyn
    harAfgoerelse harHaandhaevelse visFritekst visMyndighed visOffentliggoerelser empty"""
BLANK = """soegningNavn fritekst adresse regionsnr postNr afstandIKm virksomhedsIdentifikator kunGodkendelsespligtige
    myndighedNavn periodeFra periodeTil"""
FORM = {
    "valgtSoegning": "prae_Alle husdyrbrug",
    "aktiviteter": [f"VL{number:08}" for number in ACTIVITIES],
    "sortering": "NAVN",
    "kortudsnitTopHoejre": "POINT(915960 6408560)",
    "kortudsnitBundVenstre": "POINT(404040 6051440)",
    **dict.fromkeys(ON.split(), "true"),
    **dict.fromkeys(OFF.split(), "false"),
    **dict.fromkeys(BLANK.split(), ""),
}


def list_page(session: Session, url: str, number: int) -> Page:
    """Fetch one page of the list of sites."""
    form = {**FORM, "page": number, "timestamp": time.time_ns() // 1_000_000}
    reply = session.post(f"{url.rstrip('/')}/soeg/page", form=form, check=_contents)
    return replace(noted(reply, page=str(number)), format=LIST)


def whole_list(session: Session, url: str) -> Iterator[Page]:
    """The pages that bring a new site. Each one's format lists the places of the sites that came before."""
    seen: set[str | None] = set()
    for _ in range(MAX_READINGS):
        before = len(seen)
        for page in _reading(session, url):
            repeats, links = [], site_links(page)
            for place, link in enumerate(links):
                if link in seen:
                    repeats.append(str(place))
                seen.add(link)
            if len(repeats) < len(links):
                yield replace(page, format=" ".join([LIST, *repeats]))
        if len(seen) == before:
            return
    raise FetchError(f"The list still showed new sites when read {MAX_READINGS} times. Run again later.")


def repeated_places(page: Page) -> set[int]:
    """Return the positions, on a page of the list, of the sites that came before."""
    return set(map(int, page.format.split()[1:]))


def sites(page: Page) -> list[dict[str, Any]]:
    """Return the sites on a page of the list."""
    return _contents(page)[0]


def site_links(page: Page) -> list[str | None]:
    """Return the address of each site on a page of the list."""
    return [resolved(page, site.get("miljoeaktoerUrl")) for site in sites(page)]


def _reading(session: Session, url: str) -> Iterator[Page]:
    previous = None
    for number in count(1):
        page = list_page(session, url, number)
        listed, pages = _contents(page)
        if number <= pages and not listed:
            raise FetchError(f"Page {number} of the list's {pages} is empty. Run again later.")
        if listed == previous or pages > MAX_PAGES:
            raise RefusedError("The list never ends: the server seems to ignore the page or the search.")
        yield page
        if number >= pages:
            return
        previous = listed


def _contents(page: Page) -> tuple[list[dict[str, Any]], int]:
    """The sites, and how many pages there are."""
    match json_object(page, "resultater", "pagination"):
        case {"resultater": list(listed), "pagination": {"antalSider": pages}} if str(pages).isdecimal():
            return listed, int(pages)
    raise RefusedError("Expected a list in resultater and a number in pagination.antalSider. The service has changed.")
