"""An opened map layer: what the WFS and ArcGIS clients hand to the code that downloads it."""

from collections.abc import Callable
from dataclasses import dataclass

from landbruget.clients.scans import Scan
from landbruget.schema.feeds import Check, Params

# How many rows an edited layer may lose during a download.
EDITED_SHARE, EDITED_ROWS = 0.001, 10


@dataclass(frozen=True, repr=False)
class Layer:
    """A layer as its server offers it right now."""

    name: str
    url: str
    format: str
    page_size: int
    params: Callable[[int, int], Params]
    """The query for so many rows from a position."""
    scan: Callable[[bytes], Scan]
    total: int | None
    recount: Callable[[], int | None]
    exact: bool = False
    """The total is never a cap, so no page beyond it is asked for."""
    order: str | None = None
    explain: Check = lambda reply: None
    is_edited: bool = False
    """It changes all the time, and comes sorted on a unique key. Its table must settle a row that comes twice."""
    is_sorted: Callable[[bytes], bool] = lambda body: False
    """Whether a page is in the order asked for. A server may ignore that without a word."""
    may_drift: bool = False
    """It is edited and cannot be sorted. If no download can be proven, a few rows that moved are only reported."""

    @property
    def fewest(self) -> int:
        """The rows that a download must find."""
        total = self.total or 0
        return total - allowance(total) * self.is_edited


def allowance(total: int) -> int:
    """Return how many of a layer's rows may come or go while it is downloaded."""
    return max(int(total * EDITED_SHARE), EDITED_ROWS)
