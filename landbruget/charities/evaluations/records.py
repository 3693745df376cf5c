"""What is remembered of a charity, and the states that it moves through."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from enum import StrEnum, auto
from typing import Any, Literal

from landbruget.charities.eins import Entry, dashed
from landbruget.charities.facts import Conflict, Fact
from landbruget.charities.scorer import Score
from landbruget.runtime.errors import UsageError

APPROVE_FROM, REVIEW_FROM = 85, 60
MIN_DENSITY = 0.8
PENALTIES = {"error": 20, "warning": 5}
TEMPLATE = "template"
KINDS = ("baseline", "rich")
FORMAT = 2


class State(StrEnum):
    """Where a charity stands. `NEXT` has the steps that are allowed."""

    NOT_STARTED = auto()
    COLLECTED = auto()
    DERIVED = auto()
    RECONCILED = auto()
    BASELINE_QUEUED = auto()
    BASELINE_REVIEW = auto()
    RICH_QUEUED = auto()
    RICH_REVIEW = auto()
    APPROVED = auto()
    REJECTED = auto()


NEXT = {
    State.NOT_STARTED: (State.COLLECTED,),
    State.COLLECTED: (State.DERIVED,),
    State.DERIVED: (State.RECONCILED,),
    State.RECONCILED: (State.BASELINE_QUEUED,),
    State.BASELINE_QUEUED: (State.BASELINE_REVIEW, State.REJECTED),
    State.BASELINE_REVIEW: (State.RICH_QUEUED, State.APPROVED, State.REJECTED),
    State.RICH_QUEUED: (State.RICH_REVIEW, State.REJECTED),
    State.RICH_REVIEW: (State.APPROVED, State.REJECTED),
    State.APPROVED: (),
    State.REJECTED: (),
}
ORDER = list(State)


class Reason(StrEnum):
    """Why a charity was rejected."""

    INSUFFICIENT_DATA = auto()
    OUT_OF_SCOPE = auto()
    LOW_PRIORITY = auto()
    QUALITY_ISSUE = auto()
    DUPLICATE = auto()
    GENERATION_FAILED = auto()


@dataclass(frozen=True)
class Issue:
    """A fault in a narrative, or a doubt about the facts."""

    severity: Literal["error", "warning"]
    check: str
    message: str


@dataclass(frozen=True)
class Grants:
    """The grants in one return, with the largest of them."""

    period_end: str
    source_url: str
    count: int
    cash_usd: int | None
    largest: list[dict[str, Any]]


@dataclass(frozen=True)
class Verdict:
    """A judge's word on one sentence."""

    sentence: str
    cited: list[int]
    is_supported: bool | None
    """None is no usable answer."""


@dataclass(frozen=True)
class Narrative:
    """A text about a charity, with what the rules, a judge and a person made of it."""

    author: str
    """The model's name, or `template`."""
    input_hash: str
    content: dict[str, Any] | None
    """As it was written. None if no attempt fitted the schema."""
    issues: list[Issue]
    """What the rules found in a model's text. The template has the doubts about the facts."""
    review: Literal["approved", "declined"] | None = None
    """What a person decided about this very text."""
    judge: str | None = None
    verdicts: list[Verdict] = field(default_factory=list)
    verified_by: str | None = None
    """Which judge need not see it again. None if not even the rules have seen it with these facts."""

    @property
    def is_by_model(self) -> bool:
        """False for the template."""
        return self.author != TEMPLATE

    @property
    def judge_score(self) -> int:
        """Return 100, less a penalty for each issue. A full score does not show that the text is true."""
        return max(0, 100 - sum(PENALTIES[issue.severity] for issue in set(self.issues))) if self.content else 0

    @property
    def has_errors(self) -> bool:
        """True if the rules found more than warnings."""
        return any(issue.severity == "error" for issue in self.issues)

    @property
    def is_usable(self) -> bool:
        """True if it is worth a person's time."""
        return self.judge_score >= REVIEW_FROM

    @property
    def cleared_by(self) -> str | None:
        """Return what lets it be published: `template`, `person` or `judge`. Rules alone clear no text."""
        if not self.is_by_model:
            return TEMPLATE
        if self.review:
            return "person" if self.review == "approved" else None
        is_supported = self.verdicts and all(verdict.is_supported for verdict in self.verdicts)
        return "judge" if is_supported and not self.has_errors else None

    @property
    def standing(self) -> str:
        """Say in a few words why it is published or not."""
        if self.review or not self.is_by_model:
            return f"{self.review} by a person" if self.review else "the template"
        if self.has_errors:
            return f"the rules found errors, and gave it {self.judge_score}"
        if not self.verdicts:
            return "no judge has seen it"
        supported = sum(bool(verdict.is_supported) for verdict in self.verdicts)
        return f"{self.judge} supports {supported} of {len(self.verdicts)} sentences"

    @property
    def is_waiting(self) -> bool:
        """True for a model's text that a person may yet approve."""
        return self.is_usable and not self.cleared_by and not self.review


@dataclass(frozen=True)
class Evaluation:
    """A charity's facts, score and narratives, from one state of the sources."""

    input_hash: str
    as_of: date
    facts: dict[str, Fact]
    conflicts: list[Conflict]
    grants: Grants | None
    score: Score
    density: float
    """The share of the required facts that are known."""
    doubts: list[Issue]
    unfit: Reason | None
    baseline: Narrative | None = None
    rich: Narrative | None = None
    is_outdated: bool = False
    """It was made under the first format's rules, and `process` makes it again."""

    def value(self, name: str) -> Any:
        """Return a fact's value, or None if it is unknown."""
        return self.facts[name].value if name in self.facts else None

    @property
    def narratives(self) -> dict[str, Narrative]:
        """Return those that have been written, by kind."""
        return {kind: narrative for kind in KINDS if (narrative := getattr(self, kind))}

    def with_narratives(self, narratives: Mapping[str, Narrative | None]) -> "Evaluation":
        """Return a copy in which these kinds are replaced."""
        return replace(self, baseline=narratives.get("baseline", self.baseline), rich=narratives.get("rich", self.rich))

    @property
    def wallet_tag(self) -> str:
        """Return `ZAKAT-ELIGIBLE` if the charity claims zakat, and otherwise `SADAQAH-ELIGIBLE`."""
        return "ZAKAT-ELIGIBLE" if self.value("claims_zakat") else "SADAQAH-ELIGIBLE"


@dataclass(frozen=True)
class Decision:
    """One line in a charity's log."""

    at: datetime
    phase: str
    state: State
    """After it."""
    reason: str
    forced: bool
    input_hash: str | None
    stored_hash: str | None


@dataclass
class Charity:
    """All that is remembered of a charity."""

    entry: Entry
    state: State = State.NOT_STARTED
    rejection: Reason | None = None
    draft: Evaluation | None = None
    """Made from the newest data."""
    published: Evaluation | None = None
    """The last one that passed, with only text that is cleared. It stands until another does, or a rejection."""
    is_flagged: bool = False
    """The draft is of data that came after the charity was approved or rejected."""
    generation: int = 0
    """Raised by force, so that the model is asked anew."""
    log: list[Decision] = field(default_factory=list)
    format: int = FORMAT
    """Of the stored record. The first format has no such member."""

    @property
    def ein(self) -> str:
        """Return its nine digits."""
        return self.entry.ein

    @property
    def name(self) -> str | None:
        """Return its name as reconciled, or else as listed."""
        return (self.draft and self.draft.value("name")) or self.entry.name

    @property
    def is_settled(self) -> bool:
        """True if it is approved or rejected."""
        return not NEXT[self.state]

    @property
    def has_update(self) -> bool:
        """True if it is approved, and newer data waits for a person."""
        return self.is_flagged and self.state is State.APPROVED

    @property
    def is_draft_published(self) -> bool:
        """True if the draft's facts and score are the published ones, whatever the text."""
        return bool(self.draft and self.published and self.draft.input_hash == self.published.input_hash)

    @property
    def has_waiting_text(self) -> bool:
        """True if it is published without some text of a model's, which a person may yet approve."""
        return bool(
            self.draft and self.is_draft_published and any(n.is_waiting for n in self.draft.narratives.values())
        )

    @property
    def awaits_review(self) -> bool:
        """True if its facts, its new data or a model's text about it wait for a person."""
        return self.has_update or self.has_waiting_text or self.state in (State.BASELINE_REVIEW, State.RICH_REVIEW)

    def note(self, phase: str, reason: str, *, forced: bool = False) -> None:
        """Log a decision. Only a charity with a new one is saved."""
        stored = self.log[-1].input_hash if self.log else None
        now = self.draft.input_hash if self.draft else None
        self.log.append(Decision(datetime.now(UTC), phase, self.state, reason, forced, now, stored))

    def move(self, to: State, phase: str, reason: str, *, force: bool = False) -> None:
        """Go one state on. Force turns an approval into a rejection or the reverse, and skips nothing."""
        if self.is_settled and not NEXT[to]:
            self._require(force)
        elif to not in NEXT[self.state]:
            allowed = " or ".join(NEXT[self.state]) or "no other state"
            raise UsageError(f"{dashed(self.ein)} is {self.state}, from which it can go to {allowed}, not to {to}.")
        forced, self.state, self.rejection, self.is_flagged = self.is_settled, to, None, False
        self.note(phase, reason, forced=forced)

    def rewind(self, to: State, phase: str, reason: str, *, force: bool = False) -> None:
        """Go back to an earlier state, to pass through the later phases again."""
        if ORDER.index(to) > ORDER.index(self.state):
            raise UsageError(f"{dashed(self.ein)} is {self.state}, so it cannot go back to {to}.")
        if self.is_settled:
            self._require(force)
        self.state, self.rejection, self.is_flagged = to, None, False
        self.generation += force
        self.note(phase, reason, forced=force)

    def reject(self, why: Reason, phase: str, *, force: bool = False) -> None:
        """Reject the charity and withdraw what is published."""
        self.move(State.REJECTED, phase, why, force=force)
        self.rejection, self.published = why, None

    def _require(self, force: bool) -> None:
        if not force:
            raise UsageError(f"{dashed(self.ein)} is {self.state}, which is final. To change that, add --force.")
