"""A counting semaphore that holds across threads and processes, and that a killed holder gives back."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

POLL_SECONDS = 0.01


@contextmanager
def slot(folder: Path, name: str, count: int = 1) -> Iterator[int]:
    """Wait for one of `count` slots called `name`, and yield its number."""
    locks = [FileLock(folder / f"{name}.{number}.lock") for number in range(count)]
    while True:
        for number, lock in enumerate(locks):
            try:
                lock.acquire(blocking=False)
            except Timeout:
                continue
            try:
                yield number
            finally:
                lock.release()
            return
        time.sleep(POLL_SECONDS)
