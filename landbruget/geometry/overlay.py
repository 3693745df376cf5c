"""The overlay as models declare it. Nothing heavy is imported until one runs."""

from dataclasses import dataclass
from pathlib import Path

from landbruget.runtime.duck import Connection, quote

TOUCH_M2 = 0.01
"""Shapes that share no more than this only touch."""
MACROS = f"""
    CREATE OR REPLACE TEMP MACRO fit(part, whole) AS
        CASE WHEN part > whole AND part <= whole + {TOUCH_M2} THEN whole ELSE part END;
    CREATE OR REPLACE TEMP MACRO known(area, complete) AS
        CASE WHEN area > 0 THEN area WHEN complete THEN coalesce(area, 0) END;"""


@dataclass(frozen=True)
class Zones:
    """Valid shapes in a table's `geometry` column. `key`, `by` and `where` are SQL over that table."""

    table: str
    key: str
    """Unique and never null."""
    by: str | None = None
    """A zone's class. Zones of one class are measured as their union, and null is a class too."""
    precedence: tuple[str, ...] | None = None
    """Which class gets land that several cover: these in turn, then the rest in ascending order.

    With `None`, each class is measured on its own, and such land counts for all of them.
    """
    where: str = "true"

    @property
    def query(self) -> str:
        return (
            f"SELECT {self.key} AS key, {self.by or 'true'} AS class, ST_AsWKB(geometry) AS wkb "
            f"FROM {self.table} WHERE ({self.where}) AND geometry IS NOT NULL"
        )


@dataclass(frozen=True)
class Areas:
    """A table with a row for each base feature and class that overlap.

    Its columns are `base` (the key), `class`, `area_m2` and `zones` (the sorted keys of those that overlap).
    The area is 0 if all of it went to classes that take precedence.
    """

    name: str
    zones: Zones
    within: Zones | None = None
    """Adds `within_m2`: how much of `area_m2` also lies in any of these."""
    split: Zones | None = None
    """Adds `piece`, a key of these: each base feature is measured once inside each that it overlaps."""

    @property
    def layers(self) -> tuple[Zones, ...]:
        return tuple(layer for layer in (self.zones, self.within, self.split) if layer)


@dataclass(frozen=True)
class Coverage:
    """A table with a row for every base feature, saying why its overlaps do not add up to its area.

    Its columns are `base`, `uncovered_m2` (in no zone), `dropped_m2` (in zones that only touch it) and
    `repeated_m2` (counted again, since zones overlap each other).
    """

    name: str
    zones: Zones

    @property
    def layers(self) -> tuple[Zones, ...]:
        return (self.zones,)


Measure = Areas | Coverage


@dataclass(frozen=True)
class Overlay:
    """A step that leaves a table for each measure, reading every layer once.

    Areas are `DECIMAL(18, 4)`, so that their sums do not depend on row order. It also defines two macros.
    `fit(part, whole)` is `part`, or `whole` if rounding alone has taken the part past it. `known(area,
    complete)` makes no overlap 0 if the layer is complete, and null if it is not.
    """

    base: Zones
    measures: tuple[Measure, ...]
    tile_size: int = 8000
    """Base features in a tile. It bounds memory, and has no effect on the result."""

    def run(self, con: Connection, scratch: Path) -> None:
        from landbruget.geometry.tiling import overlay, reader, threads_of

        for name, result in overlay(self, reader(con), scratch, threads_of(con)).items():
            areas = ", ".join(f"{c}::DECIMAL(18, 4) AS {c}" for c in result.column_names if c.endswith("_m2"))
            con.register("_measured", result)
            con.execute(f"CREATE OR REPLACE TEMP TABLE {quote(name)} AS SELECT * REPLACE ({areas}) FROM _measured")
            con.unregister("_measured")
        con.execute(MACROS)
