"""Every field's area in each H3 cell at resolutions 7 to 10, from GeoParquet, ours beside DuckDB spatial's.

We find and draw the cells in our time. The peer is given them ready, drawn by the h3 library. It tries each
resolution with and without a shortcut for contained shapes, and its faster time counts.
"""

import sys
from pathlib import Path
from typing import Any

from benchmarks.sides import CLIP, SHORTCUT, fastest, in_duckdb, main, save, timed

RESOLUTIONS = (7, 8, 9, 10)
CHECKS = {
    "pieces": """SELECT count(*) FROM ours FULL JOIN peer USING (base, cell)
        WHERE abs(coalesce(ours.area_m2, 0) - coalesce(peer.area_m2, 0)) > 0.01"""
}


def generate(world: Any, folder: Path) -> None:
    import h3.api.basic_int as h3
    import numpy as np
    import pyarrow as pa
    import shapely

    from landbruget.geometry import prepare, shapes

    outlines = world.layer("fields")["geometry"]
    save(folder, "fields", pa.table({"geometry": outlines}))
    if "--alone" in sys.argv:
        return
    boxes = shapes.read(prepare.prepare(outlines, "EPSG:25832", "polygon")["geometry"].combine_chunks()).boxes
    land = shapely.box(*boxes[:, :2].min(axis=0) - 10, *boxes[:, 2:].max(axis=0) + 10).segmentize(1000)
    land = shapely.transform(land, prepare.transformer("EPSG:25832", "EPSG:4326").transform, interleaved=False)
    for resolution in RESOLUTIONS:
        cells, drawn = np.array(h3.h3shape_to_cells_experimental(h3.geo_to_h3shape(land), resolution, "overlap")), []
        for batch in np.array_split(cells, len(cells) // 50_000 + 1):
            latitude, longitude = np.array([h3.cell_to_boundary(cell) for cell in batch.tolist()]).T
            corners = np.array(prepare.transformer("EPSG:4326", "EPSG:25832").transform(longitude, latitude)).T
            drawn.append(pa.array(shapely.to_wkb(shapely.polygons(corners))))
        save(folder, f"grid_{resolution}", pa.table({"cell": cells, "geometry": pa.chunked_array(drawn)}))


@in_duckdb
def ours(con: Any, scratch: Path) -> dict[str, float]:
    from landbruget.geometry.cells import Cells
    from landbruget.geometry.overlay import Zones

    return {"pieces": timed(Cells("pieces", Zones("fields", "id"), RESOLUTIONS).run, con, scratch)}


@in_duckdb
def duckdb(con: Any, scratch: Path) -> dict[str, float]:
    join = (
        "SELECT f.id AS base, cell, {} AS area_m2 FROM fields f JOIN grid_{} z ON ST_Intersects(f.geometry, z.geometry)"
    )
    seconds = sum(fastest(con, f"in_{r}", [join.format(area, r) for area in (CLIP, SHORTCUT)]) for r in RESOLUTIONS)
    con.execute(f"CREATE VIEW pieces AS {' UNION ALL '.join(f'FROM in_{r}' for r in RESOLUTIONS)}")
    return {"pieces": seconds}


if __name__ == "__main__":
    main(__doc__, generate, CHECKS, ours=ours, duckdb=duckdb)
