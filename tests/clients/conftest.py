"""Loopback servers, a session without pauses, and pages kept in memory."""

import threading
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

import pytest

from landbruget.clients.http import HttpSession


class Exchange(BaseHTTPRequestHandler):
    """Passes itself to the server's `answer`, which returns a body, or (status, body[, headers]).

    A body of None drops the connection, and one that is not bytes is sent chunk by chunk.
    """

    def do_GET(self):
        self.pairs = parse_qsl(self.path.partition("?")[2])
        self.query = {name.lower(): value for name, value in self.pairs}
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append(self)
        answer = self.server.answer(self)
        status, body, headers = (*answer, {})[:3] if isinstance(answer, tuple) else (200, answer, {})
        if body is None:
            return
        with suppress(OSError):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in [body] if isinstance(body, bytes) else body:
                self.wfile.write(chunk)

    do_POST = do_GET

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64


@pytest.fixture
def serve():
    """`serve(answer)` gives a server with `url` and the requests it has `seen`. A list answers in turn."""
    with ExitStack() as stack:

        def start(answer, tls=None):
            server = stack.enter_context(Server(("127.0.0.1", 0), Exchange))
            server.seen = []
            server.answer = answer if callable(answer) else lambda _: answer[: len(server.seen)][-1]
            server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
            if tls:
                server.socket = tls.wrap_socket(server.socket, server_side=True)
            threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
            stack.callback(server.shutdown)
            return server

        yield start


@pytest.fixture
def connect(tmp_path):
    with ExitStack() as stack:
        yield lambda hosts={}, **options: stack.enter_context(
            HttpSession(hosts, tmp_path / "locks", backoff_seconds=0, **options)
        )


@pytest.fixture
def session(connect):
    return connect()


class MemoryPages:
    def __init__(self):
        self.kept, self.signature, self.abandoned = {}, None, 0

    def begin(self, signature):
        if signature != self.signature:
            self.kept, self.signature = {}, signature
        return list(self.kept)

    def add(self, name, page):
        assert name not in self.kept
        self.kept[name] = page

    def get(self, name):
        return self.kept[name]

    def abandon(self):
        self.signature = None
        self.abandoned += 1


@pytest.fixture
def pages():
    return MemoryPages()
