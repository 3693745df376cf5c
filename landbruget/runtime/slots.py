"""A counting semaphore across threads and processes, which is released even if its holder is killed."""

import os
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

POLL_SECONDS = 0.01

Idle = deque[tuple[int, BaseFileLock]]
"""The slots that no thread of this process has, the one that was last free first."""

# Making a lock and trying a taken one are slow, so threads queue here, and poll only for other processes' slots.
_known: dict[tuple[Path, str, int], tuple[threading.Semaphore, Idle]] = {}
os.register_at_fork(after_in_child=_known.clear)


@contextmanager
def slot(folder: Path, name: str, count: int = 1) -> Iterator[int]:
    """Wait for one of `count` slots called `name`, and yield its number."""
    if (key := (folder, name, count)) not in _known:
        locks = (FileLock(folder / f"{name}.{number}.lock", thread_local=False) for number in range(count))
        _known.setdefault(key, (threading.Semaphore(count), deque(enumerate(locks))))
    queue, idle = _known[key]
    with queue:
        number, lock = _acquire(idle, count)
        try:
            yield number
        finally:
            lock.release()
            idle.appendleft((number, lock))


def _acquire(idle: Idle, count: int) -> tuple[int, BaseFileLock]:
    while True:
        for _ in range(count):
            number, lock = idle.popleft()
            try:
                lock.acquire(blocking=False)
            except BaseException as error:
                idle.append((number, lock))
                if not isinstance(error, Timeout):
                    raise
            else:
                return number, lock
        time.sleep(POLL_SECONDS)
