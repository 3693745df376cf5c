"""A resumable download of many requests: one for each item of a list, or each following from the last."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import count, takewhile
from typing import TypeVar

from landbruget.clients.replies import ConnectError, CredentialError
from landbruget.runtime.errors import FetchError, RefusedError
from landbruget.runtime.hashing import short_hash
from landbruget.schema.feeds import Page, Pages, ProgressCallback, Proof, Session

T = TypeVar("T")

# So many failures with no success between them mean that the server is down, not that some items are bad.
MAX_FAILURES_IN_A_ROW = 20
MAX_CHAIN = 100_000
PROGRESS_SECONDS = 0.2
"""Between messages within a pack. Each may have to cross to another process."""


def tolerated_failures(total: int) -> int:
    """Return how many of so many items may fail for good: 1%, from 3 to 200, and always under half."""
    return min(max(3, total // 100), 200, max(total - 1, 0) // 2)


class Crawl:
    """Runs a download in stages. Each call is a stage, and yields its pages lazily for the next to build on."""

    def __init__(self, session: Session, pages: Pages, on_progress: ProgressCallback, signature: str = "") -> None:
        self._session, self._pages, self._on_progress = session, pages, on_progress
        self._held = set(pages.begin(signature))
        self._names: list[str] = []

    def each(
        self,
        stage: str,
        url: str,
        items: Sequence[T],
        fetch: Callable[[T], Iterable[Page]],
        pack: int = 100,
        lapses: tuple[int, Callable[[T], Page]] | None = None,
        workers: int | None = None,
    ) -> Iterator[Page]:
        """Fetch every item in parallel, and store the pages in packs.

        It uses `workers` threads, or as many as the host of `url` allows. The error names every item that failed.

        `lapses` says how many items may fail, and gives the page that stands for one that fails again at the end.
        """
        groups = [items[start : start + pack] for start in range(0, len(items), pack)]
        packs = {f"{stage}-{n:06}-{short_hash(repr(g), 8)}": g for n, g in enumerate(groups)}
        missing = {name: group for name, group in packs.items() if name not in self._held}
        done = len(items) - sum(map(len, missing.values()))
        failed: list[tuple[T, FetchError]] = []
        in_a_row, allowed = 0, lapses[0] if lapses else 0
        workers = workers or self._session.host(url).concurrency
        pool, tell_at = ThreadPoolExecutor(workers), 0.0
        try:
            for name, futures in _ahead(pool, missing, lambda item: list(fetch(item)), 4 * workers):
                received, failures = [], len(failed)
                for item, future in zip(missing[name], futures, strict=True):
                    try:
                        received += future.result()
                        in_a_row, done = 0, done + 1
                    except CredentialError:
                        raise
                    except FetchError as error:
                        # A server that has not been reached at all is not worth twenty rounds of attempts.
                        if isinstance(error, ConnectError) and not done and not lapses:
                            raise
                        failed.append((item, error))
                        if (in_a_row := in_a_row + 1) >= MAX_FAILURES_IN_A_ROW and len(failed) > allowed:
                            raise _failure(stage, failed, " in a row, so the rest were not tried") from None
                    if future is futures[-1] or time.monotonic() > tell_at:
                        self._on_progress(done, len(items))
                        tell_at = time.monotonic() + PROGRESS_SECONDS
                if len(failed) == failures:
                    self._pages.add(name, *received)
                    self._held.add(name)
        finally:
            pool.shutdown(cancel_futures=True)
        if lapses and 0 < len(failed) <= allowed:
            return self.each(stage, url, items, _excusing([item for item, _ in failed], fetch, lapses[1]), pack)
        if failed:
            raise _failure(stage, failed, f" of {len(items):,}")
        return self._kept(list(packs))

    def chain(self, stage: str, fetch: Callable[[Page | None], Page | None], pack: int = 1) -> Iterator[Page]:
        """Fetch pages one after another.

        `fetch` gets the page before, or None at the start, and gives None when that page was the last.
        """
        names = list(takewhile(self._held.__contains__, (f"{stage}-{number:06}" for number in count())))
        last = self._pages.pack(names[-1])[-1] if names else None
        waiting: list[Page] = []

        def keep() -> None:
            if waiting:
                received, waiting[:] = waiting[:], []
                names.append(f"{stage}-{len(names):06}")
                self._pages.add(names[-1], *received)

        try:
            while (page := fetch(last)) is not None:
                done = len(names) * pack + len(waiting)
                if done >= MAX_CHAIN or (last and page.body == last.body):
                    self._pages.abandon()
                    raise RefusedError(f"The pages of {stage} never end: the server seems to ignore the position.")
                waiting.append(last := page)
                if len(waiting) == pack:
                    keep()
                self._on_progress(done + 1, None)
        finally:
            keep()
        return self._kept(names)

    def leave_out(self, stage: str) -> None:
        """Take the pages of a stage out of the proof. Bronze keeps them, but they are not read."""
        for name in [name for name in self._names if name.startswith(f"{stage}-")]:
            self._names.remove(name)

    def proof(self, how: str, rows: int | None = None, notes: Iterable[str] = ()) -> Proof:
        """Return the proof that names every page stored so far."""
        return Proof(tuple(self._names), rows, how, notes=tuple(notes))

    def _kept(self, names: list[str]) -> Iterator[Page]:
        self._names += names
        return (page for name in names for page in self._pages.pack(name))


def _excusing(
    bad: Sequence[T], fetch: Callable[[T], Iterable[Page]], stand_in: Callable[[T], Page]
) -> Callable[[T], list[Page]]:
    def again(item: T) -> list[Page]:
        try:
            return list(fetch(item))
        except FetchError:
            if item not in bad:
                raise
            return [stand_in(item)]

    return again


def _ahead(
    pool: ThreadPoolExecutor, packs: dict[str, Sequence[T]], work: Callable[[T], list[Page]], spare: int
) -> Iterator[tuple[str, list[Future[list[Page]]]]]:
    """Yield each pack's futures, with `spare` more items under way so that no worker idles between packs."""
    started: deque[tuple[str, list[Future[list[Page]]]]] = deque()
    for name, items in packs.items():
        started.append((name, [pool.submit(work, item) for item in items]))
        while sum(len(futures) for _, futures in started) - len(started[0][1]) >= spare:
            yield started.popleft()
    yield from started


def _failure(stage: str, failed: Sequence[tuple[object, FetchError]], extent: str) -> FetchError:
    kind = FetchError if any(error.retryable for _, error in failed) else RefusedError
    items = ", ".join(str(item) for item, _ in failed)
    return kind(f"{stage}: {len(failed):,} failed{extent}: {items}. The first: {failed[0][1]}")
