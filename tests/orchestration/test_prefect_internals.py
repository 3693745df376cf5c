"""Each use of Prefect's private API.

test_dropped_files.py covers `flush_client` and the two readers of one block, and test_embedded.py `block_names`.
"""

import asyncio
import sqlite3
from contextlib import closing, nullcontext

import httpx
import pytest
from prefect.transactions import Transaction
from sqlalchemy import text
from sqlalchemy.exc import OperationalError
from starlette.responses import PlainTextResponse

from deployments.local import prefect_internals
from flows.support.prefect_internals import outside_transaction


@pytest.fixture
def database(tmp_path):
    """The server's database, which has no tables."""
    from prefect.server.database.dependencies import temporary_database_config

    with temporary_database_config(None):
        prefect_internals.use_immediate_transactions(f"sqlite+aiosqlite:///{tmp_path}/prefect.db")
        yield tmp_path / "prefect.db"


@pytest.mark.parametrize(("around", "rolled_back"), [(nullcontext, True), (outside_transaction, False)])
def test_a_step_outside_the_transaction_is_not_rolled_back_with_it(around, rolled_back):
    with pytest.raises(ZeroDivisionError), Transaction():
        with around(), Transaction() as step:
            step.stage(None)
        raise ZeroDivisionError
    assert step.is_rolled_back() == rolled_back


def test_a_transaction_that_only_reads_holds_the_write_lock(database):
    from prefect.server.database import provide_database_interface

    async def read():
        server = provide_database_interface()
        async with server.session_context(begin_transaction=True) as session:
            await session.execute(text("SELECT 1"))
            with closing(sqlite3.connect(database, timeout=0)) as other, pytest.raises(Exception, match="locked"):
                other.execute("BEGIN IMMEDIATE")
        await (await server.engine()).dispose()

    asyncio.run(read())


@pytest.mark.slow
def test_a_new_database_has_the_schema_that_the_server_would_give_it(database):
    from prefect.server.database import provide_database_interface

    async def migrate():
        server = provide_database_interface()
        await server.create_db()
        await (await server.engine()).dispose()

    def lines(path):
        with closing(sqlite3.connect(path)) as connection:
            # A table's constraints come in no fixed order.
            return sorted(line.rstrip(", ") for statement in connection.iterdump() for line in statement.splitlines())

    asyncio.run(migrate())
    prefect_internals.create_database(ours := database.with_name("ours.db"))
    assert lines(ours) == lines(database)


def test_an_event_counts_as_queued_until_it_is_taken():
    from prefect.server.utilities.messaging.memory import MemoryMessage, Topic

    async def queued():
        topic = Topic.by_name("events")
        service = topic.subscribe()
        await topic.publish(MemoryMessage(b"{}", {}))
        before = prefect_internals.has_queued_events()
        await service.get()
        return before, prefect_internals.has_queued_events()

    assert asyncio.run(queued()) == (True, False)


def test_the_api_takes_an_error_handler_and_middleware(database):
    from prefect.server.api.server import create_app

    def middleware(routes):
        async def noting(scope, receive, send):
            seen.append(scope["path"])
            await routes(scope, receive, send)

        return noting

    async def ask():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app), trust_env=False) as client:
            return await client.post("http://127.0.0.1/api/flows/filter", json={})

    app, seen = create_app(ephemeral=True, ignore_cache=True), []
    prefect_internals.handle_api_errors(app, OperationalError, lambda *_: PlainTextResponse("handled", 507))
    prefect_internals.wrap_api(app, middleware)
    answer = asyncio.run(ask())
    assert (answer.status_code, answer.text, seen) == (507, "handled", ["/api/flows/filter"])
