"""Google Cloud Storage."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO

from google.api_core.exceptions import GoogleAPICallError, NotFound, PreconditionFailed, RetryError
from google.auth.credentials import AnonymousCredentials
from google.auth.exceptions import RefreshError, TransportError
from google.cloud.storage import Client
from google.cloud.storage.exceptions import DataCorruption
from google.cloud.storage.retry import DEFAULT_RETRY
from google.oauth2.service_account import Credentials
from requests import RequestException

from landbruget.lake.stores.base import ABSENT, READ_SECONDS, Bucket, Content, Stored, media_type, opened
from landbruget.lake.stores.location import Location

ENDPOINT = "https://storage.googleapis.com"
CONNECT_SECONDS, RETRY_SECONDS = 5, 10
CHUNK_BYTES = 8 << 20
"""Each is held in memory, and must be sent within one timeout. The library's own are 100 MB."""


class GoogleBucket(Bucket):
    """A `Bucket` in Google Cloud Storage."""

    def __init__(self, location: Location) -> None:
        super().__init__(location)
        # With credentials and a project given, the client asks no metadata server for them.
        if location.emulated:
            credentials: Any = AnonymousCredentials()
        else:
            credentials = Credentials.from_service_account_info(json.loads(location.secret))
        client = Client(None, credentials, client_options={"api_endpoint": location.endpoint.rstrip("/") or ENDPOINT})
        self._bucket = client.bucket(location.bucket)
        retry = DEFAULT_RETRY.with_delay(initial=0.25).with_timeout(RETRY_SECONDS)
        self._patience = {"timeout": (CONNECT_SECONDS, READ_SECONDS), "retry": retry}
        # The time to connect is also all the time that a request's body is given.
        self._sending = {**self._patience, "timeout": READ_SECONDS}

    def tag(self, key: str) -> str:
        # A listing, since a plain 404 does not tell a missing key from a missing bucket.
        with self._explained():
            first = self._bucket.list_blobs(prefix=self._name(key), max_results=1, **self._patience)
            return next((str(blob.generation) for blob in first if blob.name == self._name(key)), ABSENT)

    def get(self, key: str, into: BinaryIO) -> str:
        blob = self._bucket.blob(self._name(key))
        with self._explained(), suppress(NotFound):
            blob.download_to_file(into, **self._patience)
            return str(blob.generation)
        self.tag(key)  # fails if it is the bucket that is missing
        return ABSENT

    def put(self, key: str, content: Content, only_if: str | None) -> str | None:
        blob = self._bucket.blob(self._name(key), chunk_size=CHUNK_BYTES)
        blob.cache_control = "no-cache"
        with self._explained(), opened(content) as body, suppress(PreconditionFailed):
            blob.upload_from_file(
                body,
                size=body.seek(0, os.SEEK_END),
                rewind=True,
                content_type=media_type(key),
                if_generation_match=None if only_if is None else int(only_if or 0),
                **self._sending,
            )
            return str(blob.generation)
        return None

    def delete(self, key: str) -> None:
        with self._explained(), suppress(NotFound):
            self._bucket.delete_blob(self._name(key), **self._patience)

    def files(self, folder: str = "") -> Iterator[Stored]:
        with self._explained():
            for blob in self._bucket.list_blobs(prefix=self._inside(folder), **self._patience):
                yield Stored(self._key(blob.name), blob.size, blob.updated)

    def folders(self, folder: str = "") -> list[str]:
        with self._explained():
            pages = self._bucket.list_blobs(prefix=self._inside(folder), delimiter="/", **self._patience).pages
            return sorted({prefix.split("/")[-2] for page in pages for prefix in page.prefixes})

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except GoogleAPICallError as error:
            raise self._failure(error.code, f"{error.code or ''} {type(error).__name__}".strip()) from None
        except RefreshError:
            raise self._failure(401, "Google does not accept the service account's key") from None
        except RetryError as error:
            raise self._failure(None, type(error.cause).__name__) from None
        except (RequestException, TransportError, DataCorruption) as error:
            raise self._failure(None, type(error).__name__) from None
