"""Tasks that put a source in bronze. They load their own credentials, since Prefect shows parameters."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from landbruget import datasets
from landbruget.engine import fetch as engine
from landbruget.engine import import_files
from landbruget.engine.request import Request
from landbruget.schema.areas import Area
from landbruget.schema.datasets import DEFAULT
from tasks.support.context import current_lake, load_secrets, replicas_url, source_url
from tasks.support.processes import fetch_source
from tasks.support.step import has_retries_left, step

Days = tuple[date | None, date | None]
"""The first and last day of a backfill."""


@step("fetch {name}")
def fetch(
    name: str,
    years: Sequence[int],
    force: bool,
    accept_loss: bool,
    refresh: bool,
    years_optional: bool,
    days: Days,
    area: Area | None = None,
) -> engine.Fetched:
    """Download what is due of a source into bronze."""
    source = datasets.load().source(name)
    url, secrets, mirror = source_url(), load_secrets(source.credential), replicas_url()
    request = Request(
        tuple(years), url, force, refresh, secrets, mirror, years_optional, *days, accept_loss=accept_loss, area=area
    )
    return fetch_source(current_lake(), name, replace(request, will_retry=has_retries_left()))


@step("store files for {name}")
def store(
    name: str,
    files: Sequence[str],
    year: int | None,
    layer: str | None,
    complete: bool,
    accept_loss: bool,
    dataset: str = DEFAULT,
) -> str:
    """Copy files into bronze, and return the run to clean."""
    return import_files.store_files(
        datasets.load(dataset).source(name),
        current_lake(dataset),
        [Path(file) for file in files],
        year=year,
        layer=layer,
        complete=complete,
        accept_loss=accept_loss,
    )
