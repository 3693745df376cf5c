"""All four charity stages and the export against the replicas, at one size and at ten times that."""

import argparse
import multiprocessing
import resource
import tempfile
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path

from benchmarks.sides import apart
from landbruget.charities import collection, exports, narration
from landbruget.charities.lists import read_list
from landbruget.charities.llm.chat import Endpoint
from landbruget.charities.sources import SOURCES
from landbruget.demo import API_KEY, MODEL_URL
from landbruget.demo.replicas import prepare_home, serving
from landbruget.demo.sources.charities import FIELDS_A_CHARITY, listing
from landbruget.demo.world import World
from landbruget.lake.lake import Lake
from landbruget.runtime.home import Home
from landbruget.schema.results import Outcome, StepResult

FACTOR = 10
SPAWN = multiprocessing.get_context("spawn")


def serve(charities: int, pipe: Connection) -> None:
    """Serve the replicas for so many charities, until the pipe says stop."""
    world = World(charities * FIELDS_A_CHARITY)
    with serving(world) as replicas:
        pipe.send((replicas.url, listing(world)))
        pipe.recv()


def measure(mirror: str, listed: bytes) -> tuple[dict[str, tuple[float, float]], int, int]:
    """Return each stage's seconds and CPU seconds, the charities exported, and the peak memory in MB."""
    model, key = Endpoint(MODEL_URL, "demo-model", API_KEY), {"api_key": API_KEY}
    with tempfile.TemporaryDirectory() as folder:
        lake = Lake(Home(Path(folder)), "charities")
        prepare_home(lake.home)
        stages: dict[str, Callable[[], list[StepResult]]] = {
            "list": lambda: collection.enrol(lake, read_list(listed, "list")),
            "crawl": lambda: [
                r for s in SOURCES for r in collection.crawl(lake, s.name, secrets=key, mirror=mirror, model=model)
            ],
            "process": lambda: collection.process(lake),
            "baseline": lambda: narration.narrate(lake, "baseline", None, model, judge=model, mirror=mirror),
            "rich": lambda: narration.narrate(lake, "rich", None, model, judge=model, mirror=mirror),
            "export": lambda: exports.verify_and_export(lake),
        }
        times = {}
        for name, work in stages.items():
            wall, cpu = time.perf_counter(), time.process_time()
            reports = work()
            times[name] = time.perf_counter() - wall, time.process_time() - cpu
            assert not [report for report in reports if report.outcome is Outcome.FAILED], reports
    return times, reports[0].rows or 0, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10


def run(charities: int) -> tuple[float, float, int]:
    """Measure and print one size, and return its seconds, CPU seconds and charities exported."""
    ours, theirs = SPAWN.Pipe()
    SPAWN.Process(target=serve, args=(charities, theirs), daemon=True).start()
    times, exported, megabytes = apart(measure, *ours.recv())
    ours.send(None)
    print(f"{charities:,} charities, {exported:,} exported, {megabytes:,} MB")
    for name, (wall, cpu) in times.items():
        print(f"  {name:<9}{wall:7.1f} s {cpu:7.1f} s of CPU")
    return sum(wall for wall, _ in times.values()), sum(cpu for _, cpu in times.values()), exported


def main() -> None:
    """Compare the two sizes."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--charities", type=int, default=120, help="the smaller size, a multiple of 12")
    small = parser.parse_args().charities
    wall, cpu, exported = (large / little for little, large in zip(run(small), run(small * FACTOR), strict=True))
    print(f"{FACTOR} times the charities: {wall:.1f} times the time, {cpu:.1f} times the CPU (target: {FACTOR})")
    if exported != FACTOR:
        raise SystemExit(f"Each dozen has the same cases, yet {exported:.2f} times as many were exported.")


if __name__ == "__main__":
    main()
