"""Overlapping runs of one source queue."""

from collections.abc import Iterator
from contextlib import contextmanager

from landbruget.lake.lake import Lake
from landbruget.runtime.slots import slot


@contextmanager
def in_turn(lake: Lake, name: str) -> Iterator[None]:
    with slot(lake.folder("locks"), f"run-{name}"):
        yield
