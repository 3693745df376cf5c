"""A few gold models on their own, over tables that a test fills directly."""

from dataclasses import replace

import shapely

from tests.support.lakes import query

WEST, SOUTH = 500_000, 6_200_000


def strip(west, east, **values):
    """A shape 100 m high, so its area in m² is a hundred times its width in metres."""
    return {"geometry": shapely.box(WEST + west, SOUTH, WEST + east, SOUTH + 100), **values}


def broken(model, mistake, folder):
    """`mistake` is a query in which `{}` stands for the model's own."""
    path = folder / "broken.sql"
    path.write_text(mistake.format(model.sql_file.read_text(encoding="utf-8")), encoding="utf-8")
    return replace(model, sql_file=path)


def rows(lake, table, columns, where="true"):
    found = query(lake, f"SELECT {columns} FROM gold.{table} WHERE {where} ORDER BY ALL")
    return [tuple(row.values()) for row in found]
