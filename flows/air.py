"""The flow for North Macedonia's air quality."""

from datetime import date
from typing import Literal

from prefect import State

from flows.support.decorator import our_flow
from flows.support.results import conclude, run_and_record
from landbruget.air_quality import AIR_QUALITY, jobs, pipeline
from landbruget.air_quality.moepp import SOURCE
from landbruget.air_quality.moepp.selection import select
from landbruget.lake.locks import run_lock
from landbruget.schema.results import StepResult
from tasks import air as steps
from tasks.support.context import current_lake


@our_flow()
def air(
    destination: Literal["ducklake", "duckdb"] | None = None,
    from_date: date | None = None,
    to_date: date | None = None,
    regions: tuple[int, ...] = (),
    stations: tuple[int, ...] = (),
    parameters: tuple[str, ...] = (),
    aggregation: Literal[1, 8, 24] = 1,
    output_db: str | None = None,
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] | None = None,
    force: bool = False,
    replay: bool = False,
    accept_loss: bool = False,
) -> State:
    """Fetch the ministry's measurements, build gold, and publish both at once.

    Args:
        destination: R2, with the worker's MOEPP_R2_* variables, or a DuckDB file. By default, the home's lake.
        from_date: Fetch every day from this one. By default, what is missing and the last week.
        to_date: By default, yesterday.
        regions: 1, 2 or 3. By default, all.
        stations: Their ids. By default, all.
        parameters: PM10, PM25, NO2, SO2, O3 or CO. By default, all.
        aggregation: The hours that a value stands for. Gold is made from hourly values.
        output_db: The DuckDB file, on the worker's machine.
        log_level: DEBUG lists every request.
        force: Fetch afresh, and rebuild gold.
        replay: Rebuild from bronze and fetch nothing.
        accept_loss: Publish although rows or values of the last version have gone.
    """
    jobs.set_log_level(log_level)
    selection = select(from_date, to_date, regions, stations, parameters, aggregation)
    job = jobs.build_job(selection, destination, output_db, force=force, replay=replay, accept_loss=accept_loss)

    def work() -> list[StepResult]:
        fetched = steps.download(job)
        return fetched.skipped + steps.publish(job, fetched.runs)

    with run_lock(lake := pipeline.lake_for(job, current_lake().home), f"run-{SOURCE.name}"):
        return conclude(run_and_record(SOURCE.name, work, dataset=AIR_QUALITY.name, lake=lake), SOURCE.name)
