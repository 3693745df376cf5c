"""The lake on R2. The bucket gets the catalog and the data files, and bronze stays with the home."""

from pathlib import Path

from landbruget.air_quality import AIR_QUALITY, jobs
from landbruget.lake import storage
from landbruget.lake.cache import short_hash
from landbruget.lake.lake import Lake, PublicBucket
from landbruget.runtime.errors import LandbrugetError, UsageError
from landbruget.runtime.home import Home


def lake(home: Home) -> Lake:
    location, private = jobs.r2(), storage.chosen(home)
    if private and (private.endpoint, private.bucket) == (location.endpoint, location.bucket):
        raise UsageError(
            f"The bucket {location.bucket} holds this home's lakes and bronze, which are private. "
            "Set MOEPP_R2_BUCKET to a bucket of its own."
        )
    name = f"{AIR_QUALITY.name}-r2-{short_hash(f'{location.endpoint} {location.url}')[:8]}"
    return Lake(home, name, PublicBucket(location, catalog="metadata.ducklake"))


def require_catalog(lake: Lake, *, accept_loss: bool) -> None:
    """Data files without a catalog mean that it was lost, unless this home's own first run left them."""
    if lake.state().id:
        published(lake)
        return
    store = lake.published.store
    if not accept_loss and not _founding(lake).exists() and any(store.files(lake.data_key)):
        raise LandbrugetError(
            f"{lake.address} has data files but no {lake.catalog_key}. Restore the catalog, rebuild it from this "
            "home's bronze with --replay, or start a new lake there with --accept-loss."
        )
    _founding(lake).touch()


def published(lake: Lake) -> None:
    _founding(lake).unlink(missing_ok=True)


def _founding(lake: Lake) -> Path:
    return lake.folder("began") / "first-run"
