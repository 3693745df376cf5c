"""Serves a folder over HTTP, to this machine only."""

import socket
from collections.abc import Awaitable, Callable
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from landbruget.runtime.errors import LandbrugetError

LOOPBACK = "127.0.0.1"
HEADERS = {
    # Each page holds the rest of its policy, so that it applies on any server.
    "Content-Security-Policy": "frame-ancestors 'self'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # A rebuild keeps the files' names, so the browser must ask whether they have changed.
    "Cache-Control": "no-cache",
}


def listen(port: int) -> socket.socket:
    """Open a socket on a loopback port, or raise an error that says how to choose another."""
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise LandbrugetError(
            f"Cannot serve on {LOOPBACK}:{port}: {error.strerror}. Choose another --port, or 0 for any free one."
        ) from None


def server(folder: Path) -> uvicorn.Server:
    """Return a server for the folder. Start it with `run([listening_socket])`."""
    # Another site could point its own name at this address, and so read the report through the user's browser.
    guards = [
        Middleware(TrustedHostMiddleware, allowed_hosts=[LOOPBACK, "localhost"]),
        Middleware(BaseHTTPMiddleware, dispatch=_with_headers),
        Middleware(GZipMiddleware, compresslevel=4),
    ]
    app = Starlette(routes=[Mount("/", StaticFiles(directory=folder, html=True))], middleware=guards)
    return uvicorn.Server(uvicorn.Config(app, log_level="error", lifespan="off", timeout_graceful_shutdown=2))


async def _with_headers(request: Request, respond: Callable[[Request], Awaitable[Response]]) -> Response:
    response = await respond(request)
    response.headers.update(HEADERS)
    return response
