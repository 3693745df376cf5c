"""Matches a source's attributes to a table's columns, and writes the SQL that types them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from landbruget.runtime.duck import literal, quote
from landbruget.runtime.errors import ReadError
from landbruget.schema.columns import OTHER_ATTRIBUTES, Column
from landbruget.schema.names import plain
from landbruget.schema.tables import Table

SHAPEFILE_NAME_LENGTH = 10
# Row numbers and measures that GIS programs add when they save a layer.
ADDED_BY_GIS = (
    "fid",
    "id",
    "gml_id",
    "ogc_fid",
    "OBJECTID",
    "shape_area",
    "shape_length",
    "shape_leng",
    "bbox",
)


@dataclass(frozen=True)
class Match:
    """The attribute that was found for each column, and those that no column reads."""

    found: dict[str, str]
    """The attribute that each column is read from."""
    unknown: list[str]


def read_columns(table: Table) -> list[Column]:
    """Return the columns that are read from the source's attributes."""
    return [column for column in table.columns if column.wire and column != OTHER_ATTRIBUTES]


def match(table: Table, attributes: Sequence[str]) -> Match:
    """Match attributes to columns: by the source's name, then as a shapefile cuts it, then by the column's name."""
    columns, free, found = read_columns(table), list(attributes), {}
    cut = [(c, name[:SHAPEFILE_NAME_LENGTH]) for c in columns for name in c.wire]
    spellings = [
        *((column, name) for column in columns for name in column.wire),
        *((c, name) for c, name in cut if all(other is c or name != same for other, same in cut)),
        *((column, column.name) for column in table.columns if column in columns or column.name == table.partition),
    ]
    for column, name in spellings:
        hits = [attribute for attribute in free if plain(attribute) == plain(name)]
        if column.name in found or not hits:
            continue
        if len(hits) > 1:
            raise ReadError(f"Both {' and '.join(hits)} could be the attribute {name}. Keep one of them.")
        found[column.name] = hits[0]
        free.remove(hits[0])
    known = [
        *table.ignore,
        *ADDED_BY_GIS,
        *(name for _, name in spellings),
        *(c.name for c in table.stored_columns),
    ]
    expected = {plain(spelling) for name in known for spelling in (name, name[:SHAPEFILE_NAME_LENGTH])}
    return Match(found, [attribute for attribute in free if plain(attribute) not in expected])


def full_names(table: Table, attributes: Sequence[str], is_numeric: Callable[[str], bool]) -> dict[str, str]:
    """Return the full names of attributes that a shapefile cut to the same ten letters, if their values tell."""
    long = [column for column in read_columns(table) if len(column.wire[0]) > SHAPEFILE_NAME_LENGTH]
    names = {}
    for cut in {column.wire[0][:SHAPEFILE_NAME_LENGTH].lower() for column in long}:
        alike = [column for column in long if column.wire[0].lower().startswith(cut)]
        # GDAL calls the second one status_b_1, and ArcGIS status_bn0 or status_bn1.
        numbered = re.compile(rf"{re.escape(cut)}|{re.escape(cut[:8])}_\d|{re.escape(cut[:9])}\d", re.IGNORECASE)
        found = list(filter(numbered.fullmatch, attributes)) if len(alike) > 1 else []
        for numeric in (True, False):
            columns = [column for column in alike if (column.type in ("BIGINT", "DOUBLE")) == numeric]
            fitting = [attribute for attribute in found if is_numeric(attribute) == numeric]
            if len(columns) == len(fitting) == 1:
                names[fitting[0]] = columns[0].wire[0]
    return names


def require(table: Table, found: Match, attributes: Sequence[str], replay: str) -> None:
    """Refuse a layer that lacks a required attribute or has a forbidden one."""
    if foreign := [name for name in attributes if plain(name) in map(plain, table.read.forbidden_attributes)]:
        raise ReadError(
            f"It has the attribute {foreign[0]}, so it is no layer for {table.name}. Check the source's name."
        )
    if missing := [c.wire[0] for c in read_columns(table) if c.required and c.name not in found.found]:
        raise ReadError(
            f"Expected the attribute {' and '.join(missing)}, but saw only: {', '.join(attributes) or 'none'}. "
            f"Check that this is the right layer for {table.name}; if the publisher has renamed it, add the "
            f"new name to the declaration and use `{replay}`."
        )


def typing_query(table: Table, found: Match, batch: str, partition: str) -> str:
    """Return the query that types the columns, with `_unreadable` listing those whose text could not be parsed.

    `batch` has the attributes and the engine's own columns, whose names start with an underscore.
    """
    columns = read_columns(table)

    def text(name: str) -> str:
        return quote(found.found[name]) if name in found.found else "NULL::VARCHAR"

    def raw(column: Column) -> str:
        return quote(f"_raw_{column.name}")

    texts = [f"{text(column.name)} AS {raw(column)}" for column in columns]
    values = [f"({c.parse.replace('{}', raw(c))})::{c.type} AS {c.quoted}" for c in columns]
    if table.partition and table.column(table.partition) not in columns:
        column = table.column(table.partition)
        texts.append(f"coalesce({text(column.name)}, {partition}) AS {raw(column)}")
        values.append(f"try_cast({raw(column)} AS {column.type}) AS {column.quoted}")
    if OTHER_ATTRIBUTES in table.columns:
        texts.append(f"{_as_json(found.unknown)} AS _others")
        values.append(f"_others AS {OTHER_ATTRIBUTES.quoted}")
    unreadable = ", ".join(
        f"CASE WHEN {raw(c)} IS NOT NULL AND {c.quoted} IS NULL THEN '{c.name}' END"
        for c in columns
        if not c.lenient and c.parse not in ("{}", "mask_cpr({})")
    )
    carried = "_problem, _repaired, _geometry, _bronze_run, _bronze_page, _bronze_row"
    return f"""
        SELECT COLUMNS(name -> NOT starts_with(name, '_raw_')), concat_ws(',', {unreadable or "NULL"}) AS _unreadable
        FROM (
            SELECT {", ".join(values)}, {carried}, COLUMNS('^_raw_')
            FROM (SELECT {", ".join(texts)}, {carried} FROM {batch})
        )"""


def _as_json(attributes: Sequence[str]) -> str:
    pairs = ", ".join(f"{literal(name.lower())}, mask_cpr({quote(name)})" for name in sorted(attributes))
    return f"nullif(json_merge_patch('{{}}', json_object({pairs}))::VARCHAR, '{{}}')"
