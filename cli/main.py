"""The entry point. It stays light: commands import Prefect and the engine only when they run."""

import sys
from importlib.metadata import version
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from cli import (
    air,
    charities,
    company,
    credentials,
    diff,
    doctor,
    export,
    overlay,
    reading,
    report,
    running,
    serving,
    trace,
    upkeep,
    upload,
)
from cli.terminal import announce, say
from landbruget.demo.replicas import prepare_home
from landbruget.lake.lake import Lake
from landbruget.lake.room import NO_ROOM
from landbruget.runtime.errors import LandbrugetError, UsageError
from landbruget.runtime.home import Home
from landbruget.schema.datasets import DEFAULT

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"max_content_width": 120},
)


class UsesLake(TyperCommand):
    """Acts only once the arguments have parsed, so that `--help` touches no home."""

    lake = DEFAULT

    def invoke(self, ctx: Any) -> Any:
        if ctx.find_root().params["demo"]:
            prepare_home(ctx.obj)
        is_return = self.name == "import" and ctx.params["name"] == charities.RETURNS
        lake = Lake(ctx.obj, charities.LAKE if is_return else ctx.params.get("lake", self.lake))
        announce(ctx.obj, f"Lake: {lake.address}")
        return super().invoke(ctx)


class UsesCharities(UsesLake):
    lake = charities.LAKE


def _show_version(asked: bool) -> None:
    if asked:
        print(f"landbruget {version('landbruget')}")
        raise typer.Exit


@app.callback()
def root(
    ctx: typer.Context,
    demo: Annotated[bool, typer.Option("--demo", help="Use the demo's synthetic data, and not your own.")] = False,
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Danish public data on agriculture as complete, traceable tables. Start with `landbruget demo`."""
    ctx.obj = Home.locate(demo=demo or ctx.invoked_subcommand == "demo")


# In the order of --help: ask, publish, load, operate, and the rest.
app.command()(running.demo)
app.command(cls=UsesLake)(company.company)
app.command(cls=UsesLake)(reading.sql)
app.command(cls=UsesLake)(diff.diff)
app.command(cls=UsesLake)(trace.trace)
app.command(cls=UsesLake)(report.report)
app.command(cls=UsesLake)(export.export)
app.command(cls=UsesLake)(upload.upload)
app.command(cls=UsesLake)(reading.sources)
app.command(cls=UsesLake)(doctor.doctor)
app.command(cls=UsesLake)(running.run)
app.command("import", cls=UsesLake)(running.import_files)
app.command(cls=UsesLake)(reading.status)
app.command(cls=UsesLake)(serving.serve)
app.command(cls=UsesLake)(serving.env)
app.command(cls=UsesLake)(serving.deploy)
app.command(cls=UsesLake)(upkeep.rollback)
app.command(cls=UsesLake)(upkeep.maintain)
app.command()(overlay.overlay)
app.command(cls=air.TakesLists)(air.air)

credentials_app = typer.Typer(no_args_is_help=True, help="Store the keys that sources and the upload need.")
credentials_app.command("set", cls=UsesLake)(credentials.set_credential)
credentials_app.command("list", cls=UsesLake)(credentials.list_credentials)
app.add_typer(credentials_app, name="credentials")

charities_app = typer.Typer(no_args_is_help=True, help="Evaluate US charities for Muslim donors.")
for command in charities.COMMANDS:
    charities_app.command(cls=UsesCharities)(command)
app.add_typer(charities_app, name="charities")


def main() -> None:
    try:
        # --demo belongs before the command, but people put it anywhere.
        app(sorted(sys.argv[1:], key=lambda word: word != "--demo"), prog_name="landbruget")
    except LandbrugetError as error:
        say(str(error))
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        say(f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}.")
        if error.errno in NO_ROOM:
            say("What was published stands. Free some space, and run this again.")
        sys.exit(1)
