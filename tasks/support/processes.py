"""Runs the fetch and clean steps, each in a process of its own if it is long, is mostly Python and is not alone.

Maps stay in the flow's process: their readers release Python's lock, and parse pages while the fetch waits.
A new process imports this module, so it must not import Prefect.
"""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from landbruget import datasets
from landbruget.engine import clean, disk, fetch
from landbruget.engine.feeds import MapFeed
from landbruget.engine.request import Request
from landbruget.lake.bronze import Run
from landbruget.lake.lake import Lake
from landbruget.runtime.home import Home
from landbruget.runtime.processes import run_in_process
from landbruget.schema.results import StepResult

R = TypeVar("R")

MANY_REQUESTS = 100_000
MUCH_BRONZE_BYTES = 1 << 20
"""Compressed. Starting a process takes a second, and reading this much about as long."""
MAX_PROCESSES = 3
"""One for a long crawl, and one for each of the lake's two heavy steps."""

_processes = threading.Semaphore(MAX_PROCESSES)
_running: set[int] = set()


def fetch_source(lake: Lake, name: str, request: Request) -> fetch.Fetched:
    """Download what is due of a source into bronze."""
    dataset = datasets.load(lake.name)
    has_many = name in dataset.sizes and (dataset.sizes[name].requests or 0) >= MANY_REQUESTS
    is_long = has_many and bool(disk.needed_mb(dataset, lake, {name: request}))
    return _run(partial(_fetch, lake.home, lake.name, name, request), is_long=is_long)


def clean_source(lake: Lake, name: str, runs: Sequence[str], *, replay: bool, accept_loss: bool) -> list[StepResult]:
    """Clean these bronze runs of a source into silver, or with `replay` all of its runs."""
    size = sum(file.stat().st_size for run in runs for file in Run(lake, run).path.glob("*.parquet"))
    is_long = size > MUCH_BRONZE_BYTES and not isinstance(datasets.load(lake.name).source(name).feed, MapFeed)
    return _run(partial(_clean, lake.home, lake.name, name, runs, replay, accept_loss), is_long=is_long)


def _fetch(home: Home, dataset: str, name: str, request: Request) -> fetch.Fetched:
    declared = datasets.load(dataset)
    return fetch.fetch(declared, declared.source(name), Lake(home, dataset), request)


def _clean(home: Home, dataset: str, name: str, runs: Sequence[str], replay: bool, loss: bool) -> list[StepResult]:
    return clean.clean(datasets.load(dataset).source(name), Lake(home, dataset), runs, replay=replay, accept_loss=loss)


def _run(job: Callable[[], R], *, is_long: bool) -> R:
    _running.add(thread := threading.get_ident())
    try:
        if not is_long or len(_running) == 1:
            return job()
        with _processes:
            return run_in_process(job)
    finally:
        _running.discard(thread)
