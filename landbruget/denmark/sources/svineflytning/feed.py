"""Pig movements, asked for by the days on which they were last changed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from landbruget.clients.crawl import Crawl
from landbruget.denmark import fvst
from landbruget.denmark.sources.svineflytning.tables import DELETIONS, WINDOWS
from landbruget.runtime.errors import FetchError, RefusedError
from landbruget.runtime.text import counted
from landbruget.schema.feeds import (
    NOT_COVERED,
    Download,
    Feed,
    FetchContext,
    FetchPart,
    Page,
    Pages,
    ProgressCallback,
    Proof,
    Records,
    Session,
)

if TYPE_CHECKING:
    from landbruget.denmark.fvst.client import Answer, Client

EARLIEST = date(2012, 6, 1)
WINDOW_DAYS = 3
FIRST_LOAD = timedelta(days=365)
PASSES = 3
FINAL, OPEN, FURTHER = "ended window", "open window", "further page"
SILENT = "window with only a message"
"""No three days pass without a pig being moved, so such a window is not covered, and the next run asks again."""

Keys = list[str | None]
"""The origins and ids of a page's movements, in order. Each movement starts with a None."""


def windows(first: date, last: date) -> list[date]:
    """The first days of the windows that cover a range. They lie on one grid, so any two can be ordered."""
    low, high = ((day - EARLIEST).days // WINDOW_DAYS for day in (first, last))
    return [EARLIEST + timedelta(days=WINDOW_DAYS * number) for number in range(low, high + 1)]


@dataclass(frozen=True)
class Changes(Download):
    url: str
    first_days: tuple[date, ...]
    today: date
    secrets: Mapping[str, str] = field(repr=False)

    def sample(self, session: Session) -> Sequence[Page]:
        answer = self._ask(self._client(session), self.today - timedelta(days=1))
        if answer.response is None:
            raise RefusedError(
                f'Expected movements, but the service said "{fvst.message(answer.page)}". Check the access.'
            )
        return [answer.page]

    def fetch(self, session: Session, pages: Pages, on_progress: ProgressCallback) -> Proof:
        client, crawl = self._client(session), Crawl(session, pages, on_progress)
        # A window is 10 MB of XML, and ten times that while it is parsed.
        read = crawl.each("windows", self.url, self.first_days, partial(self._window, client), pack=2, workers=2)
        messages = [fvst.message(page) for page in read if page.format == SILENT]
        said, answered = fvst.tally(messages), len(self.first_days) - len(messages)
        if not answered:
            pages.abandon()
            raise RefusedError(f"Expected movements, but the service said only {said}. Check the account's access.")
        notes = [f"{counted(len(messages), 'window')} {NOT_COVERED}, since the service said {said}"] * bool(messages)
        return crawl.proof("each window was paged to its end, and its pages stayed the same", answered, notes)

    def _client(self, session: Session) -> "Client":
        from landbruget.denmark.fvst.client import Client

        return Client(session, self.secrets)

    def _window(self, client: "Client", first: date) -> list[Page]:
        """Pages go by position, so a record that is corrected meanwhile leaves, and another is skipped.

        The service ends a page when its time is up, so a second reading may have other page breaks.
        """
        for _ in range(PASSES):
            read = list(self._pages(client, first))
            earlier = [key for _, keys in read[:-1] for key in keys]
            again = (key for _, keys in self._pages(client, first) for key in keys)
            if list(islice(again, len(earlier))) == earlier:
                return [page for page, _ in read]
        raise FetchError(f"The window kept changing while it was read, {PASSES} times. Run again later.")

    def _pages(self, client: "Client", first: date) -> Iterator[tuple[Page, Keys]]:
        from landbruget.denmark.fvst.client import has_more

        start = 1
        while True:
            answer = self._ask(client, first, start)
            if answer.response is None:
                yield replace(answer.page, format=SILENT), []
                return
            keys = _keys(answer)
            moves = keys.count(None)
            more = has_more(answer.response, "FlereFlytninger", moves)
            if (more or start > 1) and answer.response.get("FraFlytningNr") != str(start):
                raise RefusedError(f"Expected a page that starts at movement {start:,}, but got another.")
            yield answer.page, keys
            if not more:
                return
            start += moves

    def _ask(self, client: "Client", first: date, start: int = 1) -> "Answer":
        last = first + timedelta(days=WINDOW_DAYS - 1)
        fields: dict[str, object] = {"RegistreringsDatoFra": first, "RegistreringsDatoTil": min(last, self.today)}
        format = FINAL if last < self.today else OPEN
        if start > 1:
            fields["FraFlytningNr"], format = start, FURTHER
        nothing = fvst.ANY_MESSAGE if start == 1 else None
        return client.call(self.url, "listAlleFlytningerIPerioden", format, fields, nothing=nothing)


def _keys(answer: "Answer") -> Keys:
    assert answer.response is not None
    found = answer.response.iter("{*}Svineflytning", "{*}Oprindelse", "{*}Id")
    return [None if each.tag.endswith("Svineflytning") else each.text or "" for each in found]


@dataclass(frozen=True)
class Movements(Feed):
    """The feed of the register of pig movements."""

    url: str = f"{fvst.SERVICES}/SvineflytningWS"

    earliest_day = EARLIEST

    def parts(self, session: Session, context: FetchContext) -> Sequence[FetchPart]:
        """A backfill's windows, or else every one that is missing since the earliest that the lake has."""
        today = max(fvst.danish_day(context.began), context.first_day or EARLIEST)
        if context.first_day:
            missing = windows(context.first_day, min(context.last_day or today, today))
        else:
            held = dict(context.lake.execute(f"SELECT first_day, is_final FROM {WINDOWS.name}").fetchall())
            missing = [day for day in windows(min([*held, today - FIRST_LOAD]), today) if not held.get(day)]
        due = bool(context.first_day) or (today - missing[0]).days >= WINDOW_DAYS + 7
        return [FetchPart("", Changes(self.url, tuple(missing), today, context.secrets), due=due)]

    def read(self, table: str, page: Page) -> Iterable[Records]:
        import pyarrow as pa

        from landbruget.readers.element_columns import elements, leaf_columns
        from landbruget.readers.rows import records
        from landbruget.readers.tree import Tree

        asked = fvst.asked(page)
        if table == WINDOWS.name:
            return [] if page.format in (FURTHER, SILENT) else [records([{**asked, "final": page.format == FINAL}])]
        tree = Tree(page.body, "XML")
        if table == DELETIONS.name:
            actions = elements(tree, "Handling")
            moves = tree.parent[actions][[text.strip().lower() == "slet" for text in tree.texts(actions).to_pylist()]]
        else:
            moves = elements(tree, "Svineflytning")
        window = pa.repeat(pa.scalar(asked.get("RegistreringsDatoFra"), pa.string()), len(moves))
        return [Records(pa.table({**leaf_columns(tree, moves), "RegistreringsDatoFra": window}))]
