"""The `demo`, `run` and `import` commands. Each checks its arguments before Prefect starts."""

from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from cli import charities
from cli.lakes import RETURNS
from cli.launch import launch, use_url
from cli.next_steps import print_next_steps
from cli.options import AcceptLoss, Force, Replay, day
from cli.shortcut import check_for
from cli.terminal import announce, as_called, plain, say
from flows.support import plan
from landbruget.demo.replicas import prepare_home
from landbruget.denmark import DENMARK
from landbruget.lake.lake import Lake
from landbruget.runtime.errors import UsageError
from landbruget.runtime.home import Home

UNIFIED = "flows.unified:unified"
QUERY = "SELECT year, round(sum(wetland_m2) / 1e4) AS wetland_ha FROM gold.field_environment GROUP BY 1 ORDER BY 1"


def demo(
    ctx: typer.Context,
    fields: Annotated[
        int | None, typer.Option(metavar="N", help="The number of fields. By default, as last time, or 2,000.")
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="S", help="The random seed for the synthetic data.")] = None,
) -> None:
    """Run everything offline, on a synthetic Denmark."""
    prepare_home(ctx.obj, fields, seed)
    announce(ctx.obj, f"Lake: {Lake(ctx.obj).address}")
    command = as_called(ctx.obj)
    launch(ctx.obj, UNIFIED, fetches=True, check=check_for(ctx.obj, plan.PIPELINES), sources=plan.PIPELINES)
    advice = [
        "\nAll of this is synthetic. Try next:",
        f"  {command} status",
        f'  {command} sql "{QUERY}"',
        f"  {command} company demo",
        f"  {command} report",
    ]
    print(plain("\n".join(advice)))


def run(
    ctx: typer.Context,
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="NAME",
            help=f"Sources, or the groups {', '.join(plan.PIPELINES)}. By default unified, which has most sources.",
        ),
    ] = None,
    area: Annotated[
        str | None,
        typer.Option(
            "--area", metavar="AREA", help="Fetch one place: a municipality's name or code, or west,south,east,north."
        ),
    ] = None,
    year: Annotated[
        list[int] | None, typer.Option(metavar="Y", min=2000, max=2099, help="Fetch this year. May be repeated.")
    ] = None,
    url: Annotated[str | None, typer.Option("--url", metavar="URL", help="Replace one source's endpoint.")] = None,
    force: Force = False,
    accept_loss: AcceptLoss = False,
    replay: Replay = False,
    from_date: Annotated[datetime | None, day("Backfill svineflytning or climate from this day.")] = None,
    to_date: Annotated[datetime | None, day("The backfill's last day. By default, today.")] = None,
) -> None:
    """Fetch what is due, rebuild the analyses, and upload."""
    from flows.support import options

    sources = plan.chosen(names or (), replay=replay)
    if replay and url is not None:
        raise UsageError("--replay rebuilds all that bronze holds and fetches nothing. Leave out --url.")
    if url is not None and len(sources) != 1:
        raise UsageError("--url replaces the endpoint of one source, so name exactly one: `run fields --url URL`.")
    use_url(ctx.obj, url)
    _check_settings(ctx.obj, [source.name for source in sources], url)
    first, last = (moment.date() if moment else None for moment in (from_date, to_date))
    options.check_run(sources, year or (), first, last, replay=replay)
    place = options.checked_area(area, replay=replay)
    is_plain = not (force or accept_loss or replay or url or first or last)
    launch(
        ctx.obj,
        UNIFIED,
        check=check_for(ctx.obj, names or (), tuple(year or ()), place) if is_plain else None,
        then=partial(print_next_steps, ctx.obj, place) if place else None,
        area=area,
        fetches=not replay,
        sources=names or [],
        years=year or [],
        force=force,
        accept_loss=accept_loss,
        replay=replay,
        from_date=first,
        to_date=last,
    )


def import_files(
    ctx: typer.Context,
    name: Annotated[str, typer.Argument(metavar="NAME", help="The source, as listed by `landbruget sources`.")],
    paths: Annotated[list[Path], typer.Argument(metavar="PATH", help="Files or folders.")],
    year: Annotated[int | None, typer.Option(metavar="Y", help="The year, if the files do not state it.")] = None,
    layer: Annotated[str | None, typer.Option(metavar="L", help="The layer, if the files do not state it.")] = None,
    complete: Annotated[
        bool, typer.Option("--complete", help="The files cover the whole country, not just an extract.")
    ] = False,
    force: Force = False,
    accept_loss: AcceptLoss = False,
) -> None:
    """Load a source from files, rebuild the analyses, and upload."""
    from landbruget.engine.import_files import partition_given, unread_in

    if ctx.obj.synthetic:
        raise UsageError("This is the demo's home, where all rows are synthetic. Import into another home.")
    if name == RETURNS:
        charities.import_returns(ctx.obj, paths, year, layer, accept_loss)
        return
    source = DENMARK.source(name)
    partition_given(source, year, layer)
    if unread := unread_in(source, paths):
        say(unread)
    files, years = [str(path.absolute()) for path in paths], [] if year is None else [year]
    launch(
        ctx.obj,
        f"flows.sources:{name}",
        files=files,
        years=years,
        layer=layer,
        complete=complete,
        force=force,
        accept_loss=accept_loss,
    )


def _check_settings(home: Home, names: list[str], url: str | None) -> None:
    from landbruget.engine import request, settings

    for name in names:
        settings.load(home, DENMARK, name)
        request.url_change(DENMARK.source(name), url)
