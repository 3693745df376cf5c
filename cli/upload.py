"""The `upload` command."""

from typing import Annotated

import typer

from cli.launching import launch
from landbruget.runtime.errors import UsageError
from tasks.addresses import DATABASE_URL


def upload(
    ctx: typer.Context,
    database_url: Annotated[
        str | None, typer.Option(metavar="URL", help="By default, the one from `credentials set supabase`.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Overwrite another lake's, newer or more complete data.")
    ] = False,
) -> None:
    """Upload the public tables to Supabase's PostgreSQL."""
    if database_url is not None and not database_url.strip():
        raise UsageError("--database-url is empty. Give it a value, or leave it out to use the stored one.")
    if database_url is None and ctx.obj.synthetic:
        raise UsageError("The demo never uses a stored database. Name one with --database-url.")
    DATABASE_URL.set(database_url)
    launch(ctx.obj, "flows.upload:upload", replace=replace)
