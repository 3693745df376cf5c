"""GeoParquet, GeoPackage and CSV. All three stream, so memory does not grow with the table."""

from pathlib import Path
from tempfile import TemporaryDirectory

import orjson

from landbruget.export.selection import CRS, ExportSelection, cell
from landbruget.runtime.duck import literal
from landbruget.runtime.text import FORMULA

BATCH_ROWS = 20_000
KINDS = {"polygon": "MultiPolygon", "line": "MultiLineString", "point": "Point", "any": "Unknown"}


def write_parquet(parcel: ExportSelection, path: Path) -> None:
    # The lake drops the CRS, and GeoParquet without one means longitude and latitude.
    located = f" REPLACE (ST_SetCRS({parcel.shape.quoted}, '{CRS}') AS {parcel.shape.quoted})" if parcel.shape else ""
    notes = {"description": "\n".join(parcel.about()), "landbruget": orjson.dumps(parcel.credit).decode()}
    # A string reaches the metadata as a blob, which takes nothing but ASCII unless it is encoded.
    metadata = ", ".join(f"{name}: encode({literal(text)})" for name, text in notes.items())
    parcel.snapshot.con.execute(
        f"COPY (SELECT *{located} FROM {parcel.rows}) TO {literal(path)} "
        f"(FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE {BATCH_ROWS}, KV_METADATA {{{metadata}}})"
    )


def write_csv(parcel: ExportSelection, path: Path) -> None:
    """A CSV file has no place for a remark, so the demo's says in every row that it is synthetic."""
    values = [
        rf"regexp_replace({c.quoted}, {literal(FORMULA)}, '''\1') AS {c.quoted}" if c.type == "VARCHAR" else c.quoted
        for c in parcel.flat_columns
    ] + ["true AS synthetic"] * parcel.credit.synthetic
    parcel.snapshot.con.execute(
        f"COPY (SELECT {', '.join(values)} FROM ({parcel.flat_rows})) TO {literal(path)} "
        # In quotes, a company number stays text for the programs that heed them.
        f"(FORMAT csv, HEADER, PRESERVE_ORDER true{_quoting(parcel)})"
    )


def _quoting(parcel: ExportSelection) -> str:
    texts = [column.quoted for column in parcel.flat_columns if column.type.startswith("VARCHAR")]
    return f", FORCE_QUOTE ({', '.join(texts)})" if texts else ""


def write_geopackage(parcel: ExportSelection, path: Path) -> None:
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError

    values = [f"{cell(column)} AS {column.quoted}" for column in parcel.attributes]
    geometry = {}
    if shape := parcel.shape:
        outline = f"ST_Multi({shape.quoted})" if shape.shape in ("polygon", "line") else shape.quoted
        values.append(f"ST_AsWKB({outline}) AS {shape.quoted}")
        geometry = {"geometry_name": shape.name, "geometry_type": KINDS[str(shape.shape)], "crs": CRS}
    batches = parcel.snapshot.con.execute(f"SELECT {', '.join(values)} FROM {parcel.rows}").to_arrow_reader(BATCH_ROWS)
    options = {"DESCRIPTION": "\n".join(parcel.about())}
    # pyogrio takes a `!` in a path for the end of an archive's name, so it is given a path of our own choosing.
    with TemporaryDirectory(prefix="landbruget-") as folder:
        (link := Path(folder) / "out").symlink_to(path.parent.resolve())
        try:
            pyogrio.write_arrow(
                batches, link / path.name, parcel.table.short_name, "GPKG", layer_options=options, **geometry
            )
        except (DataLayerError, DataSourceError) as error:
            raise OSError(f"Nothing was written, since {path.name} failed: {error}") from None
