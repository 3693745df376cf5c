"""Prepares the base map: the address of a hosted style, or the tiles of a Protomaps extract to serve with the site."""

import gzip
from functools import partial
from pathlib import Path

from pmtiles.reader import MmapSource, Reader, all_tiles
from pmtiles.tile import Compression, MagicNumberNotFound, TileType

from landbruget.report.data.tiles import list_tiles
from landbruget.report.draft import Draft
from landbruget.report.site import Site
from landbruget.runtime.errors import UsageError

MAX_ZOOM = 14
"""Each further zoom would make four times the files, and the map can magnify this one."""


def base_map(site: Site) -> dict[str, object] | None:
    """Return the map's background: a style's address, or the tiles of a local file, or None."""
    chosen = site.options.base_map
    if not isinstance(chosen, Path):
        return {"style": chosen} if chosen else None
    read = chosen.stat().st_size, chosen.stat().st_mtime_ns
    return {"tiling": site.update("base", read, partial(_unpack, chosen))}


def _unpack(archive: Path, draft: Draft) -> dict[str, object]:
    """Write each tile as a file, since a plain web server may not answer requests for a part of one."""
    folder = draft.path
    with archive.open("rb") as file:
        try:
            reader = Reader(source := MmapSource(file))
            header, layers = reader.header(), [layer["id"] for layer in reader.metadata().get("vector_layers", [])]
        except (MagicNumberNotFound, ValueError, IndexError, EOFError, OSError):
            raise UsageError(f"{archive} is not a PMTiles file. Make one with `pmtiles extract`.") from None
        if header["tile_type"] != TileType.MVT or "roads" not in layers:
            raise UsageError(f"Expected a Protomaps base map, with the layer `roads`, but {archive} has {layers}.")
        for (zoom, x, y), tile in all_tiles(source):
            if zoom > MAX_ZOOM:
                break
            (folder / str(zoom) / str(x)).mkdir(parents=True, exist_ok=True)
            packed = header["tile_compression"] == Compression.GZIP
            (folder / str(zoom) / str(x) / f"{y}.mvt").write_bytes(gzip.decompress(tile) if packed else tile)
    list_tiles(draft)
    bounds = [header[f"{side}_e7"] / 1e7 for side in ("min_lon", "min_lat", "max_lon", "max_lat")]
    return {"lowest_zoom": header["min_zoom"], "max_zoom": min(header["max_zoom"], MAX_ZOOM), "bounds": bounds}
