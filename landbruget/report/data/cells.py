"""Writes the fields of each cell of a grid, with their outlines and products.

The browser measures distances from these files. So the site holds nothing about any home, and its server learns only
which cells, of some 3 by 3 km, a reader has looked at.
"""

from math import ceil

from landbruget.export.selection import in_degrees
from landbruget.export.tiles import spooled, surroundings
from landbruget.report.draft import Draft
from landbruget.report.site import write_json
from landbruget.runtime import duck, progress

SCALE = 100_000
"""Outlines are in whole numbers, of which so many make a degree."""
CELL = (5000, 3000)
"""A cell's width and height in those numbers."""
ROUNDING_M = 3
"""More than an outline can grow by being rounded to whole numbers."""
TOLERANCE_M = 0.5
FIELDS_A_PASS = 80_000


def write_cells(con: duck.Connection, crops: dict[int, str | None], draft: Draft) -> None:
    """Write the views `mapped` and `used`. A field is in every cell that its bounding box touches.

    `index.json` lists the cells, and names the crops, the products and the columns of a field's row.
    """
    kinds = {
        name: str(kind)
        for name, kind, *_ in con.sql("FROM mapped").description
        if name not in ("crop_name", "geometry")
    }
    values = ", ".join(_short(name) if kind == "DOUBLE" else name for name, kind in kinds.items())
    (draft.path / "cells").mkdir()
    _choose(con, list(kinds), draft)
    # DuckDB cannot spill the lists and texts that it is joining, so each step is made in several passes.
    passes = ceil(duck.row(con, "SELECT count(*) FROM chosen")[0] / FIELDS_A_PASS)
    con.execute("CREATE OR REPLACE TEMP TABLE described (west INT, south INT, east INT, north INT, row VARCHAR)")
    for number in range(passes):
        progress.advance("files", "describing fields", number, passes)
        some = f"SEMI JOIN (FROM chosen WHERE hash(id) % {passes} = {number}) USING (id)"
        with spooled(con, f"FROM mapped {some}", draft.path.parent) as fields:
            con.execute(f"INSERT INTO described {_described(values, fields, f'used {some}')}")
    for number in range(passes):
        result = con.execute(f"""
            SELECT file, '[' || string_agg(row, ',' ORDER BY row) || ']'
            FROM {_placed("described", f"x % {passes} = {number}")} SEMI JOIN changed USING (file) GROUP BY file""")
        for name, text in iter(result.fetchone, None):
            (draft.path / name).write_text(text, encoding="utf-8")
    con.execute("DROP TABLE described; DROP TABLE chosen; DROP TABLE changed")
    names = [name.removeprefix("cells/").removesuffix(".json") for name in draft.files() if name.startswith("cells/")]
    products = con.execute("SELECT product, min(name) FROM product_names WHERE product NOTNULL GROUP BY 1 ORDER BY 1")
    index = {
        "scale": SCALE,
        "cell": CELL,
        "columns": [*kinds, "uses", "west", "south", "rings"],
        "cells": sorted(names),
    }
    write_json(draft.path / "index.json", {**index, "crops": crops, "products": dict(products.fetchall())})


def _choose(con: duck.Connection, columns: list[str], draft: Draft) -> None:
    """Leave the tables `changed`, of the cells to write, and `chosen`, of the fields that may lie in them."""
    sides = {"west": "XMin", "south": "YMin", "east": "XMax", "north": "YMax"}
    box = ", ".join(f"round(ST_{edge}(box) * {SCALE})::INT AS {side}" for side, edge in sides.items())
    con.execute(f"""
        CREATE OR REPLACE TEMP TABLE near AS
        WITH uses AS (SELECT id, sum(hash(hash(product, unit, quantity))) AS uses FROM used GROUP BY id),
        boxed AS (
            SELECT id, hash(hash({", ".join(columns)}, geometry, uses)) AS digest,
                {in_degrees(surroundings("geometry", ROUNDING_M))} AS box
            FROM mapped LEFT JOIN uses USING (id) WHERE NOT ST_IsEmpty(geometry))
        SELECT id, digest, file FROM {_placed(f"(SELECT id, digest, {box} FROM boxed)")}""")
    digests = dict(con.execute("SELECT file, sum(digest)::VARCHAR FROM near GROUP BY file").fetchall())
    con.execute(
        f"CREATE OR REPLACE TEMP TABLE changed AS SELECT unnest({[*draft.changed(digests)]}::VARCHAR[]) AS file"
    )
    con.execute("CREATE OR REPLACE TEMP TABLE chosen AS SELECT DISTINCT id FROM near SEMI JOIN changed USING (file)")
    con.execute("DROP TABLE near")


def _placed(boxes: str, where: str = "true") -> str:
    """Return a table expression with a row for each box and the `file` of each cell that it touches."""
    return f"""(
        WITH across AS (SELECT *, unnest(generate_series(west // {CELL[0]}, east // {CELL[0]})) AS x FROM {boxes}),
        placed AS (
            SELECT *, unnest(generate_series(south // {CELL[1]}, north // {CELL[1]})) AS y FROM across WHERE {where})
        SELECT *, 'cells/' || x || '_' || y || '.json' AS file FROM placed)"""


def _described(values: str, fields: str, used: str) -> str:
    """Return a query for one pass: each field's bounding box, and its row as JSON."""
    return f"""
        WITH summed AS (
            SELECT id, product, unit, if(count(quantity) = count(*), sum(quantity), NULL) AS quantity
            FROM {used} GROUP BY id, product, unit),
        uses AS (SELECT id, list(json_array(product, unit, {_short("quantity")})) AS uses FROM summed GROUP BY id),
        simplified AS (
            SELECT *, ST_Simplify(geometry, {TOLERANCE_M}) AS simple
            FROM {fields} WHERE NOT ST_IsEmpty(geometry)),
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
