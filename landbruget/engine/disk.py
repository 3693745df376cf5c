"""Checks, before a run fetches anything, that the disk has room for what is due."""

import shutil
from collections.abc import Callable, Mapping
from datetime import UTC, datetime

from landbruget.engine import settings
from landbruget.engine.areas import can_cut
from landbruget.engine.request import Request
from landbruget.lake import resume, storage
from landbruget.lake.bronze import Run
from landbruget.lake.lake import Lake
from landbruget.lake.versions import State
from landbruget.runtime.errors import LandbrugetError
from landbruget.schema.datasets import Dataset
from landbruget.schema.sources import Cadence, Source

WORKING_ROOM = 0.4
"""The scratch files of a run, as a share of what it adds: 3 GB beside the 8 GB of the national benchmark."""
LAND_M2 = 43_000e6


def check(
    dataset: Dataset,
    lake: Lake,
    requests: Mapping[str, Request],
    scale: float = 1,
    can_fetch: Callable[[Source], bool] = lambda source: True,
) -> None:
    """Raise LandbrugetError if the named sources are likely to fill the disk. `scale` is the size of a demo."""
    needs, free = needed_mb(dataset, lake, requests, scale), free_mb(lake)
    if sum(needs.values()) <= free or not settings.load(lake.home, dataset, "").check_disk:
        return
    needs = {name: room for name, room in needs.items() if can_fetch(dataset.source(name))}
    if sum(needs.values()) > free:
        largest = ", ".join(f"{name} {amount(needs[name])}" for name in sorted(needs, key=lambda n: -needs[n])[:3])
        raise LandbrugetError(
            f"This run needs about {amount(sum(needs.values()))} of disk ({largest}), but {lake.home.path} has "
            f"{amount(free)} free. Nothing was fetched. Free some space, name fewer sources, or use --area. "
            f"To try anyway, put `check_disk = false` on the first line of {lake.home.settings_file}."
        )


def needed_mb(dataset: Dataset, lake: Lake, requests: Mapping[str, Request], scale: float = 1) -> dict[str, float]:
    """Return the room that each source needs if it is due, scratch files included. It asks no server."""
    state, needs = lake.state(), {}
    in_bucket = storage.chosen(lake.home)
    for name, request in requests.items():
        if (size := dataset.sizes.get(name)) and (share := _share(dataset.source(name), size.years, state, request)):
            whole = size.disk_mb * scale * share
            to_keep = 0 if in_bucket else max(0, whole - _resumed_mb(dataset.source(name), lake, state, request))
            needs[name] = to_keep + whole * WORKING_ROOM
    return needs


def free_mb(lake: Lake) -> float:
    """Return the free space where the lake is, or will be."""
    folder = next(path for path in (lake.home.lakes, *lake.home.lakes.parents) if path.exists())
    return shutil.disk_usage(folder).free / 1e6


def amount(megabytes: float) -> str:
    """Return a size as people write it."""
    return f"{megabytes / 1000:,.1f} GB" if megabytes >= 1000 else f"{max(megabytes, 1):.0f} MB"


def _resumed_mb(source: Source, lake: Lake, state: State, request: Request) -> float:
    """Return what an interrupted fetch has on the disk already. A forced one starts afresh."""
    published = (Run(lake, run).started for t in source.tables for v in state.of(t.name) for run in v.bronze[-1:])
    return 0 if request.force else resume.unpublished_bytes(lake, source.name, max(published, default=None)) / 1e6


def _share(source: Source, usual_years: int, state: State, request: Request) -> float:
    """Return how much of a source's first national fetch this run will make."""
    whole = [version for version in state.of(source.tables[0].name) if version.complete]
    if source.name in state.held or (request.area and whole and can_cut(source)):
        return 0
    newest = max((version.as_of for version in whole), default=None)
    is_fresh = newest and not request.refresh and datetime.now(UTC) < newest + source.cadence.value
    # When its time has passed, a static source is seldom fetched again, and a merged one adds only the latest days.
    adds_little = source.cadence is Cadence.STATIC or source.tables[0].is_merged
    settled = newest and (is_fresh or adds_little) and not request.force
    share = 0.0 if settled else 1.0
    if request.years and source.tables[0].partition == "year":
        held = {version.partition for version in whole if settled}
        share = len({str(year) for year in request.years} - held) / usual_years
    if not request.area or source.is_small:
        return share
    west, south, east, north = request.area.widened(source.area_margin_m).box
    return share * min(1, (east - west) * (north - south) / LAND_M2) if can_cut(source) else 0
