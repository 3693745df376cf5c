"""Runs our side and DuckDB spatial's in a process each, after a warm-up on a small world, and compares the answers."""

import argparse
import json
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

Work = Callable[[Any, Path], dict[str, float]]
"""Leaves a table for each answer in the connection, and gives the seconds that each took."""


def timed(work: Callable[..., Any], *arguments: Any) -> float:
    clock = time.process_time if "--cpu" in sys.argv else time.perf_counter
    start = clock()
    work(*arguments)
    return clock() - start


def fastest(con: Any, name: str, queries: list[str]) -> float:
    return min(timed(con.execute, f"CREATE OR REPLACE TEMP TABLE {name} AS {query}") for query in queries)


def save(folder: Path, name: str, rows: Any, shape: str) -> None:
    """Rows whose `geometry` is WKB, as the GeoParquet that the lake would hold."""
    from landbruget.geometry.prepare import prepare
    from landbruget.lake.drafts import PARQUET
    from landbruget.runtime import duck

    wkb = prepare(rows["geometry"], "EPSG:25832", shape)["geometry"]
    con = duck.connect("spatial")
    con.register("layer", rows.drop_columns("geometry").append_column("wkb", wkb))
    shaped = "SELECT * EXCLUDE (wkb), ST_SetCRS(ST_GeomFromWKB(wkb), 'EPSG:25832') AS geometry FROM layer"
    con.execute(f"COPY ({shaped} WHERE wkb IS NOT NULL) TO {duck.literal(folder / f'{name}.parquet')} ({PARQUET})")


def _run(side: str, work: Work, folder: Path) -> None:
    from landbruget.lake.workspace import MEMORY_PER_SLOT
    from landbruget.runtime import duck

    for world in (folder / "small", folder / "large"):
        con = duck.connect("spatial", preserve_insertion_order=False, temp_directory=str(folder / "spill"))
        if side == "ours":
            con.execute(f"SET memory_limit = '{MEMORY_PER_SLOT}'")
        for file in world.glob("*.parquet"):
            con.execute(f"CREATE VIEW {file.stem} AS FROM {duck.parquet([file])}")
        seconds = work(con, folder)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)
    for name in seconds:
        con.execute(f"COPY {name} TO {duck.literal(folder / f'{side}-{name}.parquet')}")
    print(json.dumps({"seconds": seconds, "peak": peak}))


def main(doc: str, generate: Callable[[Any, Path], None], ours: Work, peer: Work, checks: Mapping[str, str]) -> None:
    """A check is a query that counts the rows in which the tables `ours` and `peer` differ."""
    parser = argparse.ArgumentParser(description=doc, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--fields", type=int, default=61_800)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cpu", action="store_true", help="count processor time, for a busy machine")
    parser.add_argument("--alone", action="store_true", help="leave out the peer")
    parser.add_argument("--child", nargs=2, help=argparse.SUPPRESS)
    options, sides = parser.parse_args(), {"ours": ours, "peer": peer}
    if options.child:
        job, folder = options.child[0], Path(options.child[1])
        if job in sides:
            return _run(job, sides[job], folder)
        from landbruget.demo.world import World

        for size, fields in (("small", 2000), ("large", options.fields)):
            (folder / size).mkdir()
            generate(World(fields=fields, seed=options.seed), folder / size)
        return None

    with TemporaryDirectory() as scratch:
        # A child inherits its parent's peak memory, so the parent does no work until they are done.
        child = [sys.executable, *sys.argv, "--child"]
        subprocess.check_call([*child, "generate", scratch])
        names = ["ours"] if options.alone else list(sides)
        runs = {side: json.loads(subprocess.check_output([*child, side, scratch])) for side in names}
        print(f"{options.fields:,} fields, seed {options.seed}")
        return _report(runs, checks, Path(scratch))


def _report(runs: Mapping[str, Any], checks: Mapping[str, str], folder: Path) -> None:
    from landbruget.runtime import duck

    con, wrong = duck.connect(), 0
    for name, check in checks.items():
        for side in runs:
            con.execute(f"CREATE OR REPLACE VIEW {side} AS FROM {duck.parquet([folder / f'{side}-{name}.parquet'])}")
        seconds = runs["ours"]["seconds"][name]
        line = f"{name:8}{duck.row(con, 'SELECT count(*) FROM ours')[0]:12,} rows  ours {seconds:6.2f} s"
        if "peer" in runs:
            theirs, (differing,) = runs["peer"]["seconds"][name], duck.row(con, check)
            line += f"  DuckDB spatial {theirs:7.2f} s  {theirs / seconds:4.1f}x  {differing:,} rows differ"
            wrong += differing
        print(line)
    if len(checks) > 1 and "peer" in runs:
        print(f"Together {sum(runs['peer']['seconds'].values()) / sum(runs['ours']['seconds'].values()):.1f}x")
    print("Peak memory:", ", ".join(f"{side} {run['peak']:,} MB" for side, run in runs.items()))
    if wrong:
        sys.exit("The answers differ.")
