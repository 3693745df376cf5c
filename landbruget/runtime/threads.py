"""Works ahead on a few items at a time. `Executor.map` would take them all at once."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def ahead(pool: Executor, work: Callable[[T], R], items: Iterable[T], count: int = 1) -> Iterator[tuple[T, R]]:
    """Yield each item with its result, in order, while the pool works on the next `count`."""
    pending: deque[tuple[T, Future[R]]] = deque()
    for item in items:
        pending.append((item, pool.submit(work, item)))
        if len(pending) > count:
            ready, future = pending.popleft()
            yield ready, future.result()
    while pending:
        ready, future = pending.popleft()
        yield ready, future.result()
