"""Writes a layer of the map as tiles, with a list of them."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from landbruget.export.tiles import Tiling, write_tiles
from landbruget.report.site import write_json
from landbruget.runtime import duck


def write_layer(
    con: duck.Connection, query: str, layer: str, folder: Path, summary: Mapping[str, str] | None = None
) -> Tiling | None:
    """Write tiles as `write_tiles` does, and their list."""
    tiling = write_tiles(con, query, layer, folder, summary)
    list_tiles(folder)
    return tiling


def list_tiles(folder: Path) -> None:
    """Write `tiles.json`, with the rows of each `zoom/column`. By it the map tells empty land from a failed request."""
    rows = defaultdict(list)
    for tile in sorted(folder.glob("*/*/*.mvt")):
        rows[tile.parent.relative_to(folder).as_posix()].append(int(tile.stem))
    write_json(folder / "tiles.json", rows)
