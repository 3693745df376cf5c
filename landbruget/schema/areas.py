"""The area that a fetch was limited to, and the arithmetic of such boxes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Self

Box = tuple[int, int, int, int]
"""West, south, east and north, in whole metres of EPSG:25832."""

EVERYWHERE: Box = (-1_000_000, 5_000_000, 2_000_000, 7_500_000)
"""It holds every shape that a table accepts."""
BEYOND_AREA = "beyond the area that was fetched"
"""The reason that a related row is rejected for."""
RELATED_PAGES = "related-"
"""Starts the names of the pages that were asked for by `Reading.related_by`, and not by the box."""


@dataclass(frozen=True)
class Filter:
    """The rows to ask a server for: those that touch a box, or else those with one of some values."""

    box: Box | None = None
    attribute: str = ""
    values: tuple[str, ...] = ()


@dataclass(frozen=True)
class Area:
    """A box, of which a layer holds every feature that touches it."""

    name: str
    """The municipality's, or the box as it was given."""
    box: Box
    has_related: bool = False
    """The related rows outside the box were fetched too. See `Reading.related_by`."""

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        return cls(**{**record, "box": tuple(record["box"])})

    def widened(self, metres: int) -> Self:
        west, south, east, north = self.box
        return replace(self, box=(west - metres, south - metres, east + metres, north + metres))

    def contains(self, box: Box) -> bool:
        west, south, east, north = self.box
        return west <= box[0] and south <= box[1] and box[2] <= east and box[3] <= north


def names(areas: Iterable[Area]) -> str:
    """Return the areas' names as a phrase, such as `Lemvig and Struer`."""
    return " and ".join(dict.fromkeys(area.name for area in areas))


def caution(areas: Iterable[Area]) -> str:
    """Return the warning for a table that rests on these areas, or an empty text if there are none."""
    if not (named := names(areas)):
        return ""
    return f"Some of its maps were fetched only for {named}, so totals and ranks that use them cover only that part."


def outside(areas: Sequence[Area]) -> Iterator[Box]:
    """Yield boxes that together cover all that none of the areas covers, as strips from south to north."""
    west, south, east, north = EVERYWHERE
    for left, right in pairwise(sorted({west, east, *(area.box[side] for area in areas for side in (0, 2))})):
        reached = south
        for low, high in sorted(area.box[1::2] for area in areas if area.box[0] <= left and right <= area.box[2]):
            if low > reached:
                yield left, reached, right, low
            reached = max(reached, high)
        yield left, reached, right, north
