"""Charity evaluation: crawl, process, and the two narratives; then gold, the export and the upload."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import partial
from typing import Annotated, Literal

from prefect import State
from pydantic import Field

from flows.support.decorator import our_flow
from flows.support.results import build_gold, conclude, failed, run_and_record
from landbruget.charities import CHARITIES
from landbruget.charities.sources import SOURCES
from landbruget.lake.locks import run_lock
from landbruget.schema.results import RunResults, StepResult
from tasks import charities as stage
from tasks import upload
from tasks.clean import clean
from tasks.fetch import store

Stage = Literal["crawl", "process", "baseline", "rich"]
Work = Callable[[], Sequence[StepResult]]
CRAWL_WORKERS = 10


@our_flow()
def charities(
    file: str = "",
    eins: tuple[str, ...] = (),
    stages: tuple[Stage, ...] = ("crawl", "process", "baseline", "rich"),
    workers: Annotated[int, Field(ge=1, le=64)] | None = None,
    skip_rich: bool = False,
    force: bool = False,
    accept_loss: bool = False,
    as_of: date | None = None,
) -> State:
    """Evaluate charities. One failed source or charity stops no other.

    Args:
        file: A list of charities, on the worker's machine. By default, all that have been listed before.
        eins: Only these.
        stages: The stages to run. A charity that has not passed the earlier ones is left as it is.
        workers: Charities at a time. By default 10 for the crawl, 5 for baselines and 3 for rich narratives.
        skip_rich: A baseline that passes is approved, with no rich narrative.
        force: Fetch and write again, also for charities that are approved or rejected.
        accept_loss: Publish although rows or values of the last version have gone.
        as_of: Count ages to this date. By default, today for a charity whose data has changed.
    """

    def works() -> Iterator[tuple[str, Work]]:
        if "crawl" in stages:
            for source in SOURCES:
                yield (
                    source.name,
                    partial(stage.crawl, source.name, chosen, workers or CRAWL_WORKERS, force, accept_loss),
                )
            if "process" not in stages:
                yield "crawl", partial(stage.mark_collected, chosen)
        if "process" in stages:
            yield "process", partial(stage.process, chosen, as_of, force)
        for place, kind in enumerate(kinds):
            # A forced stage sends a charity through the later ones anyway.
            is_first = place == 0 and "process" not in stages
            yield kind, partial(stage.narrate, kind, chosen, workers, skip_rich, force and is_first)

    kinds = [kind for kind in ("baseline", "rich") if kind in stages and not (kind == "rich" and skip_rich)]
    with run_lock(stage.lake(), f"run-{CHARITIES.name}"):
        chosen, listed = stage.enrol(file, eins)
        results: dict[str, Sequence[StepResult]] = {"list": listed}
        for name, work in works():
            results |= _recorded(name, work)
        return conclude({**results, **(_publish() if set(stages) != {"crawl"} else {})})


@our_flow()
def irs990(files: tuple[str, ...] = (), accept_loss: bool = False) -> State:
    """Load e-filed returns from files. The next `process` uses them.

    Args:
        files: XML files, zip archives of them, or folders, on the worker's machine.
        accept_loss: Publish although rows or values of the last version have gone.
    """

    def work() -> list[StepResult]:
        run = store("irs990", files, None, None, False, accept_loss, CHARITIES.name)
        return clean("irs990", [run], False, dataset=CHARITIES.name)

    return conclude(_recorded("irs990", work))


def _recorded(name: str, work: Work) -> RunResults:
    return run_and_record(name, work, dataset=CHARITIES.name)


def _publish() -> RunResults:
    """Build gold, export and upload. Gold's gates verify the evaluations, so nothing is sent if it fails."""
    gold = build_gold(False, CHARITIES.name)
    if failed(gold):
        return gold
    exported = _recorded("export", stage.export)
    return {**gold, **exported, **_recorded("upload", partial(upload.upload, False, False, CHARITIES.name))}
