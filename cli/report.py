"""The `report` command."""

from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from cli.destination import destination
from cli.options import LakeOption, Overwrite
from cli.terminal import plain, say
from landbruget.lake.lake import Lake
from landbruget.runtime.home import Home
from landbruget.schema.datasets import DEFAULT

if TYPE_CHECKING:
    from landbruget.report.options import AddressLookup


def report(
    ctx: typer.Context,
    out: Annotated[
        str | None, typer.Option("--out", "-o", help="Write the site to this folder or bucket, and do not serve it.")
    ] = None,
    port: Annotated[
        int, typer.Option(metavar="P", min=0, max=65535, help="The port on 127.0.0.1. Use 0 for any free port.")
    ] = 8420,
    year: Annotated[
        list[int] | None, typer.Option(help="Map only this year, and not all. It can be given several times.")
    ] = None,
    base_map: Annotated[
        str | None,
        typer.Option(
            metavar="MAP", help="Roads under the fields: a .pmtiles file, `openfreemap` or a style's address."
        ),
    ] = None,
    addresses: Annotated[
        bool, typer.Option("--addresses", help="Let readers search for addresses, which asks Klimadatastyrelsen.")
    ] = False,
    lake: LakeOption = DEFAULT,
    overwrite: Overwrite = False,
) -> None:
    """Build a site for readers, with a map, places, firms and rankings."""
    from cli.progress import refresh, show_progress
    from landbruget.export.delivery import refuse_overwriting
    from landbruget.query.licences import licence_caution
    from landbruget.report import build, server
    from landbruget.report.options import Options, choose_base_map

    shown = Lake(ctx.obj, lake)
    options = Options(tuple(year or ()), choose_base_map(base_map), _address_lookup(ctx.obj) if addresses else None)
    refresh(shown)
    if out is not None:
        place = destination(ctx.obj, out)
        refuse_overwriting(place, [build.FRONT_PAGE], overwrite=overwrite)
        with show_progress(), build.build_site(shown, options) as site:
            build.publish(site, place, overwrite=overwrite)
        print(
            plain(
                f"The report is in {place.address()}. Any web server can serve it; a browser cannot open it as files."
            )
        )
        if caution := licence_caution(site.snapshot.dataset, site.snapshot.state, site.snapshot.tables):
            say(caution)
        return
    with server.listen(port) as listening:
        with show_progress(), build.build_site(shown, options) as site:
            folder = site.folder
        print(f"http://{server.LOOPBACK}:{listening.getsockname()[1]}/", flush=True)
        say("Open that address in a browser. Ctrl-C stops the server.")
        with suppress(KeyboardInterrupt):
            server.server(folder).run([listening])


def _address_lookup(home: Home) -> "AddressLookup":
    from landbruget.denmark import DENMARK
    from landbruget.engine import settings
    from landbruget.report.options import AddressLookup

    if token := settings.load(home, DENMARK, "").address_token:
        say("The pages hold `address_token` from settings.toml, so every reader can see it.")
        return AddressLookup(token=token)
    return AddressLookup()
