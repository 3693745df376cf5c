"""One flow for each source, made from its declaration and importable by its name: `flows.sources.fields`."""

from collections.abc import Sequence
from datetime import date
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any

from prefect import Flow, State
from pydantic.json_schema import SkipJsonSchema

from flows.support import options
from flows.support.decorator import our_flow
from flows.support.results import conclude, gold_and_upload, run_and_record
from landbruget.denmark import DENMARK
from landbruget.engine import import_files
from landbruget.engine.failures import report_source_failure
from landbruget.engine.request import Request
from landbruget.engine.spreadsheets import Spreadsheets
from landbruget.lake.locks import run_lock
from landbruget.runtime.errors import UsageError
from landbruget.schema.areas import Area
from landbruget.schema.results import StepResult
from landbruget.schema.sources import Source
from tasks.clean import clean
from tasks.fetch import Days, fetch, store
from tasks.support.context import current_lake
from tasks.support.disk import check_disk

NOT_IN_FORM: Any = SkipJsonSchema()  # type: ignore[type-arg]


@cache
def source_flow(name: str) -> Flow[..., State]:
    """Return a source's flow. Its form offers only the parameters that apply to the source."""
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
        area: str | int | None = None,
    ) -> State:
        """Fetch or import the source, and clean it.

        Args:
            years: The years to load. By default, the newest, or those that the files tell.
            refresh: Fetch although the time-to-live has not passed.
            force: Fetch and build again, although nothing is due.
            replay: Rebuild from bronze and fetch nothing.
            files: Import these files or folders, on the worker's machine, instead of fetching.
            layer: The layer that the files hold, if their names do not tell.
            complete: The files cover the whole country.
            publish: Then build gold and upload.
            years_optional: Pass over a year that the source lacks, instead of failing. The unified flow sets it.
            from_date: Backfill from this day.
            to_date: The last day of the backfill. By default, today.
            accept_loss: Publish although rows or values of the last version have gone.
            area: Fetch only this part of the map: a municipality's name or code, or a box as west,south,east,north.
        """
        place = options.checked_area(area, replay=replay)
        if files:
            _check_import(source, files, years, layer, has_fetch_options=bool(replay or from_date or to_date or place))
        elif layer or complete:
            raise UsageError("`layer` and `complete` describe files. Give `files`, or leave them out.")
        else:
            options.check_run([source], years, from_date, to_date, replay=replay)
            # Without `publish` it is part of a unified run, which has checked for all its sources.
            if publish and not replay:
                check_disk({name: Request(years, force=force, refresh=refresh, area=place)})

        def work() -> list[StepResult]:
            if files:
                return _import(name, files, years, layer, complete, accept_loss)
            # A source of files has nothing to fetch again, so to force it is to build it again.
            if replay or (force and isinstance(source.feed, Spreadsheets)):
                return clean(name, [], replay=True, accept_loss=accept_loss)
            return _fetch(name, years, force, accept_loss, refresh, years_optional, (from_date, to_date), place)

        lake = current_lake()
        with run_lock(lake, f"run-{name}"):
            results = run_and_record(name, work, partial(report_source_failure, source, lake))
        return conclude({**results, **(gold_and_upload(force, [name], mend=replay) if publish else {})}, name)

    # They stay in the signature, since a deployment that an earlier version registered may still send them.
    for hidden in {"years_optional", *options.unused_by(source)}:
        load.__annotations__[hidden] = Annotated[load.__annotations__[hidden], NOT_IN_FORM]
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
    area: Area | None,
) -> list[StepResult]:
    fetched = fetch(name, years, force, accept_loss, refresh, years_optional, days, area)
    # Even with nothing new, cleaning rebuilds what older code made, and then that is the news.
    cleaned = clean(name, fetched.runs, replay=False)
    rebuilt = {report.label for report in cleaned}
    return [*(report for report in fetched.skipped if report.rows is None or report.label not in rebuilt), *cleaned]


def _check_import(
    source: Source, files: Sequence[str], years: Sequence[int], layer: str | None, *, has_fetch_options: bool
) -> None:
    """Raise UsageError for a mistake in the form, before it can count as a failure of the source."""
    if has_fetch_options:
        raise UsageError("`files` are imported instead of fetching. Leave out `replay`, `area` and the dates.")
    if len(years) > 1:
        raise UsageError(f"An import takes one year, but `years` has {len(years)}. Import each year by itself.")
    if current_lake().home.synthetic:
        raise UsageError("This is the demo's home, where all rows are synthetic. Import into another home.")
    import_files.partition_given(source, years[0] if years else None, layer)
    import_files.files_in(source, [Path(file) for file in files])


def _import(
    name: str, files: Sequence[str], years: Sequence[int], layer: str | None, complete: bool, accept_loss: bool
) -> list[StepResult]:
    run = store(name, files, years[0] if years else None, layer, complete, accept_loss)
    return clean(name, [run], replay=False)


def __getattr__(name: str) -> Flow[..., State]:
    """Make a flow when it is first asked for. Making all takes half a second, and a worker's run needs one."""
    if name not in {source.name for source in DENMARK.sources}:
        raise AttributeError(name)
    return source_flow(name)
