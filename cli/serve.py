"""`serve`; `env`, which points Prefect's own command at it; and `deploy`, for a server of your own."""

import shlex
import signal
from contextlib import suppress
from typing import Annotated

import typer

from cli.terminal import as_called, plain, program, say
from deployments.catalogue import DEPLOYMENTS, POOL
from deployments.local import embedded, environment, service
from deployments.local.connection import connected
from landbruget.runtime.errors import LandbrugetError, UsageError


def serve(
    ctx: typer.Context,
    port: Annotated[int, typer.Option(metavar="P", min=0, max=65535, help="On loopback. 0 takes any free one.")] = 4200,
) -> None:
    """Keep the schedules going, with Prefect's UI, until Ctrl-C."""

    def waiting() -> None:
        say("Another command is using this home's Prefect database. Waiting for it to end.")

    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    say("Starting Prefect.")
    with suppress(KeyboardInterrupt), service.serving(ctx.obj, port, waiting) as up:
        lines = ["Serving the deployments on the server in PREFECT_API_URL."]
        if up.url:
            lines = [
                f"Serving. The UI is at {up.url}",
                f"Log in with the line that this prints: cat {shlex.quote(str(environment.login_file(ctx.obj)))}",
                "To run the weekly job now, in another shell:",
                f'  eval "$({as_called(ctx.obj)} env)"',
                f"  {program('prefect')} deployment run unified/weekly --watch",
            ]
        print(plain("\n".join([*lines, "Ctrl-C stops it."])), flush=True)
        up.watch()
    down = embedded.wait_until_down(ctx.obj)
    say("Stopped." if down else "Stopped, but the server stays up until another command that uses it ends.")


def deploy(ctx: typer.Context) -> None:
    """Register the schedules on your own Prefect server. Set PREFECT_API_URL, and start workers yourself."""
    if not environment.chosen_server() or ctx.obj.synthetic:
        raise UsageError("`deploy` is for real data on your own server: set PREFECT_API_URL. Otherwise use `serve`.")
    with connected(ctx.obj) as ready:
        from deployments.register import register, require_pool

        ready()
        require_pool()
        register(ctx.obj, served=False)
    print(f"Registered {len(DEPLOYMENTS)} deployments in the work pool {POOL}.")


def env(ctx: typer.Context) -> None:
    """Point `prefect` at the running `serve`. Use it as: eval "$(landbruget env)"."""
    url = embedded.address(ctx.obj)
    if url is None:
        raise LandbrugetError(f"No Prefect server is up for {ctx.obj.path}. Start `{as_called(ctx.obj)} serve` first.")
    print("unset PREFECT_API_KEY PREFECT_PROFILE")
    for name, value in environment.exports(ctx.obj, url).items():
        print(f"export {name}={shlex.quote(value)}")
