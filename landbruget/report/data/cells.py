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
FIELDS_A_PASS = 80_000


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
    # DuckDB cannot spill the lists and texts that it is joining, so each step is made in several passes.
    passes = ceil(duck.row(con, "SELECT count(*) FROM mapped")[0] / FIELDS_A_PASS)
    con.execute("CREATE OR REPLACE TEMP TABLE described (west INT, south INT, east INT, north INT, row VARCHAR)")
    for number in range(passes):
        progress.advance("files", "describing fields", number, passes)
        for view in ("mapped", "used"):
            con.execute(f"CREATE OR REPLACE TEMP TABLE some_{view} AS FROM {view} WHERE hash(id) % {passes} = {number}")
        con.execute(f"INSERT INTO described {_described(values)}")
    (folder / "cells").mkdir()
    names = []
    for number in range(passes):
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
    con.execute("DROP TABLE described; DROP TABLE some_mapped; DROP TABLE some_used")
    products = con.execute("SELECT product, min(name) FROM product_names WHERE product IS NOT NULL GROUP BY 1")
    index = {
        "scale": SCALE,
        "cell": CELL,
        "columns": [*kinds, "uses", "west", "south", "rings"],
        "cells": sorted(names),
    }
    write_json(folder / "index.json", {**index, "crops": crops, "products": dict(products.fetchall())})


def _described(values: str) -> str:
    """Return a query for one pass: each field's bounding box, and its row as JSON."""
    return f"""
        WITH summed AS (
            SELECT id, product, unit, if(count(quantity) = count(*), sum(quantity), NULL) AS quantity
            FROM some_used GROUP BY id, product, unit),
        uses AS (SELECT id, list(json_array(product, unit, {_short("quantity")})) AS uses FROM summed GROUP BY id),
        simplified AS (
            SELECT *, ST_Simplify(geometry, {TOLERANCE_M}) AS simple FROM some_mapped WHERE NOT ST_IsEmpty(geometry)),
        projected AS (SELECT *, {in_degrees("if(ST_IsEmpty(simple), geometry, simple)")} AS shape FROM simplified),
        boxed AS (
            SELECT *, floor(ST_XMin(shape) * {SCALE})::INT AS west, floor(ST_YMin(shape) * {SCALE})::INT AS south,
                json_extract(ST_AsGeoJSON(ST_Multi(ST_Boundary(shape))), 'coordinates')::DOUBLE[][][] AS rings
            FROM projected)
        SELECT west, south, ceil(ST_XMax(shape) * {SCALE}), ceil(ST_YMax(shape) * {SCALE}),
            json_array({values}, list_sort(uses), west, south, [
                flatten([[(p[1] * {SCALE})::INT - west, (p[2] * {SCALE})::INT - south] FOR p IN ring])[3:]
                FOR ring IN rings
            ])
        FROM boxed LEFT JOIN uses USING (id)"""


def _short(value: str) -> str:
    """Return SQL that rounds a number to five digits, so that a little never becomes nothing."""
    return f"round({value}, (4 - floor(log10(greatest(abs({value}), 1e-9))))::INT)"
