"""Rate limits for servers, and the pauses that they ask for."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email.utils import mktime_tz, parsedate_tz
from pathlib import Path

from landbruget.runtime.slots import slot
from landbruget.schema.feeds import Host

DEFAULT_PAUSE_SECONDS = 5.0
LONGEST_PAUSE_SECONDS = 120.0
STAMP_BYTES = 32


@contextmanager
def rate_limit(locks: Path, hostname: str, host: Host) -> Iterator[None]:
    """Wait until one more request may go to the host, counting every process that shares `locks`."""
    name = "host-" + re.sub(r"[^\w.-]", "_", hostname)
    with slot(locks, name, host.concurrency):
        if host.requests_per_second:
            with slot(locks, f"{name}-pace"):
                _pace(locks / f"{name}.last", 1 / host.requests_per_second)
        yield


def _pace(stamp: Path, interval: float) -> None:
    """Sleep until `interval` after the time in `stamp`, and write the new time over it. Emptying a file is slow."""
    descriptor = os.open(stamp, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        with suppress(ValueError):
            if (since := time.time() - float(os.read(descriptor, STAMP_BYTES))) < interval:
                time.sleep(min(interval - since, interval))
        os.pwrite(descriptor, repr(time.time()).encode().ljust(STAMP_BYTES), 0)
    finally:
        os.close(descriptor)


def pause(retry_after: str) -> float:
    """Return the seconds to wait for a Retry-After header, which holds seconds, a date or nothing usable."""
    if retry_after.strip().isdecimal():
        seconds = float(retry_after)
    elif date := parsedate_tz(retry_after):
        seconds = mktime_tz(date) - time.time()
    else:
        seconds = DEFAULT_PAUSE_SECONDS
    return min(max(seconds, 0), LONGEST_PAUSE_SECONDS)
