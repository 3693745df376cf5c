"""The area of every field's overlap with five layers, from GeoParquet: ours, DuckDB spatial and SedonaDB.

    python benchmarks/overlay.py [--fields 100000] [--seed 1] [--cpu]

Each engine runs in its own process on all cores, after a warm-up on a small world. The peers try each layer
both with and without a shortcut for contained shapes, and their faster time counts.
"""

import argparse
import json
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

LAYERS = ("cadastre", "wetlands", "soil_types", "bnbo", "water_projects")
TOLERANCE_M2 = 0.01
CLIP = "ST_Area(ST_Intersection(f.geometry, z.geometry))"
SHORTCUT = f"""CASE WHEN ST_Within(f.geometry, z.geometry) THEN ST_Area(f.geometry)
    WHEN ST_Within(z.geometry, f.geometry) THEN ST_Area(z.geometry) ELSE {CLIP} END"""
Timed = tuple[float, dict[str, Any]]


def generate(folder: Path, fields: int, seed: int) -> None:
    import pyarrow as pa

    from landbruget.demo.world import World
    from landbruget.geometry.prepare import prepare
    from landbruget.lake.drafts import PARQUET
    from landbruget.runtime import duck

    world, con = World(fields=fields, seed=seed), duck.connect("spatial")
    folder.mkdir()
    for name in ("fields", *LAYERS):
        wkb = prepare(world.layer(name)["geometry"], "EPSG:25832", "polygon")["geometry"].drop_null()
        con.register("layer", pa.table({"id": pa.arange(0, len(wkb)), "wkb": wkb}))
        rows = "SELECT id, ST_SetCRS(ST_GeomFromWKB(wkb), 'EPSG:25832') AS geometry FROM layer"
        con.execute(f"COPY ({rows}) TO {duck.literal(folder / f'{name}.parquet')} ({PARQUET})")


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    clock = time.process_time if "--cpu" in sys.argv else time.perf_counter
    start = clock()
    result = work(*arguments)
    return clock() - start, result


def views(folder: Path) -> Any:
    from landbruget.runtime import duck

    con = duck.connect("spatial", preserve_insertion_order=False)
    for name in ("fields", *LAYERS):
        con.execute(f"CREATE VIEW {name} AS FROM {duck.parquet([folder / f'{name}.parquet'])}")
    return con


def ours(folder: Path) -> Timed:
    from landbruget.geometry.overlay import Areas, Overlay, Zones

    con = views(folder)
    step = Overlay(Zones("fields", "id"), tuple(Areas(f"in_{n}", Zones(n, "id", by="id")) for n in LAYERS))

    def work() -> dict[str, Any]:
        step.run(con, folder)
        pairs = "SELECT base AS field, class AS zone, area_m2::DOUBLE AS m2 FROM in_{}"
        return {name: con.execute(pairs.format(name)).to_arrow_table() for name in LAYERS}

    return timed(work)


def peer(run: Callable[[str], Any]) -> Timed:
    join = (
        "SELECT f.id AS field, z.id AS zone, {} AS m2 FROM fields f JOIN {} z ON ST_Intersects(f.geometry, z.geometry)"
    )
    best = {name: timed(run, join.format(CLIP, name)) for name in LAYERS}
    for name in LAYERS:
        with suppress(ValueError):  # SedonaDB refuses `ST_Within` for polygons whose parts touch.
            best[name] = min(best[name], timed(run, join.format(SHORTCUT, name)), key=lambda one: one[0])
    return sum(seconds for seconds, _ in best.values()), {name: pairs for name, (_, pairs) in best.items()}


def duckdb_spatial(folder: Path) -> Timed:
    con = views(folder)
    return peer(lambda query: con.execute(query).to_arrow_table())


def sedonadb(folder: Path) -> Timed:
    import sedonadb  # noqa: I001  It must be the first native library in its process.
    import pyarrow as pa

    db = sedonadb.connect()
    for name in ("fields", *LAYERS):
        db.read_parquet(folder / f"{name}.parquet").to_view(name)
    return peer(lambda query: pa.table(db.sql(query)))


ENGINES = {engine.__name__: engine for engine in (ours, duckdb_spatial, sedonadb)}


def run_engine(name: str, folder: Path) -> None:
    ENGINES[name](folder / "small")
    seconds, results = ENGINES[name](folder / "large")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)
    import pyarrow.parquet as pq

    for layer, pairs in results.items():
        pq.write_table(pairs, folder / f"{name}-{layer}.parquet")
    print(json.dumps({"seconds": seconds, "peak": peak}))


def compare(folder: Path, name: str) -> tuple[int, float]:
    """Our number of pairs, and the largest difference from the peer in any pair that does more than touch."""
    from landbruget.runtime import duck

    ours, theirs = (f"read_parquet({duck.literal(folder / f'{n}-*')}, filename = true)" for n in ("ours", name))
    layer = "regexp_extract({}.filename, '[^-]*$')"
    return duck.row(
        duck.connect(),
        f"""SELECT count(a.m2), max(abs(coalesce(a.m2, 0) - coalesce(b.m2, 0))) FROM {ours} a FULL JOIN {theirs} b
        ON a.field = b.field AND a.zone = b.zone AND {layer.format("a")} = {layer.format("b")}
        WHERE a.m2 IS NOT NULL OR b.m2 > {TOLERANCE_M2} + 1e-6""",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--fields", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cpu", action="store_true", help="count processor time, for a busy machine")
    parser.add_argument("--child", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        job, folder = options.child[0], Path(options.child[1])
        if job in ENGINES:
            return run_engine(job, folder)
        generate(folder / "small", 2000, options.seed)
        return generate(folder / "large", options.fields, options.seed)

    with TemporaryDirectory() as scratch:
        # A child inherits its parent's peak memory, so the parent does no work.
        child = [sys.executable, __file__, *sys.argv[1:], "--child"]
        subprocess.check_call([*child, "generate", scratch])
        runs = {name: json.loads(subprocess.check_output([*child, name, scratch])) for name in ENGINES}
        checks = {name: compare(Path(scratch), name) for name in list(ENGINES)[1:]}
    print(f"{options.fields:,} fields, seed {options.seed}: {checks['sedonadb'][0]:,} overlapping pairs")
    for name, run in runs.items():
        differs = f"  largest difference {checks[name][1]:.4f} m²" if name in checks else ""
        print(f"{name:16}{run['seconds']:8.2f} s{run['peak']:7,} MB{differs}")
    ratio = min(runs[name]["seconds"] for name in checks) / runs["ours"]["seconds"]
    print(f"{ratio:.1f}x as fast as the faster peer")
    if any(difference > TOLERANCE_M2 for _, difference in checks.values()):
        sys.exit(f"The answers differ by more than {TOLERANCE_M2} m².")
    return None


if __name__ == "__main__":
    main()
