"""Stops a long list of calls when the server is down."""

from collections.abc import Callable
from typing import TypeVar

from landbruget.runtime.errors import FetchError, LandbrugetError

T = TypeVar("T")


class CircuitBreaker:
    """Refuses further calls after `limit` failures in a row."""

    def __init__(self, limit: int | None) -> None:
        self._limit, self._failures = limit, 0

    def call(self, work: Callable[[], T]) -> T:
        """Run `work`, unless too many calls have failed. Any answer from the server starts the count anew."""
        if self._limit and self._failures >= self._limit:
            raise FetchError(f"Not tried, after {self._limit} failures in a row. Run again later.")
        try:
            result = work()
        except FetchError:
            self._failures += 1
            raise
        except LandbrugetError:
            self._failures = 0
            raise
        self._failures = 0
        return result
