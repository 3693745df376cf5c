"""Where pure, heavy jobs run: in this process's threads, unless whoever runs the step has lent it a cluster."""

from collections.abc import Callable, Iterable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextvars import ContextVar
from operator import call
from typing import Protocol, TypeVar

from landbruget.runtime.threads import ahead

R = TypeVar("R")


class Cluster(Protocol):
    @property
    def width(self) -> int:
        """How many jobs it runs at once."""

    def run(self, job: Callable[[], R]) -> R:
        """Safe from many threads. The job and its result are pickled."""


CLUSTER: ContextVar[Cluster | None] = ContextVar("cluster", default=None)


def spread(jobs: Iterable[Callable[[], R]], threads: Executor, width: int) -> list[R]:
    """The results in order. Jobs are taken only as there is room, since each holds its input."""
    if (cluster := CLUSTER.get()) is None:
        return [result for _, result in ahead(threads, call, jobs, width)]
    with ThreadPoolExecutor(cluster.width) as waiting:
        return [result for _, result in ahead(waiting, cluster.run, jobs, cluster.width)]
