"""The addresses that a command gives for one run. This module does not import Prefect.

An address may hold a password, and Prefect stores parameters, so addresses travel in context variables.
"""

from contextvars import ContextVar

from landbruget.runtime.home import Home

SOURCE_URL: ContextVar[str | None] = ContextVar("source_url", default=None)
"""Replaces the endpoint of the source that is fetched."""
UPLOAD_TARGET: ContextVar[dict[str, str] | None] = ContextVar("upload_target", default=None)
"""Replaces the `supabase` block, and has the same fields."""


def no_target(home: Home) -> str:
    """Return why nothing is uploaded from a home that has no database to upload to."""
    if home.synthetic:
        return "the demo uploads only with `upload --database-url URL` or `--project-url URL`"
    return "no database; set one with `landbruget credentials set supabase`"
