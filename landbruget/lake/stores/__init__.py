"""Files by key, in a folder, in Google Cloud Storage or in S3. A client is imported only when it is used."""

from functools import lru_cache

from landbruget.lake.stores.base import Bucket, Store, Stored
from landbruget.lake.stores.folder import Folder
from landbruget.lake.stores.location import Location

__all__ = ["Bucket", "Folder", "Location", "Store", "Stored", "open_bucket"]


@lru_cache(maxsize=32)
def open_bucket(location: Location) -> Bucket:
    """Return the client for a bucket."""
    if location.scheme == "gs":
        from landbruget.lake.stores.gcs import GoogleBucket

        return GoogleBucket(location)
    from landbruget.lake.stores.s3 import S3Bucket

    return S3Bucket(location)
