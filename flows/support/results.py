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
from landbruget.engine.enrich import Wait
from landbruget.engine.failures import report_failure
from landbruget.lake import run_status
from landbruget.lake.lake import Lake
from landbruget.query.diff import with_changes
from landbruget.runtime import progress
from landbruget.runtime.errors import LandbrugetError, OptionError
from landbruget.schema.datasets import DEFAULT
from landbruget.schema.results import Outcome, RunResults, StepResult
from tasks import upload
from tasks.enrich import enrich
from tasks.support import artifacts
from tasks.support.context import current_lake
from tasks.support.forms import with_field_names
from tasks.support.step import skipped

# The artifact and the log hold every reason in full.
REASON_CHARACTERS = 200


def run_and_record(
    name: str,
    work: Callable[[], Sequence[StepResult] | RunResults],
    failure: Callable[[Exception], StepResult] | None = None,
    dataset: str = DEFAULT,
    lake: Lake | None = None,
) -> RunResults:
    """Run `work`, save its status in the lake and return its results. An error becomes a failed result.

    `lake` is the dataset's, unless given. Work that loads several sources returns their results by name.
    """
    lake = lake or current_lake(dataset)
    progress.advance(name, "starting")
    try:
        before, done = lake.state(), work()
        parts = done if isinstance(done, Mapping) else {name: done}
        results = {part: with_changes(datasets.load(dataset), lake, before, each) for part, each in parts.items()}
    except OptionError as error:
        # The mistake is the caller's, so the source's status stays as it was.
        return {name: [report_failure(name, error)]}
    except LandbrugetError as error:
        results = {name: [failure(error) if failure else report_failure(name, error)]}
    finally:
        progress.advance(name, FINISHED)
    for part, reports in results.items():
        run_status.record(lake, part, reports)
    return results


def build_gold(
    force: bool,
    dataset: str = DEFAULT,
    sources: Sequence[str] = (),
    *,
    mend: bool = False,
    loading: Mapping[str, Wait] = {},
) -> RunResults:
    """Build gold, and save its status."""
    return run_and_record("gold", lambda: enrich(force, dataset, sources, mend, loading), dataset=dataset)


def gold_and_upload(
    force: bool, sources: Sequence[str] = (), *, mend: bool = False, loading: Mapping[str, Wait] = {}
) -> RunResults:
    """Build gold, and upload unless that failed."""
    gold = build_gold(force, sources=sources, mend=mend, loading=loading)
    if failed(gold):
        why = "gold failed, and new silver must not be published beside old gold"
        return {**gold, "upload": [StepResult("upload", Outcome.SKIPPED, why=why)]}
    return {**gold, **run_and_record("upload", lambda: upload.upload(replace=False, required=False))}


def failed(results: RunResults) -> list[str]:
    """Return the names of the sources and steps that have a failed result."""
    return [name for name, reports in results.items() if any(r.outcome is Outcome.FAILED for r in reports)]


def conclude(results: RunResults, source: str | None = None) -> State:
    """End a run: attach its artifact, log its results, and return its state."""
    reports = [report for reports in results.values() for report in reports]
    lake = current_lake()
    artifacts.attach(str(flow_run.flow_name), reports, synthetic=lake.home.synthetic)
    pool.hand_back(results, lake)
    get_run_logger().info("%s", with_field_names("\n".join(map(_log_line, reports))) or "Nothing to do.")
    return state_of(results, source)


def state_of(results: RunResults, source: str | None) -> State:
    """Return a run's final state, which carries the results. A source's run is Skipped if the source was."""
    reports = [report for reports in results.values() for report in reports]
    if names := failed(results):
        first = next(report for report in reports if report.outcome is Outcome.FAILED)
        why = first.why if first.subject in results else f"{first.label}: {first.why}"
        message = f"Failed: {', '.join(names)}. {shorten(with_field_names(why), REASON_CHARACTERS)}"
        return Failed(message=message, data=results)
    if source and (state := skipped(results[source], results)):
        return state
    return Completed(message=artifacts.tally(reports), data=results)


def _log_line(report: StepResult) -> str:
    rows = "" if report.rows is None else f", {report.rows:,} rows"
    return f"{report.label}: {report.outcome}{rows}{f' ({report.why})' if report.why else ''}"
