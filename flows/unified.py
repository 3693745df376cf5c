"""The parent flow: the sources side by side, gold as they end, and then the upload."""

from collections.abc import Iterable, Mapping
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from prefect import Flow, State, allow_failure, task
from prefect.cache_policies import NO_CACHE
from prefect.futures import PrefectFuture
from prefect.task_runners import ThreadPoolTaskRunner

from flows import FINISHED
from flows.drive import drive
from flows.sources import source_flow
from flows.support import options, plan, pool
from flows.support.decorator import our_flow
from flows.support.prefect_internals import outside_transaction
from flows.support.results import conclude, gold_and_upload, run_and_record, state_of
from landbruget.denmark import DENMARK
from landbruget.engine.failures import report_failure, report_source_failure
from landbruget.engine.request import Request
from landbruget.runtime import progress
from landbruget.runtime.errors import LandbrugetError
from landbruget.schema.results import RunResults
from landbruget.schema.sources import DRIVE, Cadence
from tasks.support import dask
from tasks.support.addresses import SOURCE_URL
from tasks.support.context import current_lake
from tasks.support.disk import check_disk

if TYPE_CHECKING:
    SourceName = str
else:
    # The UI offers these as a list to choose from.
    SourceName = Literal[plan.NAMES]


@task(task_run_name="{name}", cache_policy=NO_CACHE, persist_result=False)
def run_source(name: str, parameters: Mapping[str, Any]) -> State:
    """Run one source's flow. A subflow blocks its caller, so each gets a task, and with it a thread."""
    # An address that was given to this process must not be lost on the way to another.
    if pool.is_chosen() and name in plan.DEPLOYED and not SOURCE_URL.get():
        return state_of(_on_pool(name, {**parameters, "publish": False}), name)
    subflow: Flow[..., State] = drive if name == DRIVE else source_flow(name)
    with outside_transaction():
        result = subflow(**parameters, publish=False, return_state=True).result(raise_on_failure=False)
    return state_of(_results_of(name, result), name)


@our_flow(task_runner=ThreadPoolTaskRunner(len(plan.NAMES)))
def unified(
    sources: tuple[SourceName, ...] = (),
    years: tuple[int, ...] = (),
    refresh_weekly: bool = False,
    force: bool = False,
    replay: bool = False,
    from_date: date | None = None,
    to_date: date | None = None,
    accept_loss: bool = False,
    area: str | int | None = None,
) -> State:
    """Fetch and clean the sources side by side, build gold, and upload. One failed source stops no other.

    A source that needs the keys of others starts when those have ended, well or not. So does each analysis.

    Args:
        sources: Sources and pipelines. By default the pipeline `unified`, or in a replay all of them.
        years: For sources that are kept by year. By default, the newest.
        refresh_weekly: Fetch the weekly sources although their time-to-live has not passed.
        force: Fetch and build again, although nothing is due.
        replay: Rebuild from bronze and fetch nothing.
        from_date: Backfill from this day. Name only sources that are fetched by date.
        to_date: The last day of the backfill. By default, today.
        accept_loss: Publish although rows or values of the last version have gone.
        area: Fetch only this part of each map: a municipality's name or code, or a box as west,south,east,north.
    """
    # A wrong setting is refused before hours of fetching.
    pool.is_chosen()
    dask.chosen()
    options.check_run(plan.chosen(sources, replay=replay), years, from_date, to_date, replay=replay)
    place = options.checked_area(area, replay=replay)
    refreshed = {source.name for source in DENMARK.sources if refresh_weekly and source.cadence is Cadence.WEEKLY}
    if not replay:
        request = partial(Request, years, force=force, area=place)
        check_disk({source.name: request(refresh=source.name in refreshed) for source in plan.chosen(sources)})
    futures: dict[str, PrefectFuture[Any]] = {}
    for name, needs in plan.subflows(sources, replay=replay).items():
        parameters: dict[str, Any] = {"force": force, "accept_loss": accept_loss}
        if name != DRIVE:
            parameters |= {
                **plan.year_options(DENMARK.source(name), sources, years),
                "refresh": name in refreshed,
                "replay": replay,
                "from_date": from_date,
                "to_date": to_date,
                "area": area,
            }
        ended = [allow_failure(futures[need]) for need in needs]
        futures[name] = run_source.submit(name, parameters, wait_for=ended, return_state=False)
    loading = {
        name: partial(_wait, [futures[flow] for flow in flows]) for name, flows in plan.loaded_by(futures).items()
    }
    named = [source.name for source in plan.chosen(sources)] if sources else []
    published = gold_and_upload(force, named, mend=replay, loading=loading)
    results: RunResults = {}
    for name, future in futures.items():
        results = {**results, **_results_of(name, future.result(raise_on_failure=False))}
    return conclude({**results, **published})


def _wait(futures: Iterable[PrefectFuture[Any]]) -> None:
    for future in futures:
        future.wait()


def _on_pool(name: str, parameters: Mapping[str, Any]) -> RunResults:
    progress.advance(name, "on the work pool")
    try:
        return pool.run(f"{name}/{plan.DEPLOYED[name]}", parameters, current_lake())
    except LandbrugetError as error:
        reports = _results_of(name, error)[name]
        return run_and_record(name, lambda: reports)
    finally:
        progress.advance(name, FINISHED)


def _results_of(name: str, result: Any) -> RunResults:
    """Return a subflow's results. One that broke outside its steps gives an exception, which becomes a result."""
    if not isinstance(result, BaseException):
        return result
    if name == DRIVE:
        return {name: [report_failure(name, result)]}
    return {name: [report_source_failure(DENMARK.source(name), current_lake(), result)]}
