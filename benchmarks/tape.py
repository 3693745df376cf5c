"""Replicas that render each answer once and from then on send it from a file, so that they take little of the cores."""

import multiprocessing
import os
import re
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from multiprocessing.connection import Connection
from pathlib import Path

import orjson

from landbruget.demo.control import Replicas
from landbruget.demo.faults import Fault
from landbruget.demo.replicas import listen
from landbruget.demo.server import Handler, Server
from landbruget.demo.service import Request, Response, Service
from landbruget.demo.world import World

INDEX, BODIES = "index.jsonl", "bodies"
ONE_OFF = re.compile(
    rb"(?s)<([\w-]+:Header)>.*</\1>|\b[0-9a-f]{8}(-?[0-9a-f]{4}){4}[0-9a-f]{8}\b|assertion=.*|timestamp=\d+"
)
"""What differs each time that the same thing is asked: a signature, a tracking id, a signed token or the time."""
INSTANT = re.compile(rb"\d{4}-\d\d-\d\dT[\d:]{8}Z")


def key(request: Request) -> str:
    body = ONE_OFF.sub(b"", request.body)
    if request.host.startswith("graphql."):
        body = INSTANT.sub(b"", body)
    query = None if request.body else sorted(request.query.items())
    return sha256(repr((request.address, query, request.headers.get("range"), body)).encode()).hexdigest()[:32]


class Tape(Server):
    def __init__(self, folder: Path, world: World, cap: int | None, latency: float) -> None:
        super().__init__(listen()[0], world, cap)
        self.RequestHandlerClass, self.latency = Player, latency
        self.bodies, self.index = (folder / BODIES).open("a+b"), (folder / INDEX).open("ab")
        self.entries = dict(map(orjson.loads, (folder / INDEX).read_bytes().splitlines()))
        self.recording = threading.Lock()

    def record(self, name: str, response: Response) -> None:
        with self.recording:
            start = self.bodies.seek(0, os.SEEK_END)
            self.bodies.write(response.body)
            self.bodies.flush()
            headers = {"Content-Type": response.content_type, "Content-Length": len(response.body), **response.headers}
            self.entries[name] = response.status, headers, start
            self.index.write(orjson.dumps([name, self.entries[name]]) + b"\n")
            self.index.flush()


class Player(Handler):
    server: Tape

    def _replicate(self, request: Request) -> None:
        time.sleep(self.server.latency)
        # A layer that has been edited is rendered anew.
        if (edited := self.server.store.edited) and self._layer(request) in edited:
            return super()._replicate(request)
        if not (entry := self.server.entries.get(key(request))):
            return super()._replicate(request)
        status, headers, start = entry
        self.send_response_only(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        end = start + headers["Content-Length"]
        while start < end:
            start += os.sendfile(self.connection.fileno(), self.server.bodies.fileno(), start, end - start)
        return None

    def _answer(self, service: Service, request: Request, faults: Sequence[Fault]) -> Response:
        response = super()._answer(service, request, faults)
        if self._layer(request) not in self.server.store.edited:
            self.server.record(key(request), response)
        return response

    def _layer(self, request: Request) -> str | None:
        service = self.server.service(request.address)
        return service.subject(request)[1] if service else None


@dataclass(frozen=True)
class Playing(Replicas):
    folder: Path
    pid: int

    def recorded(self) -> int:
        """It grows whenever an answer had to be rendered."""
        return (self.folder / INDEX).stat().st_size


def _serve(folder: Path, fields: int, seed: int, cap: int | None, latency: float, pipe: Connection) -> None:
    with Tape(folder, World(fields, seed), cap, latency) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        pipe.send(server.url)
        pipe.poll(None)


@contextmanager
def playing(folder: Path, fields: int, seed: int, cap: int | None = None, latency: float = 0) -> Iterator[Playing]:
    """In a process of their own. `folder` keeps the answers of this one world. Each is held for `latency` seconds."""
    folder.mkdir(parents=True, exist_ok=True)
    spawn = multiprocessing.get_context("spawn")
    here, there = spawn.Pipe()
    server = spawn.Process(target=_serve, args=(folder, fields, seed, cap, latency, there), daemon=True)
    server.start()
    there.close()
    try:
        yield Playing(here.recv(), folder, server.pid or 0)
    finally:
        server.kill()
        server.join()
