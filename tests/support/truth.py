"""Compares a published table with the rows that the generator made."""

from collections import Counter

import shapely

from tests.support.lakes import query


def assert_same_rows(lake, table, truth, columns, where="true"):
    """`columns` gives each compared column its name in the truth. Shapes are compared if the truth has them."""
    shaped = "geometry" in truth.column_names

    def summary(row, names):
        values = tuple(row[name] for name in names)
        if not shaped or row["geometry"] is None:
            return values
        shape = shapely.make_valid(shapely.from_wkb(row["geometry"]))
        return (*values, round(shape.area), *shape.bounds)

    select = "* REPLACE (ST_AsWKB(geometry) AS geometry)" if shaped else "*"
    published = Counter(summary(row, columns) for row in query(lake, f"SELECT {select} FROM {table} WHERE {where}"))
    assert published
    assert published == Counter(summary(row, columns.values()) for row in truth.to_pylist())
