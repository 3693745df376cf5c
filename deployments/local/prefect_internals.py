"""The embedded server's uses of Prefect's private API. Each has a test, which shows whether a new Prefect keeps it.

Prefect's server is slow to import, and a command only needs `flush_client`, so each function imports its own.
"""

import sqlite3
import warnings
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any, cast
from uuid import UUID


def flush_client() -> None:
    """Send the logs and task states that this process still holds. Prefect sends them in the background."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    APILogWorker.drain_all()
    EventsWorker.drain_all()


def block_names(database: Path) -> set[str]:
    """Return the names of the blocks in a server's database, without the server. Raises sqlite3.Error."""
    with closing(sqlite3.connect(f"{database.as_uri()}?mode=rw", uri=True)) as connection:
        return {name for (name,) in connection.execute("SELECT name FROM block_document")}


def create_database(path: Path) -> None:
    """Write an empty database for the server, by running Prefect's migrations in memory.

    The server would run them itself, but its asynchronous driver hands each of their many queries to another thread.
    """
    from alembic.config import Config
    from alembic.runtime.environment import EnvironmentContext
    from alembic.script import ScriptDirectory
    from prefect.server.database.orm_models import AioSqliteORMConfiguration, Base
    from sqlalchemy import create_engine
    from sqlalchemy.exc import SAWarning

    versions = AioSqliteORMConfiguration().versions_dir
    scripts = ScriptDirectory(versions.parents[1], version_locations=[versions])
    context = EnvironmentContext(Config(), scripts, fn=lambda now, _: scripts._upgrade_revs("head", now))
    with (
        create_engine("sqlite://").connect() as connection,
        context,
        warnings.catch_warnings(action="ignore", category=SAWarning),
    ):
        context.configure(connection, target_metadata=Base.metadata, transaction_per_migration=True)
        context.run_migrations()
        connection.commit()
        with closing(sqlite3.connect(path)) as file:
            cast(sqlite3.Connection, connection.connection.driver_connection).backup(file)


def use_immediate_transactions(url: str) -> None:
    """Make the server use this SQLite database, with transactions that take the write lock at once.

    A deferred transaction that meets another writer fails, and the client then backs off for seconds. An immediate
    one waits for the lock.
    """
    from prefect.server.database.configurations import AioSqliteConfiguration
    from prefect.server.database.dependencies import set_database_config

    class ImmediateSqlite(AioSqliteConfiguration):
        def begin_transaction(self, session: Any, with_for_update: bool = False) -> Any:
            return super().begin_transaction(session, with_for_update=True)

    set_database_config(ImmediateSqlite(url))


def has_queued_events() -> bool:
    """Return whether the server holds events in memory that its services have not yet taken."""
    from prefect.server.utilities.messaging.memory import Topic

    return any(not each._queue.empty() for each in Topic.by_name("events")._subscriptions)


def handle_api_errors(app: Any, kind: type[Exception], handler: Callable[..., Any]) -> None:
    """Add an error handler to the API, which Prefect mounts inside `app`."""
    app.api_app.add_exception_handler(kind, handler)


def wrap_api(app: Any, middleware: Callable[[Any], Any]) -> None:
    """Put ASGI middleware around the API's routes, so that it sees only requests that have passed the login."""
    app.api_app.router.middleware_stack = middleware(app.api_app.router.middleware_stack)


async def block_type_slug(type_id: UUID) -> str:
    """Return a block type's slug from the server's database, or an empty string if there is no such type."""
    from prefect.server.database import provide_database_interface
    from prefect.server.models.block_types import read_block_type

    async with provide_database_interface().session_context() as session:
        found: Any = await read_block_type(session, type_id)  # type: ignore[attr-defined]
    return found.slug if found else ""


async def stored_block(block_id: UUID) -> tuple[str, dict[str, Any]]:
    """Return a block's type slug and values from the server's database. Both are empty if there is no such block."""
    from prefect.server.database import provide_database_interface
    from prefect.server.models.block_documents import read_block_document_by_id

    async with provide_database_interface().session_context() as session:
        found = await read_block_document_by_id(session, block_id, include_secrets=True)
    return (found.block_type.slug, found.data) if found and found.block_type else ("", {})
