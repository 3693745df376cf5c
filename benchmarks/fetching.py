"""The CPU that fetching takes for each request, without Prefect and without cleaning.

    python -m benchmarks.fetching [SOURCE ...] [--fields 25000] [--seed 1] [--keep FOLDER]

A source is fetched until the replicas have every answer ready. Up to 20,000 fields, the crawls are too short to tell.
"""

import argparse
import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks.tape import Playing
from benchmarks.whole import served
from landbruget import datasets
from landbruget.clients.http import HttpSession
from landbruget.demo.credentials import secrets_for
from landbruget.engine.fetch import fetch
from landbruget.engine.request import Request
from landbruget.lake.lake import Lake
from landbruget.runtime.home import Home
from landbruget.runtime.memory import collect_seldom, keep_heap_small

CRAWLS = ["chr", "environmental_permits", "svineflytning"]


def measure(lake: Lake, replicas: Playing, name: str) -> tuple[int, float]:
    """Return the number of requests and their CPU seconds."""
    dataset, send, sent = datasets.load(), HttpSession._send, []
    source = dataset.source(name)
    request = Request(force=True, mirror=replicas.url, secrets=source.credential and secrets_for(source.credential))
    for _ in range(3):
        sent.clear()
        recorded, began = replicas.recorded(), time.process_time()
        with patch.object(HttpSession, "_send", lambda *arguments: sent.append(None) or send(*arguments)):
            fetch(dataset, source, lake, request)
        seconds = time.process_time() - began
        shutil.rmtree(lake.path / "bronze" / name, ignore_errors=True)
        if not sent:
            raise SystemExit(f"{name} sent no request. Choose a source that needs no other source's tables.")
        if replicas.recorded() == recorded:
            return len(sent), seconds
    raise SystemExit("Every fetch asked the replicas something new. See what `tape.key` should leave out.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sources", nargs="*", default=CRAWLS)
    parser.add_argument("--fields", type=int, default=25_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the replicas' answers")
    options = parser.parse_args()
    keep_heap_small()
    collect_seldom()
    with TemporaryDirectory() as scratch:
        home, world = Home(Path(scratch, "home")), f"{options.fields}-{options.seed}"
        with served(home, (options.keep or Path(scratch)) / world / "tape", options.fields, options.seed) as replicas:
            for name in options.sources:
                requests, seconds = measure(Lake(home), replicas, name)
                print(f"{name:24}{requests:8,} requests{seconds:7.1f} s of CPU{1000 * seconds / requests:7.2f} ms each")


if __name__ == "__main__":
    main()
