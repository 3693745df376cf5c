import json
import logging
import traceback
from html import escape
from urllib.parse import quote, quote_plus

import pytest

from landbruget.clients.arcgis import ArcGis
from landbruget.clients.wfs import Wfs
from landbruget.runtime.errors import FetchError, RefusedError

KEY = "Zq7xT+w/9&ø K2="
CLUE = "Zq7xT"
URL = "https://keyed.invalid/wfs"


@pytest.fixture
def keyed(serve, connect):
    def start(answer):
        server = serve(answer)
        return server, connect(secret_query={"apiKey": KEY}, secret_host="keyed.invalid", mirror=server.url)

    return start


def test_the_key_goes_only_to_its_host_over_https(keyed):
    server, session = keyed([b""])
    replies = [session.get(url) for url in (URL, "https://other.invalid/", "http://keyed.invalid/")]
    assert [request.query.get("apikey") for request in server.seen] == [KEY, None, None]
    assert (replies[0].request, replies[0].blanked) == (URL, False)


@pytest.mark.parametrize(("host", "sent"), [("keyed.invalid", True), ("other.invalid", False)])
def test_credentials_follow_a_redirect_only_within_the_origin(keyed, host, sent):
    server, session = keyed([(302, b"", {"Location": f"https://{host}/?a=1&apiKey={quote_plus(KEY)}"}), b""])
    session.get(URL, headers={"Authorization": "Bearer abc"})
    followed = server.seen[1]
    assert followed.pairs == [("a", "1"), ("apiKey", KEY)][: 1 + sent]
    assert ("Authorization" in followed.headers) == sent


def test_a_posted_body_is_not_sent_on_to_another_host(keyed):
    server, session = keyed([(307, b"", {"Location": "https://other.invalid/"})])
    with pytest.raises(RefusedError, match=r"other\.invalid"):
        session.post(URL, form={"password": KEY})
    assert len(server.seen) == 1


@pytest.mark.parametrize(
    "echo",
    [
        KEY.encode(),
        KEY.encode("latin-1"),
        quote(KEY).encode(),
        quote_plus(KEY).replace("%2B", "%2b").encode(),
        quote_plus(quote_plus(KEY)).encode(),
        escape(KEY).encode("ascii", "xmlcharrefreplace"),
        json.dumps(KEY)[1:-1].replace("/", "\\/").encode(),
    ],
)
def test_an_echoed_key_is_blanked_in_any_spelling(keyed, echo):
    reply = keyed([b"<a>" + echo + b"</a>"])[1].get(URL)
    assert (reply.body, reply.blanked) == (b"<a>REDACTED</a>", True)


def test_a_paging_token_is_left_alone(serve, session):
    reply = session.get(serve([b"next-page-0001"]).url, {"pageToken": "next-page-0001"})
    assert reply.body == b"next-page-0001"
    assert reply.request.endswith("next-page-0001")


def test_a_password_that_looks_like_data_is_blanked_only_as_a_password(serve, session):
    server = serve([b"<a href='?password=10257883'><CVR>10257883</CVR></a>"])
    body = session.get(f"{server.url}?password=10257883").body
    assert body == b"<a href='?password=REDACTED'><CVR>10257883</CVR></a>"


@pytest.mark.parametrize(
    "url",
    [
        URL,
        f"https://me:{quote(KEY, safe='')}@other.invalid/",
        *(f"https://other.invalid/?{name}={quote_plus(KEY)}" for name in ("apikey", "PASSWORD", "access_token")),
    ],
)
@pytest.mark.parametrize("answer", [None, (400, f"bad {KEY}".encode(), {"Link": quote(KEY)}), b"fine"])
def test_no_credential_reaches_a_log_traceback_or_page(keyed, caplog, url, answer):
    caplog.set_level(logging.DEBUG)
    server, session = keyed([answer])
    try:
        told = session.get(url).request
    except FetchError as error:
        assert error.__context__ is None
        told = "".join(traceback.format_exception(error))
    assert CLUE in server.seen[0].path or server.seen[0].headers["Authorization"].startswith("Basic ")
    assert ".invalid" in told
    assert caplog.text
    assert CLUE not in told + caplog.text + repr(Wfs(url, "a")) + repr(ArcGis(url, 0))


def test_a_redirect_may_be_kept_within_a_domain(keyed):
    server, session = keyed([(302, b"", {"Location": f"https://{host}/"}) for host in ("a.b.invalid", "ab.invalid")])
    with pytest.raises(RefusedError, match=r"redirected from b\.invalid to ab\.invalid"):
        session.get(URL, within="b.invalid")
    assert len(server.seen) == 2
