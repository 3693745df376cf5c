"""The public lake on R2. The bucket gets the catalog and the data files; bronze stays in the home."""

from pathlib import Path

from landbruget.air_quality import AIR_QUALITY, jobs
from landbruget.lake import storage
from landbruget.lake.lake import Lake, PublicBucket
from landbruget.runtime.errors import LandbrugetError, UsageError
from landbruget.runtime.hashing import short_hash
from landbruget.runtime.home import Home


def lake(home: Home) -> Lake:
    """Return the lake on R2. Refuse a bucket that also holds the home's private lakes."""
    location, private = jobs.r2(), storage.chosen(home)
    if private and (private.endpoint, private.bucket) == (location.endpoint, location.bucket):
        raise UsageError(
            f"The bucket {location.bucket} holds this home's lakes and bronze, which are private. "
            "Set MOEPP_R2_BUCKET to a bucket of its own."
        )
    name = f"{AIR_QUALITY.name}-r2-{short_hash(f'{location.endpoint} {location.url}')[:8]}"
    return Lake(home, name, PublicBucket(location, catalog="metadata.ducklake"))


def require_catalog(lake: Lake, *, accept_loss: bool) -> None:
    """Refuse a bucket with data files but no catalog, unless this home's unfinished first run left them."""
    if lake.state().id:
        published(lake)
        return
    store = lake.published.store
    if not accept_loss and not _first_run_marker(lake).exists() and any(store.files(lake.data_key)):
        raise LandbrugetError(
            f"{lake.address} has data files but no {lake.catalog_key}. Restore the catalog, rebuild it from this "
            "home's bronze with --replay, or start a new lake there with --accept-loss."
        )
    _first_run_marker(lake).touch()


def published(lake: Lake) -> None:
    """Remove the marker of an unfinished first run."""
    _first_run_marker(lake).unlink(missing_ok=True)


def _first_run_marker(lake: Lake) -> Path:
    return lake.folder("began") / "first-run"
