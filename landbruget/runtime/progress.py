"""Long work says how far it is; whoever runs it decides whether and how to show that."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Listener = Callable[[str, str, int, int | None], None]
_listeners: list[Listener] = []


def advance(subject: str, doing: str, done: int = 0, total: int | None = None) -> None:
    """For instance `advance("fields", "fetching 2024", 30_000, 617_785)`. Safe from any thread."""
    for listener in _listeners:
        listener(subject, doing, done, total)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)
