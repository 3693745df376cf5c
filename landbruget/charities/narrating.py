"""The two stages that write narratives, and route each charity by how its narrative was judged."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from landbruget.charities.collecting import named, tally
from landbruget.charities.evaluations import store
from landbruget.charities.evaluations.records import (
    APPROVE_FROM,
    MIN_DENSITY,
    ORDER,
    Charity,
    Evaluation,
    Narrative,
    Reason,
    State,
)
from landbruget.charities.narratives.writing import Endpoint, Writer, from_template, writer
from landbruget.lake.lake import Lake
from landbruget.runtime import progress
from landbruget.runtime.errors import FetchError
from landbruget.schema.reports import Outcome, Report

QUEUES = {"baseline": State.BASELINE_QUEUED, "rich": State.RICH_QUEUED}
REVIEWS = {"baseline": State.BASELINE_REVIEW, "rich": State.RICH_REVIEW}
WORKERS = {"baseline": 5, "rich": 3}
NO_MODEL = "no model; set one with `landbruget credentials set llm`"


def narrate(
    lake: Lake,
    kind: str,
    eins: store.Eins = None,
    endpoint: Endpoint | None = None,
    *,
    workers: int | None = None,
    skip_rich: bool = False,
    force: bool = False,
    mirror: str | None = None,
) -> list[Report]:
    """A charity for which the endpoint fails stays queued, and the others go on."""
    workers = workers or WORKERS[kind]
    if force and (endpoint or kind == "baseline"):
        _requeue(lake, kind, eins)
    with store.editing(lake, eins) as charities, writer(lake, endpoint, workers, mirror) as model:
        due = [charity for charity in charities.values() if _is_due(kind, charity, model)]
        if kind == "rich" and not model and due:
            return [Report(kind, Outcome.WAITING, why=f"{len(due):,} stay queued: {NO_MODEL}")]
        written = _written(kind, due, (lambda c, e: model.write(kind, c, e)) if model else from_template, workers)
        failed = {ein: result for ein, result in written.items() if isinstance(result, FetchError)}
        done = [
            _route(kind, charities[ein], result, skip_rich)
            for ein, result in written.items()
            if isinstance(result, Narrative)
        ]
    report = tally(kind, [*done, *[None] * (len(charities) - len(due))])
    reports = [replace(report, notes=(*report.notes, "from a template")) if done and not model else report]
    if failed:
        why = f"no answer for {named(list(failed))}, which stay queued. The first: {next(iter(failed.values()))}"
        return [*reports * bool(done), Report(kind, Outcome.FAILED, why=why)]
    return reports


def _requeue(lake: Lake, kind: str, eins: store.Eins) -> None:
    """Committed before any model is asked, so that a run which is killed resumes without --force."""
    with store.editing(lake, eins) as charities:
        for charity in charities.values():
            draft = charity.draft
            if not draft or not _has_reached(kind, charity):
                continue
            # A rich narrative builds on a baseline that has passed, so force is no way round that review.
            has_passed = charity.published and charity.published.baseline == draft.baseline
            fell_later = charity.state is State.REJECTED and draft.rich and not charity.is_flagged
            if kind == "baseline" or has_passed or fell_later:
                charity.rewind(QUEUES[kind], kind, "forced", force=True)


def _has_reached(kind: str, charity: Charity) -> bool:
    return not (charity.draft and charity.draft.unfit) and ORDER.index(charity.state) >= ORDER.index(QUEUES[kind])


def _is_due(kind: str, charity: Charity, model: Writer | None) -> bool:
    draft = charity.draft
    if not draft or not _has_reached(kind, charity):
        return False
    written: Narrative | None = getattr(draft, kind)
    if charity.has_update:
        wants_rich = charity.published and charity.published.rich and draft.baseline and draft.baseline.is_usable
        return not written and (kind == "baseline" or bool(wants_rich))
    if charity.is_settled or not written or not model:
        return charity.state is QUEUES[kind]
    return charity.state is QUEUES[kind] or written.input_hash != model.input_hash(kind, charity, draft)


def _written(
    kind: str, due: Sequence[Charity], write: Callable[[Charity, Evaluation], Narrative], workers: int
) -> dict[str, Narrative | FetchError]:
    def one(charity: Charity) -> Narrative | FetchError:
        assert charity.draft
        try:
            return write(charity, charity.draft)
        except FetchError as error:
            return error

    results = {}
    with ThreadPoolExecutor(workers) as pool:
        for charity, result in zip(due, pool.map(one, due), strict=True):
            results[charity.ein] = result
            progress.advance(kind, "writing", len(results), len(due))
    return results


def _route(kind: str, charity: Charity, narrative: Narrative, skip_rich: bool) -> str:
    assert charity.draft
    is_baseline, judged = kind == "baseline", f"judged {narrative.judge_score}"
    baseline, rich = (narrative, None) if is_baseline else (charity.draft.baseline, narrative)
    draft = charity.draft = replace(charity.draft, baseline=baseline, rich=rich)
    if charity.has_update:
        charity.note(kind, f"written for the new data, and {judged}")
        return "to review"
    if charity.state is not QUEUES[kind]:
        charity.rewind(QUEUES[kind], kind, "the model, prompt or schema changed")
    if not narrative.is_usable:
        charity.reject(Reason.QUALITY_ISSUE if narrative.content else Reason.GENERATION_FAILED, kind)
        return "rejected"
    is_thin = is_baseline and draft.density < MIN_DENSITY
    charity.move(REVIEWS[kind], kind, f"{judged}{f', with only {draft.density:.0%} of the required facts' * is_thin}")
    if is_thin or narrative.judge_score < APPROVE_FROM:
        return "to review"
    charity.published = draft
    charity.move(State.RICH_QUEUED if is_baseline and not skip_rich else State.APPROVED, kind, f"passed, {judged}")
    return "passed"
