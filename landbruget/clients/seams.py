"""Proves a sorted layer complete although it was edited during the download, by reading across each page boundary.

A row deleted behind the download moves a later one into a page that is already fetched. Each response is true to its
own instant, so a row can be lost only between two pages, and one response that reaches from one into the other has it.
"""

from collections.abc import Callable, Sequence, Set
from itertools import takewhile
from typing import NamedTuple

from landbruget.clients.ranges import MAX_SPLITS, Range
from landbruget.schema.feeds import Reply

REACHES = tuple(2 * 4**step for step in range(10))
"""How many rows to read on each side. All the edits before a seam have moved it."""


class Span(NamedTuple):
    """The rows of one response that reaches across a page boundary."""

    reply: Reply
    rows: int
    slipped: int
    """The rows that neither page has."""


def span(
    before: Set[int], after: Set[int], position: int, cap: int, read: Callable[[Range], tuple[Sequence[int], Reply]]
) -> Span | None:
    """Read across the boundary of two pages.

    `before` and `after` are the rows of two pages, which met at `position`. After the last page there are none.

    None, if the seam has moved too far to be found in a response of `cap` rows.
    """
    for reach in takewhile(lambda reach: 2 * reach <= cap, REACHES):
        start = max(position - reach, 0)
        rows, reply = read(Range(start, start + 2 * reach, splits=MAX_SPLITS))
        end = len(rows) if not after and len(rows) < 2 * reach else None
        last = max((place for place, row in enumerate(rows) if row in before), default=None)
        first = min((place for place, row in enumerate(rows) if row in after), default=end)
        if last is not None and first is not None:
            return Span(reply, len(rows), max(first - last - 1, 0))
    return None
