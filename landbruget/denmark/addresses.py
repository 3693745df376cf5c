"""Looks up one address in Klimadatastyrelsen's Adressevælgeren."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any

from landbruget.clients.http import HttpSession
from landbruget.clients.replies import json_object
from landbruget.runtime.errors import FetchError, RefusedError, UsageError
from landbruget.runtime.home import Home
from landbruget.schema.feeds import Host, Params, Session

HOST = "adressevaelger.dk"
PUBLIC_TOKEN = "adressevaelger123"
"""The value that the agency asks everyone to send, until it gives out personal ones."""
LONGEST_TEXT = 73
MOST_HITS = 20
ADVICE = "Give its street, number and postcode, or LON,LAT. A school or a firm cannot be found by its name."
CREDIT = "Danmarks Adresseregister (Klimadatastyrelsen, CC BY 4.0)"


def look_up(home: Home, text: str, token: str = "", mirror: str | None = None) -> tuple[str, float, float]:
    """Return an address as the register words it, and its point in EPSG:25832.

    The service matches by sound and by prefix, so its first hit may be another house. Unless one hit is surely meant,
    this raises UsageError with the candidates.
    """
    text = " ".join(unicodedata.normalize("NFC", text).split())
    if len(text) > LONGEST_TEXT:
        raise UsageError(f"Expected an address of at most {LONGEST_TEXT} characters: street, number and postcode.")
    if not re.search(r"\d", text):
        raise UsageError(f"Expected an address, but {text!r} has no house number. {ADVICE}")
    with HttpSession(
        {HOST: Host(timeout_seconds=15)},
        home.folder("locks"),
        secret_query={"token": token or PUBLIC_TOKEN},
        secret_host=HOST,
        mirror=mirror,
        attempts=2,
    ) as session:
        try:
            hit = _chosen(text, _ask(session, "soeg", {"tekst": text, "maksimum": MOST_HITS})["fund"])
            point = _ask(session, hit["id"], {})["husnummer"]["adgangspunkt"]["koordinater"]
            return hit["titel"], float(point["x"]), float(point["y"])
        except FetchError as error:
            problem = str(error)
        except (KeyError, TypeError, ValueError):
            problem = "Its answer does not have the expected form."
    raise FetchError(
        f"The address could not be looked up at {HOST}. {problem}\nGive the place as LON,LAT instead. "
        "If the token was refused, set your own as `address_token` in settings.toml."
    )


def _ask(session: Session, path: str, params: Params) -> Mapping[str, Any]:
    answer = json_object(session.get(f"https://{HOST}/husnumre/{path}", params), "status")
    if answer["status"] != "ok":
        raise RefusedError(f"It answered: {str(answer.get('beskrivelse'))[:200]}")
    return answer


def _words(text: str) -> list[str]:
    """Return the words in lower case, with `12 A` as `12a`."""
    return re.findall(r"\w+", re.sub(r"(?<=\d) (?=[a-z]\b)", "", text.casefold()))


def _chosen(text: str, hits: list[dict[str, Any]]) -> dict[str, Any]:
    typed = set(_words(text))
    fitting = [
        hit
        for hit in hits
        if hit["type"] == "husnummer" and {*_words(hit["titel"].partition(",")[0])} <= typed <= {*_words(hit["titel"])}
    ]
    fitting = [hit for hit in fitting if set(_words(hit["titel"])) == typed] or fitting
    # Without a postcode, a full list may have been cut before another that fits.
    if len(fitting) == 1 and (len(hits) < MOST_HITS or re.search(r"\b\d{4}\b", text)):
        return fitting[0]
    if not hits:
        raise UsageError(f"The register has no address like {text!r}. {ADVICE}")
    candidates = "".join(f"\n  {hit['titel']}" for hit in (fitting if len(fitting) > 1 else hits))
    raise UsageError(f"{text!r} is not one certain address. {ADVICE} Like it:{candidates}")
