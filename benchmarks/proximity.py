"""Distances from GeoParquet, ours beside DuckDB spatial's: the pairs within 100 m of a field, and drift within 500 m.

The peer tries a join on distance and a join on boxes for each layer, and its faster time counts.
"""

from pathlib import Path
from typing import Any

from benchmarks.sides import fastest, in_duckdb, main, save, timed

RECEPTORS = {"buildings": "point", "lakes": "polygon", "streams": "line", "coasts": "polygon"}
CHECKS = {
    "pairs": """SELECT count(*) FROM ours FULL JOIN peer USING (base, other)
        WHERE (abs(ours.distance_m - peer.distance_m) < 0.00501) IS NOT TRUE""",
    "drift": """SELECT count(*) FROM ours FULL JOIN peer USING (base) WHERE (ours.sources = peer.sources
        AND abs(ours.nearest_m - peer.nearest_m) < 0.00501
        AND abs(ours.kg / peer.kg - 1) < 1e-6 AND abs(ours.l / peer.l - 1) < 1e-6) IS NOT TRUE""",
}


def generate(world: Any, folder: Path) -> None:
    import pyarrow as pa
    import pyarrow.compute as pc

    outlines, random = world.layer("fields")["geometry"], world.random("doses")
    count = len(outlines)
    doses = {"kg": random.lognormal(0, 1, count), "l": random.lognormal(0, 1, count)}
    fields = {"sprayed": random.random(count) < 0.6, **doses, "geometry": outlines}
    save(folder, "fields", pa.table(fields))
    water = world.layer("water_typology")
    layers = [world.layer("buildings"), *(water.filter(pc.equal(water["kind"], kind)) for kind in "LSC")]
    for number, (name, layer) in enumerate(zip(RECEPTORS, layers, strict=True)):
        keys = pa.arange(number << 32, (number << 32) + len(layer))
        save(folder, name, pa.table({"key": keys, "geometry": layer["geometry"]}), RECEPTORS[name])


@in_duckdb
def ours(con: Any, scratch: Path) -> dict[str, float]:
    from landbruget.denmark.gold.exposure.drift import RAUTMANN
    from landbruget.geometry.overlay import Zones
    from landbruget.geometry.proximity import Near, Reach

    receptors = Zones(f"({' UNION ALL '.join(f'FROM {name}' for name in RECEPTORS)})", "key")
    sprayed = Zones("fields", "id", by="{'kg': kg, 'l': l}", where="sprayed")
    steps = (
        Near("pairs", Zones("fields", "id"), receptors, 100),
        Reach("drift", Zones("buildings", "id"), sprayed, 500, RAUTMANN),
    )
    return {step.name: timed(step.run, con, scratch) for step in steps}


def joins(columns: str, fields: str, layer: str, radius: int) -> list[str]:
    select = f"SELECT {columns}, ST_Distance(f.geometry, r.geometry) AS distance_m"
    boxed = f"(SELECT *, ST_Expand(geometry, {radius}) AS box FROM {fields}) f JOIN {layer} r"
    return [
        f"{select} FROM {fields} f JOIN {layer} r ON ST_DWithin(f.geometry, r.geometry, {radius})",
        # `OFFSET 0` keeps the filter from working the distance out a second time.
        f"FROM ({select} FROM {boxed} ON ST_Intersects_Extent(box, r.geometry) OFFSET 0) WHERE distance_m <= {radius}",
    ]


@in_duckdb
def duckdb(con: Any, scratch: Path) -> dict[str, float]:
    ids = "f.id AS base, r.key AS other"
    pairs = sum(fastest(con, f"near_{name}", joins(ids, "fields", name, 100)) for name in RECEPTORS)
    con.execute(f"CREATE VIEW pairs AS {' UNION ALL '.join(f'FROM near_{name}' for name in RECEPTORS)}")
    sums = """SELECT base, list_sort(list(field)) AS sources, min(distance_m) AS nearest_m,
            sum(kg * share) AS kg, sum(l * share) AS l
        FROM (SELECT *, 0.027593 * greatest(distance_m, 1) ** -0.9778 AS share FROM ({})) GROUP BY base"""
    near = joins("r.id AS base, f.id AS field, kg, l", "(FROM fields WHERE sprayed)", "buildings", 500)
    return {"pairs": pairs, "drift": fastest(con, "drift", [sums.format(query) for query in near])}


if __name__ == "__main__":
    main(__doc__, generate, CHECKS, ours=ours, duckdb=duckdb)
