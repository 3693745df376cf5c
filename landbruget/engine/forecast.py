"""Forecasts the requests, time and disk of a source's whole fetch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from statistics import median
from urllib.parse import urlsplit

from landbruget.clients.arcgis import ArcGis
from landbruget.clients.wfs import Wfs
from landbruget.schema.datasets import Size
from landbruget.schema.feeds import Host

MB_PER_SECOND = 8
"""About what the largest map server is reported to deliver. A sample is too small to measure it."""
REQUESTS_BESIDE_PAGES = 3
"""A layer is counted before and after, and asked for a row beyond its end."""
DISK_PER_DOWNLOAD = 0.5
"""For a map of no declared size. The field maps take about so much, in bronze and silver together."""


@dataclass(frozen=True)
class Counted:
    """A map layer whose server has counted it, and the size of a sampled row."""

    layer: Wfs | ArcGis
    rows: int
    row_bytes: float


@dataclass(frozen=True)
class Forecast:
    """What a whole fetch takes, roughly. None is unknown."""

    requests: int | None = None
    download_mb: float | None = None
    seconds: float | None = None
    disk_mb: float | None = None
    host: str = ""


def forecast(
    size: Size | None, layers: Sequence[Counted], url: str, hosts: Mapping[str, Host], waits: Sequence[float]
) -> Forecast:
    """Forecast from the server's counts if there are `layers`, and otherwise from the declared `size`.

    `waits` are the seconds that the sample's requests to `url` took.
    """
    requests, download, disk = (size.requests, size.download_mb, size.disk_mb) if size else (None, None, None)
    if layers:
        requests = sum(ceil(each.rows / each.layer.page_size) + REQUESTS_BESIDE_PAGES for each in layers)
        download = sum(each.rows * each.row_bytes for each in layers) / 1e6
        disk = disk or download * DISK_PER_DOWNLOAD
    if requests is None or download is None:
        return Forecast(disk_mb=disk)
    name = urlsplit(url).hostname or ""
    host = hosts.get(name, Host())
    waiting = requests * median(waits or [0]) / min(host.concurrency, requests)
    limited = requests / host.requests_per_second if host.requests_per_second else 0
    return Forecast(requests, download, max(limited, waiting + download / MB_PER_SECOND), disk, name)


def seconds_together(forecasts: Sequence[Forecast]) -> float:
    """Return the time of sources that are fetched side by side. Those of one server share its limits."""
    hosts = {each.host for each in forecasts}
    return max((sum(each.seconds or 0 for each in forecasts if each.host == host) for host in hosts), default=0)
