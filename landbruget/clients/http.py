"""One source's conversation with its servers: limits, retries, TLS and secrecy."""

import io
import logging
import random
import time
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, Self, Unpack

import httpx

from landbruget.clients import addresses, limits
from landbruget.clients.connections import Connections
from landbruget.clients.exchanges import Exchange, Listener
from landbruget.clients.redaction import CREDENTIAL, Secrets, redact
from landbruget.clients.replies import BrokenError, BusyError, ConnectError, CredentialError, DoubtfulError, quote
from landbruget.runtime.errors import FetchError, RefusedError, UsageError
from landbruget.schema.feeds import Check, Host, Options, Params, Reply, Session

MAX_BYTES = 256 * 2**20
MAX_REDIRECTS = 5
BACKOFF_SECONDS = 0.5
LONGEST_BACKOFF_SECONDS = 30
DOUBTFUL_ATTEMPTS = 3
DIVISIBLE_ATTEMPTS = 2
LOGGERS = ("httpcore.http11", "httpcore.proxy")


@dataclass(frozen=True, repr=False)
class _Request:
    method: str
    url: httpx.URL
    headers: Mapping[str, str] = field(default_factory=dict)
    body: Mapping[str, Any] = field(default_factory=dict)
    secret_query: Mapping[str, str] = field(default_factory=dict)


class HttpSession(Session):
    """A `Session` over httpx. It is thread-safe, and its cookies last as long as it does."""

    def __init__(
        self,
        hosts: Mapping[str, Host],
        locks: Path,
        *,
        secret_query: Mapping[str, str] = {},
        secret_host: str | None = None,
        unencrypted_host: str | None = None,
        mirror: str | None = None,
        ca_bundle: Path | None = None,
        legacy_renegotiation: bool = False,
        attempts: int = 6,
        backoff_seconds: float = BACKOFF_SECONDS,
        listener: Listener | None = None,
    ) -> None:
        self._hosts, self._locks, self._listener = hosts, locks, listener
        self._secret_query, self._secret_host = secret_query, secret_host
        self._unencrypted_host, self._attempts = unencrypted_host, attempts
        self._backoff_seconds = backoff_seconds
        self._mirror = addresses.parse(mirror) if mirror else None
        if self._mirror and not addresses.is_loopback(self._mirror):
            raise UsageError(f"A mirror must be on loopback, but this one is on {self._mirror.host}.")
        self._secrets = Secrets()
        for name, value in secret_query.items():
            self._secrets.learn(name, value)
        self._connections = Connections(ca_bundle, legacy_renegotiation)
        for name in LOGGERS:
            logging.getLogger(name).addFilter(self._secrets)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._connections.close()
        for name in LOGGERS:
            logging.getLogger(name).removeFilter(self._secrets)

    def host(self, url: str) -> Host:
        return self._hosts.get(addresses.parse(url).host, Host())

    def conceal(self, name: str, value: str) -> None:
        self._secrets.learn(name, value)

    def get(self, url: str, params: Params | None = None, **options: Unpack[Options]) -> Reply:
        return self._exchange("GET", url, params or {}, {}, options)

    def post(
        self,
        url: str,
        params: Params | None = None,
        *,
        json: Any = None,
        form: Mapping[str, object] | None = None,
        content: bytes | Callable[[], bytes] | None = None,
        **options: Unpack[Options],
    ) -> Reply:
        body = {"json": json, "data": form, "content": content}
        return self._exchange("POST", url, params or {}, body, options)

    def _exchange(self, method: str, url: str, params: Params, body: Mapping[str, Any], options: Options) -> Reply:
        request = self._prepare(method, addresses.with_params(addresses.parse(url), params), body, options)
        shown = self._secrets.hide(redact(str(request.url)), is_data=True)
        for tries in count(1):
            try:
                return self._attempt(request, shown, options)
            except FetchError as error:
                if tries >= self._allowed(error, options):
                    kind, problem = type(error), self._secrets.hide(str(error))
                    break
                time.sleep(max(self._backoff(tries), getattr(error, "seconds", 0)))
        # Raised out here so that it has no chained cause, which would hold the URL with its key.
        raise kind(f"{problem} [{method} {shown}{f', tried {tries} times' if tries > 1 else ''}]")

    def _backoff(self, tries: int) -> float:
        doubled = min(self._backoff_seconds * 2.0 ** (tries - 1), LONGEST_BACKOFF_SECONDS)
        return doubled + random.uniform(0, self._backoff_seconds)

    def _allowed(self, error: FetchError, options: Options) -> int:
        if isinstance(error, DoubtfulError):
            return min(self._attempts, DOUBTFUL_ATTEMPTS)
        if isinstance(error, BrokenError) and options.get("divisible"):
            return min(self._attempts, DIVISIBLE_ATTEMPTS)
        return 1 if isinstance(error, RefusedError) else self._attempts

    def _prepare(self, method: str, url: httpx.URL, body: Mapping[str, Any], options: Options) -> _Request:
        headers = dict(options.get("headers", {}))
        is_private = url.scheme == "https" or addresses.is_loopback(url)
        if url.userinfo and not is_private and url.host != self._unencrypted_host:
            raise RefusedError(
                f"A password is not sent unencrypted to {url.host}. Use an https:// address, or if the server has "
                "none, set `allow_unencrypted_login = true` for the source in settings.toml."
            )
        if url.userinfo:
            self._secrets.learn("password", url.password or url.username)
            headers["Authorization"] = "Basic " + b64encode(f"{url.username}:{url.password}".encode()).decode()
            url = url.copy_with(username="", password="")
        tokens = [(name, value.rpartition(" ")[2]) for name, value in headers.items()]
        for name, value in [*url.params.multi_items(), *tokens] if url.query else tokens:
            if CREDENTIAL.fullmatch(name):
                self._secrets.learn(name, value)
        is_owner = self._secret_host in (url.host, f"{url.host}:{url.port}")
        return _Request(method, url, headers, body, self._secret_query if is_private and is_owner else {})

    def _attempt(self, request: _Request, shown: str, options: Options) -> Reply:
        for _ in range(MAX_REDIRECTS + 1):
            response, received = self._send(request, options)
            if not (response.has_redirect_location and options.get("redirects", True)):
                break
            request = self._redirected(request, response)
            if (domain := options.get("within")) and not f".{request.url.host}".endswith(f".{domain}"):
                raise RefusedError(f"The server redirected from {domain} to {request.url.host}. Check the address.")
        else:
            raise RefusedError(f"The server redirected more than {MAX_REDIRECTS} times. Check the address.")
        body = self._secrets.blank(received, is_data=response.is_success)
        reply = Reply(
            body,
            shown,
            datetime.now(UTC),
            blanked=body != received,
            status=response.status_code,
            headers=response.headers,
        )
        if not response.is_success and reply.status not in options.get("accept", ()):
            _fail(reply, options.get("explain"))
        if check := options.get("check"):
            check(reply)
        return reply

    def _send(self, request: _Request, options: Options) -> tuple[httpx.Response, bytes]:
        untrusted = options.get("untrusted")
        host = self._hosts.get(request.url.host, untrusted.limits if untrusted else Host())
        is_mirrored = self._mirror and not addresses.is_loopback(request.url)
        url = addresses.mirrored(addresses.with_params(request.url, request.secret_query), self._mirror)
        with limits.rate_limit(self._locks, request.url.host, host):
            began, response, received, failure = time.monotonic(), None, b"", None
            deadline = began + host.timeout_seconds
            body = {name: value() if callable(value) else value for name, value in request.body.items()}
            try:
                with self._connections.stream(
                    request.method, url, request.headers, body, host.timeout_seconds, None if is_mirrored else untrusted
                ) as response:
                    if (receive := options.get("receive")) and response.is_success:
                        receive(response.headers, _chunks(response, host))
                    else:
                        received = _read(_chunks(response, host), options.get("max_bytes", MAX_BYTES), deadline)
                    return response, received
            except (httpx.HTTPError, FetchError) as error:
                failure = error if isinstance(error, FetchError) else _transport_failure(error, host)
                raise failure from None
            finally:
                if self._listener:
                    self._tell(replace(request, body=body), response, received, failure, time.monotonic() - began)

    def _tell(
        self, request: _Request, response: httpx.Response | None, body: bytes, failure: Exception | None, seconds: float
    ) -> None:
        """Give the listener an attempt, with the session's credentials blanked."""
        assert self._listener
        hide, blank = self._secrets.hide, partial(self._secrets.blank, is_data=False)
        sent = httpx.Request(request.method, request.url, headers=request.headers, **request.body)
        asked = {name: hide(value) for name, value in sent.headers.items()}
        url = redact(str(addresses.with_params(request.url, request.secret_query)))
        exchange = Exchange(request.method, hide(url, is_data=True), asked, blank(sent.read()), seconds)
        if response is not None:
            answered = {name: hide(value) for name, value in response.headers.items()}
            exchange = replace(exchange, status=response.status_code, headers=answered, body=blank(body))
        self._listener(replace(exchange, problem=hide(str(failure)) if failure else None))

    def _redirected(self, request: _Request, response: httpx.Response) -> _Request:
        try:
            url = addresses.parse(str(request.url.join(response.headers["Location"])))
        except (httpx.InvalidURL, ValueError):
            raise RefusedError("The server redirected to something that is no address. Check the address.") from None
        if request.url.scheme == "https" and url.scheme == "http":
            raise RefusedError(f"The server redirected to unencrypted http://{url.host}. Check the address.")
        if response.status_code not in (307, 308):
            request = replace(request, method="GET", body={})
        if addresses.origin(url) == addresses.origin(request.url):
            return replace(request, url=url)
        if request.method != "GET":
            raise RefusedError(f"The server asked for the body to be sent to {url.host}. Check the address.")
        # A redirect often repeats the query, key and all.
        echoes = [
            name
            for name, value in url.params.multi_items()
            if self._secrets.hide(f"{name}={value}", is_data=True) != f"{name}={value}"
        ]
        cleaned = self._secrets.hide(str(addresses.without(url, echoes)), is_data=True)
        return _Request("GET", httpx.URL(cleaned).copy_with(username="", password=""))


def _chunks(response: httpx.Response, host: Host) -> Iterator[bytes]:
    # One layer of gzip inflates a chunk to 64 MB at most. Two layers could fill memory within one chunk.
    if "," in response.headers.get("Content-Encoding", ""):
        raise RefusedError("The response is compressed more than once, which was not asked for.")
    try:
        yield from response.iter_bytes()
    except httpx.HTTPError as error:
        raise _transport_failure(error, host) from None


def _read(chunks: Iterator[bytes], max_bytes: int, deadline: float) -> bytes:
    body = io.BytesIO()
    for chunk in chunks:
        if body.tell() + len(chunk) > max_bytes:
            raise BrokenError(f"The response is over the limit of {max_bytes:,} bytes. Ask for less at once.")
        if time.monotonic() > deadline:
            raise httpx.ReadTimeout("deadline")
        body.write(chunk)
    return body.getvalue()


def _transport_failure(error: httpx.HTTPError, host: Host) -> FetchError:
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return RefusedError(
            f"The server's certificate is not trusted: {error}. If its issuer is one that you trust, "
            "give the source a CA bundle."
        )
    if "UNSAFE_LEGACY_RENEGOTIATION" in str(error):
        return RefusedError("The server needs legacy TLS renegotiation. Allow that for this source.")
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
        return ConnectError(f"Could not connect: {error}. Check the address and the network, then run again.")
    if isinstance(error, httpx.TimeoutException):
        return BrokenError(
            f"The server did not send a complete response within {host.timeout_seconds:g} s. Run again later."
        )
    if isinstance(error, httpx.LocalProtocolError):
        return RefusedError("A header holds a character that HTTP forbids. Check the credentials.")
    return BrokenError(f"The transfer broke off: {str(error).rstrip('.')}. Run again later.")


def _fail(reply: Reply, explain: Check | None) -> None:
    seen = f"The server answered HTTP {reply.status} with {quote(reply.body)}."
    if reply.status == 401:
        raise CredentialError(f"{seen} Check the source's credentials; a new key may need 15 minutes.")
    if reply.status == 429 or (reply.status >= 500 and "Retry-After" in reply.headers):
        busy = BusyError(f"{seen} It is busy; run again later.")
        busy.seconds = limits.pause(reply.headers.get("Retry-After", ""))
        raise busy
    if explain:
        explain(reply)
    if reply.status >= 500 or reply.status == 408:
        # A gateway gives up on a page that takes too long to make.
        raise (BrokenError if reply.status == 504 else FetchError)(f"{seen} Run again later.")
    remedy = "Check the address and the source's access." if reply.status == 403 else "Check the address."
    raise RefusedError(f"{seen} {remedy}")
