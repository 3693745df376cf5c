"""A session's connections and cookies: TLS, the environment's proxy, and one request at a time on each connection.

It uses httpx's transports without its client. The client and a pool that many threads share would together cost
more than the rest of a small request.
"""

import ssl
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any
from urllib.request import getproxies, proxy_bypass

import certifi
import httpx

from landbruget.clients import addresses, public
from landbruget.runtime.errors import UsageError
from landbruget.schema.feeds import UntrustedHost

HEADERS = {"Accept": "*/*", "Connection": "keep-alive", "User-Agent": "landbruget", "Accept-Encoding": "gzip"}
CONNECT_SECONDS = 30
OP_LEGACY_SERVER_CONNECT = 0x4  # The ssl module names it from Python 3.12.


class Connections:
    """Sends single requests, and follows no redirect. It is thread-safe."""

    def __init__(self, ca_bundle: Path | None, legacy_renegotiation: bool) -> None:
        self._tls = _tls(ca_bundle, legacy_renegotiation) if ca_bundle else _usual_tls(legacy_renegotiation)
        self._cookies, self._public = httpx.Cookies(), public.transport(self._tls)
        self._idle = defaultdict[addresses.Origin, deque[httpx.BaseTransport]](deque)
        self._opened = [self._public]

    def close(self) -> None:
        for transport in self._opened:
            transport.close()

    @contextmanager
    def stream(
        self,
        method: str,
        url: httpx.URL,
        headers: Mapping[str, str],
        body: Mapping[str, Any],
        seconds: float,
        untrusted: UntrustedHost | None,
    ) -> Iterator[httpx.Response]:
        """Send a request, and yield the response before its body is read. An untrusted host gets no cookies."""
        merged = {name.lower(): (name, value) for name, value in (*HEADERS.items(), *headers.items())}
        timeout = {"connect": min(CONNECT_SECONDS, seconds), "read": seconds, "write": seconds, "pool": seconds}
        extensions = {"timeout": timeout, public.ADMIT_LOOPBACK: untrusted and untrusted.allow_loopback}
        request = httpx.Request(method, url, headers=list(merged.values()), extensions=extensions, **body)
        if untrusted:
            with closing(self._public.handle_request(request)) as response:
                yield response
            return
        if self._cookies:
            self._cookies.set_cookie_header(request)
        idle = self._idle[addresses.origin(url)]
        try:
            transport = idle.pop()
        except IndexError:
            self._opened.append(transport := httpx.HTTPTransport(verify=self._tls, proxy=_proxy(url)))
        try:
            with closing(transport.handle_request(request)) as response:
                if "Set-Cookie" in response.headers:
                    response.request = request
                    self._cookies.extract_cookies(response)
                yield response
        finally:
            idle.append(transport)


def _proxy(url: httpx.URL) -> str | None:
    """Return the environment's proxy for a URL. Loopback has none, since keys go there unencrypted."""
    if addresses.is_loopback(url) or proxy_bypass(url.netloc.decode()):
        return None
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


@cache
def _usual_tls(legacy_renegotiation: bool) -> ssl.SSLContext:
    """Return a context that sessions share, since loading the authorities takes as long as fifty requests."""
    return _tls(None, legacy_renegotiation)


def _tls(ca_bundle: Path | None, legacy_renegotiation: bool) -> ssl.SSLContext:
    context = ssl.create_default_context(cafile=certifi.where())
    if ca_bundle:
        try:
            context.load_verify_locations(ca_bundle)
        except OSError as error:
            raise UsageError(f"Expected PEM certificates in {ca_bundle}, but: {error}.") from None
    if legacy_renegotiation:
        context.options |= OP_LEGACY_SERVER_CONNECT
    return context
