"""Each source of the unified flow from bronze to silver, in a fresh process. Fetching from the replicas is untimed."""

import argparse
import os
import resource
import shutil
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.sides import apart
from landbruget.demo.credentials import secrets_for
from landbruget.demo.replicas import prepare_home, running
from landbruget.denmark import DENMARK
from landbruget.engine.clean import clean
from landbruget.engine.fetch import fetch
from landbruget.engine.request import Request
from landbruget.lake import bronze
from landbruget.lake.lake import Lake
from landbruget.runtime.home import Home
from landbruget.schema.sources import UNIFIED

KEYS_FROM = {"companies": ("fields", "work_inspections"), "spf_health": ("chr",)}
"""The least that gives these sources something to look up."""


def fetched(name: str, lake: Lake) -> list[str]:
    """The source's bronze runs, or none if its fetch was cut short."""
    runs = list(bronze.runs(lake, name))
    return [run.id for run in runs] if all(run.finished for run in runs) else []


def download(name: str, lake: Lake, mirror: str) -> None:
    for other in KEYS_FROM.get(name, ()):
        if not fetched(other, lake):
            download(other, lake, mirror)
        if not lake.state().of(DENMARK.source(other).tables[0].name):
            clean(DENMARK.source(other), lake, fetched(other, lake))
    source = DENMARK.source(name)
    secrets = secrets_for(source.credential) if source.credential else None
    if skipped := fetch(DENMARK, source, lake, Request(mirror=mirror, secrets=secrets)).skipped:
        raise SystemExit(f"{name} was not fetched: {skipped[0].why}")


def measure(name: str, kept: Lake) -> str:
    """Into an empty lake, so that a repeat does the same work. The time includes loading libraries and extensions."""
    with tempfile.TemporaryDirectory(dir=kept.home.path) as folder:
        lake = Lake(Home(Path(folder)))
        shutil.copytree(kept.folder("bronze") / name, lake.folder("bronze") / name, copy_function=os.link)
        cpu, wall = time.process_time(), time.perf_counter()
        reports = clean(DENMARK.source(name), lake, fetched(name, lake))
        cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)
    return f"| {name} | {sum(report.rows or 0 for report in reports):,} | {cpu:.1f} | {wall:.1f} | {peak:,} |"


def main() -> None:
    unified = [source.name for source in DENMARK.sources if source.pipeline == UNIFIED]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", default=unified)
    parser.add_argument("--fields", type=int, default=61_800, help="618000 is all of Denmark")
    parser.add_argument("--keep", type=Path, help="a folder that keeps what is fetched, for the next run")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        lake = Lake(Home((options.keep or Path(folder)).resolve() / str(options.fields)))
        prepare_home(lake.home, options.fields)
        print("| Source | Rows | CPU s | Wall s | Peak MB |\n|---|--:|--:|--:|--:|")
        with running(lake.home) as replicas:
            for name in options.sources:
                if not fetched(name, lake):
                    apart(download, name, lake, replicas.url)
                print(apart(measure, name, lake), flush=True)


if __name__ == "__main__":
    main()
