"""Writes a table of overlaps in the format that the file's suffix names."""

from pathlib import Path
from tempfile import TemporaryDirectory

import orjson
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv, parquet

from landbruget.geometry.map_files import write_map
from landbruget.runtime.files import atomic_write
from landbruget.runtime.text import FORMULA

MAPS = {
    # A base feature may have several rows, so an attribute called `fid` cannot serve as the row id.
    ".gpkg": ("GPKG", {"FID": "overlap_fid"}),
    ".geojson": ("GeoJSON", {"RFC7946": "YES", "COORDINATE_PRECISION": "9"}),
}
SUFFIXES = (".parquet", ".csv", *MAPS)


def write(out: Path, rows: pa.Table, outlines: pa.ChunkedArray | None, crs: str) -> None:
    """Write the rows atomically. Map formats also get the outlines."""
    suffix = out.suffix.lower()
    with atomic_write(out) as draft:
        if suffix == ".parquet":
            parquet.write_table(rows, draft, compression="zstd", use_dictionary=False)
        elif suffix == ".csv":
            names = _escape_formulas(pa.array(rows.column_names)).to_pylist()
            csv.write_csv(pa.table([_escape_formulas(_flat(column)) for column in rows.columns], names), draft)
        else:
            _write_map(draft, out, rows, outlines, crs)


def _write_map(draft: Path, out: Path, rows: pa.Table, outlines: pa.ChunkedArray, crs: str) -> None:
    driver, options = MAPS[out.suffix.lower()]
    rows = pa.table([*(_exact(_flat(column)) for column in rows.columns), outlines], [*rows.column_names, "_geometry"])
    # GDAL wants the real suffix, and leaves journals beside the file.
    with TemporaryDirectory(prefix=".", dir=out.parent) as folder:
        path = Path(folder) / f"overlaps{out.suffix}"
        geometry = {"geometry_name": "_geometry", "geometry_type": "MultiPolygon", "crs": crs}
        write_map(rows, path, "overlaps", driver, layer_options=options, **geometry)
        path.replace(draft)


def _flat(column: pa.ChunkedArray) -> pa.ChunkedArray | pa.Array:
    """Convert what a cell cannot hold to text."""
    if pa.types.is_dictionary(column.type) or pa.types.is_null(column.type):
        return column.cast(pa.string())
    if pa.types.is_nested(column.type) or pa.types.is_binary(column.type) or pa.types.is_large_binary(column.type):
        texts = [None if value is None else orjson.dumps(value, default=str) for value in column.to_pylist()]
        return pa.array(texts, pa.string())
    return column


def _exact(column: pa.ChunkedArray | pa.Array) -> pa.ChunkedArray | pa.Array:
    """Convert wide integers to int64 or text. GDAL would write them as doubles, which rounds a long id."""
    if column.type != pa.uint64() and not (pa.types.is_decimal(column.type) and column.type.scale == 0):
        return column
    try:
        return column.cast(pa.int64())
    except pa.ArrowInvalid:
        return column.cast(pa.string())


def _escape_formulas(column: pa.ChunkedArray | pa.Array) -> pa.ChunkedArray | pa.Array:
    """Escape text that a spreadsheet would run as a formula."""
    if column.type not in (pa.string(), pa.large_string(), pa.string_view()):
        return column
    return pc.replace_substring_regex(column.cast(pa.large_string()), FORMULA, r"'\1")
