"""Decides which rows to ask for next, trusting neither the page size nor the total."""

import heapq
import sys
from typing import NamedTuple

OPEN = sys.maxsize
MAX_SPLITS = 4
PARTS_PER_SPLIT = 4


class Range(NamedTuple):
    """The positions of the rows to ask for in one request."""

    start: int
    stop: int
    limit: int = OPEN
    """The most rows to ask for at once here, since larger pages broke."""
    splits: int = 0

    @property
    def size(self) -> int:
        return self.stop - self.start

    @property
    def divisible(self) -> bool:
        return self.size > 1 and self.splits < MAX_SPLITS


class Ranges:
    """The rows still to fetch. Ranges never overlap, so every page that arrives can be kept."""

    def __init__(self, page_size: int, total: int | None, exact: bool, held: dict[int, int]) -> None:
        """`held` has the number of rows in each page that is already there, by its first position."""
        self._page_size = page_size
        self._largest = max(held.values(), default=0)
        self._capped = False
        self._probe = total or 0
        self._beyond = total is None or any(start >= total for start in held)
        self.end = total if exact and total is not None else OPEN
        starts = [0, *(start + held[start] for start in sorted(held))]
        self._gaps: list[Range] = []
        for start, stop in zip(starts, [*sorted(held), OPEN], strict=True):
            cut = min(max(self._probe, start), stop)
            self._put(Range(start, cut))
            self._put(Range(cut, stop))

    def take(self) -> Range | None:
        """Return the lowest range worth asking for now. Past the total, one page probes before others follow."""
        if not self._gaps:
            return None
        gap = self._gaps[0]
        if gap.start >= self.end or (gap.start > self._probe and not self._beyond):
            return None
        size = min(gap.size, gap.limit, self._largest if self._capped else self._page_size)
        heapq.heappop(self._gaps)
        self._put(gap._replace(start=gap.start + size))
        return gap._replace(stop=gap.start + size)

    def received(self, asked: Range, rows: int) -> None:
        """Record how many rows a request gave.

        Only an empty page marks the end. A short one may be the server's cap.
        """
        if not rows:
            self.end = min(self.end, asked.start)
            return
        self._largest = max(self._largest, rows)
        self._capped |= rows < asked.size
        self._beyond |= asked.start >= self._probe
        self._put(asked._replace(start=asked.start + rows))

    def broke(self, asked: Range) -> None:
        """Queue a failed range again with smaller pages. The others keep their size, so one bad minute slows little."""
        self._put(asked._replace(limit=max(asked.size // PARTS_PER_SPLIT, 1), splits=asked.splits + 1))

    def _put(self, gap: Range) -> None:
        if gap.size > 0:
            heapq.heappush(self._gaps, gap)
