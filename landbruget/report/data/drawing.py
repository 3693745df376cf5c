"""Writes one map of fields: its tiles, its cells, each firm's points and its legends."""

from dataclasses import asdict

from landbruget.export.selection import in_degrees
from landbruget.report.data import cells
from landbruget.report.data.measures import AMOUNTS, Measure, crops
from landbruget.report.data.tiles import write_layer
from landbruget.report.draft import Draft
from landbruget.runtime import duck

# SQL has no weighted mode. A square may hold thousands of fields, but few crops.
MAIN_CROP = """CREATE OR REPLACE TEMP MACRO main_crop(fields) AS list_max([
    {area: list_sum([field.area FOR field IN fields IF field.code = kind]), code: kind}
    FOR kind IN list_distinct([field.code FOR field IN fields])]).code"""


def write_map(con: duck.Connection, draft: Draft) -> dict[str, object] | None:
    """Write the views `mapped`, `used` and `product_names`. Return the legends, or None if there are no shapes."""
    con.execute(MAIN_CROP)
    names = dict(
        con.execute("""
            SELECT crop, mode(crop_name ORDER BY crop_name) FROM mapped WHERE crop IS NOT NULL
            GROUP BY crop ORDER BY sum(area_ha) DESC, crop""").fetchall()
    )
    measures = [crops(list(names), ("fields",)), *AMOUNTS]
    # A tile holds only classes. The values, whose names start with an underscore, are for its overview squares.
    values = ", ".join(f"{m.class_sql(f'mapped.{m.name}')} AS {m.name}, mapped.{m.name} AS _{m.name}" for m in measures)
    means = {"crop": "main_crop(list({code: _crop, area: _area_m2}))", **{m.name: _mean(f"_{m.name}") for m in AMOUNTS}}
    summary = {measure.name: measure.class_sql(means[measure.name]) for measure in measures}
    if not (tiling := write_layer(con, f"SELECT id, cvr, {values}, geometry FROM mapped", "fields", draft, summary)):
        return None
    cells.write_cells(con, names, draft)
    _write_firms(con, draft)
    return {"tiling": tiling, "measures": [_legend(con, measure, names) for measure in measures]}


def _write_firms(con: duck.Connection, draft: Draft) -> None:
    """Write a point in each of a firm's fields, to a file named after the last two digits of its CVR."""
    (draft.path / "firms").mkdir()
    placed = "(SELECT 'firms/' || right(cvr, 2) || '.json' AS file, cvr, geometry FROM mapped WHERE cvr IS NOT NULL)"
    digests = con.execute(
        f"SELECT file, sum(hash(hash(cvr, geometry)))::VARCHAR FROM {placed} GROUP BY file"
    ).fetchall()
    if not (changed := draft.changed({f"firms/{number:02}.json": "" for number in range(100)} | dict(digests))):
        return
    query = f"""
        WITH points AS (
            SELECT file, cvr, {in_degrees("ST_PointOnSurface(geometry)")} AS point FROM {placed}
            WHERE file IN (SELECT unnest({list(changed)}))),
        firms AS (
            SELECT file, cvr, list_sort(list([round(ST_X(point), 5), round(ST_Y(point), 5)])) AS points
            FROM points GROUP BY file, cvr)
        SELECT file, to_json(map_from_entries(list((cvr, points) ORDER BY cvr))) FROM firms GROUP BY file"""
    files = dict(con.execute(query).fetchall())
    for name in changed:
        (draft.path / name).write_text(files.get(name, "{}"))


def _mean(name: str) -> str:
    """Return SQL for the area-weighted mean in an overview square.

    It is null unless half the area has a value. A mean of zero needs a value for every field.
    """
    known = f"sum(_area_m2) FILTER ({name} IS NOT NULL)"
    enough = f"{known} >= sum(_area_m2) / 2 AND (max({name}) > 0 OR count({name}) = count(*))"
    return f"CASE WHEN {enough} THEN sum({name} * _area_m2) / nullif({known}, 0) END"


def _legend(con: duck.Connection, measure: Measure, crop_names: dict[int, str | None]) -> dict[str, object]:
    query = f"SELECT {measure.class_sql(measure.name)}, round(sum(area_ha), 2) FROM mapped GROUP BY 1"
    areas = dict(con.execute(query).fetchall())
    return {
        **asdict(measure),
        "crops": [(code, crop_names[code]) for code in measure.crops],
        "areas_ha": [areas.get(place, 0) for place in range(len(measure.colours))],
        "unknown_ha": areas.get(None, 0),
        "known": any(place is not None for place in areas),
    }
