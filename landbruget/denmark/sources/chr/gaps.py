"""Retries failed requests, and records the few that still fail as gaps.

One herd that always fails must not block the whole register, but an outage must fail the run.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence

from landbruget.clients.crawl import MAX_FAILURES_IN_A_ROW, Crawl
from landbruget.clients.replies import CredentialError
from landbruget.denmark.sources.chr.asks import FAILED_ONCE, GAP, Ask
from landbruget.runtime.errors import FetchError, RefusedError
from landbruget.schema.feeds import Page

GAP_SHARE = 0.005
GAPS_ALWAYS_ALLOWED = 3

Answer = Callable[[Ask], list[Page]]


class _TooManyError(Exception):
    """Too many requests failed. Unlike a FetchError, it ends the crawl at once."""


def answers(crawl: Crawl, url: str, asks: Sequence[Ask], answer: Answer, pack: int) -> Iterator[Page]:
    """Yield the response to each request, and retry failures once at the end.

    A few that fail again are recorded as gaps. More than a few fail the run.
    """
    allowed = max(GAPS_ALWAYS_ALLOWED, int(len(asks) * GAP_SHARE))
    missed = set()
    for page in _round(crawl, url, asks, answer, pack, allowed, FAILED_ONCE):
        if page.format == FAILED_ONCE:
            missed.add(str(Ask.of_gap(page)[0]))
        else:
            yield page
    again = [ask for ask in asks if str(ask) in missed]
    yield from _round(crawl, url, again, answer, len(again), allowed, GAP)


def gather(crawl: Crawl, url: str, asks: Sequence[Ask], answer: Answer, pack: int) -> None:
    """Fetch and store every response without returning them."""
    deque(answers(crawl, url, asks, answer, pack), maxlen=0)


def _round(
    crawl: Crawl, url: str, asks: Sequence[Ask], answer: Answer, pack: int, allowed: int, failure: str
) -> Iterator[Page]:
    if not asks:
        return iter(())
    failed: dict[Ask, FetchError] = {}

    # A service that has answered nothing yet is given up on sooner.
    limit = allowed if failure == GAP else min(allowed, MAX_FAILURES_IN_A_ROW)

    def attempt(ask: Ask) -> list[Page]:
        nonlocal limit
        try:
            pages = answer(ask)
        except CredentialError:
            raise
        except FetchError as error:
            failed[ask] = error
            if len(failed) > limit:
                raise _TooManyError from None
            return [ask.gap(str(error), failure)]
        limit = allowed
        return pages

    subject = asks[0].subject
    try:
        return crawl.each(subject + "-again" * (failure == GAP), url, asks, attempt, pack)
    except _TooManyError:
        errors = list(failed.values())
        kind = FetchError if any(error.retryable for error in errors) else RefusedError
        raise kind(
            f"{subject}: {len(errors):,} requests failed, so the crawl stopped: "
            f"{', '.join(sorted(map(str, failed)))}. The first: {errors[0]}"
        ) from None
