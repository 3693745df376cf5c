"""What passes between a source's feed, the clients, the readers and bronze."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypedDict, Unpack

from landbruget.runtime.errors import LandbrugetError
from landbruget.schema.areas import Area

if TYPE_CHECKING:
    import pyarrow as pa

    from landbruget.runtime.duck import Connection

MADE_UP_ID = ".fid-"
"""Part of the feature ids that GeoServer invents for a table without a primary key."""
PIECE = "piece-{:05}"
"""The names of the pages of a download that is one file in pieces. It is read like an imported file."""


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


@dataclass(frozen=True)
class Reply(Page):
    """A page, with the parts of the response that bronze does not keep."""

    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)


Check = Callable[[Reply], object]
"""Raises FetchError to have the request sent again, or RefusedError to give up."""
Params = Mapping[str, str | int | None]
"""A key replaces its namesake in the URL, in any case. None removes it."""


@dataclass(frozen=True)
class UntrustedHost:
    """A server that somebody else named, such as a website in a filing. It must be on a public address."""

    limits: Host
    """Unless the operator has set some for the host."""
    allow_loopback: bool = False


class Options(TypedDict, total=False):
    """The keywords that a session's requests take."""

    headers: Mapping[str, str]
    check: Check
    """Inspects an accepted reply inside the retry."""
    explain: Check
    """Sees a reply with an error status first, and may raise a more exact error."""
    accept: Collection[int]
    """Statuses besides 2xx that are normal answers, such as 404."""
    max_bytes: int
    within: str
    """The domain that a redirect may not leave, for an address that a server gave."""
    divisible: bool
    """The caller can ask for less, so a BrokenError is handed over after few attempts."""
    untrusted: UntrustedHost
    redirects: bool
    """If false, a redirect is the reply, so its status must be in `accept`."""
    receive: Callable[[Mapping[str, str], Iterator[bytes]], None]
    """Takes a successful reply's headers and body as it arrives, with no limit on size or time. The reply is empty."""


class Session(Protocol):
    """Sends a source's HTTP requests, with rate limits and retries. `clients.http.HttpSession` implements it."""

    def host(self, url: str) -> Host:
        """Return the limits of the URL's server."""

    def conceal(self, name: str, value: str) -> None:
        """Blank a credential that travels in request bodies, wherever a server echoes it."""

    def get(self, url: str, params: Params | None = None, **options: Unpack[Options]) -> Reply:
        """Send a GET request. Raises FetchError once the retries are used up."""

    def post(
        self,
        url: str,
        params: Params | None = None,
        *,
        json: Any = None,
        form: Mapping[str, object] | None = None,
        content: bytes | Callable[[], bytes] | None = None,
        **options: Unpack[Options],
    ) -> Reply:
        """Send a POST request. It is retried like `get`, so it must only read. The body is not recorded in the page.

        A function as `content` is called just before each attempt, for a body that expires.
        """


class Pages(Protocol):
    """Where a download puts its pages. `add` and `get` are safe from many threads."""

    def begin(self, signature: str) -> Sequence[str]:
        """Start, or resume a recent unfinished download of the same signature. Gives the pages it has.

        The signature holds whatever must be unchanged for old pages to count, such as the server's total.
        """

    def add(self, name: str, *pages: Page) -> None:
        """Keep a checked page, or a pack of small ones. A name has letters, digits, `-` and `_`, and is used once."""

    def get(self, name: str) -> Page:
        """The first page of that name."""

    def pack(self, name: str) -> Sequence[Page]: ...

    def abandon(self) -> None:
        """Give up these pages, so that they are never resumed. `begin` then starts afresh."""


@dataclass(frozen=True)
class Proof:
    """The pages that together hold every row once, and how that is known."""

    pages: tuple[str, ...]
    rows: int | None
    """If given, the reader must find just so many for the first table that the download fills."""
    how: str
    area: Area | None = None
    """Set if the pages hold every row of this area only."""
    notes: tuple[str, ...] = ()
    """What the run should report about the download, such as a count that differed."""


class ProgressCallback(Protocol):
    """A function that is told how far a download has come."""

    def __call__(self, done: int, total: int | None) -> None:
        """Report the number of rows that have arrived, and the total if it is known."""


class Download(ABC):
    """One thing to fetch that can be proven complete, such as a layer. Subclasses are frozen dataclasses."""

    def count(self, session: Session) -> int | None:
        """Return the server's total of rows, or None if it gives none that can be trusted."""
        return None

    @abstractmethod
    def sample(self, session: Session) -> Sequence[Page]:
        """Fetch a few rows, in as small a request as the service allows, for `doctor` to read with the feed."""

    @abstractmethod
    def fetch(self, session: Session, pages: Pages, on_progress: ProgressCallback) -> Proof:
        """Fetch every row into `pages`, and say how it is known that none is missing."""


@dataclass(frozen=True)
class Paging:
    """What a saved response says about the whole result that it belongs to."""

    rows: int
    """The features that it holds, in all its layers."""
    total: int | None = None
    has_next: bool = False
    has_previous: bool = False
    ids: frozenset[str] = frozenset()
    """For a search: the ids of its hits, each of which may give any number of rows."""

    @property
    def is_part(self) -> bool:
        return self.has_next or self.has_previous if self.total is None else self.rows < self.total

    def __str__(self) -> str:
        noun = "hits" if self.ids else "features"
        if self.total is None:
            return f"says that it is one page of several, with {self.rows:,} {noun}"
        return f"says that it holds {self.rows:,} of {self.total:,} {noun}"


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
    typed: bool = False
    """The attributes have their columns' types already, which spares a large source the way through text."""
    member: str = ""
    """The member of an archive that holds the rows."""
    paging: Paging | None = None
    """For a file in a format that servers page."""
    unread: tuple[str, ...] = ()
    """The members and layers of the same file that give no rows."""
    doubt: str = ""
    """Why the rows of the same file could be read otherwise. It is then refused, unless it is published already."""


NOT_COVERED = "not covered"
"""A download's note that holds these words tells of missing data, so a summary never shortens it."""
NOT_ASKED_FOR = "a row that was not asked for"
"""The `_problem` of a row that a server sent although the request excluded it. Nothing is lost with it."""
UNANSWERED = "no answer for "
"""Starts the `_problem` of a row that stands for a request that failed. The rest names it in the run's account."""


@dataclass(frozen=True)
class FetchContext:
    """What a run asks of a feed."""

    years: tuple[int, ...]
    lake: "Connection"
    """Its own silver tables and those of the sources that it needs. Absent ones are empty."""
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The source's credential. It is empty if the run names another server."""
    first_day: date | None = None
    last_day: date | None = None
    """The range of a backfill, both ends included, for a feed that is fetched by date."""
    began: datetime = field(default_factory=lambda: datetime.now(UTC))
    """When the fetch first began. It is the same after a resume, so a register can be read as of one instant."""
    years_optional: bool = False
    """The years were asked of every source, so one that lacks them is skipped."""
    inbox: Path | None = None
    """The folder in which the operator may leave files for the source."""
    unread: Sequence[Path] = ()
    """The files there that silver has not been built from, oldest first."""
    sampling: bool = False
    """Only samples will be asked for, so a feed that lacks its keys can do with an example."""


@dataclass(frozen=True)
class FetchPart:
    """A download, and where its rows go. Parts are fetched side by side, and resumed one by one."""

    name: str
    """For messages and settings."""
    download: Download
    partition: str = ""
    """The partition that it fills, unless the rows themselves say, or the table has none."""
    tables: tuple[str, ...] = ()
    """The tables that it fills, if not all of the source's."""
    due: bool = False
    """The feed has seen that the lake lacks something, so the part does not wait for its time-to-live."""
    adds: bool = False
    """It holds only keys that the lake lacks, so it is merged into a partition that a whole fetch replaces."""
    version: str = ""
    """Names content that never changes, as its proof does. It is fetched unless the lake holds just that version."""


class NothingToFetch(LandbrugetError):
    """A feed lacks an input, so its source is skipped. The message is the reason."""


class Feed(ABC):
    """How a source is fetched and read. A frozen dataclass, whose `url`, `layer` and `page_size` are settings."""

    @property
    def urls(self) -> tuple[str, ...]:
        """The addresses that it fetches from: by default its `url`, if any. A credential belongs to the first."""
        return (self.url,) if hasattr(self, "url") else ()

    @property
    def layers(self) -> tuple[str, ...]:
        """The partitions that make the source whole, if they are a fixed set."""
        return ()

    @property
    def optional_layers(self) -> tuple[str, ...]:
        """Those of `layers` that the source is complete without."""
        return ()

    @property
    def is_read_early(self) -> bool:
        """True if its pages are parsed during the fetch. That suits those that are slow to read, and then no larger."""
        return False

    @property
    def has_independent_parts(self) -> bool:
        """True if the other parts are published when some cannot be fetched."""
        return bool(self.layers)

    @property
    def earliest_day(self) -> date | None:
        """How far back a backfill can reach, if the feed is fetched by date."""
        return None

    @property
    def suffixes(self) -> Collection[str]:
        """The suffixes of the files that can be imported."""
        return ()

    @property
    def has_inbox(self) -> bool:
        """True if it is fetched from the files that the operator leaves in its folder of the inbox."""
        return False

    @abstractmethod
    def parts(self, session: Session, context: FetchContext) -> Sequence[FetchPart]: ...

    @abstractmethod
    def read(self, table: str, page: Page) -> Iterable[Records]: ...

    def read_file(self, table: str, path: Path) -> Iterable[Records]:
        """Read a table's rows from an imported file. There are none if it holds another of the source's tables."""
        return ()

    def partition_of(self, names: Sequence[str], attributes: Sequence[str]) -> str | None:
        """The partition of an imported layer. `names` are its own, then those of the member and file that hold it."""
        return next(filter(None, (self.partition_named(name, attributes) for name in names)), None)

    def partition_named(self, layer: str, attributes: Sequence[str]) -> str | None:
        """The partition that an imported layer belongs to, going by its name and its attributes."""
        return None
