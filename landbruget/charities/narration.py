"""The two stages that write narratives, and route each charity by how its narrative was judged."""

from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from landbruget.charities.collection import named, tally
from landbruget.charities.evaluations import store
from landbruget.charities.evaluations.publication import publish
from landbruget.charities.evaluations.records import (
    APPROVE_FROM,
    MIN_DENSITY,
    ORDER,
    Charity,
    Narrative,
    Reason,
    State,
)
from landbruget.charities.narratives.template import from_template
from landbruget.charities.narratives.writer import Endpoint, Writer, writer
from landbruget.lake.lake import Lake
from landbruget.runtime import progress
from landbruget.runtime.errors import FetchError
from landbruget.schema.reports import Outcome, Report

QUEUES = {"baseline": State.BASELINE_QUEUED, "rich": State.RICH_QUEUED}
REVIEWS = {"baseline": State.BASELINE_REVIEW, "rich": State.RICH_REVIEW}
WORKERS = {"baseline": 5, "rich": 3}
QUEUED = "queued"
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
    batches = store.batches(lake, eins)
    for batch in batches if force and (endpoint or kind == "baseline") else ():
        _requeue(lake, kind, batch)
    results: dict[str, str | FetchError | None] = {}
    with writer(lake, endpoint, workers, mirror) as model:
        for batch in batches:
            with store.editing(lake, batch) as charities:
                for ein, result in _narrated(kind, charities.values(), model, workers, skip_rich):
                    results[ein] = result
                    progress.advance(kind, "writing", len(results), sum(map(len, batches)))
    if queued := sum(result == QUEUED for result in results.values()):
        return [Report(kind, Outcome.WAITING, why=f"{queued:,} stay queued: {NO_MODEL}")]
    failed = {ein: result for ein, result in results.items() if isinstance(result, FetchError)}
    done = [result for result in results.values() if not isinstance(result, FetchError)]
    report = tally(kind, done)
    reports = [replace(report, notes=(*report.notes, "from a template")) if any(done) and not model else report]
    if failed:
        why = f"no answer for {named(list(failed))}, which stay queued. The first: {next(iter(failed.values()))}"
        return [*reports * any(done), Report(kind, Outcome.FAILED, why=why)]
    return reports


def _requeue(lake: Lake, kind: str, eins: store.Eins) -> None:
    """Committed before any model is asked, so that a run which is killed resumes without --force."""
    with store.editing(lake, eins) as charities:
        for charity in charities.values():
            draft = charity.draft
            if not draft or not _has_reached(kind, charity):
                continue
            # A rich narrative builds on a baseline that has passed, so force is no way round that review.
            has_passed = charity.is_draft_published and charity.state is not State.BASELINE_REVIEW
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
    if charity.is_settled or not written or written.review or not model:
        return charity.state is QUEUES[kind]
    return charity.state is QUEUES[kind] or written.input_hash != model.input_hash(kind, charity, draft)


def _narrated(
    kind: str, charities: Collection[Charity], model: Writer | None, workers: int, skip_rich: bool
) -> Iterator[tuple[str, str | FetchError | None]]:
    def one(charity: Charity) -> str | FetchError | None:
        if not charity.draft or not _is_due(kind, charity, model):
            return None
        if not model:
            return (
                QUEUED
                if kind == "rich"
                else _route(kind, charity, from_template(charity.ein, charity.draft), skip_rich)
            )
        try:
            return _route(kind, charity, model.write(kind, charity, charity.draft), skip_rich)
        except FetchError as error:
            return error

    with ThreadPoolExecutor(workers) as pool:
        yield from zip((charity.ein for charity in charities), pool.map(one, charities), strict=True)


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
    # Only the facts decide whether the charity is published. A model's failure is not held against it.
    plain = from_template(charity.ein, draft)
    if is_baseline and not plain.is_usable:
        charity.reject(Reason.QUALITY_ISSUE, kind)
        return "rejected"
    is_thin = is_baseline and draft.density < MIN_DENSITY
    charity.move(REVIEWS[kind], kind, f"{judged}{f', with only {draft.density:.0%} of the required facts' * is_thin}")
    if is_thin or (is_baseline and plain.judge_score < APPROVE_FROM):
        return "to review"
    publish(charity)
    if narrative.is_waiting:
        return "published, with text to review"
    result = "passed" if narrative.cleared_by else "published without the text, which failed"
    charity.move(State.RICH_QUEUED if is_baseline and not skip_rich else State.APPROVED, kind, f"{result}, {judged}")
    return result
