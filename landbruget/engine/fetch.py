"""A source to bronze: what is due, each download proven whole, and resumed if it was interrupted."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial

from landbruget.engine import areas, inbox
from landbruget.engine.failures import held_note
from landbruget.engine.feeds import MapFeed
from landbruget.engine.request import Request, opened
from landbruget.engine.silver import prefetch
from landbruget.engine.silver.read import page_batches
from landbruget.lake import resume
from landbruget.lake.bronze import Run
from landbruget.lake.lake import Lake
from landbruget.lake.locks import run_lock
from landbruget.lake.versions import State, Version
from landbruget.runtime import progress
from landbruget.runtime.errors import FetchError, RefusedError
from landbruget.schema.datasets import Dataset
from landbruget.schema.feeds import FetchPart, NothingToFetch, Page, Session
from landbruget.schema.results import Outcome, StepResult
from landbruget.schema.sources import Cadence, Source


@dataclass(frozen=True)
class Fetched:
    """What a fetch of one source gave: its new bronze runs, and a result for each part that gave none."""

    runs: list[str]
    """The bronze runs to clean."""
    skipped: list[StepResult]


def fetch(dataset: Dataset, source: Source, lake: Lake, request: Request) -> Fetched:
    """Download the parts of a source that are due into bronze. A source that a rollback holds is skipped."""
    if source.name in lake.state().held:
        return Fetched([], [StepResult(source.name, Outcome.SKIPPED, why=held_note(dataset.name, lake, source.name))])
    try:
        if request.area:
            areas.require_fetchable(source, lake.state())
        with (
            run_lock(lake, f"fetch-{source.name}"),
            opened(dataset, source, lake, _resumed(source, lake, request)) as (session, parts),
        ):
            wanted = [areas.limited(source, part, request.area) for part in parts] if request.area else parts
            fetched = _fetch_all(source, lake, session, wanted, request)
    except NothingToFetch as reason:
        fetched = Fetched([], [StepResult(source.name, Outcome.SKIPPED, why=str(reason))])
    except BaseException:
        prefetch.forget(lake, source.name)
        raise
    return Fetched(fetched.runs, [*fetched.skipped, *inbox.passed_over(source, lake)])


def _resumed(source: Source, lake: Lake, request: Request) -> Request:
    state = lake.state()
    published = max((version.as_of for table in source.tables for version in state.of(table.name)), default=None)
    return replace(request, began=resume.began(lake, source.name, published, forced=request.force))


def _fetch_all(source: Source, lake: Lake, session: Session, parts: Sequence[FetchPart], request: Request) -> Fetched:
    """Fetch the parts side by side.

    Each runs to its end even if another fails, so that the next run needs only the missing ones.
    """
    counts: dict[str, tuple[int, int | None]] = {part.name: (0, 0) for part in parts}
    state = lake.state()

    def one(part: FetchPart) -> Run | StepResult:
        def on_progress(done: int, total: int | None) -> None:
            counts[part.name] = done, total
            totals = [total for _, total in counts.values()]
            known = None if None in totals else sum(filter(None, totals))
            progress.advance(source.name, "fetching", sum(done for done, _ in counts.values()), known)

        table = source.filled_by(part.tables)[0].name
        held = [version for version in state.of(table) if part.partition in ("", version.partition)]
        last = max(held, key=lambda version: version.as_of, default=None)
        if last and not part.due and (why := _still_fresh(source, lake, session, part, last, request)):
            return StepResult(table, Outcome.SKIPPED, part.partition, why, sum(version.rows for version in held))
        lake.home.begin_work()
        # A partition of several areas is as old as the first, but holds all runs up to the last.
        after = (Run(lake, last.bronze[-1]).started if last.areas else last.as_of) if last else None
        # A forced fetch starts afresh, and resumes only what an earlier attempt of its own has left.
        asked = part.download, request.force, request.accept_loss
        if run := resume.uncleaned(lake, source.name, asked, after):
            return run
        pages = resume.BronzePages(lake, source.name, asked, after, partial(_read_early, source, part))
        proof = part.download.fetch(session, pages, on_progress)
        return pages.finish(part.partition, proof, forced=request.accept_loss, tables=part.tables, adds=part.adds)

    with ThreadPoolExecutor(8) as pool:
        futures = {part.name: pool.submit(one, part) for part in parts}
    errors = {name: error for name, future in futures.items() if isinstance(error := future.exception(), FetchError)}
    needed = [error for name, error in errors.items() if name not in source.feed.optional_layers]
    can_go_on = source.feed.has_independent_parts and len(errors) < len(parts)
    if needed and (not can_go_on or (request.will_retry and any(error.retryable for error in needed))):
        kind = FetchError if any(error.retryable for error in errors.values()) else RefusedError
        first, *others = errors
        also = f" Also failed: {', '.join(others)}." if others else ""
        raise kind(f"{f'{source.name} {first}'.strip()}: {errors[first]}{also}")
    results = [
        _not_fetched(source, state, part, errors[part.name]) if part.name in errors else futures[part.name].result()
        for part in parts
    ]
    return Fetched([r.id for r in results if isinstance(r, Run)], [r for r in results if isinstance(r, StepResult)])


def _not_fetched(source: Source, state: State, part: FetchPart, error: FetchError) -> StepResult:
    """Return the result of a part that failed while the others go on. It stays due, so the next run asks again."""
    table = source.filled_by(part.tables)[0].name
    if part.name in source.feed.optional_layers:
        return StepResult(table, Outcome.SKIPPED, part.partition, f"optional, and not fetched: {error}")
    held = [version.as_of for version in state.of(table) if part.partition in ("", version.partition)]
    note = f"gold uses its version of {max(held):%Y-%m-%d}" if held else "what depends on it is unknown in gold"
    return StepResult(table, Outcome.FAILED, part.partition, str(error), notes=(f"the rest is loaded; {note}",))


def _read_early(source: Source, part: FetchPart, run: Run, name: str, pages: Sequence[Page]) -> None:
    """Start parsing pages while the fetch goes on, if the feed gains by it."""
    if source.feed.is_read_early:
        (table,) = (each for each in source.filled_by(part.tables) if not each.read.of_requests)
        size = sum(len(page.body) for page in pages)
        prefetch.start(run, name, table, size, lambda: list(page_batches(source, table, run, name, pages)))


def _still_fresh(
    source: Source, lake: Lake, session: Session, part: FetchPart, last: Version, request: Request
) -> str | None:
    again = bool(request.force or request.refresh or request.url)
    if isinstance(part.download, areas.AreaDownload):
        return part.download.needless(lake, last, again=again)
    if part.version and last.complete and not request.force:
        is_held = part.version in Run(lake, last.bronze[-1]).manifest.proof
        return "the lake holds the newest version" if is_held else None
    if again or not last.complete:
        return None
    if source.cadence is Cadence.STATIC and _names_another_layer(source, Run(lake, last.bronze[-1]), part):
        return None
    due = last.as_of + source.cadence.value
    if datetime.now(UTC) < due:
        return f"fresh until {due:%Y-%m-%d}"
    if source.cadence is Cadence.STATIC:
        total = Run(lake, last.bronze[-1]).manifest.rows
        if total is not None and part.download.count(session) == total:
            return "static, and the server's total is unchanged"
    return None


def _names_another_layer(source: Source, last: Run, part: FetchPart) -> bool:
    """True if the part asks for another layer than the last run fetched.

    A revised map may have as many rows as the one that it replaces, so the total does not tell.
    """
    was_fetched = isinstance(source.feed, MapFeed) and last.finished and bool(last.manifest.download)
    return was_fetched and not resume.is_download_of(last, part.download)
