"""How the latest run of each source, of gold and of the upload ended. `status` reads it without Prefect."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import PurePosixPath

from landbruget.lake.cache import parallel_map
from landbruget.lake.lake import Lake
from landbruget.schema.results import Outcome, StepResult

UPLOADED = "uploaded.json"


@dataclass(frozen=True)
class RunStatus:
    """When a run ended, and why it failed if it did."""

    ended: datetime
    failure: str | None


def record(lake: Lake, name: str, reports: Sequence[StepResult]) -> None:
    """Save how a run ended. A run that only skipped leaves the last status, and so any failure, in place."""
    if all(report.outcome is Outcome.SKIPPED for report in reports):
        return
    failure = " ".join(report.why for report in reports if report.outcome is Outcome.FAILED)
    account = {"ended": datetime.now(UTC).isoformat(), "failure": failure or None}
    lake.folder("accounts")  # which closes it to others, since a failure may quote a file
    lake.writable().store.write(f"accounts/{name}.json", json.dumps(account).encode())


def latest(lake: Lake) -> dict[str, RunStatus]:
    """Return the latest status of everything that has run, by name."""
    store = lake.private.store
    keys = [file.key for file in store.files("accounts") if file.key.endswith(".json")]
    bodies = parallel_map(store.read, keys)
    records = {PurePosixPath(key).stem: json.loads(body) for key, body in zip(keys, bodies, strict=True) if body}
    return {name: RunStatus(datetime.fromisoformat(r["ended"]), r["failure"]) for name, r in records.items()}


def note_forced(lake: Lake, run: str) -> None:
    """Record that the operator accepted a bronze run's drift. Its manifest cannot change, and a catalog can be lost."""
    lake.writable().store.write(f"forced/{run}", b"")


def was_forced(lake: Lake, run: str) -> bool:
    """True if the operator accepted this bronze run's drift."""
    return lake.private.store.exists(f"forced/{run}")


def note_uploaded(lake: Lake, files: Mapping[str, list[str]]) -> None:
    """Record, by table, the data files that the next upload will compare with, so that `maintain` keeps them."""
    before = uploaded(lake)
    if (after := {**before, **files}) != before:
        lake.writable().store.write(UPLOADED, json.dumps(after).encode())


def uploaded(lake: Lake) -> dict[str, list[str]]:
    """Return what `note_uploaded` recorded."""
    return json.loads(lake.private.store.read(UPLOADED) or "{}")
