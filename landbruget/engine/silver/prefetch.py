"""Parses pages in the background while a fetch waits for the server, and keeps them for the clean step.

It only saves time. What is not here, because memory ran short or another process fetched it, is read from bronze.
"""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from landbruget.lake.bronze import Run
from landbruget.lake.lake import Lake

MAX_BYTES = 256 << 20
"""Of responses, for all sources together. What is read from them is smaller."""

_pool = ThreadPoolExecutor(2, "early")
_lock = threading.Lock()
_held: dict[tuple[Run, str, Hashable], tuple[int, Future[list[Any]]]] = {}


def start(run: Run, page: str, table: Hashable, size: int, read: Callable[[], list[Any]]) -> None:
    """Start parsing a page, unless too many bytes are held already."""
    with _lock:
        if size + sum(size for size, _ in _held.values()) <= MAX_BYTES:
            _held[run, page, table] = size, _pool.submit(read)


def take(run: Run, page: str, table: Hashable) -> list[Any] | None:
    """Remove and return a page's batches, or None if its parsing has not begun."""
    with _lock:
        _, future = _held.pop((run, page, table), (0, None))
    return future.result() if future and not future.cancel() else None


def forget(lake: Lake, source: str) -> None:
    """Drop all that is held for a source."""
    with _lock:
        for key in [key for key in _held if key[0].lake == lake and key[0].id.startswith(f"{source}/")]:
            _held.pop(key)[1].cancel()
