"""A source to bronze: what is due, each download proven whole, and resumed if it was interrupted."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import UTC, datetime
from urllib.parse import urlsplit

from landbruget.clients.http import Session
from landbruget.engine import settings
from landbruget.lake import resuming
from landbruget.lake.bronze import Run
from landbruget.lake.lake import Lake
from landbruget.lake.versions import State, Version
from landbruget.runtime import duck, progress
from landbruget.runtime.errors import FetchError, LandbrugetError, RefusedError, UsageError
from landbruget.runtime.slots import slot
from landbruget.schema.datasets import Dataset
from landbruget.schema.feeds import Download, Feed, Wanted
from landbruget.schema.reports import Outcome, Report
from landbruget.schema.sources import Cadence, Source


@dataclass(frozen=True)
class Request:
    years: tuple[int, ...] = ()
    url: str | None = None
    force: bool = False
    refresh: bool = False
    """Fetch although the time-to-live has not passed, as when a schedule fires. Overrides no gate."""
    secrets: Mapping[str, str] | None = field(default=None, repr=False)
    """The source's credential, if it has been set."""
    mirror: str | None = None


@dataclass(frozen=True)
class Fetched:
    runs: list[str]
    """The bronze runs to clean."""
    skipped: list[Report]


def fetch(dataset: Dataset, source: Source, lake: Lake, request: Request) -> Fetched:
    if lake.home.synthetic != bool(request.mirror):
        raise LandbrugetError("Synthetic and real rows never meet: only the demo's home uses the replicas.")
    chosen = settings.load(lake.home, dataset, source.name)
    feed = settings.tuned(source.feed, {**chosen.download, **_replacement(source, request.url)})
    # The operator's settings may move a source with its credential. An address given for one run may not.
    trusted = urlsplit(settings.tuned(source.feed, chosen.download).urls[0])
    needs_secret = source.credential and urlsplit(feed.urls[0])[:2] == trusted[:2]
    secret_query = {}
    if source.credential and needs_secret:
        if request.secrets is None:
            why = f"no credentials; set them with `landbruget credentials set {source.credential.name}`"
            return Fetched([], [Report(source.name, Outcome.SKIPPED, why=why)])
        secret_query = {key: request.secrets[name] for key, name in source.credential.query.items()}
    with (
        slot(lake.folder("locks"), f"fetch-{source.name}"),
        Session(
            chosen.hosts,
            lake.home.folder("locks"),
            secret_query=secret_query,
            secret_host=trusted.hostname,
            mirror=request.mirror,
            ca_bundle=chosen.ca_bundle,
            legacy_renegotiation=chosen.legacy_renegotiation,
        ) as session,
    ):
        state = lake.state()
        downloads = {
            partition: settings.tuned(download, chosen.layers.get(partition, {}))
            for partition, download in _downloads(dataset, feed, lake, state, session, request).items()
        }
        return _fetch_all(source, lake, state, session, downloads, request)


def _replacement(source: Source, url: str | None) -> dict[str, str]:
    if url is None:
        return {}
    if urlsplit(url).scheme not in ("http", "https") or not urlsplit(url).hostname:
        raise UsageError("Expected --url to start with https:// or http://. To load a file, use `landbruget import`.")
    if len(source.feed.urls) > 1:
        raise UsageError(
            f"{source.name} comes from {len(source.feed.urls)} servers, so one --url cannot replace them. "
            f"Set `url` under [sources.{source.name}.layers.NAME] in settings.toml."
        )
    return {"url": url}


def _downloads(
    dataset: Dataset, feed: Feed, lake: Lake, state: State, session: Session, request: Request
) -> Mapping[str, Download]:
    with duck.connect() as con:
        silver = [table for source in dataset.sources for table in source.tables]
        lake.show(con, [(table, state.of(table.name)) for table in silver])
        return feed.downloads(session, Wanted(request.years, con))


def _fetch_all(
    source: Source,
    lake: Lake,
    state: State,
    session: Session,
    downloads: Mapping[str, Download],
    request: Request,
) -> Fetched:
    """Every download runs to its end even if another fails, so that the next run needs only the missing."""
    counts: dict[str, tuple[int, int | None]] = dict.fromkeys(downloads, (0, 0))

    def one(partition: str) -> Run | Report:
        def tell(done: int, total: int | None) -> None:
            counts[partition] = done, total
            totals = [total for _, total in counts.values()]
            known = None if None in totals else sum(filter(None, totals))
            progress.advance(source.name, "fetching", sum(done for done, _ in counts.values()), known)

        download, table = downloads[partition], source.tables[0].name
        last = state.versions.get((table, partition))
        if last and (why := _still_fresh(source, lake, session, download, last, request)):
            return Report(table, Outcome.SKIPPED, partition, why, last.rows)
        after = datetime.now(UTC) if request.force else last.as_of if last else None
        if run := resuming.uncleaned(lake, source.name, download, after):
            return run
        pages = resuming.BronzePages(lake, source.name, download, after)
        return pages.finish(partition, download.fetch(session, pages, tell), forced=request.force)

    with ThreadPoolExecutor(8) as pool:
        futures = {partition: pool.submit(one, partition) for partition in downloads}
    errors = {p: error for p, future in futures.items() if isinstance(error := future.exception(), FetchError)}
    if errors:
        kind = FetchError if any(error.retryable for error in errors.values()) else RefusedError
        first, *others = errors
        also = f" Also failed: {', '.join(others)}." if others else ""
        raise kind(f"{f'{source.name} {first}'.strip()}: {errors[first]}{also}")
    results = [future.result() for future in futures.values()]
    return Fetched([r.id for r in results if isinstance(r, Run)], [r for r in results if isinstance(r, Report)])


def _still_fresh(
    source: Source, lake: Lake, session: Session, download: Download, last: Version, request: Request
) -> str | None:
    if request.force or request.refresh or request.url or not last.complete:
        return None
    due = last.as_of + source.cadence.value
    if datetime.now(UTC) < due:
        return f"fresh until {due:%Y-%m-%d}"
    if source.cadence is Cadence.STATIC:
        total = Run(lake, last.bronze[-1]).manifest.rows
        if total is not None and download.count(session) == total:
            return "static, and the server's total is unchanged"
    return None
