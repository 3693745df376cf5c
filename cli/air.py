"""The `air` command, for North Macedonia's air quality. It checks its arguments before Prefect starts."""

import logging
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from cli.launch import launch, use_url
from cli.options import AcceptLoss, Force, Replay
from cli.terminal import announce, say
from landbruget.demo.replicas import prepare_home
from landbruget.runtime.home import Home

LISTS = ("--regions", "--stations", "--parameters")


class TakesLists(TyperCommand):
    """Lets an option have several values, as in `--stations 1 31 32`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        expanded: list[str] = []
        option = ""
        for word in args:
            if word.startswith("-"):
                option = word.partition("=")[0]
            elif option in LISTS and expanded[-1] != option:
                expanded.append(option)
            expanded.append(word)
        return super().parse_args(ctx, expanded)


class _StderrHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def _option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


def air(
    ctx: typer.Context,
    destination: Annotated[
        str | None, _option("ducklake|duckdb", "Write to R2 or to a DuckDB file. By default, the local lake.")
    ] = None,
    from_date: Annotated[
        str | None, _option("YYYY-MM-DD", "The first day to fetch. By default, missing days and the last week.")
    ] = None,
    to_date: Annotated[str | None, _option("YYYY-MM-DD", "The last day to fetch. By default, yesterday.")] = None,
    regions: Annotated[list[str] | None, _option("ID...", "1 Skopje, 2 West, 3 East. By default, all.")] = None,
    stations: Annotated[list[str] | None, _option("ID...", "Station ids. By default, all.")] = None,
    parameters: Annotated[
        list[str] | None, _option("NAME...", "Any of PM10 PM25 NO2 SO2 O3 CO. By default, all.")
    ] = None,
    aggregation: Annotated[str, _option("1|8|24", "Fetch hourly, 8-hour or daily values.")] = "1",
    output_db: Annotated[str | None, _option("FILE", "A DuckDB file to load into. Or set MOEPP_OUTPUT_DB.")] = None,
    log_level: Annotated[str | None, _option("LEVEL", "DEBUG, INFO, WARNING or ERROR. Or set MOEPP_LOG_LEVEL.")] = None,
    url: Annotated[str | None, typer.Option("--url", metavar="URL", help="Replace the ministry's endpoint.")] = None,
    force: Force = False,
    replay: Replay = False,
    accept_loss: AcceptLoss = False,
) -> None:
    """Fetch and analyse North Macedonia's air quality."""
    from landbruget.air_quality import AIR_QUALITY, jobs, pipeline
    from landbruget.air_quality.moepp import SOURCE
    from landbruget.air_quality.moepp.selection import select
    from landbruget.air_quality.moepp.windows import LOG
    from landbruget.engine import request, settings

    home: Home = ctx.obj
    jobs.set_log_level(log_level)
    LOG.addHandler(_StderrHandler())
    LOG.propagate = False
    selection = select(from_date, to_date, regions, stations, parameters, aggregation)
    job = jobs.build_job(selection, destination, output_db, force=force, replay=replay, accept_loss=accept_loss)
    request.url_change(SOURCE, url)
    settings.load(home, AIR_QUALITY, SOURCE.name)
    if ctx.find_root().params["demo"]:
        prepare_home(home)
    use_url(home, url)
    if job.to_r2 and output_db:
        LOG.warning("--output-db is ignored, since the destination is ducklake.")
    lake = pipeline.lake_for(job, home)
    announce(home, f"File: {job.file}" if job.file else f"Lake: {lake.address}")
    launch(
        home,
        "flows.air:air",
        fetches=not replay,
        destination=destination,
        from_date=selection.first_day,
        to_date=selection.last_day,
        stations=selection.stations,
        parameters=[name.upper() for name in selection.pollutants],
        aggregation=selection.aggregation,
        output_db=job.file and str(job.file),
        log_level=log_level and log_level.upper(),
        force=force,
        replay=replay,
        accept_loss=accept_loss,
    )
