"""GML pages to silver without latency, beside GDAL reading the same pages to GeoParquet.

The pages are rendered beforehand. We fetch them over HTTP from a server that only sends files. GDAL reads those
files from disk, with their schema.
"""

import argparse
import multiprocessing
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from multiprocessing.connection import Connection
from pathlib import Path

import httpx
import pyogrio
from wfs import FIELDS, LAYER, answer, geoparquet, ours

from landbruget.demo.control import Replicas
from landbruget.demo.replicas import serving
from landbruget.demo.world import World

SCHEMA = "schema.xsd"
GDAL_OPTIONS = {"WRITE_GFS": "NO", "EXPOSE_GML_ID": "NO", "SWAP_COORDINATES": "NO"}
Run = Callable[[Path], tuple[Path, str]]


def serve(fields: int, seed: int, cap: int, store: Path, pipe: Connection) -> None:
    """Each answer is rendered by the replica once, and from then on sent from its file."""

    class Files(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            path = store / sha256(self.path.encode()).hexdigest()
            if not path.exists():
                path.write_bytes(client.get(replicas.url + self.path).raise_for_status().content)
            self.send_response_only(200)
            self.send_header("Content-Length", str(path.stat().st_size))
            self.end_headers()
            with path.open("rb") as file:
                self.connection.sendfile(file)

    with serving(World(fields, seed), cap) as replicas, httpx.Client(trust_env=False, timeout=None) as client:
        url, query = replicas.mirror(FIELDS.feed.urls[0]), {"service": "WFS", "version": "2.0.0", "typeNames": LAYER}
        (store / SCHEMA).write_bytes(client.get(url, params=query | {"request": "DescribeFeatureType"}).content)
        for start in range(0, fields * 2, cap):
            page = client.get(url, params=query | {"request": "GetFeature", "startIndex": start, "count": cap}).content
            if b"<wfs:member>" in page:
                (store / f"{start:09}.gml").write_bytes(page)
        with ThreadingHTTPServer(("127.0.0.1", 0), Files) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            pipe.send(f"http://127.0.0.1:{server.server_port}")
            pipe.poll(None)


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

    with tempfile.TemporaryDirectory() as folder:
        spawn, store = multiprocessing.get_context("spawn"), Path(folder)
        here, there = spawn.Pipe()
        spawn.Process(target=serve, args=(options.fields, options.seed, options.cap, store, there), daemon=True).start()
        replicas = Replicas(here.recv())
        entrants: dict[str, Run] = {
            "ours": lambda folder: ours(replicas, folder, "gml", options.cap),
            "GDAL, page by page": partial(gdal, store, 1),
            "GDAL, two pages at once": partial(gdal, store, 2),
        }
        # This untimed round also fills the server's files.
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
