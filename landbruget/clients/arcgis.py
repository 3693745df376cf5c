"""A layer of an ArcGIS REST service."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from landbruget.schema.feeds import Pages, Proof, Tell

if TYPE_CHECKING:
    from landbruget.clients.http import Session


@dataclass(frozen=True)
class ArcGis:
    url: str
    layer: int | str
    name: str | None = None
    page_size: int = 2000

    def count(self, session: "Session") -> int | None:
        raise NotImplementedError

    def fetch(self, session: "Session", pages: Pages, tell: Tell) -> Proof:
        raise NotImplementedError
