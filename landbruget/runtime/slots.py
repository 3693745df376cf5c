"""A counting semaphore across threads and processes, which is released even if its holder is killed.

Every request takes a slot, so the files are locked with `flock` itself, which costs a tenth of what filelock does.
"""

import fcntl
import os
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

POLL_SECONDS = 0.01

Idle = deque[tuple[int, str]]
"""The number and file of the slots that no thread of this process has, the one that was last free first."""

# Threads queue here, and poll only for other processes' slots.
_known: dict[tuple[Path, str, int], tuple[threading.Semaphore, Idle]] = {}
os.register_at_fork(after_in_child=_known.clear)


@contextmanager
def slot(folder: Path, name: str, count: int = 1) -> Iterator[int]:
    """Wait for one of `count` slots called `name`, and yield its number."""
    if (key := (folder, name, count)) not in _known:
        files = (str(folder / f"{name}.{number}.lock") for number in range(count))
        _known.setdefault(key, (threading.Semaphore(count), deque(enumerate(files))))
    queue, idle = _known[key]
    with queue:
        number, file, descriptor = _acquire(idle, count)
        try:
            yield number
        finally:
            # Closing alone would leave it locked if a forked process has the descriptor too.
            fcntl.flock(descriptor, fcntl.LOCK_UN)
            os.close(descriptor)
            idle.appendleft((number, file))


def _acquire(idle: Idle, count: int) -> tuple[int, str, int]:
    while True:
        for _ in range(count):
            number, file = idle.popleft()
            try:
                return number, file, _lock(file)
            except BaseException as error:
                idle.append((number, file))
                if not isinstance(error, BlockingIOError):
                    raise
        time.sleep(POLL_SECONDS)


def _lock(file: str) -> int:
    """Open and lock a file, and return its descriptor. Raises BlockingIOError if another process has it."""
    flags = os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW
    try:
        descriptor = os.open(file, flags, 0o666)
    except FileNotFoundError:
        Path(file).parent.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(file, flags, 0o666)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BaseException:
        os.close(descriptor)
        raise
    return descriptor
