"""What a step did, for the summary, the Prefect artifact and `status`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple


class Outcome(StrEnum):
    """How a step ended."""

    PUBLISHED = "published"
    UNCHANGED = "unchanged"
    SKIPPED = "skipped"
    WAITING = "waiting"
    FAILED = "failed"


@dataclass(frozen=True)
class GateResult:
    """Whether a partition passed one gate, and why."""

    gate: str
    passed: bool
    detail: str
    overridden: bool = False


class Changes(NamedTuple):
    """Counts of the rows that differ, by key, between two versions of a table."""

    added: int
    removed: int
    changed: int

    def __str__(self) -> str:
        return ", ".join(f"{count:,} {change}" for change, count in self._asdict().items())


@dataclass(frozen=True)
class StepResult:
    """One line of a run's results: a partition of a table, or a whole source or upload."""

    subject: str
    outcome: Outcome
    partition: str = ""
    why: str = ""
    rows: int | None = None
    rejects: dict[str, int] = field(default_factory=dict)
    """Rows left out, by reason."""
    gates: tuple[GateResult, ...] = ()
    notes: tuple[str, ...] = ()
    advice: tuple[str, ...] = ()
    """The notes that ask the operator to act, which a summary never shortens."""
    changes: Changes | None = None
    """How the whole table differs from its last version. One of the table's reports has it."""
    unread: tuple[str, ...] = ()
    """The members, sheets and other parts of the input that were not read."""

    @property
    def label(self) -> str:
        return f"{self.subject} {self.partition}".strip()


RunResults = Mapping[str, Sequence[StepResult]]
"""A run's results, by the source that they are about, then `gold` and `upload`."""
