"""Addresses given for one run. They may hold a password, and Prefect stores parameters, so they travel here."""

from contextvars import ContextVar

SOURCE_URL: ContextVar[str | None] = ContextVar("source_url", default=None)
UPLOAD_TARGET: ContextVar[dict[str, str] | None] = ContextVar("upload_target", default=None)
"""In place of the `supabase` block, with the same fields."""
