"""Constants and helpers for Fødevarestyrelsen's web services. `client` is left out because it imports slowly."""

import re
from datetime import date, datetime
from zoneinfo import ZoneInfo

from landbruget.schema.columns import Kind
from landbruget.schema.feeds import Page
from landbruget.schema.sources import Credential

PUBLISHER = "Fødevarestyrelsen, through CGI"
SERVICES = "https://ws.fvst.dk/service"
LOGIN = Credential("fvst", ("username", "password", "certificate", "certificate_password", "client_id"))

Day = Kind("DATE", "read_date(left({}, 10))")
"""An XML date, which may have a zone after it."""


def danish_day(moment: datetime) -> date:
    """Return the calendar day in Denmark at this moment."""
    return moment.astimezone(ZoneInfo("Europe/Copenhagen")).date()


def asked(page: Page) -> dict[str, str]:
    """Return the fields of the request for a page, which the response does not always repeat."""
    return dict(re.findall(r" (\w+)=(\S+)", page.request))
