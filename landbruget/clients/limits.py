"""Rate limits for servers, and the pauses that they ask for."""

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
    with suppress(FileNotFoundError, ValueError):
        since = time.time() - float(stamp.read_bytes())
        time.sleep(min(max(interval - since, 0), interval))
    stamp.write_text(repr(time.time()))


def pause(retry_after: str) -> float:
    """Return the seconds to wait for a Retry-After header, which holds seconds, a date or nothing usable."""
    if retry_after.strip().isdecimal():
        seconds = float(retry_after)
    elif date := parsedate_tz(retry_after):
        seconds = mktime_tz(date) - time.time()
    else:
        seconds = DEFAULT_PAUSE_SECONDS
    return min(max(seconds, 0), LONGEST_PAUSE_SECONDS)
