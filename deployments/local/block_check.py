"""Refuses to save a credentials block that lacks a required value. Prefect's UI and server would accept it."""

import re
from contextlib import suppress
from uuid import UUID

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from deployments.local import prefect_internals

BLOCK_PATH = re.compile(r"/block_documents/(?P<id>[0-9a-f-]{36})?$")


def refuse_incomplete_blocks(app: ASGIApp) -> ASGIApp:
    """Answer 422 to a request that would create such a block, or edit one into it."""

    async def checked(scope: Scope, receive: Receive, send: Send) -> None:
        path = BLOCK_PATH.search(scope.get("path", ""))
        if not path or scope.get("method") != ("PATCH" if path["id"] else "POST"):
            return await app(scope, receive, send)
        request = Request(scope, receive)
        unread: list[Message] = [{"type": "http.request", "body": await request.body()}]
        # Prefect itself answers a request that is malformed.
        with suppress(ValueError, KeyError, TypeError):
            if lacking := await _lacking(request, path["id"]):
                detail = f"The block was not saved, since it has no {' and no '.join(lacking)}."
                return await JSONResponse({"detail": detail}, 422)(scope, receive, send)

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        return await app(scope, receive_again, send)

    return checked


async def _lacking(request: Request, block_id: str | None) -> list[str]:
    from blocks.credentials import empty_fields

    body = await request.json()
    if not block_id:
        return empty_fields(await prefect_internals.block_type_slug(UUID(str(body["block_type_id"]))), {**body["data"]})
    slug, stored = await prefect_internals.stored_block(UUID(block_id))
    return empty_fields(slug, {**(stored if body.get("merge_existing_data", True) else {}), **body["data"]})
