"""The steps of a run. They take names and ids, and load their own credentials, since parameters are shown."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from blocks import credentials, storage
from landbruget import datasets
from landbruget.demo.credentials import secrets_for
from landbruget.demo.replicas import mirror_url
from landbruget.engine import clean as cleaning
from landbruget.engine import fetch as fetching
from landbruget.engine.stale import update_gold
from landbruget.lake.lake import Lake
from landbruget.runtime.home import Home
from landbruget.schema.datasets import DEFAULT
from landbruget.schema.reports import Report
from landbruget.schema.sources import Credential
from tasks.addresses import SOURCE_URL
from tasks.guard import guarded, step
from tasks.tiles import on_dask

Days = tuple[date | None, date | None]
"""The first and last day of a backfill."""


def current_lake(dataset: str = DEFAULT) -> Lake:
    storage.adopt(home := Home.locate())
    return Lake(home, dataset)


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
        request = fetching.Request(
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
    from landbruget.engine import importing  # It brings GDAL and pandas, which take a second.

    with guarded():
        return importing.store_files(
            datasets.load(dataset).source(name),
            current_lake(dataset),
            [Path(file) for file in files],
            year=year,
            layer=layer,
            complete=complete,
            accept_loss=accept_loss,
        )


@step("clean {name}")
def clean(
    name: str, runs: Sequence[str], replay: bool, accept_loss: bool = False, dataset: str = DEFAULT
) -> list[Report]:
    with guarded():
        return cleaning.clean(
            datasets.load(dataset).source(name), current_lake(dataset), runs, replay=replay, accept_loss=accept_loss
        )


@step("build gold")
def enrich(force: bool, dataset: str = DEFAULT, sources: Sequence[str] = (), mend: bool = False) -> list[Report]:
    with guarded(), on_dask():
        return update_gold(datasets.load(dataset), current_lake(dataset), force=force, sources=sources, mend=mend)


def secrets_of(credential: Credential, home: Home) -> dict[str, str] | None:
    if home.synthetic:
        return secrets_for(credential)
    return credentials.load(credential.name)
