"""Inspects servers' replies, and names the ways in which one can be wrong."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl, urlencode

import orjson

from landbruget.runtime.errors import FetchError, ReadError, RefusedError
from landbruget.runtime.text import decode
from landbruget.schema.feeds import Page
from landbruget.schema.names import without_cpr

HTML = re.compile(rb"<!doctype\s+html|<html[\s>]", re.IGNORECASE)


class BrokenError(FetchError):
    """The answer was cut short, too slow or too large, so asking for less may help."""


class ConnectError(FetchError):
    """No connection could be made, so the server has seen no request."""


class BusyError(FetchError):
    """The server named a time to wait."""

    seconds = 0.0


class DoubtfulError(RefusedError):
    """A refusal that servers also send by mistake, so it is believed only after a few attempts."""


class CredentialError(DoubtfulError):
    """The server does not accept who is asking. Datafordeler now and then says so of a good key."""


def excerpt(text: str) -> str:
    """Shorten and clean a server's words for one line of an error."""
    words = "".join(letter if letter.isprintable() else " " for letter in text[:2000]).split()
    return without_cpr(" ".join(words))[:300].rstrip(".")


def describe(body: bytes) -> str:
    """Say what kind of body this is. It may hold personal data, so it is not quoted."""
    head = body[:1000].strip()
    if HTML.search(head):
        return "an HTML page (a login, maintenance or proxy page, or the wrong address)"
    return {b"": "an empty body", b"<": "other XML", b"{": "other JSON"}.get(head[:1], "something else")


def quote(body: bytes) -> str:
    """Return what the body of an error response says, for a message."""
    if not body.strip() or HTML.search(body[:1000]):
        return describe(body)
    try:
        return f'"{excerpt(decode(body[:2000]))}"'
    except ReadError:
        return "binary data"


def json_object(reply: Page, *members: str) -> dict[str, Any]:
    """Parse the body as a JSON object that has these members, or raise an error that causes a retry."""
    seen = describe(reply.body)
    try:
        document = _json(reply.body)
        if isinstance(document, dict) and all(document.get(member) is not None for member in members):
            return document
    except (orjson.JSONDecodeError, ReadError):
        seen = "JSON that is cut short" if reply.body.lstrip().startswith(b"{") else seen
    expected = f"JSON with {' and '.join(members)}" if members else "a JSON object"
    raise FetchError(f"Expected {expected}, but saw {seen}. Check the address, or run again later.")


def json_with(member: str, reply: Page) -> Any:
    """Return one required member of a JSON reply."""
    return json_object(reply, member)[member]


def _json(body: bytes) -> Any:
    """Parse JSON in any encoding. Decoding takes longer than parsing, and plain UTF-8 needs none."""
    with suppress(orjson.JSONDecodeError):
        return orjson.loads(body)
    return orjson.loads(decode(body))


def noted(page: Page, /, **facts: str) -> Page:
    """Return the page with facts added to its recorded request, such as the keys in a posted query."""
    return replace(page, request=f"{page.request.partition('#')[0]}#{urlencode(notes(page) | facts)}")


def notes(page: Page) -> dict[str, str]:
    """Return the facts that `noted` added to a page."""
    return dict(parse_qsl(page.request.partition("#")[2]))
