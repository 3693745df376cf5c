"""A counting semaphore that holds across threads and processes, and that a killed holder gives back."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

POLL_SECONDS = 0.01

# Trying a taken slot is slow, so each thread starts with the one that it had last.
_last = threading.local()


@contextmanager
def slot(folder: Path, name: str, count: int = 1) -> Iterator[int]:
    """Wait for one of `count` slots called `name`, and yield its number."""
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
            try:
                yield number
            finally:
                lock.release()
            return
        time.sleep(POLL_SECONDS)
