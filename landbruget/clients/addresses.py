"""Where a request goes, and which credentials may go with it."""

import ipaddress
from collections.abc import Collection
from functools import lru_cache

import httpx

from landbruget.clients.redaction import redact
from landbruget.runtime.errors import RefusedError
from landbruget.schema.feeds import Params

Origin = tuple[str, str, int | None]


@lru_cache
def parse(url: str) -> httpx.URL:
    """Parse a URL, and refuse any that is not HTTP or HTTPS."""
    try:
        address = httpx.URL(url.strip())
    except (httpx.InvalidURL, ValueError):
        address = httpx.URL()
    if address.scheme not in ("http", "https") or not address.host or (address.port or 0) > 65535:
        # A password with a stray character is what most often spoils a URL, and then it cannot be located.
        shown = redact(url.rpartition("@")[2])
        raise RefusedError(f"Expected an http:// or https:// address, but got {shown!r}. Correct the URL.")
    return address


def without(url: httpx.URL, names: Collection[str]) -> httpx.URL:
    """Return the URL without these parameters, in any letter case."""
    unwanted = {name.lower() for name in names}
    kept = tuple(pair for pair in url.params.multi_items() if pair[0].lower() not in unwanted)
    return url if len(kept) == len(url.params.multi_items()) else url.copy_with(params=kept)


def with_params(url: httpx.URL, params: Params) -> httpx.URL:
    """Return the URL with these parameters set. A value of None removes one."""
    if not params:
        return url
    given = {name: value for name, value in params.items() if value is not None}
    url = without(url, params)
    return url.copy_merge_params(given) if given else url


def origin(url: httpx.URL) -> Origin:
    """Return the scheme, host and port of a URL."""
    return url.scheme, url.host, url.port


def is_loopback(url: httpx.URL) -> bool:
    """True if the URL names this machine."""
    return _is_loopback(url.host)


@lru_cache
def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def mirrored(url: httpx.URL, mirror: httpx.URL | None) -> httpx.URL:
    """Return the URL's address on the demo's mirror, if there is a mirror."""
    if mirror is None or is_loopback(url):
        return url
    return parse(f"{str(mirror).rstrip('/')}/{(url.netloc + url.raw_path).decode()}")
