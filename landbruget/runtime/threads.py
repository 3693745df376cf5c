"""Runs work on a few threads: ahead of its reader, or in the order of its dependencies."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from graphlib import TopologicalSorter
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def ahead(pool: Executor, work: Callable[[T], R], items: Iterable[T], count: int = 1) -> Iterator[tuple[T, R]]:
    """Yield each item with its result, in order, while the pool works on the next `count`.

    `Executor.map` would take all the items at once.
    """
    pending: deque[tuple[T, Future[R]]] = deque()
    for item in items:
        pending.append((item, pool.submit(work, item)))
        if len(pending) > count:
            ready, future = pending.popleft()
            yield ready, future.result()
    while pending:
        ready, future = pending.popleft()
        yield ready, future.result()


def when_ready(needs: Mapping[T, Iterable[T]], work: Callable[[T], R]) -> dict[T, R]:
    """Do each item's work as soon as that of the items it needs is done, and return the results in the order given.

    Each has a thread, so the work must itself take turns at what is scarce. An error is raised once the work under
    way has ended, and no more is begun.
    """
    order, results = TopologicalSorter(needs), dict[T, R]()
    order.prepare()
    running = dict[Future[R], T]()
    with ThreadPoolExecutor(len(needs) or 1) as pool:
        while order.is_active():
            running |= {pool.submit(copy_context().run, work, item): item for item in order.get_ready()}
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                item = running.pop(future)
                results[item] = future.result()
                order.done(item)
    return {item: results[item] for item in needs}
