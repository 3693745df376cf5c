"""Writes the fields of each cell of a grid, with their outlines and products.

The browser measures distances from these files. So the site holds nothing about any home, and its server learns only
which cells, of some 3 by 3 km, a reader has looked at.
"""

from math import ceil
from pathlib import Path

from landbruget.export.selection import in_degrees
from landbruget.report.site import write_json
from landbruget.runtime import duck, progress

SCALE = 100_000
"""Outlines are in whole numbers, of which so many make a degree."""
CELL = (5000, 3000)
"""A cell's width and height in those numbers."""
TOLERANCE_M = 0.5
FIELDS_A_PASS = 100_000


def write_cells(con: duck.Connection, crops: dict[int, str | None], folder: Path) -> None:
    """Write the views `mapped` and `used`. A field is in every cell that its bounding box touches.

    `index.json` lists the cells, and names the crops, the products and the columns of a field's row.
    """
    kinds = {
        name: str(kind)
        for name, kind, *_ in con.sql("FROM mapped").description
        if name not in ("crop_name", "geometry")
    }
    values = ", ".join(_short(name) if kind == "DOUBLE" else name for name, kind in kinds.items())
    count = duck.row(con, "SELECT count(*) FROM mapped")[0]
    con.execute(f"""
        CREATE OR REPLACE TEMP TABLE described AS
        WITH uses AS (
            SELECT id, list((product, unit, quantity) ORDER BY product, unit) AS uses
            FROM (SELECT id, product, unit,
                    if(count(quantity) = count(*), {_short("sum(quantity)")}, NULL) AS quantity
                FROM used GROUP BY ALL) GROUP BY id),
        placed AS (
            SELECT *, {in_degrees(f"ST_Simplify(geometry, {TOLERANCE_M})")} AS simple,
                if(ST_IsEmpty(simple), {in_degrees("geometry")}, simple) AS shape,
                ST_AsGeoJSON(ST_Multi(ST_Boundary(shape))) AS outline,
                round(ST_XMin(shape) * {SCALE})::INT AS west, round(ST_YMin(shape) * {SCALE})::INT AS south
            FROM mapped LEFT JOIN uses USING (id) WHERE NOT ST_IsEmpty(geometry))
        SELECT id, west, south,
            ceil(ST_XMax(shape) * {SCALE})::INT AS east, ceil(ST_YMax(shape) * {SCALE})::INT AS north,
            json_array({values}, [json_array(use[1], use[2], use[3]) FOR use IN uses], west, south, [
                flatten([[(p[1] * {SCALE})::INT - west, (p[2] * {SCALE})::INT - south] FOR p IN ring])[3:]
                FOR ring IN json_extract(outline, 'coordinates')::DOUBLE[][][]
            ])::VARCHAR AS row
        FROM placed""")
    (folder / "cells").mkdir()
    names, passes = [], ceil(count / FIELDS_A_PASS)
    # DuckDB cannot spill the texts that it is joining, so each pass writes only every so many columns of cells.
    for number in range(passes):
        progress.advance("files", "describing fields", number, passes)
        result = con.execute(f"""
            WITH across AS (
                SELECT *, unnest(generate_series(west // {CELL[0]}, east // {CELL[0]})) AS x FROM described),
            placed AS (
                SELECT *, unnest(generate_series(south // {CELL[1]}, north // {CELL[1]})) AS y
                FROM across WHERE x % {passes} = {number})
            SELECT x || '_' || y, '[' || string_agg(row, ',') || ']' FROM placed GROUP BY x, y""")
        for name, text in iter(result.fetchone, None):
            (folder / "cells" / f"{name}.json").write_text(text, encoding="utf-8")
            names.append(name)
    con.execute("DROP TABLE described")
    products = con.execute("SELECT product, min(name) FROM product_names WHERE product IS NOT NULL GROUP BY 1")
    index = {
        "scale": SCALE,
        "cell": CELL,
        "columns": [*kinds, "uses", "west", "south", "rings"],
        "cells": sorted(names),
    }
    write_json(folder / "index.json", {**index, "crops": crops, "products": dict(products.fetchall())})


def _short(value: str) -> str:
    """Return SQL that rounds a number to five digits, so that a little never becomes nothing."""
    return f"round({value}, (4 - floor(log10(greatest(abs({value}), 1e-9))))::INT)"
