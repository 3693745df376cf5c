"""`landbruget run --area` for a municipality of average size, in an empty home, with latency on every request.

    python -m benchmarks.area [--fields 618000] [--seed 1] [--latency 0.2] [--area BOX] [--keep FOLDER]

A run counts only if the replicas had every answer ready, so the first one renders and is repeated. The demo has
every key, so properties and borders are fetched too. It fails if the run misses a goal.
"""

import argparse
import math
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow.compute as pc
import shapely

from benchmarks import whole
from benchmarks.tape import BODIES, INDEX
from benchmarks.watched import Watched, watch
from landbruget.demo.size import NATIONAL_FIELDS
from landbruget.demo.world import World
from landbruget.denmark.municipalities import find_area, municipalities
from landbruget.lake.lake import Lake
from landbruget.runtime.home import Home

MAX_SECONDS, MAX_MB = 180, 1536


def average_municipality(world: World) -> str:
    """Return the box around the synthetic municipality whose area is nearest to the mean."""
    borders = world.layer("dagi").filter(pc.field("kind") == "municipality")
    outlines = shapely.from_wkb(borders["geometry"])
    areas = shapely.area(outlines)
    west, south, east, north = outlines[np.abs(areas - areas.mean()).argmin()].bounds
    return f"{math.floor(west)},{math.floor(south)},{math.ceil(east)},{math.ceil(north)}"


def measure(folder: Path, area: str, fields: int, seed: int, latency: float) -> Watched:
    home, tape = Home(folder / "home"), folder / "tape"
    for _ in range(4):
        shutil.rmtree(home.path, ignore_errors=True)
        with whole.served(home, tape, fields, seed, latency) as replicas:
            recorded, run = replicas.recorded(), watch(home, "run", "--area", area, steps=True)
            if run.failure:
                raise SystemExit(run.failure)
            if replicas.recorded() == recorded:
                break
    else:
        raise SystemExit("Every run asked the replicas something new. See what `tape.key` should leave out.")
    if not (mapped := Lake(home).state().of("gold.field_environment")[-1].rows):
        raise SystemExit(f"The box {area} has no fields in this world.")
    requests, received = len((tape / INDEX).read_bytes().splitlines()), (tape / BODIES).stat().st_size
    print(f"{mapped:,} fields a year, {requests:,} distinct requests of {latency} s, {received >> 20:,} MB received")
    return run


def _square_km(area: str) -> float:
    return float(shapely.box(*find_area(area).box).area) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--fields", type=int, default=NATIONAL_FIELDS)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--latency", type=float, default=0.2, help="seconds a request")
    parser.add_argument("--area", metavar="BOX", help="another box than the average municipality's")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the replicas' answers, and the lake")
    options = parser.parse_args()
    area = options.area or average_municipality(World(options.fields, options.seed))
    real = np.mean([_square_km(code) for code in municipalities()])
    print(f"{options.fields:,} fields, seed {options.seed}. The box {area} has {_square_km(area):,.0f} km2.")
    print(f"The boxes of the real municipalities have {real:,.0f} km2 on average, sea included.", flush=True)
    with TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve() / f"{options.fields}-{options.seed}-{area.replace(',', '-')}"
        run = measure(folder, area, options.fields, options.seed, options.latency)
    whole.print_steps(run)
    print(f"{run.seconds:.1f} s of {MAX_SECONDS} allowed, with {run.cpu_seconds:.1f} s of CPU")
    print(f"{run.peak_mb:,} MB of {MAX_MB:,} allowed")
    if run.seconds > MAX_SECONDS or run.peak_mb > MAX_MB:
        raise SystemExit("The run misses its goal.")


if __name__ == "__main__":
    main()
