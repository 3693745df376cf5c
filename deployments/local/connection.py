"""Points this process at a Prefect server for the length of a command. It must run before Prefect is imported."""

import errno
import logging
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial

from deployments.local import embedded, environment, prefect_internals
from landbruget.clients.redaction import redact
from landbruget.runtime.errors import LandbrugetError
from landbruget.runtime.home import Home


@contextmanager
def connected(home: Home) -> Iterator[Callable[[], None]]:
    """Use the operator's Prefect server, or else the home's, which is started if need be.

    It yields at once, so that imports overlap the server's start. Call what it yields before the first request.
    """
    with nullcontext() if environment.chosen_server() else embedded.shared(home) as url:
        settings = environment.for_client(home, url)
        for name in os.environ.keys() - settings.keys():
            del os.environ[name]
        os.environ.update(settings)
        # Otherwise each batch of logs that the server cannot store prints a traceback before the real error.
        logging.raiseExceptions = False
        # `requests` silences this itself, but another thread can undo that while it is being imported.
        warnings.filterwarnings("ignore", "SOCKS support in urllib3")
        with explained():
            try:
                yield partial(embedded.wait_until_up, home, url) if url else greet
            finally:
                if not isinstance(sys.exception(), KeyboardInterrupt):
                    _flush()


@contextmanager
def explained() -> Iterator[None]:
    """Turn an HTTP error into a message about Prefect's server. Steps report their own, so no other gets here."""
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
    """Check that the operator's server answers."""
    from prefect import get_client

    with get_client(sync_client=True) as client:
        client.hello()


def _flush() -> None:
    """Send the logs and task states that are left, since the embedded server ends with the command."""
    from prefect.logging.configuration import setup_logging

    # Where no flow has run, nothing has yet kept Prefect's remarks off the console.
    setup_logging()
    prefect_internals.flush_client()
