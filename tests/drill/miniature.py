"""The drill's stand-in for the command in CI: three real sources, two small models, and the core without Prefect."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from filelock import FileLock

from landbruget.demo.credentials import secrets_for
from landbruget.demo.replicas import mirror_url
from landbruget.denmark import DENMARK
from landbruget.engine.clean import clean
from landbruget.engine.enrich import enrich
from landbruget.engine.fetch import fetch
from landbruget.engine.request import Request
from landbruget.lake.lake import Lake
from landbruget.lake.locks import run_lock
from landbruget.runtime.errors import LandbrugetError
from landbruget.runtime.home import Home
from landbruget.schema.columns import Integer, Text
from landbruget.schema.datasets import Dataset
from landbruget.schema.models import Model
from landbruget.schema.tables import Table


def _model(name, *inputs):
    columns = Text("kind", doc="What is counted."), Integer("n", doc="How many there are.")
    table = Table(f"gold.{name}", "Counts.", columns, ("kind",), public=True)
    return Model(table, Path(__file__).with_name(f"{name}.sql"), inputs[:1], inputs[1:])


MINIATURE = Dataset(
    "denmark",
    tuple(map(DENMARK.source, ("bnbo", "soil_types", "cadastre"))),
    (_model("zones", "silver.bnbo"), _model("land", "silver.soil_types", "gold.zones", "silver.cadastre")),
    DENMARK.hosts,
)


def step(name, work, *, is_last_try=False):
    """Whether it succeeded. As in a flow, an error is printed without its traceback, and may get another try."""
    try:
        work()
    except (LandbrugetError, OSError) as error:
        if getattr(error, "retryable", True) and not is_last_try:
            return step(name, work, is_last_try=True)
        print(f"FAILED {name}: {error}")
        return False
    return True


def load(lake, source):
    secrets = source.credential and secrets_for(source.credential)
    with run_lock(lake, f"run-{source.name}"):
        fetched = fetch(MINIATURE, source, lake, Request(mirror=mirror_url(lake.home), secrets=secrets, attempts=3))
        clean(source, lake, fetched.runs)


def demo(lake):
    with FileLock(lake.home.folder("prefect/running") / f"{os.getpid()}.run"), ThreadPoolExecutor() as pool:
        loaded = list(pool.map(lambda source: step(source.name, partial(load, lake, source)), MINIATURE.sources))
        return step("gold", partial(enrich, MINIATURE, lake)) and all(loaded)


def upload(lake, url):
    from landbruget.upload import postgres

    return step("upload", partial(postgres.upload, MINIATURE, lake, url))


if __name__ == "__main__":
    chosen = Lake(Home.locate())
    sys.exit(not (upload(chosen, sys.argv[-1]) if "upload" in sys.argv else demo(chosen)))
