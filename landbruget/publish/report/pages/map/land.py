"""The coast and the municipalities, so that the map needs no base map from elsewhere."""

from pathlib import Path

import orjson

from landbruget.publish.exports.parcel import CRS
from landbruget.publish.exports.snapshot import Snapshot

OUTLINES = "gold.municipality_outlines"
TOLERANCE_M = 40


def write_land(snapshot: Snapshot, folder: Path) -> list[dict[str, object]]:
    """Gives each municipality's name, a point to put it at, and its bounds."""
    rows = snapshot.con.execute(f"""
        SELECT name, [ST_X(point), ST_Y(point)], [ST_XMin(shape), ST_YMin(shape), ST_XMax(shape), ST_YMax(shape)],
            ST_AsGeoJSON(ST_ReducePrecision(ST_MakeValid(shape), 0.0001))
        FROM (
            SELECT municipality_name AS name, ST_PointOnSurface(shape) AS point, shape FROM (
                SELECT *, ST_Transform(
                    ST_SimplifyPreserveTopology(geometry, {TOLERANCE_M}), '{CRS}', 'EPSG:4326', always_xy := true
                ) AS shape FROM {snapshot.rows(OUTLINES)}))
        ORDER BY ST_Area(shape) DESC""").fetchall()
    features = [{"type": "Feature", "properties": {}, "geometry": orjson.Fragment(row[3])} for row in rows]
    (folder / "land.json").write_bytes(orjson.dumps({"type": "FeatureCollection", "features": features}))
    return [{"name": name, "point": point, "bounds": bounds} for name, point, bounds, _ in rows]
