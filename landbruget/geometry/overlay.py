"""The overlay as models declare it. Nothing heavy is imported until one runs."""

from dataclasses import dataclass
from pathlib import Path

from landbruget.geometry.measures import TILE_SIZE, TOUCH_M2, Areas, Coverage, Measure, Zones
from landbruget.runtime.duck import Connection, quote

__all__ = ["MACROS", "TOUCH_M2", "Areas", "Coverage", "Overlay", "Zones"]

MACROS = f"""
    CREATE OR REPLACE TEMP MACRO fit(part, whole) AS
        CASE WHEN part > whole AND part <= whole + {TOUCH_M2} THEN whole ELSE part END;
    CREATE OR REPLACE TEMP MACRO known(area, complete) AS
        CASE WHEN area > 0 THEN area WHEN complete THEN coalesce(area, 0) END;"""


@dataclass(frozen=True)
class Overlay:
    """A step that leaves a table for each measure, reading every layer once.

    Areas are `DECIMAL(18, 4)`, so that their sums do not depend on row order. It also defines two macros.
    `fit(part, whole)` is `part`, or `whole` if rounding alone has taken the part past it. `known(area,
    complete)` makes no overlap 0 if the layer is complete, and null if it is not.
    """

    base: Zones
    measures: tuple[Measure, ...]
    tile_size: int = TILE_SIZE

    def run(self, con: Connection, scratch: Path) -> None:
        """Measure the layers, and leave a temporary table for each measure."""
        from landbruget.geometry.tiling import overlay, reader, threads_of

        results = overlay(self.base, self.measures, self.tile_size, reader(con), scratch, threads_of(con))
        for name, result in results.items():
            areas = ", ".join(f"{c}::DECIMAL(18, 4) AS {c}" for c in result.column_names if c.endswith("_m2"))
            con.register("_measured", result)
            con.execute(f"CREATE OR REPLACE TEMP TABLE {quote(name)} AS SELECT * REPLACE ({areas}) FROM _measured")
            con.unregister("_measured")
        con.execute(MACROS)
