"""Passes progress from long work to whoever shows it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Listener = Callable[[str, str, int, int | None], None]
_listeners: list[Listener] = []


def advance(subject: str, doing: str, done: int = 0, total: int | None = None) -> None:
    """Report progress, as in `advance("fields", "fetching 2024", 30_000, 617_785)`. It is thread-safe."""
    for listener in _listeners:
        listener(subject, doing, done, total)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send all progress to `listener` during the block."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)
