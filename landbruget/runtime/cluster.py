"""Chooses where pure, heavy jobs run: in this process's threads, or on a cluster that the caller provides."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Protocol, TypeVar

R = TypeVar("R")


class Cluster(Protocol):
    """Runs pure jobs, several at a time."""

    @property
    def width(self) -> int:
        """How many jobs it runs at once."""

    def run(self, job: Callable[[], R]) -> R:
        """Run a job and return its result. It is thread-safe. The job and its result may be pickled."""


@dataclass(frozen=True)
class LocalCluster:
    """Runs each job in the calling thread."""

    width: int

    def run(self, job: Callable[[], R]) -> R:
        return job()


CURRENT: ContextVar[Cluster | None] = ContextVar("cluster", default=None)
