"""The area of every field's overlap with five layers, from GeoParquet: ours, DuckDB spatial and SedonaDB.

The peers try each layer both with and without a shortcut for contained shapes, and their faster time counts.
"""

from contextlib import suppress
from pathlib import Path
from typing import Any

from benchmarks.sides import CLIP, SAME_AREAS, SHORTCUT, fastest, in_duckdb, main, save, timed

LAYERS = ("cadastre", "wetlands", "soil_types", "bnbo", "water_projects")


def generate(world: Any, folder: Path) -> None:
    for name in ("fields", *LAYERS):
        save(folder, name, world.layer(name).select(["geometry"]))


def joins(layer: str) -> list[str]:
    pairs = f"fields f JOIN {layer} z ON ST_Intersects(f.geometry, z.geometry)"
    return [f"SELECT f.id AS base, z.id AS class, {area} AS area_m2 FROM {pairs}" for area in (CLIP, SHORTCUT)]


@in_duckdb
def ours(con: Any, scratch: Path) -> dict[str, float]:
    from landbruget.geometry.overlay import Areas, Overlay, Zones

    step = Overlay(Zones("fields", "id"), tuple(Areas(f"in_{n}", Zones(n, "id", by="id")) for n in LAYERS))
    return gathered(con, timed(step.run, con, scratch))


@in_duckdb
def duckdb(con: Any, scratch: Path) -> dict[str, float]:
    return gathered(con, sum(fastest(con, f"in_{layer}", joins(layer)) for layer in LAYERS))


def gathered(con: Any, seconds: float) -> dict[str, float]:
    layers = (f"SELECT base, class * 8 + {i} AS class, area_m2 FROM in_{layer}" for i, layer in enumerate(LAYERS))
    con.execute(f"CREATE VIEW pairs AS {' UNION ALL '.join(layers)}")
    return {"pairs": seconds}


def sedonadb(world: Path, out: Path) -> dict[str, float]:
    import sedonadb  # noqa: I001  It must be the first native library in its process.
    import pyarrow as pa

    db, found, seconds = sedonadb.connect(), {}, 0.0
    for name in ("fields", *LAYERS):
        db.read_parquet(world / f"{name}.parquet").to_view(name)

    def run(layer: str, query: str) -> None:
        found[layer] = pa.table(db.sql(query))

    for layer in LAYERS:
        plain, shortcut = joins(layer)
        best = timed(run, layer, plain)
        with suppress(ValueError):  # SedonaDB refuses `ST_Within` for polygons whose parts touch.
            best = min(best, timed(run, layer, shortcut))
        seconds += best

    def keep(con: Any, scratch: Path) -> dict[str, float]:
        for layer, pairs in found.items():
            con.register(f"in_{layer}", pairs)
        return gathered(con, seconds)

    return in_duckdb(keep)(world, out)


if __name__ == "__main__":
    main(__doc__, generate, {"pairs": SAME_AREAS}, ours=ours, duckdb=duckdb, sedonadb=sedonadb)
