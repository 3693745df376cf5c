"""Marks a lake in a bucket as real or synthetic, so that a home of the other kind cannot use it."""

from functools import cache

from landbruget.lake.stores import Location, open_bucket
from landbruget.lake.stores.base import ABSENT
from landbruget.runtime.errors import StorageError
from landbruget.runtime.home import Home

KEY = "kind"
REAL = b"real"


def kind_of(home: Home) -> bytes:
    """Return the mark of a home's data: real, or a demo of one size and seed."""
    return b"synthetic " + home.demo_file.read_bytes() if home.synthetic else REAL


@cache
def claim(location: Location, kind: bytes) -> None:
    """Mark a bucket's lake as this kind, or refuse one of another kind. Call it before a process first writes."""
    bucket = open_bucket(location)
    if not bucket.exists(KEY):
        # Files without the mark were copied there, and may be real. The mark may also have come just now.
        if kind != REAL and bucket.folders() and not bucket.exists(KEY):
            raise mixed(bucket.address(), synthetic=False)
        bucket.put(KEY, kind, ABSENT)
    if (found := bucket.read(KEY)) != kind:
        raise mixed(bucket.address(), synthetic=found != REAL)
    if bucket.put(KEY, kind, ABSENT):
        raise StorageError(
            f"{bucket.address()} ignores conditional writes, so runs could overwrite each other's commits. "
            "Use Google Cloud Storage, Amazon S3, Cloudflare R2, or another service that honours them."
        )


def mixed(address: str, *, synthetic: bool) -> StorageError:
    """Return the error for a lake of the other kind."""
    holds = "the synthetic data of another home's demo" if synthetic else "real data, which the demo must not mix with"
    return StorageError(f"{address} holds {holds}. Give this home another bucket or folder.")
