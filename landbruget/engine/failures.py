"""Turns an error into a failed step result, with the age of the data that is still published."""

from dataclasses import replace
from datetime import UTC, datetime

from landbruget.lake.gates import GatesFailed
from landbruget.lake.lake import Lake
from landbruget.runtime.text import counted
from landbruget.schema.datasets import DEFAULT
from landbruget.schema.results import Outcome, StepResult
from landbruget.schema.sources import Source


def report_failure(subject: str, error: BaseException) -> StepResult:
    """Return the failed result for an error."""
    return error.report if isinstance(error, GatesFailed) else StepResult(subject, Outcome.FAILED, why=str(error))


def report_source_failure(source: Source, lake: Lake, error: BaseException) -> StepResult:
    """Return a source's failed result, and say when its published data was fetched."""
    report = report_failure(source.name, error)
    if versions := lake.state().of(source.tables[0].name):
        fetched = max(version.as_of for version in versions)
        age = counted((datetime.now(UTC) - fetched).days, "day")
        note = f"gold uses the version of {fetched:%Y-%m-%d %H:%M} UTC ({age} old)"
    else:
        note = "there is no earlier version, so gold goes without it"
    return replace(report, notes=(*report.notes, note))


def held_note(dataset: str, lake: Lake, source: str) -> str:
    """Return the message for a source that a rollback holds, with the command that releases it."""
    which = f" --lake {dataset}" * (dataset != DEFAULT) + " --r2" * bool(lake.public_bucket)
    return f"held since a rollback; release it with `landbruget rollback {source}{which} --release`"
