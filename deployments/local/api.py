"""Prefect's own server, with the changes that the embedded one needs."""

import asyncio
import socket
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Any
from urllib.parse import urlsplit

import uvicorn
from prefect.server.api.server import create_app
from prefect.server.database.configurations import AioSqliteConfiguration
from prefect.server.database.dependencies import set_database_config
from prefect.server.utilities.messaging.memory import Topic
from sqlalchemy.exc import OperationalError
from sqlalchemy.ext.asyncio import AsyncSession
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

REQUESTS_AT_ONCE = 2


class ImmediateSqlite(AioSqliteConfiguration):
    """A deferred transaction that meets another writer fails at once, and the client then backs off for seconds.
    An immediate one waits its turn."""

    def begin_transaction(  # type: ignore[override]
        self, session: AsyncSession, with_for_update: bool = False
    ) -> AbstractAsyncContextManager[Any]:
        return super().begin_transaction(session, with_for_update=True)


class DrainingServer(uvicorn.Server):
    """Task states arrive as events and wait in memory, where a plain shutdown would drop them."""

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        while any(not each._queue.empty() for each in Topic.by_name("events")._subscriptions):
            await asyncio.sleep(0.05)
        await super().shutdown(sockets)


def own_origin_only(app: ASGIApp) -> ASGIApp:
    """Any page in the operator's browser can send requests to loopback. Only the UI's are let through."""

    async def checked(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            headers = Headers(scope=scope)
            own = f"http://{headers.get('host', '')}"
            if urlsplit(own).hostname not in ("127.0.0.1", "localhost") or headers.get("origin", own) != own:
                return await PlainTextResponse("Foreign origins are refused.", 403)(scope, receive, send)
        return await app(scope, receive, send)

    return checked


def in_turns(app: ASGIApp) -> ASGIApp:
    """SQLite has one writer. More requests at once would each open a connection, and then poll for its lock."""
    turns = asyncio.Semaphore(REQUESTS_AT_ONCE)

    async def queued(scope: Scope, receive: Receive, send: Send) -> None:
        async with turns if scope["type"] == "http" else nullcontext():
            await app(scope, receive, send)

    return queued


async def no_room(_: Request, error: Exception) -> JSONResponse:
    """Prefect would answer a bare 500, and could not write the reason to its log either."""
    if getattr(error.__cause__, "sqlite_errorname", "") not in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE"):
        raise error
    return JSONResponse({"detail": "The home's disk is full."}, 507)


def serve(listener: socket.socket, *, lean: bool) -> None:
    """A lean server records runs, and has no UI and no scheduler."""
    set_database_config(ImmediateSqlite("sqlite+aiosqlite:///prefect.db"))
    prefect = create_app(ephemeral=lean)
    prefect.api_app.add_exception_handler(OperationalError, no_room)  # type: ignore[attr-defined]
    app = own_origin_only(in_turns(prefect) if lean else prefect)
    # A client that reuses a connection just as the server closes it would back off and retry.
    config = uvicorn.Config(app, log_config=None, access_log=False, timeout_keep_alive=75, timeout_graceful_shutdown=5)
    DrainingServer(config).run([listener])
