"""Runs our side and each peer in a process of its own, after a warm-up on a small world, and compares the answers."""

import argparse
import json
import multiprocessing
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

Side = Callable[[Path, Path], dict[str, float]]
"""Reads a world's folder, leaves `<answer>.parquet` in another, and gives the seconds for each, or for all."""
PROCESSES = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
CLIP = "ST_Area(ST_Intersection(f.geometry, z.geometry))"
SHORTCUT = f"""CASE WHEN ST_Within(f.geometry, z.geometry) THEN ST_Area(f.geometry)
    WHEN ST_Within(z.geometry, f.geometry) THEN ST_Area(z.geometry) ELSE {CLIP} END"""
SAME_AREAS = """SELECT count(*) FROM ours FULL JOIN peer USING (base, class)
    WHERE abs(coalesce(ours.area_m2, 0) - coalesce(peer.area_m2, 0)) > 0.01 + 1e-6"""

parser = argparse.ArgumentParser(formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("--fields", type=int, default=100_000)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--cpu", action="store_true", help="count processor time, for a busy machine")
parser.add_argument("--alone", action="store_true", help="leave out the peers")
parser.add_argument("--keep", type=Path, help="a folder that keeps the inputs, for the next run")
parser.add_argument("--child", nargs=2, help=argparse.SUPPRESS)


def timed(work: Callable[..., Any], *arguments: Any) -> float:
    def clock() -> float:
        used = map(resource.getrusage, PROCESSES)
        return sum(each.ru_utime + each.ru_stime for each in used) if "--cpu" in sys.argv else time.perf_counter()

    start = clock()
    work(*arguments)
    return clock() - start


def apart(work: Callable[..., Any], *arguments: Any) -> Any:
    """In a new process. Its peak memory starts at that of its parent, which should do no heavy work itself."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def fastest(con: Any, name: str, queries: list[str]) -> float:
    return min(timed(con.execute, f"CREATE OR REPLACE TEMP TABLE {name} AS {query}") for query in queries)


def save(folder: Path, name: str, rows: Any, shape: str = "polygon", crs: str = "EPSG:25832") -> None:
    """Rows whose `geometry` is WKB, as the GeoParquet that the lake would hold. Each gets its number as `id`."""
    import pyarrow as pa

    from landbruget.geometry.prepare import prepare
    from landbruget.lake.transaction import PARQUET
    from landbruget.runtime import duck

    wkb = prepare(rows["geometry"], crs, shape)["geometry"]
    con = duck.connect("spatial")
    con.register(
        "layer", rows.drop_columns("geometry").append_column("wkb", wkb).add_column(0, "id", pa.arange(0, len(wkb)))
    )
    shaped = "SELECT * EXCLUDE (wkb), ST_SetCRS(ST_GeomFromWKB(wkb), 'EPSG:25832') AS geometry FROM layer"
    con.execute(f"COPY ({shaped} WHERE wkb IS NOT NULL) TO {duck.literal(folder / f'{name}.parquet')} ({PARQUET})")


def in_duckdb(work: Callable[[Any, Path], dict[str, float]]) -> Side:
    """For work that sees each input as a view, and leaves each answer as a table. Only ours has a memory limit."""

    def side(world: Path, out: Path) -> dict[str, float]:
        from landbruget.lake.workspace import MEMORY_PER_SLOT
        from landbruget.runtime import duck

        con = duck.connect("spatial", preserve_insertion_order=False, temp_directory=str(out / "spill"))
        if work.__name__ == "ours":
            con.execute(f"SET memory_limit = '{MEMORY_PER_SLOT}'")
        for file in world.glob("*.parquet"):
            con.execute(f"CREATE VIEW {file.stem} AS FROM {duck.parquet([file])}")
        seconds = work(con, out)
        for name in seconds:
            con.execute(f"COPY {name} TO {duck.literal(out / f'{name}.parquet')}")
        return seconds

    return side


def main(doc: str, generate: Callable[[Any, Path], None], checks: Mapping[str, str], **sides: Side) -> None:
    """One side is `ours`. A check is a query that counts the rows in which the tables `ours` and `peer` differ."""
    parser.description = doc
    options = parser.parse_args()
    if options.child:
        job, folder = options.child[0], Path(options.child[1])
        if job in sides:
            return _run(sides[job], folder, folder / job)
        from landbruget.demo.world import World

        for size, fields in (("small", 1000), ("large", options.fields)):
            (folder / size).mkdir(parents=True)
            generate(World(fields=fields, seed=options.seed), folder / size)
        return None

    with TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve() / f"{Path(sys.argv[0]).stem}-{options.fields}-{options.seed}"
        # A child inherits its parent's peak memory, so the parent does no work until they are done.
        child = [sys.executable, *sys.orig_argv[1:], "--child"]
        if not folder.exists():
            subprocess.check_call([*child, "generate", folder])
        names = ["ours"] if options.alone else list(sides)
        runs = {side: json.loads(subprocess.check_output([*child, side, folder])) for side in names}
        print(f"{options.fields:,} fields, seed {options.seed}")
        return _report(runs, checks, folder)


def _run(side: Side, folder: Path, out: Path) -> None:
    out.mkdir(exist_ok=True)
    side(folder / "small", out)
    seconds = side(folder / "large", out)
    peak = max(resource.getrusage(each).ru_maxrss for each in PROCESSES) >> (20 if sys.platform == "darwin" else 10)
    print(json.dumps({"seconds": seconds, "peak": peak}))


def _report(runs: Mapping[str, Any], checks: Mapping[str, str], folder: Path) -> None:
    from landbruget.runtime import duck

    con, wrong, peers = duck.connect("spatial"), 0, [side for side in runs if side != "ours"]
    for name, check in checks.items():
        con.read_parquet(str(folder / "ours" / f"{name}.parquet")).create_view("ours")
        line = f"{name:24}{duck.row(con, 'SELECT count(*) FROM ours')[0]:11,} rows"
        for peer in peers:
            con.read_parquet(str(folder / peer / f"{name}.parquet")).create_view("peer")
            (differing,) = duck.row(con, check)
            line, wrong = f"{line}, {differing:,} unlike {peer}'s", wrong + differing
        if len(seconds := runs["ours"]["seconds"]) > 1:
            theirs = [(peer, runs[peer]["seconds"][name]) for peer in peers]
            line += f"  ours {seconds[name]:6.2f} s"
            line += "".join(f"  {peer} {took:6.2f} s {took / seconds[name]:5.1f}x" for peer, took in theirs)
        print(line)
    totals = {side: sum(run["seconds"].values()) for side, run in runs.items()}
    print("In all:", "; ".join(f"{side} {totals[side]:.2f} s and {run['peak']:,} MB" for side, run in runs.items()))
    if wrong:
        sys.exit("The answers differ.")
    if peers:
        best = min(peers, key=totals.__getitem__)
        print(f"{totals[best] / totals['ours']:.1f}x as fast as {best}")
