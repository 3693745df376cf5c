"""The block that moves the lakes to a bucket: prefect-gcp's `GcsBucket` named `gcs`, or an `S3 Storage` named `s3`."""

import json
import os
from functools import cache
from typing import Any

from prefect import get_client
from prefect.blocks.core import Block
from pydantic import Field, SecretStr

from blocks import google
from blocks.documents import document
from blocks.registry import GCS, GCS_EMULATOR, S3
from landbruget.lake import storage
from landbruget.lake.stores import Location
from landbruget.runtime.errors import UsageError
from landbruget.runtime.home import Home

SLUGS = {GCS: "gcs-bucket", S3: "s3-storage"}


class S3Storage(Block):
    """A private bucket at Amazon S3 or Cloudflare R2. Landbruget keeps its lakes in the block named `s3`."""

    _block_type_name = "S3 Storage"

    bucket: str = Field(description="Its name, and optionally /FOLDER.")
    access_key_id: SecretStr
    secret_access_key: SecretStr
    endpoint_url: str = Field("", description="For R2, https://ACCOUNT.r2.cloudflarestorage.com")
    region: str = Field("", description="For R2, auto.")


def save(location: Location) -> None:
    """Store the bucket's block, and delete any storage block of the other kind."""
    if location.credential == GCS:
        from prefect_gcp import GcpCredentials, GcsBucket

        key = GcpCredentials(service_account_info=json.loads(location.secret))
        block = GcsBucket(bucket=location.bucket, bucket_folder=location.prefix, gcp_credentials=key)
    else:
        block = S3Storage(
            bucket=location.url.removeprefix("s3://"),
            access_key_id=SecretStr(location.key_id),
            secret_access_key=SecretStr(location.secret),
            endpoint_url=location.endpoint,
            region=location.region,
        )
    block.save(location.credential, overwrite=True)
    with get_client(sync_client=True) as client:
        for name in SLUGS.keys() - {location.credential}:
            if other := document(name, SLUGS[name]):
                client.delete_block_document(other.id)


def is_set(name: str) -> bool:
    """Return whether the storage block `gcs` or `s3` exists."""
    return document(name, SLUGS[name]) is not None


@cache
def adopt(home: Home) -> None:
    """Point the home at the storage block's bucket. With no block the home keeps its setting, bucket or disk."""
    if home.synthetic:
        return
    stored = {name: found.data for name, slug in SLUGS.items() if (found := document(name, slug))}
    if len(stored) > 1:
        raise UsageError("Both storage blocks, gcs and s3, are set, and a lake has one place. Delete one in Prefect.")
    if GCS in stored:
        storage.choose(home, _google(home, stored[GCS]))
    elif S3 in stored:
        fields = ("bucket", "endpoint_url", "region", "access_key_id", "secret_access_key")
        bucket, *others = ((stored[S3].get(field) or "").strip() for field in fields)
        storage.choose(home, Location(f"s3://{bucket.removeprefix('s3://')}", *others))


def _google(home: Home, stored: dict[str, Any]) -> Location:
    url = f"gs://{stored.get('bucket', '').removeprefix('gs://')}/{stored.get('bucket_folder') or ''}".rstrip("/")
    key = google.key_in(stored.get("gcp_credentials") or {})
    # The block has no field for an emulator, so a home that was given one keeps it.
    last = storage.chosen(home)
    endpoint = os.environ.get(GCS_EMULATOR) or (last.endpoint if last and last.url.rstrip("/") == url else "")
    return Location(url, endpoint, secret=json.dumps(key) if key else "")
