"""Writes the municipalities' outlines, for the map and for the small maps that are drawn without it."""

from functools import partial
from math import cos, radians
from pathlib import Path
from typing import Any

from landbruget.export.selection import in_degrees
from landbruget.export.snapshot import Snapshot
from landbruget.report.site import Site, write_json

OUTLINES = "gold.municipality_outlines"
TOLERANCE_DEGREES = 0.0008
DECIMALS = 5
SKETCH_WIDTH = 1000
SKETCH_TOLERANCE = 2.5
"""In the units of `SKETCH_WIDTH`. Islands smaller than its square are left out of the small maps."""


def municipalities(site: Site) -> list[dict[str, Any]]:
    """Write the outlines, and return each municipality's code, name, centre and bounds, the largest first."""
    return site.data("land", site.contents(OUTLINES), partial(_write, site.snapshot))


def _write(snapshot: Snapshot, folder: Path) -> list[dict[str, object]]:
    import shapely

    rows = snapshot.con.execute(f"""
        SELECT municipality_code, coalesce(municipality_name, municipality_code), ST_AsWKB({in_degrees("geometry")})
        FROM {snapshot.rows(OUTLINES)} ORDER BY ST_Area(geometry) DESC, municipality_code""").fetchall()
    # Simplified one by one, neighbours would part, and the sea would show between them.
    shapes = shapely.coverage_simplify(shapely.from_wkb([outline for *_, outline in rows]), TOLERANCE_DEGREES)
    shapes = shapely.transform(shapes, lambda points: points.round(DECIMALS))
    features = [{"type": "Feature", "properties": {}, "geometry": shape.__geo_interface__} for shape in shapes]
    write_json(folder / "land.json", {"type": "FeatureCollection", "features": features})
    if rows:
        write_json(folder / "sketch.json", _sketch([code for code, *_ in rows], shapes))
    return [
        {"code": code, "name": name, "point": [round(at, 3) for at in shape.centroid.coords[0]], "bounds": shape.bounds}
        for (code, name, _), shape in zip(rows, shapes, strict=True)
    ]


def _sketch(codes: list[str], shapes: Any) -> dict[str, object]:
    """Return the outlines as SVG paths, with the size of the picture."""
    import shapely

    west, south, east, north = map(float, shapely.total_bounds(shapes))
    squeeze = cos(radians((south + north) / 2))
    scale = SKETCH_WIDTH / max((east - west) * squeeze, north - south)
    drawn = shapely.transform(shapes, lambda points: (points - (west, north)) * (scale * squeeze, -scale))

    def path(shape: Any) -> str:
        parts = sorted(shapely.get_parts(shape), key=lambda part: -part.area)
        rings = shapely.get_rings([parts[0], *(part for part in parts[1:] if part.area > SKETCH_TOLERANCE**2)])
        return "".join(f"M{' '.join(f'{x:.0f},{y:.0f}' for x, y in ring.coords[1:])}z" for ring in rings)

    paths = dict(zip(codes, map(path, shapely.coverage_simplify(drawn, SKETCH_TOLERANCE)), strict=True))
    return {"size": [round((east - west) * squeeze * scale), round((north - south) * scale)], "paths": paths}
