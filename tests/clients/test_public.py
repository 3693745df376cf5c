"""No name is resolved and no socket opened here: the resolver and the transport are stand-ins."""

import httpx
import pytest

from landbruget.clients import public
from landbruget.clients.http import HttpSession
from landbruget.runtime.errors import RefusedError
from landbruget.schema.feeds import Host, UntrustedHost

PUBLIC = "93.184.215.14"
PRIVATE = [
    *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.169.254", "100.64.0.1", "224.0.0.1"),
    *("168.63.129.16", "::1", "::", "fd00::1", "fe80::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::1"),
]


@pytest.fixture
def visit(monkeypatch, tmp_path):
    def get(url, resolve, answer=lambda _: httpx.Response(200), **options):
        def record(request):
            get.sent.append(request)
            return answer(request)

        monkeypatch.setattr(public, "resolve", resolve)
        monkeypatch.setattr(httpx, "HTTPTransport", lambda **_: httpx.MockTransport(record))
        with HttpSession({}, tmp_path, attempts=1) as session:
            return session.get(url, untrusted=UntrustedHost(Host(), **options))

    get.sent = []
    return get


@pytest.mark.parametrize("address", PRIVATE)
def test_a_name_with_any_private_address_is_not_contacted(visit, address):
    with pytest.raises(RefusedError, match="Expected a public address"):
        visit("https://site.example/", lambda _: [PUBLIC, address])
    assert not visit.sent


def test_the_address_that_was_checked_is_the_one_connected_to(visit):
    answers = iter([[PUBLIC], ["10.0.0.1"]])
    visit("https://site.example/about", lambda _: next(answers))
    (request,) = visit.sent
    assert str(request.url) == f"https://{PUBLIC}/about"
    assert request.headers["Host"] == request.extensions["sni_hostname"] == "site.example"


def test_a_redirect_is_checked_like_the_first_request(visit):
    names = {"site.example": [PUBLIC], "inside.example": ["10.0.0.1"]}
    with pytest.raises(RefusedError, match=r"inside\.example is 10\.0\.0\.1"):
        visit(
            "http://site.example/", names.get, lambda _: httpx.Response(302, headers={"Location": "//inside.example"})
        )
    assert [request.url.host for request in visit.sent] == [PUBLIC]


def test_admitting_loopback_admits_nothing_else(visit):
    assert visit("http://site.example/", lambda _: ["127.0.0.1"], allow_loopback=True).status == 200
    with pytest.raises(RefusedError):
        visit("http://site.example/", lambda _: ["192.168.0.1"], allow_loopback=True)


def test_the_next_address_is_tried_when_one_is_unreachable(visit):
    def answer(request):
        if request.url.host != PUBLIC:
            raise httpx.ConnectError("no route")
        return httpx.Response(200)

    assert visit("https://site.example/", lambda _: ["2606:2800::1", PUBLIC], answer).status == 200
