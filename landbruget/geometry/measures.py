"""Declares the layers of an overlay, and what to measure on them."""

from dataclasses import dataclass

TOUCH_M2 = 0.01
"""Shapes that share no more than this only touch."""
TILE_SIZE = 8000
"""Base features in a tile. It bounds memory, and has no effect on the result."""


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
