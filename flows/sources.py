"""One flow for each source, made from its declaration and importable by its name: `flows.sources.fields`."""

from collections.abc import Sequence
from datetime import date
from functools import cache, partial

from prefect import Flow, State

from flows.support.decorator import our_flow
from flows.support.liveness import alive
from flows.support.results import conclude, gold_and_upload, run_and_record
from landbruget.denmark import DENMARK
from landbruget.engine.failures import report_source_failure
from landbruget.engine.spreadsheets import Spreadsheets
from landbruget.lake.locks import run_lock
from landbruget.runtime.errors import UsageError
from landbruget.schema.results import StepResult
from tasks.clean import clean
from tasks.fetch import Days, fetch, store
from tasks.support.context import current_lake


@cache
def source_flow(name: str) -> Flow[..., State]:
    source = DENMARK.source(name)

    def load(
        years: tuple[int, ...] = (),
        refresh: bool = False,
        force: bool = False,
        replay: bool = False,
        files: tuple[str, ...] = (),
        layer: str | None = None,
        complete: bool = False,
        publish: bool = True,
        years_optional: bool = False,
        from_date: date | None = None,
        to_date: date | None = None,
        accept_loss: bool = False,
    ) -> State:
        """
        Args:
            years: For a source that is kept by year. By default, the newest.
            refresh: Fetch although the time-to-live has not passed.
            force: Fetch and build again, although nothing is due.
            replay: Rebuild from bronze and fetch nothing.
            files: Import these files or folders, on the worker's machine, instead of fetching.
            layer: The layer that the files hold, if their names do not tell.
            complete: The files cover the whole country.
            publish: Then build gold and upload.
            years_optional: Pass over a year that the source lacks, instead of failing.
            from_date: For a source that is fetched by date, backfill from this day.
            to_date: The last day of the backfill. By default, today.
            accept_loss: Publish although rows or values of the last version have gone.
        """

        def work() -> list[StepResult]:
            if files:
                return _import(name, files, years, layer, complete, accept_loss)
            # A source of files has nothing to fetch again, so to force it is to build it again.
            if replay or (force and isinstance(source.feed, Spreadsheets)):
                return clean(name, [], replay=True, accept_loss=accept_loss)
            return _fetch(name, years, force, accept_loss, refresh, years_optional, (from_date, to_date))

        lake = current_lake()
        with alive(lake.home):
            with run_lock(lake, f"run-{name}"):
                account = run_and_record(name, work, partial(report_source_failure, source, lake))
            return conclude({**account, **(gold_and_upload(force, [name], mend=replay) if publish else {})}, name)

    # Prefect finds a flow again by its function's module and name.
    load.__name__ = load.__qualname__ = name
    return our_flow(name=name, description=f"{source.title}, from {source.publisher}.")(load)


def _fetch(
    name: str,
    years: Sequence[int],
    force: bool,
    accept_loss: bool,
    refresh: bool,
    years_optional: bool,
    days: Days,
) -> list[StepResult]:
    fetched = fetch(name, years, force, accept_loss, refresh, years_optional, days)
    # Even with nothing new, cleaning rebuilds what older code made, and then that is the news.
    cleaned = clean(name, fetched.runs, replay=False)
    rebuilt = {report.label for report in cleaned}
    return [*(report for report in fetched.skipped if report.label not in rebuilt), *cleaned]


def _import(
    name: str, files: Sequence[str], years: Sequence[int], layer: str | None, complete: bool, accept_loss: bool
) -> list[StepResult]:
    if len(years) > 1:
        raise UsageError(f"An import takes one year, but was given {len(years)}. Import each year by itself.")
    run = store(name, files, years[0] if years else None, layer, complete, accept_loss)
    return clean(name, [run], replay=False)


def __getattr__(name: str) -> Flow[..., State]:
    """Making all flows takes half a second, and a worker's run needs one."""
    if name not in {source.name for source in DENMARK.sources}:
        raise AttributeError(name)
    return source_flow(name)
