"""The coast and the municipalities, so that the map needs no base map from elsewhere."""

from pathlib import Path

import orjson

from landbruget.export.selection import in_degrees
from landbruget.export.snapshot import Snapshot

OUTLINES = "gold.municipality_outlines"
TOLERANCE_DEGREES = 0.0008
DECIMALS = 5


def write_land(snapshot: Snapshot, folder: Path) -> list[dict[str, object]]:
    """Gives each municipality's name, a point to put it at, and its bounds, the largest first."""
    import shapely

    rows = snapshot.con.execute(f"""
        SELECT municipality_name, ST_AsWKB({in_degrees("geometry")}) FROM {snapshot.rows(OUTLINES)}
        ORDER BY ST_Area(geometry) DESC, municipality_code""").fetchall()
    # Simplified one by one, neighbours would part, and the sea would show between them.
    shapes = shapely.coverage_simplify(shapely.from_wkb([outline for _, outline in rows]), TOLERANCE_DEGREES)
    shapes = shapely.transform(shapes, lambda points: points.round(DECIMALS))
    features = [{"type": "Feature", "properties": {}, "geometry": shape.__geo_interface__} for shape in shapes]
    (folder / "land.json").write_bytes(orjson.dumps({"type": "FeatureCollection", "features": features}))
    return [
        {"name": name or "", "point": shape.centroid.coords[0], "bounds": shape.bounds}
        for (name, _), shape in zip(rows, shapes, strict=True)
    ]
