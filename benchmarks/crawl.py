"""The crawl of the livestock register, with latency on every call, beside the least time that its limits allow."""

import argparse
import multiprocessing
import tempfile
import time
from collections import Counter
from multiprocessing.connection import Connection
from pathlib import Path

from landbruget.demo.control import Replicas
from landbruget.demo.credentials import secrets_for
from landbruget.demo.replicas import prepare_home, serving
from landbruget.demo.size import NATIONAL_FIELDS
from landbruget.demo.sources import chr as register
from landbruget.demo.world import World
from landbruget.denmark import DENMARK
from landbruget.denmark.fvst import LOGIN
from landbruget.engine.clean import clean
from landbruget.engine.fetch import fetch
from landbruget.engine.request import Request
from landbruget.lake.lake import Lake
from landbruget.runtime.home import Home

CHR = DENMARK.source("chr")
TARGET = 1.2


def serve(herds: int, pipe: Connection) -> None:
    world = World(round(herds * NATIONAL_FIELDS / register.NATIONAL_HERDS))
    with serving(world) as replicas:
        pipe.send((replicas.url, len(world.layer("chr"))))
        began = time.process_time()
        pipe.recv()
        pipe.send(time.process_time() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--herds", type=int, default=5_000, help="at least 1,700")
    parser.add_argument("--latency", type=float, default=0.1, help="seconds")
    options = parser.parse_args()
    pipe, theirs = multiprocessing.Pipe()
    multiprocessing.get_context("spawn").Process(target=serve, args=(options.herds, theirs), daemon=True).start()
    url, herds = pipe.recv()
    replicas = Replicas(url)
    replicas.fault("latency", seconds=options.latency)

    with tempfile.TemporaryDirectory() as folder:
        lake, request = Lake(Home(Path(folder))), Request(secrets=secrets_for(LOGIN), mirror=url)
        prepare_home(lake.home)
        began, cpu = time.perf_counter(), time.process_time()
        runs = fetch(DENMARK, CHR, lake, request).runs
        seconds, cpu = time.perf_counter() - began, time.process_time() - cpu
        rows = {report.subject: report.rows for report in clean(CHR, lake, runs)}
        cleaning = time.perf_counter() - began - seconds
    if (rows["silver.herds"], rows["silver.chr_gaps"]) != (herds, 0):
        raise SystemExit(f"Expected {herds:,} herds and no gaps, but silver has {rows}.")

    calls = Counter(entry["host"] for entry in replicas.requests(asks="page"))
    # The servers can be asked side by side, so the busier one sets the bound.
    least = max(count * options.latency / DENMARK.hosts[host].concurrency for host, count in calls.items())
    pipe.send("stop")
    per_call = [1000 * used / calls.total() for used in (cpu, pipe.recv())]
    print(f"{herds:,} herds in {calls.total():,} calls: {seconds:.1f} s, where the limits allow {least:.1f} s")
    print(f"ratio {seconds / least:.2f} (target {TARGET}); then {cleaning:.1f} s to silver")
    print("CPU a call: {:.1f} ms in the client, {:.1f} ms in the replica".format(*per_call))


if __name__ == "__main__":
    main()
