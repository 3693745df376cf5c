"""Points this process at a Prefect server for the length of a command. Light: it must run before Prefect loads."""

import errno
import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial

from deployments.local import embedded, environment
from landbruget.clients.redaction import redact
from landbruget.runtime.errors import LandbrugetError
from landbruget.runtime.home import Home


@contextmanager
def connected(home: Home) -> Iterator[Callable[[], None]]:
    """Yields at once, so that imports overlap the server's start. Call what it yields before the first request."""
    with nullcontext() if environment.chosen_server() else embedded.shared(home) as url:
        settings = environment.for_client(home, url)
        os.environ.clear()
        os.environ.update(settings)
        # Or each batch of logs that the server cannot store is complained of, ahead of the error that says why.
        logging.raiseExceptions = False
        with explained():
            try:
                yield partial(embedded.wait_until_up, home, url) if url else greet
            finally:
                if not isinstance(sys.exception(), KeyboardInterrupt):
                    _flush()


@contextmanager
def explained() -> Iterator[None]:
    """Steps report their own failures, so an HTTP error that gets this far is Prefect's."""
    import httpx

    try:
        yield
    except httpx.HTTPError as error:
        seen = f"status {error.response.status_code}" if isinstance(error, httpx.HTTPStatusError) else repr(error)
        if seen == "status 507" and not environment.chosen_server():
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), os.environ["PREFECT_HOME"]) from None
        advice = (
            "Check PREFECT_API_URL and its key, or unset it to use the embedded server."
            if environment.chosen_server()
            else f"See {os.environ['PREFECT_HOME']}/server.log."
        )
        raise LandbrugetError(f"Prefect at {redact(os.environ['PREFECT_API_URL'])} failed: {seen}. {advice}") from None


def greet() -> None:
    from prefect import get_client

    with get_client(sync_client=True) as client:
        client.hello()


def _flush() -> None:
    """Prefect sends logs and task states in the background, and the embedded server ends with the command."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.configuration import setup_logging
    from prefect.logging.handlers import APILogWorker

    # Where no flow has run, nothing has yet kept Prefect's remarks off the console.
    setup_logging()
    APILogWorker.drain_all()
    EventsWorker.drain_all()
