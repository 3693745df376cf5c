"""Sends requests to untrusted addresses, which must never reach this machine or its network."""

import socket
import ssl
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

from landbruget.runtime.errors import RefusedError

ADMIT_LOOPBACK = "admit_loopback"
"""An extension of a request."""
# Outside this range are the mapped and translated forms, which can stand for a private IPv4 address.
GLOBAL_UNICAST = ip_network("2000::/3")
AZURE_PLATFORM = ip_address("168.63.129.16")


def is_public(address: IPv4Address | IPv6Address) -> bool:
    """True if an IP address is on the public internet."""
    if isinstance(address, IPv6Address):
        return address in GLOBAL_UNICAST and address.is_global and not address.sixtofour
    return address.is_global and not address.is_multicast and address != AZURE_PLATFORM


def resolve(host: str) -> list[str]:
    """Return the IP addresses of a host."""
    try:
        return list(
            dict.fromkeys(str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM))
        )
    except (OSError, UnicodeError) as error:
        raise httpx.ConnectError(f"{host} has no address ({error})") from None


class PublicTransport(httpx.BaseTransport):
    """Connects to the very address that it checked, so a name that resolves otherwise a second time gains nothing."""

    def __init__(self, inner: httpx.BaseTransport) -> None:
        self._inner = inner

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        host = request.url.raw_host.decode()
        *others, last = found = resolve(host)
        for address in map(ip_address, found):
            if not is_public(address) and not (address.is_loopback and request.extensions.get(ADMIT_LOOPBACK)):
                raise RefusedError(f"Expected a public address, but {host} is {address}. It was not contacted.")
        for other in others:
            try:
                return self._send(request, host, other)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                continue
        return self._send(request, host, last)

    def _send(self, request: httpx.Request, host: str, address: str) -> httpx.Response:
        url, extensions = request.url.copy_with(host=address), {**request.extensions, "sni_hostname": host}
        pinned = httpx.Request(
            request.method, url, headers=request.headers, stream=request.stream, extensions=extensions
        )
        return self._inner.handle_request(pinned)

    def close(self) -> None:
        self._inner.close()


def transport(tls: ssl.SSLContext) -> httpx.BaseTransport:
    """Return a transport for untrusted hosts. It uses no proxy, which would resolve the name itself."""
    # Sites share addresses, and a connection that was kept would carry one site's request under another's certificate.
    return PublicTransport(httpx.HTTPTransport(verify=tls, limits=httpx.Limits(max_keepalive_connections=0)))
