"""Locks for work that only one run may do at a time, on any machine that shares the lake."""

import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress

from landbruget.lake.lake import Lake
from landbruget.lake.stores import Bucket
from landbruget.runtime.errors import StorageError
from landbruget.runtime.slots import slot

RENEW_SECONDS = 15.0
LAPSE_SECONDS = 90.0
POLL_SECONDS = 2.0


@contextmanager
def run_lock(lake: Lake, name: str) -> Iterator[None]:
    """Hold a named lock across all machines that share the lake.

    It avoids duplicate work; commits are safe without it.
    """
    locks, bucket = lake.folder("locks"), lake.writable().bucket
    with slot(locks, name), _lease(bucket, f"turns/{name}", _holder(lake, name)) if bucket else nullcontext():
        yield


def _holder(lake: Lake, name: str) -> str:
    """Return a random id for this home, since machines that start from one image share their name and paths."""
    path = lake.folder("locks") / f"{name}.holder"
    if not path.exists() or not path.read_text():
        path.write_text(uuid.uuid4().hex)
    return path.read_text()


@contextmanager
def _lease(bucket: Bucket, key: str, holder: str) -> Iterator[None]:
    def sign(only_if: str) -> str | None:
        return bucket.put(key, f"{holder} {uuid.uuid4().hex}".encode(), only_if)

    def own_tag() -> str | None:
        tag = bucket.tag(key)
        return tag if (bucket.read(key) or b"").startswith(holder.encode()) else None

    def renew() -> None:
        while not done.wait(RENEW_SECONDS):
            with suppress(StorageError):
                if tag := own_tag():
                    sign(tag)

    # A lease lapses when it is seen not to change, so that no two clocks need to agree.
    # One of this home's is a killed run's, since we hold the home's lock.
    seen, since = None, 0.0
    while True:
        if (tag := bucket.tag(key)) != seen:
            seen, since = tag, time.monotonic()
        if (not tag or own_tag() or time.monotonic() - since > LAPSE_SECONDS) and sign(tag):
            break
        time.sleep(POLL_SECONDS)
    done = threading.Event()
    (renewing := threading.Thread(target=renew, daemon=True)).start()
    try:
        yield
    finally:
        done.set()
        renewing.join()
        with suppress(StorageError):
            if own_tag():
                bucket.delete(key)
