"""A counting semaphore that holds across threads and processes, and that a killed holder gives back."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

POLL_SECONDS = 0.01

# Trying a taken slot is slow, so each thread starts with the one that it had last.
_last = threading.local()
# For the same reason, threads wait for each other here, and poll only for slots that other processes hold.
_queues: dict[tuple[Path, str, int], threading.Semaphore] = {}
os.register_at_fork(after_in_child=_queues.clear)


@contextmanager
def slot(folder: Path, name: str, count: int = 1) -> Iterator[int]:
    """Wait for one of `count` slots called `name`, and yield its number."""
    with _queues.setdefault((folder, name, count), threading.Semaphore(count)):
        number, lock = _taken(folder, name, count)
        try:
            yield number
        finally:
            lock.release()


def _taken(folder: Path, name: str, count: int) -> tuple[int, BaseFileLock]:
    first = getattr(_last, name, 0)
    while True:
        for step in range(count):
            number = (first + step) % count
            lock = FileLock(folder / f"{name}.{number}.lock")
            try:
                lock.acquire(blocking=False)
            except Timeout:
                continue
            setattr(_last, name, number)
            return number, lock
        time.sleep(POLL_SECONDS)
