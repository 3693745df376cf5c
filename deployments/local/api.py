"""Prefect's own server, with the changes that the embedded one needs."""

import asyncio
import socket
from contextlib import nullcontext
from pathlib import Path
from urllib.parse import urlsplit

import uvicorn
from prefect.server.api.server import create_app
from sqlalchemy.exc import OperationalError
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from deployments.local import prefect_internals
from deployments.local.block_check import refuse_incomplete_blocks
from deployments.local.environment import DATABASE

REQUESTS_AT_ONCE = 2


class DrainingServer(uvicorn.Server):
    """A server that stores its queued events before it stops. They hold task states, which would otherwise be lost."""

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        while prefect_internals.has_queued_events():
            await asyncio.sleep(0.05)
        await super().shutdown(sockets)


def own_origin_only(app: ASGIApp) -> ASGIApp:
    """Refuse requests from web pages other than the UI, since any page in a browser can send some to loopback."""

    async def checked(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            headers = Headers(scope=scope)
            own = f"http://{headers.get('host', '')}"
            if urlsplit(own).hostname not in ("127.0.0.1", "localhost") or headers.get("origin", own) != own:
                return await PlainTextResponse("Foreign origins are refused.", 403)(scope, receive, send)
        return await app(scope, receive, send)

    return checked


def limit_concurrency(app: ASGIApp) -> ASGIApp:
    """Handle few requests at a time. SQLite has one writer, and more requests would only poll for its lock."""
    slots = asyncio.Semaphore(REQUESTS_AT_ONCE)

    async def queued(scope: Scope, receive: Receive, send: Send) -> None:
        async with slots if scope["type"] == "http" else nullcontext():
            await app(scope, receive, send)

    return queued


async def report_full_disk(_: Request, error: Exception) -> JSONResponse:
    """Answer 507 if the disk is full. Prefect would answer a bare 500, and could not log the reason either."""
    if getattr(error.__cause__, "sqlite_errorname", "") not in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE"):
        raise error
    return JSONResponse({"detail": "The home's disk is full."}, 507)


def serve(listener: socket.socket, *, lean: bool) -> None:
    """Run the server on this socket. A lean one records runs, and has no UI and no scheduler."""
    prefect_internals.use_immediate_transactions(f"sqlite+aiosqlite:///{DATABASE}")
    if not Path(DATABASE).exists():
        prefect_internals.create_database(Path(DATABASE))
    prefect = create_app(ephemeral=lean)
    prefect_internals.handle_api_errors(prefect, OperationalError, report_full_disk)
    prefect_internals.wrap_api(prefect, refuse_incomplete_blocks)
    app = own_origin_only(limit_concurrency(prefect) if lean else prefect)
    # A client that reuses a connection just as the server closes it would back off and retry.
    config = uvicorn.Config(app, log_config=None, access_log=False, timeout_keep_alive=75, timeout_graceful_shutdown=5)
    DrainingServer(config).run([listener])
