"""What passes between a source's feed, the clients, the readers and bronze."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    import pyarrow as pa

    from landbruget.clients.http import Session
    from landbruget.runtime.duck import Connection


@dataclass(frozen=True)
class Host:
    """How hard one server may be pressed, by all sources and processes together."""

    concurrency: int = 4
    requests_per_second: float | None = None
    timeout_seconds: float = 300


@dataclass(frozen=True)
class Page:
    """One response, as bronze keeps it."""

    body: bytes = field(repr=False)
    request: str
    """What was asked, with credentials redacted."""
    fetched_at: datetime
    format: str = ""
    """Tells the feed which reader to use: `gml`, `geojson`, `esri`, or a name of the feed's own."""
    crs: str | None = None
    """The coordinate system that was asked for."""
    blanked: bool = False
    """The server echoed a credential, and it was blanked in `body`."""


class Pages(Protocol):
    """Where a download puts its pages. `add` and `get` are safe from many threads."""

    def begin(self, signature: str) -> Sequence[str]:
        """Start, or resume a recent unfinished download of the same signature. Gives the pages it has.

        The signature holds whatever must be unchanged for old pages to count, such as the server's total.
        """

    def add(self, name: str, page: Page) -> None:
        """Keep a checked page. A name is made of letters, digits, `-` and `_`, and is used once."""

    def get(self, name: str) -> Page: ...

    def abandon(self) -> None:
        """These pages cannot make a whole, so never resume them. `begin` then starts afresh."""


@dataclass(frozen=True)
class Proof:
    """The pages that together hold every row once, and how that is known."""

    pages: tuple[str, ...]
    rows: int
    how: str


class Download(Protocol):
    """One thing to fetch that can be proven whole, such as a layer. A frozen dataclass."""

    @property
    def url(self) -> str: ...

    def count(self, session: "Session") -> int | None:
        """The server's total, if it gives one that can be trusted."""

    def fetch(self, session: "Session", pages: Pages, tell: "Tell") -> Proof: ...


class Tell(Protocol):
    def __call__(self, done: int, total: int | None) -> None:
        """Hears how many rows have arrived."""


@dataclass(frozen=True)
class Records:
    """Rows as they were on the wire.

    Every attribute is a string column under its wire name, null where absent. Three names are reserved:
    `_id` (the feature id), `_geometry` (two-dimensional WKB, x being easting or longitude) and `_problem`
    (why the row cannot be used; it quotes no attribute value).
    """

    rows: "pa.Table"
    crs: str | None = None
    layer: str | None = None
    """The name that the file or response gives the layer."""


@dataclass(frozen=True)
class Wanted:
    """What a run asks of a feed."""

    years: tuple[int, ...]
    lake: "Connection"
    """The lake's current tables, for a feed that depends on what other sources hold."""


class Feed(Protocol):
    """How a source is fetched and read."""

    @property
    def urls(self) -> tuple[str, ...]: ...

    @property
    def layers(self) -> tuple[str, ...]:
        """The partitions that make the source whole, if they are a fixed set."""

    def downloads(self, session: "Session", wanted: Wanted) -> Mapping[str, Download]:
        """What to fetch, by the partition that it fills. An unpartitioned source has the one key `""`."""

    def read(self, table: str, page: Page) -> Iterable[Records]: ...

    def read_file(self, table: str, path: Path) -> Iterable[Records]: ...

    def partition_named(self, layer: str, attributes: Sequence[str]) -> str | None:
        """The partition that an imported layer belongs to, going by its name and its attributes."""
