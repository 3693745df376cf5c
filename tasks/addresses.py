"""Addresses given for one run. They may hold a password, and Prefect stores parameters, so they travel here."""

from contextvars import ContextVar

SOURCE_URL: ContextVar[str | None] = ContextVar("source_url", default=None)
DATABASE_URL: ContextVar[str | None] = ContextVar("database_url", default=None)
