"""glibc's allocator, set for a process in which a hundred threads pass large responses around."""

import ctypes
import platform
from functools import cache

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8


@cache
def keep_heap_small() -> None:
    """By default each of sixteen heaps keeps what was freed in it, a gigabyte in all. Call before threads start."""
    if platform.libc_ver()[0] == "glibc":
        for setting, value in {M_ARENA_MAX: 2, M_MMAP_THRESHOLD: 4 << 20, M_TRIM_THRESHOLD: 64 << 20}.items():
            ctypes.CDLL(None).mallopt(setting, value)
