"""A place in a bucket, with the keys to it. One that is incomplete cannot be made."""

import re
from dataclasses import dataclass, field, replace
from typing import Self

from landbruget.runtime.errors import UsageError

URL = re.compile(r"(gs|s3)://([a-z0-9][a-z0-9._-]{1,220}[a-z0-9])((?:/(?!\.\.?(?:/|$))[\w.=+-]+)*)/?")
LOOPBACK = re.compile(r"https?://(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?/?")
ENDPOINT = re.compile(r"https://[A-Za-z0-9.-]+(:\d{1,5})?/?")


@dataclass(frozen=True)
class Location:
    """A bucket's URL, endpoint and keys."""

    url: str
    """`gs://BUCKET[/FOLDER]` or `s3://BUCKET[/FOLDER]`."""
    endpoint: str = ""
    """For R2, another S3 service or an emulator. By default Amazon's or Google's own."""
    region: str = ""
    key_id: str = field(default="", repr=False)
    secret: str = field(default="", repr=False)
    """S3's secret key, or the text of a Google service account's key file."""

    def __post_init__(self) -> None:
        # Neither value is repeated, since a secret may have been put in it.
        if not URL.fullmatch(self.url):
            raise UsageError(
                "Expected a bucket as gs://NAME or s3://NAME, in lower case, and optionally a folder of letters, "
                "digits and - _ . after it. Correct it."
            )
        if self.endpoint and not (self.emulated or ENDPOINT.fullmatch(self.endpoint)):
            raise UsageError(f"Expected the endpoint of {self.url} as https://HOST, with no user or path. Correct it.")
        if self.scheme == "s3":
            needed = {"access key id": self.key_id, "secret access key": self.secret}
        else:
            needed = {} if self.emulated else {"service account key": self.secret}
        if missing := [name for name, value in needed.items() if not value]:
            raise UsageError(
                f"The storage location {self.url} is incomplete: it has no {' and no '.join(missing)}. "
                f"Set it with `landbruget credentials set {self.credential}`."
            )

    @classmethod
    def r2(cls, bucket: str, account_id: str, key_id: str, secret: str) -> Self:
        """Return the location of a bucket in Cloudflare R2."""
        return cls(f"s3://{bucket}", f"https://{account_id}.r2.cloudflarestorage.com", "auto", key_id, secret)

    @property
    def scheme(self) -> str:
        return self.url[:2]

    @property
    def credential(self) -> str:
        return "gcs" if self.scheme == "gs" else "s3"

    @property
    def bucket(self) -> str:
        return self.url.split("/")[2]

    @property
    def prefix(self) -> str:
        """The path inside the bucket, which is empty or ends in a slash."""
        return "".join(f"{name}/" for name in self.url.split("/")[3:] if name)

    @property
    def emulated(self) -> bool:
        return bool(LOOPBACK.fullmatch(self.endpoint))

    def address(self, key: str = "") -> str:
        return f"{self.scheme}://{self.bucket}/{self.prefix}{key}"

    def within(self, folder: str) -> Self:
        return replace(self, url=self.address(folder))
