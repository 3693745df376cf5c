"""Where pure, heavy jobs run: in this process's threads, unless whoever runs the step has lent it a cluster."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Protocol, TypeVar

R = TypeVar("R")


class Cluster(Protocol):
    @property
    def width(self) -> int:
        """How many jobs it runs at once."""

    def run(self, job: Callable[[], R]) -> R:
        """Safe from many threads. The job and its result may be pickled."""


@dataclass(frozen=True)
class Here:
    width: int

    def run(self, job: Callable[[], R]) -> R:
        return job()


LENT: ContextVar[Cluster | None] = ContextVar("cluster", default=None)
