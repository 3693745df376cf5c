"""GML pages to silver without latency, beside GDAL reading the same pages to GeoParquet.

The pages are rendered beforehand. We fetch them over HTTP from a server that only sends files. GDAL reads those
files from disk, with their schema.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import httpx
import pyogrio

from benchmarks.tape import playing
from benchmarks.wfs import FIELDS, LAYER, answer, geoparquet, ours
from landbruget.demo.control import Replicas

SCHEMA = "schema.xsd"
GDAL_OPTIONS = {"WRITE_GFS": "NO", "EXPOSE_GML_ID": "NO", "SWAP_COORDINATES": "NO"}
Run = Callable[[Path], tuple[Path, str]]


def save_pages(replicas: Replicas, fields: int, cap: int, store: Path) -> None:
    url, query = replicas.mirror(FIELDS.feed.urls[0]), {"service": "WFS", "version": "2.0.0", "typeNames": LAYER}
    with httpx.Client(trust_env=False, timeout=None, params=query) as client:
        (store / SCHEMA).write_bytes(client.get(url, params={"request": "DescribeFeatureType"}).content)
        for start in range(0, fields, cap):
            page = client.get(url, params={"request": "GetFeature", "startIndex": start, "count": cap})
            (store / f"{start:09}.gml").write_bytes(page.content)


def gdal(store: Path, threads: int, folder: Path) -> tuple[Path, str]:
    """A file for each page, so that threads need not wait for each other."""

    def convert(page: Path) -> None:
        with pyogrio.open_arrow(page, use_pyarrow=True, XSD=str(store / SCHEMA), **GDAL_OPTIONS) as (meta, batches):
            geoparquet(meta, batches, folder / f"{page.stem}.parquet")

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(convert, sorted(store.glob("*.gml"))))
    return folder, "IMK_areal"


def timed(run: Run, *, answering: bool = False) -> tuple[float, ...]:
    """Seconds by the clock and of CPU, or else the answer."""
    with tempfile.TemporaryDirectory() as folder:
        wall, cpu = time.perf_counter(), time.process_time()
        made = run(Path(folder))
        return answer(*made) if answering else (time.perf_counter() - wall, time.process_time() - cpu)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fields", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=11)
    parser.add_argument("--cap", type=int, default=10_000, help="the most rows that the server puts in a page")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    with (
        tempfile.TemporaryDirectory() as folder,
        playing(store := Path(folder), options.fields, options.seed, options.cap) as replicas,
    ):
        save_pages(replicas, options.fields, options.cap, store)
        entrants: dict[str, Run] = {
            "ours": lambda folder: ours(replicas, folder, "gml", options.cap),
            "GDAL, page by page": partial(gdal, store, 1),
            "GDAL, two pages at once": partial(gdal, store, 2),
        }
        # This untimed round also has the server render its answers.
        if len(answers := {timed(run, answering=True) for run in entrants.values()}) != 1:
            raise SystemExit(f"The answers (rows, declared ha, measured m²) differ: {answers}")
        rounds = [[timed(run) for run in entrants.values()] for _ in range(options.repeats)]

    best = dict(zip(entrants, map(min, zip(*rounds, strict=True)), strict=True))
    print(f"{options.fields:,} fields, pages of {options.cap:,}, seed {options.seed}; the answers agree")
    for name, (wall, cpu) in best.items():
        ratio = f"  we are {wall / best['ours'][0]:.2f}x as fast" * (name != "ours")
        print(f"{name:24} {wall:6.2f} s, {cpu:6.2f} s of CPU{ratio}")


if __name__ == "__main__":
    main()
