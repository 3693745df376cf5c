"""Writes the map's layers: each year's fields as tiles, and the municipalities' outlines."""

from pathlib import Path

import orjson

from landbruget.export.selection import in_degrees
from landbruget.export.snapshot import Snapshot
from landbruget.export.tiles import write_tiles
from landbruget.report.pages.map.measures import AMOUNTS, CROP_COLOURS, Measure, crops
from landbruget.runtime import duck

FIELDS = "gold.field_environment"
PESTICIDES = "gold.field_pesticides"
OUTLINES = "gold.municipality_outlines"
TOLERANCE_DEGREES = 0.0008
DECIMALS = 5
# SQL has no weighted mode. A square may hold thousands of fields, but few crops.
MAIN_CROP = """CREATE OR REPLACE TEMP MACRO main_crop(fields) AS list_max([
    {area: list_sum([field.area FOR field IN fields IF field.code = kind]), code: kind}
    FOR kind IN list_distinct([field.code FOR field IN fields])]).code"""


def write_year(snapshot: Snapshot, year: int, folder: Path) -> dict[str, object] | None:
    """Write one year's fields as tiles, and return their legend and totals, or None if there are no shapes."""
    con = snapshot.con
    con.execute(MAIN_CROP)
    con.execute(f"""
        CREATE OR REPLACE TEMP VIEW mapped AS
        SELECT
            field_id, if(cvr_valid, cvr, NULL) AS cvr, municipality_name AS municipality, crop_code AS crop, crop_name,
            area_m2 / 10000 AS area_ha, status, load,
            100 * bnbo_m2 / nullif(area_m2, 0) AS bnbo, 100 * wetland_m2 / nullif(area_m2, 0) AS peat,
            100 * nullif(bnbo_action_required_m2, 0) / area_m2 AS bnbo_action,
            100 * nullif(bnbo_not_reviewed_m2, 0) / area_m2 AS bnbo_unreviewed, geometry
        FROM {snapshot.rows(FIELDS, str(year))}
        LEFT JOIN (
            SELECT field_id, status, estimated_load_per_ha AS load FROM {snapshot.rows(PESTICIDES, str(year - 1))}
        ) USING (field_id)""")
    names = con.execute("""
        SELECT crop, coalesce(mode(crop_name ORDER BY crop_name), 'Crop ' || crop) FROM mapped WHERE crop IS NOT NULL
        GROUP BY crop ORDER BY sum(area_ha) DESC, crop""").fetchall()
    measures = [crops(names[: len(CROP_COLOURS)]), *AMOUNTS]

    classes = ", ".join(f"{measure.class_sql(measure.name)} AS {measure.name}_class" for measure in measures)
    summary = {
        "crop": "main_crop(list({code: crop, area: _area_m2}))",
        **{measure.name: _mean(measure.name) for measure in AMOUNTS},
    }
    summary |= {f"{measure.name}_class": measure.class_sql(summary[measure.name]) for measure in measures}
    tiling = write_tiles(con, f"SELECT *, {classes} FROM mapped", "fields", folder, summary)
    if not tiling:
        return None
    _write_firms(con, snapshot.rows(FIELDS, str(year)), folder / "firms")
    count, hectares = duck.row(con, "SELECT count(*), sum(area_ha) FROM mapped")
    return {
        "year": year,
        "tiling": tiling,
        "fields": count,
        "area_ha": hectares,
        "complete": all(version.complete for version in snapshot.versions(FIELDS, str(year))),
        "crops": {str(code): name for code, name in names},
        "measures": [_legend(con, measure) for measure in measures],
    }


def _write_firms(con: duck.Connection, fields: str, folder: Path) -> None:
    """Write a point in each of a firm's fields, to a file named after the last two digits of its CVR."""
    folder.mkdir()
    con.execute(f"""
        CREATE OR REPLACE TEMP TABLE located AS
        SELECT cvr, right(cvr, 2)::INT AS ending, round(ST_X(point), 5) AS x, round(ST_Y(point), 5) AS y
        FROM (SELECT cvr, {in_degrees("ST_PointOnSurface(geometry)")} AS point FROM {fields} WHERE cvr_valid)""")
    for ending in range(100):
        firms = con.execute(f"SELECT cvr, list([x, y]) FROM located WHERE ending = {ending} GROUP BY cvr").fetchall()
        (folder / f"{ending:02}.json").write_bytes(orjson.dumps(dict(firms)))


def _mean(name: str) -> str:
    """Return SQL for the area-weighted mean in an overview square.

    It is null unless half the area has a value. A mean of zero needs a value for every field.
    """
    known = f"sum(_area_m2) FILTER ({name} IS NOT NULL)"
    enough = f"{known} >= sum(_area_m2) / 2 AND (max({name}) > 0 OR count({name}) = count(*))"
    return f"CASE WHEN {enough} THEN sum({name} * _area_m2) / nullif({known}, 0) END"


def _legend(con: duck.Connection, measure: Measure) -> dict[str, object]:
    areas = dict(
        con.execute(f"SELECT {measure.class_sql(measure.name)}, sum(area_ha) FROM mapped GROUP BY 1").fetchall()
    )
    return {
        **{name: getattr(measure, name) for name in ("name", "label", "title", "note", "needs")},
        "classes": [
            {"label": each.label, "colour": each.colour, "area_ha": areas.get(place, 0)}
            for place, each in enumerate(measure.classes)
        ],
        "unknown_ha": areas.get(None, 0),
        "known": any(place is not None for place in areas),
    }


def write_land(snapshot: Snapshot, folder: Path) -> list[dict[str, object]]:
    """Write the municipalities' outlines, so that the map needs no base map from elsewhere.

    Return each one's name, label position and bounds, the largest first.
    """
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
