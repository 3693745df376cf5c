"""How every flow ends: gold, the upload, the artifact, and a state that names what failed."""

from collections.abc import Callable, Mapping, Sequence
from textwrap import shorten

from prefect import State
from prefect.logging import get_run_logger
from prefect.runtime import flow_run
from prefect.states import Completed, Failed

from flows import FINISHED
from flows.support import pool
from landbruget import datasets
from landbruget.engine.failures import report_failure
from landbruget.lake import run_status
from landbruget.lake.lake import Lake
from landbruget.query.diff import with_changes
from landbruget.runtime import progress
from landbruget.runtime.errors import LandbrugetError
from landbruget.schema.datasets import DEFAULT
from landbruget.schema.results import Outcome, StepResult
from tasks import upload
from tasks.enrich import enrich
from tasks.support import artifacts
from tasks.support.context import current_lake

RunResults = Mapping[str, Sequence[StepResult]]
"""A run's reports, by the source that they are about, then `gold` and `upload`."""

# The artifact and the log hold every reason in full.
REASON_CHARACTERS = 200


def run_and_record(
    name: str,
    work: Callable[[], Sequence[StepResult] | RunResults],
    failure: Callable[[Exception], StepResult] | None = None,
    dataset: str = DEFAULT,
    lake: Lake | None = None,
) -> RunResults:
    """A failure becomes a report, so that the rest of the run goes on. `lake` is the dataset's, unless given.

    Work that loads several sources gives their reports by name.
    """
    lake = lake or current_lake(dataset)
    progress.advance(name, "starting")
    try:
        before, done = lake.state(), work()
        parts = done if isinstance(done, Mapping) else {name: done}
        account = {part: with_changes(datasets.load(dataset), lake, before, each) for part, each in parts.items()}
    except LandbrugetError as error:
        account = {name: [failure(error) if failure else report_failure(name, error)]}
    for part, reports in account.items():
        run_status.record(lake, part, reports)
    progress.advance(name, FINISHED)
    return account


def build_gold(force: bool, dataset: str = DEFAULT, sources: Sequence[str] = (), *, mend: bool = False) -> RunResults:
    return run_and_record("gold", lambda: enrich(force, dataset, sources, mend), dataset=dataset)


def gold_and_upload(force: bool, sources: Sequence[str] = (), *, mend: bool = False) -> RunResults:
    gold = build_gold(force, sources=sources, mend=mend)
    if failed(gold):
        why = "gold failed, and new silver must not be published beside old gold"
        return {**gold, "upload": [StepResult("upload", Outcome.SKIPPED, why=why)]}
    return {**gold, **run_and_record("upload", lambda: upload.upload(replace=False, required=False))}


def failed(account: RunResults) -> list[str]:
    return [name for name, reports in account.items() if any(r.outcome is Outcome.FAILED for r in reports)]


def conclude(account: RunResults, source: str | None = None) -> State:
    reports = [report for reports in account.values() for report in reports]
    lake = current_lake()
    artifacts.attach(str(flow_run.flow_name), reports, synthetic=lake.home.synthetic)
    pool.hand_back(account, lake)
    get_run_logger().info("%s", "\n".join(map(_log_line, reports)) or "Nothing to do.")
    return state_of(account, source)


def state_of(account: RunResults, source: str | None) -> State:
    """A source's run is Skipped if the source was. The state carries the account to the caller in this process."""
    reports = [report for reports in account.values() for report in reports]
    if names := failed(account):
        first = next(report.why for report in reports if report.outcome is Outcome.FAILED)
        return Failed(message=f"Failed: {', '.join(names)}. {shorten(first, REASON_CHARACTERS)}", data=account)
    if source and {report.outcome for report in account[source]} == {Outcome.SKIPPED}:
        why = "; ".join(dict.fromkeys(report.why for report in account[source]))
        return Completed(name="Skipped", message=why, data=account)
    return Completed(message=artifacts.tally(reports), data=account)


def _log_line(report: StepResult) -> str:
    rows = "" if report.rows is None else f", {report.rows:,} rows"
    return f"{report.label}: {report.outcome}{rows}{f' ({report.why})' if report.why else ''}"
