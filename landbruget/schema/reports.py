"""What a step did, for the summary, the Prefect artifact and `status`."""

from dataclasses import dataclass, field
from enum import StrEnum


class Outcome(StrEnum):
    PUBLISHED = "published"
    UNCHANGED = "unchanged"
    SKIPPED = "skipped"
    WAITING = "waiting"
    FAILED = "failed"


@dataclass(frozen=True)
class Verdict:
    gate: str
    passed: bool
    detail: str
    overridden: bool = False


@dataclass(frozen=True)
class Report:
    """One line of a run's account: a partition of a table, or a whole source or upload."""

    subject: str
    outcome: Outcome
    partition: str = ""
    why: str = ""
    rows: int | None = None
    rejects: dict[str, int] = field(default_factory=dict)
    """Rows left out, by reason."""
    gates: tuple[Verdict, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return f"{self.subject} {self.partition}".strip()
