"""One HTTP server for all the replicas, at `/<real host>/<real path>`."""

import socket
import struct
import sys
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import orjson
import pyarrow as pa

from landbruget.demo import sources
from landbruget.demo.faults import Fault, Faults
from landbruget.demo.service import BadRequestError, Request, Response, Service
from landbruget.demo.store import Store, View
from landbruget.demo.world import World
from landbruget.runtime.text import decode

LOGGED_REQUESTS = 50_000
LARGEST_BODY = 1 << 20
SECRETS = ("apikey", "api-key", "token", "username", "password")
HTML_PAGE = b"<!DOCTYPE html><html><head><title>Driftsstatus</title></head><body><p>Lukket.<br></body></html>"


class Server(ThreadingHTTPServer):
    """Routes requests to the replicas, and holds their rows, faults and request log."""

    def __init__(self, listener: socket.socket, world: World, cap: int | None = None) -> None:
        """Serve on `listener`, which is already bound so that its address is known before this module has loaded."""
        super().__init__(listener.getsockname(), Handler, bind_and_activate=False)
        self.socket.close()
        self.socket = listener
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self.store = Store(world, [each for name in sources.names() for each in sources.layers(name)], cap)
        self.services = {layer.service.address: layer.service for layer in self.store.layers.values()}
        self.faults = Faults()
        self.log: deque[dict[str, Any]] = deque(maxlen=LOGGED_REQUESTS)

    def service(self, address: str) -> Service | None:
        if wildcard := self.services.get(f"*.{address.partition('/')[0].partition('.')[2]}"):
            return wildcard
        while address and address not in self.services:
            address = address.rpartition("/")[0]
        return self.services.get(address)

    def control(self, method: str, request: Request) -> Response:
        # A web page can reach loopback too, but cannot send JSON there, or name it as the host.
        local = request.headers.get("host", "").partition(":")[0] in ("127.0.0.1", "localhost")
        if not local or (method == "POST" and request.headers.get("content-type") != "application/json"):
            return Response.json({"error": "Send application/json to 127.0.0.1."}, 403)
        try:
            return self._run_command(method, request.address, orjson.loads(request.body or b"{}"))
        except (BadRequestError, ValueError, TypeError, KeyError, pa.ArrowException) as error:
            return Response.json({"error": str(error)}, 400)

    def _run_command(self, method: str, address: str, arguments: dict[str, Any]) -> Response:
        match method, address:
            case "GET", "_requests":
                return Response.json(list(self.log))
            case "DELETE", "_requests":
                self.log.clear()
            case "POST", "_faults":
                self.faults.add(self._check_target(Fault(**arguments)))
            case "DELETE", "_faults":
                self.faults.clear()
            case "POST", "_edits/drop_last":
                self.store.drop_last(**arguments)
            case "POST", "_edits/change":
                self.store.change(**arguments)
            case "DELETE", "_edits":
                self.store.restore()
            case _:
                return Response.json({"error": f"There is no {method} /{address}."}, 404)
        return Response.json({})

    def _check_target(self, fault: Fault) -> Fault:
        """Return the fault after checking that its target exists. Otherwise a typo would let a test pass unchecked."""
        if fault.host and fault.host not in {address.partition("/")[0] for address in self.services}:
            raise BadRequestError(f"No replica is on the host {fault.host}.")
        if fault.layer:
            self.store.layer(fault.layer)
            if fault.attribute and fault.attribute not in self.store.columns(fault.layer).names:
                raise BadRequestError(f"{fault.layer} has no attribute {fault.attribute}.")
        return fault

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        length = self.headers.get("Content-Length", "0")
        if not length.isdecimal() or int(length) > LARGEST_BODY:
            self.send_error(413, f"A request body may have up to {LARGEST_BODY} bytes")
            return
        request = self._request(self.rfile.read(int(length)))
        if request.address.startswith("_"):
            self._send(self.server.control(self.command, request))
        else:
            self._replicate(request)

    do_POST = do_DELETE = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing, since the default would print API keys."""

    def _request(self, body: bytes) -> Request:
        url = urlsplit(self.path)
        pairs = parse_qsl(url.query)
        if self.headers.get_content_type() == "application/x-www-form-urlencoded":
            pairs += parse_qsl(decode(body))
        query = {name.lower(): value for name, value in pairs}
        headers = {name.lower(): value for name, value in self.headers.items()}
        return Request(self.server.url, unquote(url.path).strip("/"), query, headers, body)

    def _replicate(self, request: Request) -> None:
        service = self.server.service(request.address)
        asks, layer = service.subject(request) if service else ("index", None)
        faults = self.server.faults.matching(request.host, asks, layer)
        entry = {
            "host": request.host,
            "address": request.address,
            "query": {name: value for name, value in request.query.items() if name not in SECRETS},
            "asks": asks,
            "layer": layer,
            "faults": [fault.kind for fault in faults],
            "began": time.time(),
            "ended": None,
            "status": None,
        }
        self.server.log.append(entry)
        for fault in faults:
            if fault.kind in ("latency", "stall"):
                self.server.faults.delay(fault)
        kinds = {fault.kind for fault in faults}
        if "reset" in kinds:
            entry["ended"] = time.time()
            self._reset()
            return
        response = self._answer(service, request, faults) if service else _status_page(404)
        if "truncate" in kinds:
            response = replace(response, body=response.body[: len(response.body) // 2])
        entry.update(ended=time.time(), status=response.status)
        self._send(response, hang_up="hang_up" in kinds)

    def _answer(self, service: Service, request: Request, faults: Sequence[Fault]) -> Response:
        for fault in faults:
            if fault.kind == "status":
                wait = 1 if fault.retry_after is None and fault.status == 429 else fault.retry_after
                return replace(_status_page(fault.status), headers={} if wait is None else {"Retry-After": str(wait)})
            if fault.kind == "error":
                return replace(service.error(BadRequestError("Unable to complete operation.")), status=200)
            if fault.kind == "html":
                return Response(HTML_PAGE, "text/html")
        try:
            return service.answer(request, View(self.server.store, service, faults))
        except BadRequestError as error:
            return service.error(error)

    def _send(self, response: Response, *, hang_up: bool = False) -> None:
        self.send_response(response.status)
        self.send_header("Content-Type", response.content_type)
        self.send_header("Content-Length", str(len(response.body)))
        for name, value in response.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(response.body[: len(response.body) // 2] if hang_up else response.body)
        self.close_connection |= hang_up

    def _reset(self) -> None:
        """Reset the connection: closing with a linger time of zero sends RST instead of FIN."""
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.rfile.close()
        self.connection.close()
        self.close_connection = True


def _status_page(status: int) -> Response:
    return Response(
        f"<html><body><h1>{status} {HTTPStatus(status).phrase}</h1></body></html>".encode(),
        "text/html",
        status,
    )
