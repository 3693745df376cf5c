import gzip
import itertools
import json
import socket
import ssl
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import httpx
import pytest
import trustme

from landbruget.clients import connections, limits
from landbruget.clients.replies import BrokenError
from landbruget.runtime.errors import FetchError, RefusedError, UsageError
from landbruget.schema.feeds import Host, UntrustedHost


@pytest.fixture
def pauses(monkeypatch):
    slept = []
    monkeypatch.setattr(time, "sleep", slept.append)
    return slept


@pytest.mark.parametrize(
    "fault", [None, (500, b"oops"), (503, b""), (401, b"{}"), (200, b"half", {"Content-Length": "99"})]
)
def test_a_passing_fault_is_retried(serve, session, fault):
    assert session.get(serve([fault, fault, b"whole"]).url).body == b"whole"


@pytest.mark.parametrize(
    ("answer", "tries", "retryable", "said"),
    [
        (None, 6, True, "broke off"),
        ((502, b"<!DOCTYPE html>\n<html>Bad gateway</html>"), 6, True, "HTTP 502 with an HTML page"),
        ((401, b'{"code":\n"DAF-AUTH-0005"}'), 3, False, "DAF-AUTH-0005.*credentials"),
        ((403, b"no"), 1, False, "HTTP 403"),
        ((404, b"\x1b[2Jno 010170-1234"), 1, False, r'HTTP 404 with "\[2Jno \[CPR\]"'),
        ((302, b"", {"Location": "/again"}), 6, False, "redirected more than"),
        ((302, b"", {"Location": "http://127.0.0.1:port/"}), 1, False, "no address"),
    ],
)
def test_a_lasting_fault_is_one_line_after_bounded_tries(serve, session, answer, tries, retryable, said):
    server = serve([answer])
    with pytest.raises(FetchError, match=said) as failure:
        session.get(server.url)
    assert (len(server.seen), failure.value.retryable) == (tries, retryable)
    assert str(failure.value).isprintable()
    assert server.url in str(failure.value)


def test_a_body_that_fails_its_check_is_fetched_again(serve, session):
    def check(reply):
        if reply.body != b"whole":
            raise FetchError("Cut short.")

    assert session.get(serve([b"wh", b"whole"]).url, check=check).body == b"whole"


def test_a_404_can_be_a_normal_answer(serve, session):
    assert session.get(serve([(404, b"none")]).url, accept=[404]).status == 404


@pytest.mark.parametrize(
    ("status", "header", "seconds"),
    [(429, "7", 7), (429, None, 5), (429, "soon", 5), (503, "9", 9), (429, "999999", 120)],
)
def test_retry_after_is_honoured_within_a_bound(serve, session, pauses, status, header, seconds):
    session.get(serve([(status, b"", {"Retry-After": header} if header else {}), b""]).url)
    assert pauses == [seconds]


def test_retry_after_may_be_a_date(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1e9)
    assert limits.pause(formatdate(1e9 + 42, usegmt=True)) == 42


def test_posts_carry_body_headers_and_cookies(serve, session):
    server = serve([(303, b"", {"Set-Cookie": "id=7", "Location": "/in"}), b""])
    session.post(server.url, form={"a": "æ"})
    session.post(server.url, json={"query": "{x}"}, headers={"X-Kind": "graph"})
    form, followed, graph = server.seen
    assert (form.body, followed.command, followed.path) == (b"a=%C3%A6", "GET", "/in")
    assert json.loads(graph.body) == {"query": "{x}"}
    assert (graph.headers["Cookie"], graph.headers["X-Kind"]) == ("id=7", "graph")


def test_params_join_and_replace_a_query_in_the_url(serve, session):
    server = serve([b""])
    session.get(f"{server.url}/?map=m&REQUEST=old&Bbox=1", {"request": "new", "bbox": None})
    assert server.seen[0].pairs == [("map", "m"), ("request", "new")]


@pytest.mark.parametrize("url", ["", "geodata.invalid/wfs", "file:///tmp/x", "http://u:p#w@127.0.0.1/"])
def test_a_url_that_is_not_one_is_refused(session, url):
    with pytest.raises(RefusedError, match="Expected an http") as failure:
        session.get(url)
    assert "p#w" not in str(failure.value)


@pytest.mark.parametrize("answer", [b"0" * 2000, (200, gzip.compress(b"0" * 2000), {"Content-Encoding": "gzip"})])
def test_the_size_limit_counts_decompressed_bytes(serve, session, answer):
    url = serve([answer]).url
    assert session.get(url, max_bytes=2000).body == b"0" * 2000
    with pytest.raises(BrokenError, match="limit of 1,999 bytes"):
        session.get(url, max_bytes=1999)


def test_twice_compressed_bodies_are_refused(serve, session):
    twice = gzip.compress(gzip.compress(b"0"))
    with pytest.raises(RefusedError, match="more than once"):
        session.get(serve([(200, twice, {"Content-Encoding": "gzip, gzip"})]).url)


def test_a_body_that_drips_forever_meets_the_deadline(serve, connect):
    server = serve(lambda _: (time.sleep(0.01) or b"." for _ in itertools.count()))
    with pytest.raises(BrokenError, match=r"within 0\.2 s"):
        connect({"127.0.0.1": Host(timeout_seconds=0.2)}, attempts=1).get(server.url)


def test_concurrency_holds_across_threads_sessions_and_processes(serve, connect, tmp_path):
    inside, crowds, child_has_begun = set(), [], threading.Event()

    def answer(request):
        child_has_begun.set()
        inside.add(request)
        time.sleep(0.03)
        crowds.append(len(inside))
        inside.remove(request)
        return b""

    mirror, url = serve(answer).url, "https://a.invalid/"
    child = f"""
from pathlib import Path
from landbruget.clients.http import Host, HttpSession
session = HttpSession({{"a.invalid": Host(2)}}, Path({str(tmp_path / "locks")!r}), mirror={mirror!r})
for _ in range(10): session.get({url!r})"""
    sessions = [connect({"a.invalid": Host(2)}, mirror=mirror) for _ in range(2)]
    with subprocess.Popen([sys.executable, "-c", child]) as process, ThreadPoolExecutor(6) as pool:
        assert child_has_begun.wait(60)
        list(pool.map(lambda session: session.get(url), sessions * 6))
    assert (process.returncode, len(crowds), max(crowds)) == (0, 22, 2)


def test_the_rate_is_shared_by_sessions_and_kept_by_host(serve, connect, pauses, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1e9 + sum(pauses))
    hosts = dict.fromkeys(["a.invalid", "b.invalid"], Host(requests_per_second=2))
    mirror = serve([b""]).url
    for host in "aaab":
        connect(hosts, mirror=mirror).get(f"https://{host}.invalid/")
    assert pauses == [0.5, 0.5]


def test_a_mirror_gets_every_request_and_pages_keep_the_logical_url(serve, connect, monkeypatch):
    mirror = serve([(302, b"", {"Location": "https://b.invalid/next"}), b""])
    proxy, local = serve([b""]), serve([b"local"])
    monkeypatch.setenv("http_proxy", proxy.url)
    session = connect(mirror=mirror.url)
    assert session.get("https://a.invalid/wfs", {"q": 1}).request == "https://a.invalid/wfs?q=1"
    assert session.get(local.url).body == b"local"
    assert [request.path for request in mirror.seen] == ["/a.invalid/wfs?q=1", "/b.invalid/next"]
    assert not proxy.seen


def test_a_mirror_must_be_on_loopback(connect):
    with pytest.raises(UsageError, match="loopback"):
        connect(mirror="http://mirror.invalid")


@pytest.fixture
def secure(serve, tmp_path):
    """Starts a TLS server whose certificate, for `name`, comes from the authority in ca.pem."""

    def start(answer, name="127.0.0.1"):
        authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(name).configure_cert(context)
        authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        return serve(answer, context)

    return start


@pytest.mark.parametrize("legacy", [False, True])
def test_a_certificate_is_trusted_only_with_its_authority(secure, connect, tmp_path, legacy):
    url = secure([b"ok"]).url
    assert connect(ca_bundle=tmp_path / "ca.pem", legacy_renegotiation=legacy).get(url).body == b"ok"
    with pytest.raises(RefusedError, match=r"certificate.*CA bundle"):
        connect(legacy_renegotiation=legacy).get(url)


def test_a_certificate_for_another_name_is_refused(secure, connect, tmp_path):
    url = secure([b"ok"], "other.invalid").url
    with pytest.raises(RefusedError, match="mismatch"):
        connect(ca_bundle=tmp_path / "ca.pem").get(url)


@pytest.mark.parametrize(("legacy", "said"), [(False, "needs legacy TLS"), (True, "Could not connect")])
def test_an_old_tls_server_gets_past_its_greeting_only_with_the_switch(connect, legacy, said):
    # A TLS 1.2 ServerHello without the extension for safe renegotiation. The server then hangs up.
    hello = bytes.fromhex("160303002a 02000026 0303" + "11" * 32 + "00 c02f 00")

    def greet():
        with listener.accept()[0] as connection:
            connection.recv(8192)
            connection.sendall(hello)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=greet, daemon=True).start()
        with pytest.raises(FetchError, match=said):
            connect(legacy_renegotiation=legacy, attempts=1).get(f"https://127.0.0.1:{listener.getsockname()[1]}")


def test_a_redirect_from_https_to_http_is_not_followed(secure, serve, connect, tmp_path):
    plain = serve([b""])
    url = secure([(302, b"", {"Location": plain.url})]).url
    with pytest.raises(RefusedError, match="unencrypted"):
        connect(ca_bundle=tmp_path / "ca.pem").get(url)
    assert not plain.seen


def test_a_missing_ca_bundle_is_named(connect, tmp_path):
    with pytest.raises(UsageError, match=r"absent\.pem"):
        connect(ca_bundle=tmp_path / "absent.pem")


def test_declarations_can_import_the_clients_without_heavy_libraries():
    code = "import sys, landbruget.clients.wfs, landbruget.clients.arcgis; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"httpx", "numpy", "pyarrow"} & set(loaded)


def test_a_key_for_a_local_server_does_not_go_through_the_proxy(serve, connect, monkeypatch):
    proxy, local = serve([b"proxy"]), serve([b"local"])
    monkeypatch.setenv("http_proxy", proxy.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    assert connect().get(local.url, headers={"Authorization": "Bearer a-long-secret"}).body == b"local"


def test_other_hosts_go_through_the_proxy_unless_they_are_excepted(serve, connect, monkeypatch):
    proxy = serve([b"proxy"])
    monkeypatch.setenv("http_proxy", proxy.url.removeprefix("http://"))
    monkeypatch.setenv("no_proxy", "b.invalid")
    assert connect().get("http://a.invalid/x").body == b"proxy"
    assert proxy.seen[0].path == "http://a.invalid/x"
    assert connections._proxy(httpx.URL("http://www.b.invalid/")) is None


def test_a_connection_is_used_again(serve, session, monkeypatch):
    server = serve([(200, b"ok", {"Content-Length": "2"})])
    monkeypatch.setattr(server.RequestHandlerClass, "protocol_version", "HTTP/1.1")
    with session:
        assert [session.get(server.url).body for _ in range(3)] == [b"ok"] * 3
    assert len({request.client_address for request in server.seen}) == 1


def test_an_untrusted_host_neither_gets_nor_sets_cookies(serve, session):
    server = serve([(200, b"", {"Set-Cookie": f"{name}=1"}) for name in ("own", "foreign")])
    session.get(server.url)
    session.get(server.url, untrusted=UntrustedHost(Host(), allow_loopback=True))
    session.get(server.url)
    assert [request.headers["Cookie"] for request in server.seen] == [None, None, "own=1"]
