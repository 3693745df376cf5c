"""The entry point. For a quick start it imports only the called command, which imports Prefect only if it needs it."""

import sys
from pkgutil import resolve_name
from typing import Annotated

import typer

from cli.terminal import say
from landbruget.runtime.errors import NO_ROOM, LandbrugetError, UsageError
from landbruget.runtime.home import Home
from landbruget.runtime.memory import collect_seldom

USES_LAKE = "cli.lakes:UsesLake"
PLAIN = "typer.core:TyperCommand"
COMMANDS = {
    "demo": ("run:demo", PLAIN),
    "company": ("company:company", USES_LAKE),
    "near": ("near:near", USES_LAKE),
    "sql": ("query:sql", USES_LAKE),
    "story": ("story:story", USES_LAKE),
    "diff": ("diff:diff", USES_LAKE),
    "trace": ("trace:trace", USES_LAKE),
    "report": ("report:report", USES_LAKE),
    "export": ("export:export", USES_LAKE),
    "upload": ("upload:upload", USES_LAKE),
    "sources": ("query:sources", USES_LAKE),
    "doctor": ("doctor:doctor", USES_LAKE),
    "run": ("run:run", USES_LAKE),
    "import": ("run:import_files", USES_LAKE),
    "status": ("query:status", USES_LAKE),
    "serve": ("serve:serve", USES_LAKE),
    "env": ("serve:env", USES_LAKE),
    "deploy": ("serve:deploy", USES_LAKE),
    "rollback": ("maintain:rollback", USES_LAKE),
    "maintain": ("maintain:maintain", USES_LAKE),
    "overlay": ("overlay:overlay", PLAIN),
    "air": ("air:air", "cli.air:TakesLists"),
}
"""Each command's function and class, in the order of --help: ask, publish, load, operate, and the rest."""
GROUPS = ("credentials", "charities")
"""The command groups. Each has a module that defines `app`."""


def application(called: str | None = None) -> typer.Typer:
    """Return the Typer app, with only the command that is `called` if that exists, or else with all of them."""
    app = typer.Typer(
        callback=root,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"max_content_width": 120},
    )
    names = [*COMMANDS, *GROUPS]
    for name in [called] if called in names else names:
        if name in COMMANDS:
            function, kind = COMMANDS[name]
            app.command(name, cls=resolve_name(kind))(resolve_name(f"cli.{function}"))
        else:
            app.add_typer(resolve_name(f"cli.{name}:app"), name=name)
    return app


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"landbruget {version('landbruget')}")
        raise typer.Exit


def root(
    ctx: typer.Context,
    demo: Annotated[bool, typer.Option("--demo", help="Use the demo's synthetic data, and not your own.")] = False,
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Danish public data on agriculture as complete, traceable tables. Start with `landbruget demo`."""
    ctx.obj = Home.locate(demo=demo or ctx.invoked_subcommand == "demo")


def main() -> None:
    """Run the command line. An expected error is printed as a message, and exits with 1, or 2 for wrong usage."""
    collect_seldom()
    # --demo belongs before the command, but people put it anywhere.
    words = sorted(sys.argv[1:], key=lambda word: word != "--demo")
    try:
        application(next((word for word in words if word != "--demo"), None))(words, prog_name="landbruget")
    except LandbrugetError as error:
        say(str(error))
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        say(f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}.")
        if error.errno in NO_ROOM:
            say("What was published stands. Free some space, and run this again.")
        sys.exit(1)
