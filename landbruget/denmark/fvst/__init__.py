"""Constants and helpers for Fødevarestyrelsen's web services. `client` is left out because it imports slowly."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import date, datetime
from zoneinfo import ZoneInfo

from landbruget.clients.replies import excerpt
from landbruget.runtime.errors import RefusedError
from landbruget.schema.columns import Kind
from landbruget.schema.feeds import Page
from landbruget.schema.names import listed
from landbruget.schema.sources import Credential

PUBLISHER = "Fødevarestyrelsen, through CGI"
SERVICES = "https://ws.fvst.dk/service"
LOGIN = Credential("fvst", ("username", "password", "certificate", "certificate_password", "client_id"))

ANY_MESSAGE = ""
"""A pattern that any message matches. The codes and texts for "nothing found" are unpublished."""
RESPONSE = re.compile(rb"<(?:\w+:)?Response[\s/>]")
MESSAGE_PARTS = re.compile(rb"<(?:\w+:)?(?:MeddelelseKode|MeddelelseTekst|faultstring)>([^<]+)")

Day = Kind("DATE", "read_date(left({}, 10))")
"""An XML date, which may have a zone after it."""


def danish_day(moment: datetime) -> date:
    """Return the calendar day in Denmark at this moment."""
    return moment.astimezone(ZoneInfo("Europe/Copenhagen")).date()


def asked(page: Page) -> dict[str, str]:
    """Return the fields of the request for a page, which the response does not always repeat."""
    return dict(re.findall(r" (\w+)=(\S+)", page.request))


def message(page: Page) -> str | None:
    """Return the code and text that a service sent in place of a `Response`, or None if it sent one."""
    if RESPONSE.search(page.body):
        return None
    return excerpt(b" ".join(MESSAGE_PARTS.findall(page.body)).decode(errors="replace")) or "nothing"


def tally(messages: Iterable[str | None]) -> str:
    """List each distinct message with its count, the commonest first. Numbers in them name herds, so they are cut."""
    counts = Counter(re.sub(r"\b\d{3,}\b", "...", text) for text in messages if text)
    return listed([f'"{text}" ({count:,})' for text, count in counts.most_common()], 5)


class NoExplanationError(RefusedError):
    """HTTP 500 from a service that also answers so when it has no data. It is no sign of an outage."""
