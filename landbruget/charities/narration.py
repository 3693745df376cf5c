"""The two stages that write narratives, have them verified, and route each charity."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

from landbruget.charities import CHARITIES
from landbruget.charities.collection import named, tally
from landbruget.charities.evaluations import store
from landbruget.charities.evaluations.publication import doubt, publish
from landbruget.charities.evaluations.records import ORDER, Charity, Narrative, Reason, State
from landbruget.charities.llm.chat import Endpoint, open_chat
from landbruget.charities.llm.entailment import EntailmentJudge
from landbruget.charities.llm.judge import ChatJudge, Judge
from landbruget.charities.narratives import verification
from landbruget.charities.narratives.template import from_template
from landbruget.charities.narratives.writer import Writer
from landbruget.lake.lake import Lake
from landbruget.runtime import progress
from landbruget.runtime.errors import FetchError
from landbruget.schema.results import Outcome, StepResult

QUEUES = {"baseline": State.BASELINE_QUEUED, "rich": State.RICH_QUEUED}
REVIEWS = {"baseline": State.BASELINE_REVIEW, "rich": State.RICH_REVIEW}
WORKERS = {"baseline": 5, "rich": 3}
LOCAL_BATCH = 20
"""A judge on this machine is slow, and its verdicts are stored only with their batch."""
NO_MODEL = "no model; set one with `landbruget credentials set llm`"


def narrate(
    lake: Lake,
    kind: str,
    eins: store.Eins = None,
    endpoint: Endpoint | None = None,
    *,
    judge: Endpoint | None = None,
    workers: int | None = None,
    skip_rich: bool = False,
    force: bool = False,
    mirror: str | None = None,
) -> list[StepResult]:
    """Write and verify the narratives of one kind that are due. A model that fails for one charity stops no other."""
    workers = workers or WORKERS[kind]
    local = EntailmentJudge(judge.model) if judge and not judge.base_url else None
    batches = store.batches(lake, eins, LOCAL_BATCH if local else None)
    for batch in batches if force and (endpoint or kind == "baseline") else ():
        _requeue(lake, kind, batch)
    results: list[str | None] = []
    with (
        open_chat(CHARITIES, lake, endpoint, workers, mirror) as writing,
        open_chat(CHARITIES, lake, None if local else judge, workers, mirror) as judging,
    ):
        stage = Stage(kind, Writer(writing) if writing else None, ChatJudge(judging) if judging else local, skip_rich)
        for batch in batches:
            with store.editing(lake, batch) as charities, ThreadPoolExecutor(workers) as pool:
                for result in pool.map(stage.advance, charities.values()):
                    results.append(result)
                    progress.advance(kind, "writing", len(results), sum(map(len, batches)))
    report, troubles = tally(kind, results), list(stage.troubles())
    if set(results) - {None, "judged again"} and not endpoint and kind == "baseline":
        report = replace(report, notes=(*report.notes, "from a template"))
    return [report, *troubles] if any(results) or not troubles else troubles


def _requeue(lake: Lake, kind: str, eins: store.Eins) -> None:
    """Queue charities again. It commits before any model is asked, so that a killed run resumes without --force."""
    with store.editing(lake, eins) as charities:
        for charity in charities.values():
            draft = charity.draft
            if not draft or not _has_reached(kind, charity):
                continue
            # A rich narrative builds on a baseline that has passed, so force is no way round that review.
            fell_later = charity.state is State.REJECTED and draft.rich and not charity.is_flagged
            if kind == "baseline" or charity.is_draft_published or fell_later:
                charity.rewind(QUEUES[kind], kind, "forced", force=True)


def _has_reached(kind: str, charity: Charity) -> bool:
    return not (charity.draft and charity.draft.unfit) and ORDER.index(charity.state) >= ORDER.index(QUEUES[kind])


@dataclass
class Stage:
    """One run of a narrative stage. Safe from many threads."""

    kind: str
    writer: Writer | None
    judge: Judge | None
    skip_rich: bool
    queued: list[str] = field(default_factory=list)
    unwritten: dict[str, FetchError] = field(default_factory=dict)
    unjudged: dict[str, FetchError] = field(default_factory=dict)

    def advance(self, charity: Charity) -> str | None:
        """Do what is due for one charity, and return how it went, or None if nothing was done."""
        if not charity.draft or not _has_reached(self.kind, charity):
            return None
        if not self._is_unwritten(charity):
            return self._verify_again(charity)
        if not self.writer and self.kind == "rich":
            self.queued.append(charity.ein)
            return None
        if not self.writer:
            return self._route(charity, from_template(charity.ein, charity.draft))
        try:
            written = self.writer.write(self.kind, charity, charity.draft)
        except FetchError as error:
            self.unwritten[charity.ein] = error
            self._publish_meanwhile(charity)
            return None
        return self._route(charity, self._verified(charity, written))

    def troubles(self) -> Iterator[StepResult]:
        """Yield a report for each thing that kept text from being written or judged."""
        if self.queued:
            yield StepResult(self.kind, Outcome.WAITING, why=f"{len(self.queued):,} stay queued: {NO_MODEL}")
        if self.judge and self.judge.known_fault:
            why = f"the judge {self.judge.name} is not used, since {self.judge.known_fault}. Set a stronger one"
            yield StepResult(self.kind, Outcome.WAITING, why=why)
        for failed, said in (
            (self.unjudged, "no verdict for {}, whose text waits"),
            (self.unwritten, "no answer for {}, which stay queued"),
        ):
            if eins := sorted(failed):
                yield StepResult(
                    self.kind, Outcome.FAILED, why=f"{said.format(named(eins))}. The first: {failed[eins[0]]}"
                )

    def _is_unwritten(self, charity: Charity) -> bool:
        kind, draft = self.kind, charity.draft
        assert draft
        written = draft.narratives.get(kind)
        if charity.has_update:
            wants_rich = charity.published and charity.published.rich and draft.baseline
            return not written and (kind == "baseline" or bool(wants_rich))
        if charity.is_settled or not written or written.review or not self.writer:
            return charity.state is QUEUES[kind]
        return charity.state is QUEUES[kind] or written.input_hash != self.writer.input_hash(kind, charity, draft)

    def _verified(self, charity: Charity, narrative: Narrative) -> Narrative:
        assert charity.draft
        try:
            judge = self.judge if self.judge and not self.judge.fault() else None
            return verification.verify(narrative, charity.ein, charity.draft, judge)
        except FetchError as error:
            self.unjudged[charity.ein] = error
            return verification.verify(narrative, charity.ein, charity.draft, None)

    def _verify_again(self, charity: Charity) -> str | None:
        """Verify stored text that today's rules or judge have not seen. No model writes anything."""
        assert charity.draft
        old = charity.draft.narratives.get(self.kind)
        if not old or charity.state is State.REJECTED or not verification.is_due(old, self.judge):
            return None
        new = self._verified(charity, old)
        # A judge that is down or unfit takes nothing from what an earlier one said.
        if new == old or (old.verified_by and not new.verdicts and new.issues == old.issues):
            return None
        if charity.state is REVIEWS[self.kind]:
            return self._route(charity, new, "judged again")
        charity.draft = charity.draft.with_narratives({self.kind: new})
        if charity.is_draft_published:
            publish(charity)
        charity.note(self.kind, f"judged again: {new.standing}")
        return "judged again"

    def _publish_meanwhile(self, charity: Charity) -> None:
        """While the model is down, the charity stays queued and is published with the template."""
        assert charity.draft
        is_new = charity.state is State.BASELINE_QUEUED and not charity.is_draft_published
        if is_new and not doubt(charity.ein, charity.draft):
            publish(charity)
            charity.note(self.kind, "published with the template until the model answers")

    def _route(self, charity: Charity, narrative: Narrative, why: str = "the model, prompt or schema changed") -> str:
        """Publish or hold a charity.

        Only the facts decide whether a charity is published. A model's failure is not held against it.
        """
        assert charity.draft
        kind, is_baseline = self.kind, self.kind == "baseline"
        draft = charity.draft = charity.draft.with_narratives({"rich": None, kind: narrative})
        if charity.has_update:
            charity.note(kind, f"written for the new data: {narrative.standing}")
            return "to review"
        if charity.state is not QUEUES[kind]:
            charity.rewind(QUEUES[kind], kind, why)
        if is_baseline and not from_template(charity.ein, draft).is_usable:
            charity.reject(Reason.QUALITY_ISSUE, kind)
            return "rejected"
        doubted = doubt(charity.ein, draft) if is_baseline else None
        charity.move(REVIEWS[kind], kind, doubted or narrative.standing)
        if doubted:
            return "to review"
        publish(charity)
        if narrative.is_waiting:
            return "published, with text to review"
        result = "passed" if narrative.cleared_by else "published without the text, which failed"
        charity.move(State.RICH_QUEUED if is_baseline and not self.skip_rich else State.APPROVED, kind, result)
        return result
