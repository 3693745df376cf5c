"""Amazon S3, Cloudflare R2, and any other service that honours S3's conditional writes."""

import hashlib
import shutil
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, IncompleteReadError, ResponseStreamingError
from tenacity import (
    Retrying,
    retry,
    retry_if_exception,
    retry_if_exception_type,
    stop_after_attempt,
    stop_after_delay,
    wait_random,
)
from urllib3.exceptions import SSLError

from landbruget.lake.stores.base import ABSENT, READ_SECONDS, Bucket, Content, Stored, media_type, opened
from landbruget.lake.stores.location import Location
from landbruget.runtime.errors import StorageError, UnreachableError, UsageError

ATTEMPTS = 4
BUSY_SECONDS = 30
"""How long a write waits for its turn. R2 takes one write a second to a key, and answers 429 to more."""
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
        # R2 refuses boto3's own checksum, with an error that reads like a bad key.
        checksums = "when_required" if location.endpoint else "when_supported"
        # With keys, region and mode all given, boto3 asks no instance metadata service for them.
        config = Config(
            defaults_mode="standard",
            ignore_configured_endpoint_urls=True,
            connect_timeout=STALL_SECONDS,
            read_timeout=READ_SECONDS,
            retries={"mode": "standard", "total_max_attempts": ATTEMPTS},
            max_pool_connections=32,
            request_checksum_calculation=checksums,
            response_checksum_validation=checksums,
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
        if (stored := reply["Metadata"].get("md5")) and stored != _md5(into):
            raise self._failure(None, "ChecksumMismatch")
        return reply["ETag"]

    def put(self, key: str, content: Content, only_if: str | None) -> str | None:
        condition = {} if only_if is None else {"IfMatch": only_if} if only_if else {"IfNoneMatch": "*"}
        with self._explained(), opened(content) as body:
            md5 = _md5(body)
            # The ETag is no MD5 where a service encrypts, so the checksum is stored beside the file.
            about = {"ContentMD5": md5, "Metadata": {"md5": md5}, "ContentType": media_type(key)}

            def send() -> Any:
                body.seek(0)
                return self._client.put_object(
                    **self._object(key), **condition, **about, Body=body, CacheControl="no-cache"
                )

            try:
                reply = Retrying(
                    retry=retry_if_exception(_is_busy),
                    wait=wait_random(1.1, 2),
                    stop=stop_after_delay(BUSY_SECONDS),
                    reraise=True,
                )(send)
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
            if _is_busy(error):
                raise UnreachableError(f"The storage {self.address()} is busy (429). Repeat later.") from None
            if code in ADVICE:
                raise StorageError(f"The storage {self.address()} answers {code}. {ADVICE[code]}") from None
            raise self._failure(status, f"{status} {code}") from None
        except (BotoCoreError, SSLError) as error:
            raise self._failure(None, type(error).__name__) from None


def _is_busy(error: BaseException) -> bool:
    return isinstance(error, ClientError) and error.response["ResponseMetadata"]["HTTPStatusCode"] == 429


def _md5(file: BinaryIO) -> str:
    """Return the MD5 of a whole file, in Base64."""
    file.seek(0)
    digest = hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False))  # type: ignore[call-overload]
    return b64encode(digest.digest()).decode()
