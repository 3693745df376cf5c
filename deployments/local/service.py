"""Starts what `landbruget serve` runs: the server, the worker and, for the demo, the replicas."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from filelock import FileLock, Timeout

from deployments.local import embedded, environment
from landbruget.demo import replicas
from landbruget.runtime.errors import LandbrugetError, UsageError
from landbruget.runtime.home import Home

STOP_SECONDS = 45
WATCH_SECONDS = 2


@dataclass(frozen=True)
class Service:
    """A running server and its worker."""

    home: Home
    url: str | None
    """None with the operator's own server."""
    worker: "subprocess.Popen[str]"

    def watch(self) -> None:
        """Wait until the worker or the server stops, and raise an error, so that a supervisor can restart both."""
        while self.url is None or embedded.address(self.home) == self.url:
            try:
                self.worker.wait(WATCH_SECONDS)
            except subprocess.TimeoutExpired:
                continue
            raise _stopped(self.home, "worker")
        raise _stopped(self.home, "server")


@contextmanager
def serving(home: Home, port: int, waiting: Callable[[], None]) -> Iterator[Service]:
    """Run the service for the length of the block. `waiting` is called if another command holds the server."""
    if environment.chosen_server() and home.synthetic:
        raise UsageError("The demo's worker would take the real runs of the server in PREFECT_API_URL. Unset it.")
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(environment.folder(home) / "serve.lock", blocking=False))
        except Timeout:
            where = embedded.address(home)
            raise LandbrugetError(f"{home.path} is already being served{f' at {where}' if where else ''}.") from None
        url = None if environment.chosen_server() else stack.enter_context(embedded.full(home, port, waiting))
        if home.synthetic:
            stack.enter_context(replicas.running(home))
        worker = stack.enter_context(_worker(home, url))
        if url:
            embedded.wait_until_up(home, url)
        assert worker.stdout
        if "ready\n" not in worker.stdout:
            raise _stopped(home, "worker")
        yield Service(home, url, worker)


@contextmanager
def _worker(home: Home, url: str | None) -> Iterator["subprocess.Popen[str]"]:
    settings = {"PREFECT_WORKER_QUERY_SECONDS": "2", **environment.for_client(home, url)}
    with (environment.folder(home) / "worker.log").open("wb") as log:
        # In its own session, Ctrl-C reaches `serve` alone, which then stops the parts in order.
        worker = subprocess.Popen(
            [sys.executable, "-P", "-m", "deployments.local.worker"],
            cwd=environment.folder(home),
            env={**settings, "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "WARNING"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
            start_new_session=True,
        )
    try:
        yield worker
    finally:
        try:
            worker.communicate(timeout=STOP_SECONDS)
        except subprocess.TimeoutExpired:
            worker.kill()


def _stopped(home: Home, part: str) -> LandbrugetError:
    return LandbrugetError(
        f"Prefect's {part} stopped. The reason is at the end of {environment.folder(home)}/{part}.log."
    )
