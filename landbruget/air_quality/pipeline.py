"""Runs the air-quality pipeline without Prefect. The flow wraps the same two steps, `download` and `publish`."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path

from landbruget.air_quality import AIR_QUALITY, database, jobs, public
from landbruget.air_quality.jobs import Job
from landbruget.air_quality.moepp import FEED, SOURCE
from landbruget.air_quality.moepp.selection import Choices, select
from landbruget.air_quality.moepp.tables import READINGS, REQUESTS
from landbruget.air_quality.moepp.windows import EMPTY, Window
from landbruget.clients.replies import notes
from landbruget.engine.clean import clean
from landbruget.engine.enrich import RunBuild, add_gold, build_directly
from landbruget.engine.fetch import Fetched, fetch
from landbruget.engine.request import Request
from landbruget.lake.bronze import Run
from landbruget.lake.lake import Lake
from landbruget.runtime.home import Home
from landbruget.schema.results import Outcome, StepResult


def run(
    destination: str | None = None,
    from_date: date | str | None = None,
    to_date: date | str | None = None,
    regions: Choices = None,
    stations: Choices = None,
    parameters: Choices = None,
    aggregation: int | str = 1,
    output_db: str | Path | None = None,
    log_level: str | None = None,
    url: str | None = None,
    force: bool = False,
    replay: bool = False,
    accept_loss: bool = False,
    *,
    home: Home | None = None,
    mirror: str | None = None,
) -> list[StepResult]:
    """Do what `landbruget air` does, with its options as arguments. A failure raises `LandbrugetError`.

    The demo's `home` needs the address of its replicas as `mirror`.
    """
    jobs.set_log_level(log_level)
    selection = select(from_date, to_date, regions, stations, parameters, aggregation)
    job = jobs.build_job(selection, destination, output_db, force=force, replay=replay, accept_loss=accept_loss)
    lake = lake_for(job, home or Home.locate())
    fetched = download(job, lake, url, mirror)
    return fetched.skipped + publish(job, lake, fetched.runs)


def lake_for(job: Job, home: Home) -> Lake:
    """Return the lake for the job's destination. Each has its own, so that each tracks what it has been sent."""
    if job.to_r2:
        return public.lake(home)
    if job.file:
        return database.lake(home, job.file, READINGS[job.selection.aggregation])
    return Lake(home, AIR_QUALITY.name)


def download(job: Job, lake: Lake, url: str | None, mirror: str | None) -> Fetched:
    """Fetch the job's selection into bronze, unless it is a replay."""
    if job.to_r2:
        public.require_catalog(lake, accept_loss=job.accept_loss or job.replay)
    if job.replay:
        return Fetched([], [])
    source = replace(SOURCE, feed=replace(FEED, selection=job.selection))
    return fetch(
        AIR_QUALITY, source, lake, Request(url=url, force=job.force, accept_loss=job.accept_loss, mirror=mirror)
    )


def publish(job: Job, lake: Lake, runs: Sequence[str], run_build: RunBuild = build_directly) -> list[StepResult]:
    """Build silver and gold in one commit. A DuckDB file gets only the measurements."""
    gold = None if job.file else partial(add_gold, AIR_QUALITY, force=job.force, mend=job.replay, run_build=run_build)
    reports = clean(SOURCE, lake, runs, replay=job.replay, accept_loss=job.accept_loss, then=gold)
    if job.to_r2:
        public.published(lake)
    reports += database.update(lake, job.file, accept_loss=job.accept_loss) if job.file else []
    if not (nothing := _no_readings(lake, runs)):
        return reports
    # The log of requests has grown and empty tables may be new, but neither is news.
    news = (r for r in reports if r.outcome is Outcome.FAILED or (r.rows and r.subject != REQUESTS.name))
    return [nothing, *news]


def _no_readings(lake: Lake, runs: Sequence[str]) -> StepResult | None:
    """Return a result that says so if every answer in these bronze runs is empty."""
    days: list[date] = []
    for run in (Run(lake, run_id) for run_id in runs):
        for page in (page for name in run.page_names() for page in run.pack(name)):
            if EMPTY not in notes(page):
                return None
            days += [Window.of(page).first_day, Window.of(page).last_day]
    if not days:
        return None
    return StepResult(
        SOURCE.name, Outcome.UNCHANGED, why=f"the ministry has no readings from {min(days)} to {max(days)}"
    )
