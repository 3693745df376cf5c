"""Writes a layer of the map as tiles, with a list of them."""

from collections import defaultdict
from collections.abc import Mapping

from landbruget.export.tiles import Tiling, write_tiles
from landbruget.report.draft import Draft
from landbruget.report.site import write_json
from landbruget.runtime import duck


def write_layer(
    con: duck.Connection, query: str, layer: str, draft: Draft, summary: Mapping[str, str] | None = None
) -> Tiling | None:
    """Write the tiles that have changed, as `write_tiles` does, and the list of all."""
    tiling = write_tiles(con, query, layer, draft.path, summary, draft.changed)
    list_tiles(draft)
    return tiling


def list_tiles(draft: Draft) -> None:
    """Write `tiles.json`, with the rows of each `zoom/column`. By it the map tells empty land from a failed request."""
    rows = defaultdict(list)
    for tile in sorted(name for name in draft.files() if name.endswith(".mvt")):
        column, _, row = tile.removesuffix(".mvt").rpartition("/")
        rows[column].append(int(row))
    write_json(draft.path / "tiles.json", rows)
