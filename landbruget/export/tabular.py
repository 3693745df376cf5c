"""Writes GeoParquet, GeoPackage and CSV. All three stream, so memory does not grow with the table."""

from pathlib import Path

import orjson

from landbruget.export.selection import ExportSelection, cell
from landbruget.geometry.map_files import write_map
from landbruget.runtime.duck import literal
from landbruget.runtime.text import FORMULA
from landbruget.schema.columns import CRS

BATCH_ROWS = 20_000
KINDS = {"polygon": "MultiPolygon", "line": "MultiLineString", "point": "Point", "any": "Unknown"}


def write_parquet(selection: ExportSelection, path: Path) -> None:
    """Write GeoParquet, with the description and attribution in its metadata."""
    # The lake drops the CRS, and GeoParquet without one means longitude and latitude.
    located = (
        f" REPLACE (ST_SetCRS({selection.shape.quoted}, '{CRS}') AS {selection.shape.quoted})"
        if selection.shape
        else ""
    )
    notes = {"description": "\n".join(selection.about()), "landbruget": orjson.dumps(selection.attribution).decode()}
    # A string reaches the metadata as a blob, which takes nothing but ASCII unless it is encoded.
    metadata = ", ".join(f"{name}: encode({literal(text)})" for name, text in notes.items())
    selection.snapshot.con.execute(
        f"COPY (SELECT *{located} FROM {selection.rows}) TO {literal(path)} "
        f"(FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE {BATCH_ROWS}, KV_METADATA {{{metadata}}})"
    )


def write_csv(selection: ExportSelection, path: Path) -> None:
    """Write CSV. The format has no place for a note, so the demo's files get a `synthetic` column."""
    values = [
        rf"regexp_replace({c.quoted}, {literal(FORMULA)}, '''\1') AS {c.quoted}" if c.type == "VARCHAR" else c.quoted
        for c in selection.flat_columns
    ] + ["true AS synthetic"] * selection.attribution.synthetic
    selection.snapshot.con.execute(
        f"COPY (SELECT {', '.join(values)} FROM ({selection.flat_rows})) TO {literal(path)} "
        # In quotes, a company number stays text for the programs that heed them.
        f"(FORMAT csv, HEADER, PRESERVE_ORDER true{_quoting(selection)})"
    )


def _quoting(selection: ExportSelection) -> str:
    texts = [column.quoted for column in selection.flat_columns if column.type.startswith("VARCHAR")]
    return f", FORCE_QUOTE ({', '.join(texts)})" if texts else ""


def write_geopackage(selection: ExportSelection, path: Path) -> None:
    """Write a GeoPackage with one layer, whose description holds the attribution."""
    values = [f"{cell(column)} AS {column.quoted}" for column in selection.attributes]
    geometry = {}
    if shape := selection.shape:
        outline = f"ST_Multi({shape.quoted})" if shape.shape in ("polygon", "line") else shape.quoted
        values.append(f"ST_AsWKB({outline}) AS {shape.quoted}")
        geometry = {"geometry_name": shape.name, "geometry_type": KINDS[str(shape.shape)], "crs": CRS}
    batches = selection.snapshot.con.execute(f"SELECT {', '.join(values)} FROM {selection.rows}").to_arrow_reader(
        BATCH_ROWS
    )
    options = {"DESCRIPTION": "\n".join(selection.about())}
    write_map(batches, path, selection.table.short_name, "GPKG", layer_options=options, **geometry)
