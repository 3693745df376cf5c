"""Opens a source: applies the operator's settings, decides where its credential may go, and lists its parts."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from landbruget.clients.exchanges import Listener
from landbruget.clients.http import BACKOFF_SECONDS, HttpSession
from landbruget.engine import inbox, settings
from landbruget.lake import damage
from landbruget.lake.lake import Lake
from landbruget.runtime import duck
from landbruget.runtime.errors import LandbrugetError, UsageError
from landbruget.schema.areas import Area
from landbruget.schema.datasets import Dataset
from landbruget.schema.feeds import FetchContext, FetchPart, NothingToFetch, Session
from landbruget.schema.sources import Source


@dataclass(frozen=True)
class Request:
    """The options of one run of a source, with its credential."""

    years: tuple[int, ...] = ()
    url: str | None = None
    force: bool = False
    """Fetch afresh, although the source is not due and an earlier fetch could be resumed."""
    refresh: bool = False
    """Fetch although the time-to-live has not passed, as when a schedule fires. Overrides no gate."""
    secrets: Mapping[str, str] | None = field(default=None, repr=False)
    """The source's credential, if it has been set."""
    mirror: str | None = None
    years_optional: bool = False
    first_day: date | None = None
    last_day: date | None = None
    """The range of a backfill, both ends included."""
    began: datetime = field(default_factory=lambda: datetime.now(UTC))
    attempts: int = 6
    """Of each request."""
    sampling: bool = False
    accept_loss: bool = False
    """Publish what is fetched even if it fails the gates on drift."""
    area: Area | None = None
    """Fetch only this area of a map, and skip a large source that cannot be cut to it."""
    will_retry: bool = False
    """The caller repeats a fetch whose failure may pass, so it is too early to go on without the failed parts."""


@contextmanager
def opened(
    dataset: Dataset, source: Source, lake: Lake, request: Request, listener: Listener | None = None
) -> Iterator[tuple[Session, Sequence[FetchPart]]]:
    """Apply the operator's settings and credential to a source, and yield its HTTP session and the parts to fetch."""
    if lake.home.synthetic != bool(request.mirror):
        raise LandbrugetError("Synthetic and real rows never meet: only the demo's home uses the replicas.")
    check_range(source, request.first_day, request.last_day)
    chosen = settings.load(lake.home, dataset, source.name)
    usual = chosen.applied_to(source.feed)
    feed = settings.with_fields(usual, url_change(source, request.url))
    secrets: Mapping[str, str] = {}
    # The operator's settings may move a source with its credential. An address given for one run may not.
    if source.credential and urlsplit(feed.urls[0])[:2] == urlsplit(usual.urls[0])[:2]:
        if request.secrets is None:
            raise NothingToFetch(f"no credentials; set them with `landbruget credentials set {source.credential.name}`")
        secrets = request.secrets
    query = source.credential.query if source.credential and secrets else {}
    # The rate limits and the pauses spare the real servers. The replicas need no sparing.
    hosts = {name: replace(h, requests_per_second=None) if request.mirror else h for name, h in chosen.hosts.items()}
    with HttpSession(
        hosts,
        lake.home.folder("locks"),
        secret_query={key: secrets[name] for key, name in query.items()},
        secret_host=urlsplit(feed.urls[0]).hostname if query else None,
        unencrypted_host=urlsplit(usual.urls[0]).hostname if chosen.allow_unencrypted_login else None,
        mirror=request.mirror,
        attempts=request.attempts,
        backoff_seconds=BACKOFF_SECONDS / (10 if request.mirror else 1),
        ca_bundle=chosen.ca_bundle,
        legacy_renegotiation=chosen.legacy_renegotiation,
        listener=listener,
    ) as session:
        state = lake.state()
        with duck.connect() as con, damage.explained(lake):
            # Unchecked, since every run comes here, also one with nothing to do.
            tables = [table for each in (source, *dataset.before(source)) for table in each.tables]
            lake.show(con, [(table, state.of(table.name)) for table in tables], check=False)
            context = FetchContext(request.years, con, secrets, request.first_day, request.last_day, request.began)
            context = replace(context, years_optional=request.years_optional, sampling=request.sampling)
            folder, unread = lake.home.inbox / source.name, inbox.unread(source, lake, state)
            parts = feed.parts(session, replace(context, inbox=folder, unread=unread))
        parts = [part for part in parts if not chosen.layers.get(part.name, {}).get("skip")]
        parts = [replace(p, download=settings.with_fields(p.download, chosen.layers.get(p.name, {}))) for p in parts]
        yield session, parts


def check_range(source: Source, first: date | None, last: date | None) -> None:
    """Raise UsageError unless the source can be fetched for this range of days."""
    if not (first or last):
        return
    if not (earliest := source.feed.earliest_day):
        raise UsageError(f"{source.name} is not fetched by date. Leave out --from-date and --to-date.")
    today = datetime.now(ZoneInfo("Europe/Copenhagen")).date()
    if not first or not earliest <= first <= min(last or today, today):
        raise UsageError(
            f"Expected a --from-date between {earliest} and today, and no later than any --to-date, "
            f"but got {first or 'none'} to {last or 'today'}. Correct the dates."
        )


def url_change(source: Source, url: str | None) -> dict[str, str]:
    """Validate `--url`, and return it as a change to the feed's fields."""
    if url is None:
        return {}
    if urlsplit(url).scheme not in ("http", "https") or not urlsplit(url).hostname:
        raise UsageError("Expected --url to start with https:// or http://. To load a file, use `landbruget import`.")
    if len(source.feed.urls) != 1:
        raise UsageError(
            f"{source.name} comes from {len(source.feed.urls)} servers, so one --url cannot stand in. "
            f"Set `url` under [sources.{source.name}.layers.NAME] in settings.toml."
        )
    return {"url": url}
