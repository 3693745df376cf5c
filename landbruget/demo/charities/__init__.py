"""Replicas of what the charity pipeline calls. They all answer from one table of invented charities."""

from functools import lru_cache
from typing import Any

from landbruget.demo.service import Request, Service
from landbruget.demo.store import Rows, View

LAYER = "charities"
DOMAIN = "charities.example"

Charity = dict[str, Any]


@lru_cache(maxsize=8)
def _by_ein(rows: Rows) -> dict[str, Charity]:
    return {row["ein"]: row for row in rows.table.to_pylist()}


def find(view: View, text: str) -> Charity | None:
    """Return the charity whose EIN is the last nine digits in the text."""
    return _by_ein(view.store.rows(LAYER)).get("".join(filter(str.isdecimal, text))[-9:])


def website(charity: Charity) -> str:
    """Return the host of a charity's invented site."""
    return f"demo{charity['ein']}.{DOMAIN}"


class Replica(Service):
    """A service that answers from the table of charities."""

    def subject(self, request: Request) -> tuple[str, str | None]:
        """Name what a request is about, for the log of requests."""
        return "page", LAYER
