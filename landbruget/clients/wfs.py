"""A WFS 2.0 layer."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from landbruget.schema.feeds import Pages, Proof, Tell

if TYPE_CHECKING:
    from landbruget.clients.http import Session


@dataclass(frozen=True)
class Wfs:
    url: str
    layer: str
    format: Literal["gml", "geojson"] = "gml"
    sort_by: str | None = None
    page_size: int = 10_000

    def layer_names(self, session: "Session") -> list[str]:
        raise NotImplementedError

    def count(self, session: "Session") -> int | None:
        raise NotImplementedError

    def fetch(self, session: "Session", pages: Pages, tell: Tell) -> Proof:
        raise NotImplementedError
