"""Tunes the process's allocator and garbage collector for many threads and large libraries."""

import atexit
import ctypes
import gc
import platform
from functools import cache

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8


@cache
def keep_heap_small() -> None:
    """Make glibc return freed memory to the system.

    By default each of glibc's sixteen heaps keeps what was freed, a gigabyte in all. Call before threads start.
    """
    if platform.libc_ver()[0] == "glibc":
        for setting, value in {M_ARENA_MAX: 2, M_MMAP_THRESHOLD: 4 << 20, M_TRIM_THRESHOLD: 64 << 20}.items():
            ctypes.CDLL(None).mallopt(setting, value)


def collect_seldom() -> None:
    """Run the garbage collector less often.

    Prefect and Numba leave many lasting objects, which the defaults walk again and again, and at the exit.
    """
    gc.set_threshold(50_000, 20)
    atexit.register(gc.freeze)
