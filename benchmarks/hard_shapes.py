"""The overlay of outlines with 200,000 vertices, smooth and ragged, and of real dense ones, beside DuckDB spatial.

A huge outline is laid over the fields, and the fields over it: one by one, as one union, and by owner. Then two more
are laid over it as a union. With `--real FOLDER`, all polygons in the folder's GeoJSON files are measured against the
union of two shifted copies of themselves. The peer cuts a huge outline into squares before it meets the fields.
"""

from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.sides import SAME_AREAS, in_duckdb, main, parser, save, timed

SHAPES = {"smooth": 0.0, "ragged": 0.002}
"""How far each vertex strays at random, as a part of the radius. Ten times as far, GEOS needs very long."""
CASES = {
    f"{shape}_{case}": (base.format(shape), zones.format(shape), by)
    for shape in SHAPES
    for case, base, zones, by in (
        ("as_zone", "fields", "{}", "0"),
        ("as_base", "{}", "fields", "id"),
        ("base_union", "{}", "fields", "0"),
        ("base_by_owner", "{}", "fields", "id % 2000"),
        ("huge_union", "{}", "{}_others", "0"),
        ("zones_union", "fields", "{}_others", "0"),
    )
}
"""The base, the zones and their class."""


def generate(world: Any, folder: Path) -> None:
    import numpy as np
    import pyarrow as pa
    import shapely

    from landbruget.geometry.prepare import prepare
    from landbruget.readers.files import read_file

    def keep(name: str, outlines: Any) -> None:
        save(folder, name, pa.table({"geometry": shapely.to_wkb(outlines)}))

    save(folder, "fields", fields := world.layer("fields").select(["geometry"]))
    corners = shapely.total_bounds(shapely.from_wkb(fields["geometry"])).reshape(2, 2)
    random, count = world.random("hard shapes"), 200_000 if folder.name == "large" else 2000
    angle = np.linspace(0, 2 * np.pi, count, endpoint=False)

    def coast(stray: float, phase: float) -> Any:
        # Bays within bays, and on them a random walk that keeps returning.
        walk = np.fft.irfft(np.fft.rfft(random.normal(size=count)) / np.hypot(np.arange(count // 2 + 1), count / 200))
        radius = 0.85 + 0.1 * np.sin(37 * angle + phase) + 0.002 * np.sin(2003 * angle) + stray * walk / walk.std()
        unit = np.column_stack([np.cos(angle), np.sin(angle)]) * radius[:, None]
        return shapely.Polygon(corners.mean(axis=0) + unit * np.ptp(corners, axis=0) / 2)

    for shape, stray in SHAPES.items():
        keep(shape, [coast(stray, 0)])
        keep(f"{shape}_others", [coast(stray, 1), coast(stray, 2)])
    if real := parser.parse_args().real:
        batches = (records for file in sorted(real.glob("*.geojson")) for records in read_file(file))
        found = [prepare(each.rows["_geometry"], each.crs, "polygon")["geometry"].drop_null() for each in batches]
        outlines = np.concatenate([shapely.from_wkb(wkb) for wkb in found])[: None if folder.name == "large" else 9]
        keep("real", outlines)
        shifts = random.normal(0, 20, (2, 2))
        keep("real_others", np.concatenate([shapely.transform(outlines, partial(np.add, by)) for by in shifts]))


@in_duckdb
def ours(con: Any, scratch: Path) -> dict[str, float]:
    from landbruget.geometry.overlay import Areas, Overlay, Zones

    return {
        name: timed(Overlay(Zones(base, "id"), (Areas(name, Zones(zones, "id", by=by)),)).run, con, scratch)
        for name, (base, zones, by) in CASES.items()
    }


def diced(con: Any, table: str) -> str:
    """Each outline in quarters, and those in quarters, down to a few hundred vertices. The first case pays for it."""
    half = "ST_{0}Min(geometry) + ({1}) / 2 * (ST_{0}Max(geometry) - ST_{0}Min(geometry))"
    square = ", ".join(half.format(*each) for each in (("X", "i"), ("Y", "j"), ("X", "i + 1"), ("Y", "j + 1")))
    con.execute(f"""CREATE TEMP TABLE IF NOT EXISTS diced_{table} AS WITH RECURSIVE parts AS (
        SELECT id, geometry::GEOMETRY AS geometry FROM {table} UNION ALL
        SELECT id, ST_CollectionExtract(ST_Intersection(geometry, ST_MakeEnvelope({square})), 3)
        FROM parts, range(2) a(i), range(2) b(j) WHERE ST_NPoints(geometry) > 1000
    ) FROM parts WHERE ST_NPoints(geometry) BETWEEN 1 AND 1000""")
    return f"diced_{table}"


@in_duckdb
def duckdb(con: Any, scratch: Path) -> dict[str, float]:
    def run(name: str, base: str, zones: str, by: str) -> None:
        f, z = (
            diced(con, table) if "fields" in (base, zones) and table != "fields" else table for table in (base, zones)
        )
        # The squares of a base do not overlap, so each is united on its own. Zones that only touch are left out.
        clips = f"""SELECT f.id AS base, square, class, ST_Intersection(f.geometry, z.geometry) AS shape
            FROM (SELECT *, row_number() OVER () AS square FROM {f}) f JOIN (SELECT *, {by} AS class FROM {z}) z
            ON ST_Intersects(f.geometry, z.geometry)
            QUALIFY sum(ST_Area(shape)) OVER (PARTITION BY f.id, z.id) > 0.01"""
        area = "sum(ST_Area(shape))" if by == "id" or zones in SHAPES else "ST_Area(ST_Union_Agg(shape))"
        squares = f"SELECT base, class, {area} AS m2 FROM ({clips}) GROUP BY base, square, class"
        con.execute(f"CREATE TEMP TABLE {name} AS SELECT base, class, sum(m2) AS area_m2 FROM ({squares}) GROUP BY ALL")

    return {name: timed(run, name, *case) for name, case in CASES.items()}


if __name__ == "__main__":
    parser.add_argument("--real", type=Path, metavar="FOLDER", help="GeoJSON files of real outlines")
    parser.set_defaults(fields=10_000)
    if parser.parse_args().real:
        CASES["real"] = ("real", "real_others", "0")
    main(__doc__, generate, dict.fromkeys(CASES, SAME_AREAS), ours=ours, duckdb=duckdb)
