"""How the latest run of each source, of gold and of the upload ended. `status` reads it without Prefect."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from landbruget.lake.lake import Lake
from landbruget.runtime.files import whole
from landbruget.schema.reports import Outcome, Report


@dataclass(frozen=True)
class Account:
    ended: datetime
    failure: str | None


def record(lake: Lake, name: str, reports: Sequence[Report]) -> None:
    """A run that only skipped leaves the last account, and so any failure, standing."""
    if all(report.outcome is Outcome.SKIPPED for report in reports):
        return
    failure = " ".join(report.why for report in reports if report.outcome is Outcome.FAILED)
    with whole(lake.folder("accounts") / f"{name}.json") as draft:
        draft.write_text(json.dumps({"ended": datetime.now(UTC).isoformat(), "failure": failure or None}))


def latest(lake: Lake) -> dict[str, Account]:
    records = {path.stem: json.loads(path.read_bytes()) for path in lake.path.glob("accounts/*.json")}
    return {name: Account(datetime.fromisoformat(r["ended"]), r["failure"]) for name, r in records.items()}
