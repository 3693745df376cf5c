"""Asking a source about each charity: each has its own time-to-live, and fails alone."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import ClassVar, NamedTuple

from landbruget.charities.circuit_breaker import CircuitBreaker
from landbruget.charities.tables import FAILED, FOUND, NOTHING, Row, clearing, merged
from landbruget.clients.crawl import MAX_FAILURES_IN_A_ROW, Crawl
from landbruget.clients.replies import CredentialError, noted, notes
from landbruget.runtime.errors import FetchError, LandbrugetError, ReadError, RefusedError
from landbruget.runtime.text import counted
from landbruget.schema.columns import Code, Integer, Timestamp
from landbruget.schema.feeds import (
    Download,
    Feed,
    FetchContext,
    FetchPart,
    NothingToFetch,
    Page,
    Pages,
    ProgressCallback,
    Proof,
    Records,
    Session,
)
from landbruget.schema.tables import Table

EVALUATIONS = "silver.evaluations"
ANSWER = "answer"
"""The format of the page that says how asking went."""
WAITS = tuple(timedelta(hours=hours) for hours in (0, 1, 4, 24))
"""Before asking again, after so many failures in a row."""
NOTHING_DAYS = 14


class Ask(NamedTuple):
    """One request about a charity."""

    ein: str
    about: str
    failures: int
    last_asked: datetime | None
    """It sets this request apart from the one before, whose pages would otherwise be resumed."""


class NothingThereError(LandbrugetError):
    """The source has answered, and has nothing that may be read about the charity."""


def answers(source: str) -> Table:
    """Declare the table that says how a source's last request about each charity went."""
    return merged(
        f"{source}_answers",
        "How the last request about each charity went.",
        Code("about", doc="What was asked for: the EIN, a filing's id or a website."),
        Code("outcome", doc="`found`, `nothing` or `failed`. After a failure the earlier rows stand."),
        Code("detail", doc="Why it failed, or what came."),
        Integer("failures", doc="In a row."),
        Timestamp("asked_at", doc="When."),
    )


@dataclass(frozen=True)
class PerCharity(Feed):
    """A feed that asks about one charity at a time."""

    url: str
    only: frozenset[str] | None = field(default=None, repr=False)
    """The charities of this run, if not all that are known."""
    workers: int = field(default=10, repr=False)
    force: bool = False

    tables: ClassVar[tuple[Table, ...]]
    """The last is that of the answers."""
    ttl_days: ClassVar[int]
    subjects: ClassVar[str] = f"SELECT ein, ein AS about FROM {EVALUATIONS}"
    pack: ClassVar[int] = 10
    fuse: ClassVar[int | None] = MAX_FAILURES_IN_A_ROW

    @abstractmethod
    def ask(self, session: Session, ask: Ask, secrets: Mapping[str, str]) -> Sequence[Page]:
        """Fetch the pages about one charity, or raise `NothingThereError`."""

    @abstractmethod
    def rows(self, table: Table, page: Page, ein: str) -> Iterable[Row]:
        """Return a page's rows of one table."""

    @property
    def is_outdated(self) -> str:
        """Return SQL that is true of an `ein` whose answer is due however young it is."""
        return "false"

    def parts(self, session: Session, context: FetchContext) -> Sequence[FetchPart]:
        """Return one download, of the charities that are due."""
        last = context.lake.execute(f"""
            SELECT ein, asked.about, outcome, coalesce(failures, 0), asked_at, {self.is_outdated}
            FROM ({self.subjects}) asked LEFT JOIN {self.tables[-1].name} USING (ein, about)
            WHERE asked.about IS NOT NULL ORDER BY ein""").fetchall()
        mine = [row for row in last if self.only is None or row[0] in self.only]
        due = [
            Ask(ein, about, failures, at)
            for ein, about, outcome, failures, at, is_outdated in mine
            if self.force or (is_outdated and outcome == FOUND) or self._is_due(outcome, failures, at)
        ]
        if not due:
            raise NothingToFetch("no answer is due" if mine else "nothing to ask for")
        return [FetchPart("", Requests(self, tuple(due), context.secrets), due=True)]

    def _is_due(self, outcome: str | None, failures: int, asked_at: datetime | None) -> bool:
        if asked_at is None:
            return True
        age = datetime.now(UTC) - asked_at.replace(tzinfo=UTC)
        if outcome == FAILED:
            return age >= WAITS[min(failures, len(WAITS)) - 1]
        return age.days > (self.ttl_days if outcome == FOUND else NOTHING_DAYS)

    def read(self, table: str, page: Page) -> Iterable[Records]:
        """Return a page's records. A new answer clears the charity's earlier rows, unless it is a failure."""
        from landbruget.readers.rows import records

        declared, said = next(each for each in self.tables if each.name == table), notes(page)
        if declared is self.tables[-1]:
            return [records([{**said, "asked_at": page.fetched_at.isoformat()}])] if page.format == ANSWER else []
        if page.format == ANSWER:
            return [] if said["outcome"] == FAILED else [records(clearing(declared, said["ein"]))]
        return [records(self.rows(declared, page, said["ein"]))]

    def checked(self, page: Page, ein: str) -> list[Page]:
        """Parse a reply at once, so that a bad one fails its own charity, and not all when it is cleaned."""
        try:
            for table in self.tables[:-1]:
                list(self.rows(table, page, ein))
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            raise RefusedError(
                f"The reply has another shape than expected ({error!r:.100}). Check the address."
            ) from None
        return [page]


def address(page: Page) -> str:
    """Return the address that a page came from, without our notes."""
    return page.request.partition("#")[0]


@dataclass(frozen=True)
class Requests(Download):
    """The download of all requests that are due."""

    feed: PerCharity
    asks: tuple[Ask, ...]
    secrets: Mapping[str, str] = field(repr=False)

    @property
    def url(self) -> str:
        """Return the feed's address."""
        return self.feed.url

    def sample(self, session: Session) -> Sequence[Page]:
        """Ask about the first charity."""
        return self._answer(session, self.asks[0], CircuitBreaker(None))

    def fetch(self, session: Session, pages: Pages, on_progress: ProgressCallback) -> Proof:
        """Ask about every charity, and store each answer or failure."""
        crawl, fuse, feed = Crawl(session, pages, on_progress), CircuitBreaker(self.feed.fuse), self.feed
        crawl.each("asks", self.url, self.asks, lambda a: self._answer(session, a, fuse), feed.pack, None, feed.workers)
        return crawl.proof(f"each of {len(self.asks):,} charities was asked about")

    def _answer(self, session: Session, ask: Ask, fuse: CircuitBreaker) -> list[Page]:
        pages: Sequence[Page] = ()
        try:
            pages = fuse.call(lambda: self.feed.ask(session, ask, self.secrets))
            outcome, detail = FOUND, counted(len(pages), "response")
        except NothingThereError as reason:
            outcome, detail = NOTHING, str(reason)
        except (FetchError, ReadError) as error:
            if self.secrets and isinstance(error, CredentialError):
                raise
            outcome, detail = FAILED, str(error)
        failures = str(ask.failures + 1 if outcome == FAILED else 0)
        answer = Page(b"", "", datetime.now(UTC), ANSWER)
        return [
            noted(answer, ein=ask.ein, about=ask.about, outcome=outcome, detail=detail, failures=failures),
            *(noted(replace(page, request=address(page)), ein=ask.ein) for page in pages),
        ]
