"""Amazon S3, Cloudflare R2, and any other service that honours S3's conditional writes."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, IncompleteReadError, ResponseStreamingError
from tenacity import retry, retry_if_exception_type, stop_after_attempt
from urllib3.exceptions import SSLError

from landbruget.lake.stores.base import ABSENT, READ_SECONDS, Bucket, Content, Stored, media_type, opened
from landbruget.lake.stores.location import Location
from landbruget.runtime.errors import StorageError, UsageError

ATTEMPTS = 4
OUTRUN = ("PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey")
STALL_SECONDS = 20
"""To connect, and also for any pause while a body is sent."""
BROKEN_OFF = (IncompleteReadError, ResponseStreamingError, SSLError)
"""While a body is read, when boto3 itself no longer tries again."""
ADVICE = {
    "EntityTooLarge": "One file may have 5 GB. Give the table smaller partitions, or export a year at a time.",
    "RequestTimeTooSkewed": "Set this machine's clock right.",
}


class S3Bucket(Bucket):
    """A `Bucket` behind the S3 API."""

    def __init__(self, location: Location) -> None:
        super().__init__(location)
        # With keys, region and mode all given, boto3 asks no instance metadata service for them.
        config = Config(
            defaults_mode="standard",
            ignore_configured_endpoint_urls=True,
            connect_timeout=STALL_SECONDS,
            read_timeout=READ_SECONDS,
            retries={"mode": "standard", "total_max_attempts": ATTEMPTS},
            max_pool_connections=32,
        )
        try:
            session = boto3.Session(location.key_id, location.secret, region_name=location.region or "us-east-1")
            self._client = session.client("s3", endpoint_url=location.endpoint or None, config=config)
        except (BotoCoreError, ValueError) as error:
            raise UsageError(
                f"The storage {self.address()} cannot be set up ({type(error).__name__}). Check the region "
                f"{location.region!r}, the endpoint {location.endpoint!r}, and AWS_PROFILE if that is set."
            ) from None

    def tag(self, key: str) -> str:
        # A listing, since the answer to HEAD does not tell a missing key from a missing bucket.
        first = next(self._pages(Prefix=self._name(key), MaxKeys=1)).get("Contents", [])
        return next((each["ETag"] for each in first if each["Key"] == self._name(key)), ABSENT)

    def get(self, key: str, into: BinaryIO) -> str:
        with self._explained(), suppress(self._client.exceptions.NoSuchKey):
            return self._copy(key, into)
        return ABSENT

    @retry(retry=retry_if_exception_type(BROKEN_OFF), stop=stop_after_attempt(ATTEMPTS), reraise=True)
    def _copy(self, key: str, into: BinaryIO) -> str:
        into.truncate(into.seek(0))
        reply = self._client.get_object(**self._object(key))
        shutil.copyfileobj(reply["Body"], into, 1 << 20)
        return reply["ETag"]

    def put(self, key: str, content: Content, only_if: str | None) -> str | None:
        condition = {} if only_if is None else {"IfMatch": only_if} if only_if else {"IfNoneMatch": "*"}
        with self._explained(), opened(content) as body:
            try:
                reply = self._client.put_object(
                    **self._object(key), **condition, Body=body, ContentType=media_type(key), CacheControl="no-cache"
                )
            except ClientError as error:
                if condition and error.response["Error"].get("Code") in OUTRUN:
                    return None
                raise
        return reply["ETag"]

    def delete(self, key: str) -> None:
        with self._explained():
            self._client.delete_object(**self._object(key))

    def files(self, folder: str = "") -> Iterator[Stored]:
        for page in self._pages(Prefix=self._inside(folder)):
            for each in page.get("Contents", []):
                yield Stored(self._key(each["Key"]), each["Size"], each["LastModified"])

    def folders(self, folder: str = "") -> list[str]:
        pages = self._pages(Prefix=self._inside(folder), Delimiter="/")
        return sorted(each["Prefix"].split("/")[-2] for page in pages for each in page.get("CommonPrefixes", []))

    def _object(self, key: str) -> dict[str, str]:
        return {"Bucket": self.location.bucket, "Key": self._name(key)}

    def _pages(self, **query: Any) -> Iterator[dict[str, Any]]:
        with self._explained():
            yield from self._client.get_paginator("list_objects_v2").paginate(Bucket=self.location.bucket, **query)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except ClientError as error:
            status, code = error.response["ResponseMetadata"]["HTTPStatusCode"], error.response["Error"].get("Code", "")
            if code in ADVICE:
                raise StorageError(f"The storage {self.address()} answers {code}. {ADVICE[code]}") from None
            raise self._failure(status, f"{status} {code}") from None
        except (BotoCoreError, SSLError) as error:
            raise self._failure(None, type(error).__name__) from None
