"""Distances as models declare them: exact, in metres, between the nearest points. Shapes that meet have 0."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from landbruget.geometry.measures import TILE_SIZE, Zones
from landbruget.runtime.duck import Connection


@dataclass(frozen=True)
class Near:
    """A step that leaves a table with a row for each base feature and other feature within the radius.

    Its columns are `base` and `other` (the keys), `class` (the other's) and `distance_m`, to the centimetre.
    """

    name: str
    base: Zones
    others: Zones
    radius_m: float
    tile_size: int = TILE_SIZE

    def run(self, con: Connection, scratch: Path) -> None:
        from landbruget.geometry.neighbours import pairs
        from landbruget.geometry.tiling import Job

        job = Job(self.base, [self.others], self.tile_size, self.radius_m)
        job.into(self.name, partial(pairs, self.others, self.radius_m), con, scratch)


@dataclass(frozen=True)
class Falloff:
    """The share `at_one_metre * max(distance, 1) ** exponent`."""

    at_one_metre: float
    exponent: float


@dataclass(frozen=True)
class Reach:
    """A step that sums what reaches each base feature from the sources within the radius, and keeps no pairs.

    A source's class is a struct of doubles. The table has a row for each base feature with a source that near:
    `base`, `class`, `sources` (their sorted keys), `nearest_m`, `largest_share`, and for each member of the struct
    the sum of its values times their shares. Nulls are passed over, and a sum of nothing else is null.
    """

    name: str
    base: Zones
    sources: Zones
    radius_m: float
    falloff: Falloff
    tile_size: int = 16_000

    def run(self, con: Connection, scratch: Path) -> None:
        from landbruget.geometry.neighbours import sums
        from landbruget.geometry.tiling import Job

        job = Job(self.base, [self.sources], self.tile_size, self.radius_m)
        work = partial(sums, self.sources, self.radius_m, self.falloff.at_one_metre, self.falloff.exponent)
        job.into(self.name, work, con, scratch)
