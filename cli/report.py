"""The `report` command."""

from contextlib import suppress
from typing import Annotated

import typer

from cli.destination import destination
from cli.options import Overwrite
from cli.terminal import plain, say
from landbruget.lake.lake import Lake


def report(
    ctx: typer.Context,
    out: Annotated[
        str | None, typer.Option("--out", "-o", help="Write the site to this folder or bucket, and do not serve it.")
    ] = None,
    port: Annotated[
        int, typer.Option(metavar="P", min=0, max=65535, help="The port on 127.0.0.1. Use 0 for any free port.")
    ] = 8420,
    year: Annotated[int | None, typer.Option(help="The year of the field map; by default the newest.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Show a map, companies and rankings in your browser."""
    from cli.progress import refresh, show_progress
    from landbruget.export.delivery import refuse_overwriting
    from landbruget.query.licences import licence_caution
    from landbruget.report import build, server

    refresh(Lake(ctx.obj))
    if out is not None:
        place = destination(ctx.obj, out)
        refuse_overwriting(place, [build.FRONT_PAGE], overwrite=overwrite)
        with show_progress(), build.build_site(ctx.obj, year) as site:
            build.publish(site, place, overwrite=overwrite)
        print(
            plain(
                f"The report is in {place.address()}. Any web server can serve it; a browser cannot open it as files."
            )
        )
        if caution := licence_caution(site.denmark.dataset, site.denmark.state, site.denmark.tables):
            say(caution)
        return
    with server.listen(port) as listening:
        with show_progress(), build.build_site(ctx.obj, year) as site:
            folder = site.folder
        print(f"http://{server.LOOPBACK}:{listening.getsockname()[1]}/", flush=True)
        say("Open that address in a browser. Ctrl-C stops the server.")
        with suppress(KeyboardInterrupt):
            server.server(folder).run([listening])
