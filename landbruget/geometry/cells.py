"""H3 cells as models declare them. A cell is named by its index in hexadecimal, such as `8a1f2a4d9c07fff`."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from landbruget.geometry.measures import Zones
from landbruget.runtime.duck import Connection, quote


@dataclass(frozen=True)
class Cells:
    """A step that leaves a table with a row for each base feature and cell that overlap, at each resolution.

    Its columns are `base` (the key), `resolution`, `cell` (the index as a number), `area_m2` and `share`, which
    is the part of the base feature. Cells do not nest exactly, so each resolution is measured on its own.
    """

    name: str
    base: Zones
    resolutions: tuple[int, ...]
    tile_size: int = 4000

    def run(self, con: Connection, scratch: Path) -> None:
        from landbruget.geometry.hexagons import pieces
        from landbruget.geometry.tiling import Job

        Job(self.base, [], self.tile_size).into(self.name, partial(pieces, self.resolutions), con, scratch)


@dataclass(frozen=True)
class Centres:
    """A step that leaves `cell`, `resolution`, `latitude`, `longitude` and `cell_m2` for each `h3_cell` of a table."""

    name: str
    table: str

    def run(self, con: Connection, scratch: Path) -> None:
        from landbruget.geometry.hexagons import centres

        cells = con.execute(f"SELECT DISTINCT ('0x' || h3_cell)::UBIGINT AS cell FROM {self.table}").fetchnumpy()
        con.register("_centres", centres(cells["cell"]))
        con.execute(f"CREATE TEMP VIEW {quote(self.name)} AS SELECT lower(hex(cell)) AS h3_cell, * FROM _centres")
