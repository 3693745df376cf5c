"""A lake in a bucket says whether it is real or the demo's, and a home of the other kind cannot use it."""

from functools import cache

from landbruget.lake.stores import Location, open_bucket
from landbruget.lake.stores.base import ABSENT
from landbruget.runtime.errors import StorageError
from landbruget.runtime.home import Home

KEY = "kind"
REAL = b"real"


def kind_of(home: Home) -> bytes:
    """Demos of different sizes or seeds do not mix either."""
    return b"synthetic " + home.demo_file.read_bytes() if home.synthetic else REAL


@cache
def claim(location: Location, kind: bytes) -> None:
    """Before a process first writes."""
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
    holds = "the synthetic data of another home's demo" if synthetic else "real data, which the demo must not mix with"
    return StorageError(f"{address} holds {holds}. Give this home another bucket or folder.")
