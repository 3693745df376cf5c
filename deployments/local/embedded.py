"""Finds or starts a home's Prefect server. It is a process of its own, which lasts while any command uses it."""

import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException

from filelock import FileLock, Timeout

from deployments.local import environment
from deployments.local.server import DATABASE_LOCK
from landbruget.runtime.errors import LandbrugetError
from landbruget.runtime.home import Home
from landbruget.runtime.presence import POLL_SECONDS, Presence

START_SECONDS = 300


def presence_of(home: Home) -> Presence:
    """Return the locks that show whether the home's server is up and in use."""
    return Presence(home.folder("prefect/presence"))


def address(home: Home) -> str | None:
    """Return the address of the home's server, or None if it is not up."""
    presence = presence_of(home)
    with presence.guard():
        return presence.address()


@contextmanager
def shared(home: Home) -> Iterator[str]:
    """Yield the address of the home's server, starting one without a UI if none is up. It may not answer yet."""
    presence = presence_of(home)
    with ExitStack() as stack:
        with presence.guard():
            stack.enter_context(presence.new_lock("user"))
            url = presence.address() or _start(home, presence, 0, "lean")
        yield url


@contextmanager
def full(home: Home, port: int, waiting: Callable[[], None]) -> Iterator[str]:
    """Start a server with the UI and the scheduler, and yield its address. It first waits for any other to end."""
    presence, told = presence_of(home), False
    with ExitStack() as stack:
        while True:
            with presence.guard():
                if not presence.address():
                    stack.enter_context(presence.new_lock("user"))
                    url = _start(home, presence, port, "full")
                    break
                if presence.in_use() and not told:
                    waiting()
                    told = True
            time.sleep(POLL_SECONDS)
        yield url


def wait_until_up(home: Home, url: str) -> None:
    """Wait until the server answers. Its socket listens from the start, so one request is enough."""
    try:
        with closing(HTTPConnection(url.removeprefix("http://"), timeout=START_SECONDS)) as connection:
            connection.request("GET", "/api/health")
            connection.getresponse().read()
    except (OSError, HTTPException):
        raise _not_started(home) from None


def wait_until_down(home: Home) -> bool:
    """Wait for the server to end, so that its port is free. False if it stays up for another command."""
    presence = presence_of(home)
    while True:
        with presence.guard():
            if presence.in_use():
                return False
            if not presence.address():
                with suppress(Timeout), FileLock(environment.folder(home) / DATABASE_LOCK, blocking=False):
                    return True
        time.sleep(POLL_SECONDS)


def _start(home: Home, presence: Presence, port: int, kind: str) -> str:
    try:
        listener = socket.create_server(("127.0.0.1", port), backlog=256)
    except OSError as error:
        raise LandbrugetError(
            f"Port {port} cannot be used: {os.strerror(error.errno or 0)}. Choose another with --port."
        ) from None
    with listener, (environment.folder(home) / "server.log").open("ab") as log:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        # Its own session keeps one command's Ctrl-C from ending a server that another still uses.
        # Prefect reads settings files in the working directory, so that is one without any.
        child = subprocess.Popen(
            [
                sys.executable,
                "-P",
                "-m",
                "deployments.local.server",
                presence.folder,
                url,
                str(listener.fileno()),
                kind,
            ],
            cwd=environment.folder(home),
            env=environment.for_server(home, lean=kind == "lean"),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
            pass_fds=[listener.fileno()],
            start_new_session=True,
        )
    threading.Thread(target=child.wait, daemon=True).start()
    assert child.stdout
    with child.stdout:
        lock = child.stdout.readline().strip()
    if not lock:
        raise _not_started(home)
    presence.announce(url, lock)
    return url


def _not_started(home: Home) -> LandbrugetError:
    log = environment.folder(home) / "server.log"
    return LandbrugetError(f"The embedded Prefect server did not start. The reason is at the end of {log}.")
