"""Tasks that put a source in bronze. They load their own credentials, since Prefect shows parameters."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from landbruget import datasets
from landbruget.demo.replicas import mirror_url
from landbruget.engine import fetch as fetching
from landbruget.engine.request import Request
from landbruget.schema.datasets import DEFAULT
from tasks.support.context import SOURCE_URL, current_lake, secrets_of
from tasks.support.step import guarded, step

Days = tuple[date | None, date | None]
"""The first and last day of a backfill."""


@step("fetch {name}")
def fetch(
    name: str, years: Sequence[int], force: bool, accept_loss: bool, refresh: bool, years_optional: bool, days: Days
) -> fetching.Fetched:
    declared, lake, url = datasets.load(), current_lake(), SOURCE_URL.get()
    source = declared.source(name)
    with guarded():
        secrets = secrets_of(source.credential, lake.home) if source.credential else None
    with guarded({**(secrets or {}), "url": url}):
        mirror = mirror_url(lake.home) if lake.home.synthetic else None
        request = Request(
            tuple(years), url, force, refresh, secrets, mirror, years_optional, *days, accept_loss=accept_loss
        )
        return fetching.fetch(declared, source, lake, request)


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
    from landbruget.engine import import_files  # It brings GDAL and pandas, which take a second.

    with guarded():
        return import_files.store_files(
            datasets.load(dataset).source(name),
            current_lake(dataset),
            [Path(file) for file in files],
            year=year,
            layer=layer,
            complete=complete,
            accept_loss=accept_loss,
        )
