"""The `upload` command."""

from typing import Annotated

import typer

from cli.credentials import direct_route, project_route
from cli.launch import launch
from cli.options import LakeOption
from landbruget import datasets
from landbruget.runtime.errors import UsageError
from landbruget.schema.datasets import DEFAULT
from tasks.support.addresses import UPLOAD_TARGET


def upload(
    ctx: typer.Context,
    database_url: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            help="Upload every public table straight to this PostgreSQL. With -, the URL comes from SUPABASE_DB_URL "
            "or a hidden prompt, which keeps its password out of the process list.",
        ),
    ] = None,
    project_url: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Upload the company tables through this API, with SUPABASE_SERVICE_KEY."),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Overwrite data even if it is newer, fuller or from another lake.")
    ] = False,
    print_migration: Annotated[
        bool, typer.Option("--print-migration", help="Only print the SQL that a project needs before the API route.")
    ] = False,
    lake: LakeOption = DEFAULT,
) -> None:
    """Upload the public tables to Supabase. By default, as set with `credentials set supabase`."""
    if (database_url is not None) + (project_url is not None) + print_migration > 1:
        raise UsageError("Give only one of --database-url, --project-url and --print-migration.")
    if print_migration:
        from landbruget.upload.sql import MIGRATION

        print(MIGRATION, end="")
        return
    datasets.load(lake)
    if database_url is not None:
        if not database_url.strip():
            raise UsageError("--database-url is empty. Give it a value, or leave it out to use the stored one.")
        UPLOAD_TARGET.set(direct_route(database_url))
    elif project_url is not None:
        UPLOAD_TARGET.set(project_route(project_url))
    elif ctx.obj.synthetic:
        raise UsageError("The demo never uses a stored database. Name one with --database-url or --project-url.")
    launch(ctx.obj, "flows.upload:upload", replace=replace, dataset=lake)
