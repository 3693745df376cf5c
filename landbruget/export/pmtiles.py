"""Writes PMTiles: a table's vector tiles in one file, which a map reads by range requests."""

import gzip
import shutil
from html import escape
from pathlib import Path

from pmtiles.tile import Compression, TileType, zxy_to_tileid
from pmtiles.writer import write

from landbruget.export.selection import ExportSelection, cell
from landbruget.export.tiles import OVERVIEW, TOTALS, Tiling, write_tiles
from landbruget.runtime.errors import LandbrugetError
from landbruget.schema.columns import Column

KINDS = {"DOUBLE": "Number", "INTEGER": "Number", "BIGINT": "Number", "DECIMAL": "Number", "BOOLEAN": "Boolean"}


def write_archive(selection: ExportSelection, path: Path) -> None:
    """Write the selected rows as a PMTiles file."""
    values = ", ".join(f"{cell(c)}{'::VARCHAR' * (_kind(c) == 'String')} AS {c.quoted}" for c in selection.attributes)
    folder = selection.snapshot.scratch / "tiles"
    query = f"SELECT {values}, {selection.shape and selection.shape.quoted} AS geometry FROM {selection.rows}"
    tiling = write_tiles(selection.snapshot.con, query, selection.table.short_name, folder)
    if not tiling:
        raise LandbrugetError(f"{selection.table.name} has no shapes to draw. Nothing was written. Name other tables.")
    tiles = {zxy_to_tileid(*map(int, tile.with_suffix("").parts[-3:])): tile for tile in folder.rglob("*.mvt")}
    edges = zip(("min_lon_e7", "min_lat_e7", "max_lon_e7", "max_lat_e7"), tiling.bounds, strict=True)
    header = {"tile_type": TileType.MVT, "tile_compression": Compression.GZIP, "center_zoom": tiling.detail_zoom}
    with write(path) as archive:
        for number in sorted(tiles):
            archive.write_tile(number, gzip.compress(tiles[number].read_bytes(), compresslevel=6, mtime=0))
        archive.finalize(header | {name: round(edge * 1e7) for name, edge in edges}, _metadata(selection, tiling))
    shutil.rmtree(folder)


def _kind(column: Column) -> str:
    return "String" if column.type.endswith("]") else KINDS.get(column.type.partition("(")[0], "String")


def _metadata(selection: ExportSelection, tiling: Tiling) -> dict[str, object]:
    shapes = {
        "id": selection.table.short_name,
        "minzoom": tiling.detail_zoom,
        "maxzoom": tiling.max_zoom,
        "fields": {column.name: _kind(column) for column in selection.attributes},
    }
    overview = {
        "id": OVERVIEW,
        "description": "Squares with the number and area of the shapes whose middle lies in them.",
        "minzoom": tiling.lowest_zoom,
        "maxzoom": tiling.detail_zoom - 1,
        "fields": dict.fromkeys(TOTALS, "Number"),
    }
    return {
        "name": selection.table.name,
        "description": "\n".join(selection.about()),
        # Maps show it as HTML.
        "attribution": escape(selection.attribution.one_line),
        "vector_layers": [shapes, overview],
    }
