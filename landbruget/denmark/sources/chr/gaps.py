"""Retries failed requests, and records those that still fail as gaps.

One herd that always fails must not block the whole register, but an outage of herds or sites must fail the run.
The services for movements and antibiotics may fail altogether, since the register is of use without them.
"""

import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence

from landbruget.clients.crawl import MAX_FAILURES_IN_A_ROW, Crawl
from landbruget.clients.replies import CredentialError
from landbruget.denmark import fvst
from landbruget.denmark.sources.chr.asks import FAILED_ONCE, GAP, HERD_LIST, Ask
from landbruget.runtime.errors import FetchError, RefusedError
from landbruget.schema.feeds import NOT_COVERED, Page
from landbruget.schema.names import listed

GAP_SHARE = 0.005
GAPS_ALWAYS_ALLOWED = 3
NOT_ASKED = "Not asked"

Answer = Callable[[Ask], list[Page]]


class _TooManyError(Exception):
    """Too many requests failed. Unlike a FetchError, it ends the crawl at once."""


def answers(
    crawl: Crawl, url: str, asks: Sequence[Ask], answer: Answer, pack: int, *, optional: bool = False
) -> Iterator[Page]:
    """Yield the response to each request, and retry failures once at the end.

    A few that fail again are recorded as gaps. More than a few fail the run, unless the service is `optional`.
    """
    allowed = None if optional else max(GAPS_ALWAYS_ALLOWED, int(len(asks) * GAP_SHARE))
    missed = set()
    for page in _round(crawl, url, asks, answer, pack, allowed, FAILED_ONCE):
        if page.format == FAILED_ONCE:
            missed.add(str(Ask.of_gap(page)[0]))
        else:
            yield page
    again = [ask for ask in asks if str(ask) in missed]
    yield from _round(crawl, url, again, answer, pack if optional else len(again), allowed, GAP)


def herd_lists(crawl: Crawl, url: str, asks: Sequence[Ask], answer: Answer) -> tuple[list[Page], list[str]]:
    """Return the pages of the lists that answered, and a note if a few did not. More than a few fail the run."""
    pages = list(answers(crawl, url, asks, answer, 20))
    missed = listed([str(Ask.of_gap(page)[0]) for page in pages if page.format == GAP], GAPS_ALWAYS_ALLOWED)
    notes = [f"{missed}: {NOT_COVERED}, so that species' totals are unknown; see silver.chr_gaps"] * bool(missed)
    return [page for page in pages if page.format != GAP], notes


def gather(crawl: Crawl, url: str, asks: Sequence[Ask], answer: Answer, pack: int) -> None:
    """Fetch and store every response without returning them."""
    deque(answers(crawl, url, asks, answer, pack), maxlen=0)


def gather_optional(crawl: Crawl, url: str, asks: Sequence[Ask], answer: Answer, pack: int, row: str) -> list[str]:
    """Fetch from a service that may fail altogether, and return notes on what it said.

    An answer without rows is believed only if another holds some. `row` is the name of a row's element.
    """
    filled, subject = re.compile(rf"<(\w+:)?{row}>\s*<[^/]".encode()), asks[0].subject if asks else ""
    has_rows, gaps, messages = False, list[str](), list[str | None]()
    for page in answers(crawl, url, asks, answer, pack, optional=True):
        if page.format == GAP:
            gaps.append(Ask.of_gap(page)[1])
        else:
            has_rows = has_rows or bool(filled.search(page.body))
            messages.append(fvst.message(page))
    said = fvst.tally(messages)
    if messages and not has_rows:
        reason = f"No answer of the service held a row, so none is believed. It said: {said or 'nothing'}."
        crawl.leave_out(subject)
        crawl.each(f"{subject}-empty", url, asks, lambda ask: [ask.gap(reason, GAP)], pack)
        return [f"{subject}: {NOT_COVERED} in this run. {reason}"]
    notes = [f"{subject}: in place of rows, the service said {said}"] * bool(said)
    if gaps:
        notes.insert(0, f"{subject}: {len(gaps):,} of {len(asks):,} requests are {NOT_COVERED}; see silver.chr_gaps")
    return notes


def _or_gap(answer: Answer, failure: str) -> Answer:
    """Return `answer` with a gap for each failure. A service that is down is no longer asked."""
    outage, has_answered = list[FetchError](), False

    def attempt(ask: Ask) -> list[Page]:
        nonlocal has_answered
        if latest := outage[MAX_FAILURES_IN_A_ROW - 1 :]:
            return [ask.gap(f"{NOT_ASKED}, after {MAX_FAILURES_IN_A_ROW} failures in a row. {latest[0]}", failure)]
        try:
            pages = answer(ask)
        except FetchError as error:
            if error.retryable or not (has_answered or isinstance(error, fvst.NoExplanationError)):
                outage.append(error)
            return [ask.gap(str(error), failure)]
        has_answered = True
        outage.clear()
        return pages

    return attempt


def _round(
    crawl: Crawl, url: str, asks: Sequence[Ask], answer: Answer, pack: int, allowed: int | None, failure: str
) -> Iterator[Page]:
    if not asks:
        return iter(())
    subject = asks[0].subject if asks[0].usage is None else HERD_LIST
    stage = subject + "-again" * (failure == GAP)
    if allowed is None:
        return crawl.each(stage, url, asks, _or_gap(answer, failure), pack)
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
            # The words for a herd that has gone are unknown, so a refusal of an unlisted one is no sign of trouble.
            if ask.listed or error.retryable:
                failed[ask] = error
            if len(failed) > limit:
                raise _TooManyError from None
            return [ask.gap(str(error), failure)]
        limit = allowed
        return pages

    try:
        return crawl.each(stage, url, asks, attempt, pack)
    except _TooManyError:
        errors = list(failed.values())
        kind = FetchError if any(error.retryable for error in errors) else RefusedError
        raise kind(
            f"{subject}: {len(errors):,} requests failed, so the crawl stopped: "
            f"{', '.join(sorted(map(str, failed)))}. The first: {errors[0]}"
        ) from None
