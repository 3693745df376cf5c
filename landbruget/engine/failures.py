"""A failure as a line of the run's account, with the age of the data that stands in its place."""

from dataclasses import replace
from datetime import UTC, datetime

from landbruget.lake.gates import GatesFailed
from landbruget.lake.lake import Lake
from landbruget.runtime.text import counted
from landbruget.schema.datasets import DEFAULT
from landbruget.schema.results import Outcome, StepResult
from landbruget.schema.sources import Source


def report_failure(subject: str, error: BaseException) -> StepResult:
    return error.report if isinstance(error, GatesFailed) else StepResult(subject, Outcome.FAILED, why=str(error))


def report_source_failure(source: Source, lake: Lake, error: BaseException) -> StepResult:
    report = report_failure(source.name, error)
    if versions := lake.state().of(source.tables[0].name):
        fetched = max(version.as_of for version in versions)
        age = counted((datetime.now(UTC) - fetched).days, "day")
        note = f"gold uses the version of {fetched:%Y-%m-%d %H:%M} UTC ({age} old)"
    else:
        note = "there is no earlier version, so gold goes without it"
    return replace(report, notes=(*report.notes, note))


def held_note(dataset: str, lake: Lake, source: str) -> str:
    which = f" --lake {dataset}" * (dataset != DEFAULT) + " --r2" * bool(lake.apart)
    return f"held since a rollback; release it with `landbruget rollback {source}{which} --release`"
