"""Lays out the synthetic landscape: blocks of fields, woods and towns, with roads between them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from landbruget.demo import shapes
from landbruget.demo.values import Array, apportion, runs

if TYPE_CHECKING:
    from landbruget.demo.world import World

FARMLAND, WOOD, TOWN = range(3)
MID_JUTLAND = np.array([520_000, 6_226_000])
WESTMOST = 450_000
MARGIN = 1500
"""Layers that cover the land reach this far beyond it, so that they still cover it after both are warped."""
BLOCK_CELL = 20
ROAD_WIDTH = 9
PLOT_SIDE = 28
PLOTS_PER_TOWN_BLOCK = 40


@dataclass(frozen=True)
class Land:
    """The blocks and their fields. Each block has its own lattice, and fields are listed block by block."""

    corner: Array
    size: Array
    bend: shapes.Bend
    use: Array
    origin: Array
    cell: Array
    cells: Array
    field_counts: Array
    field_block: Array
    field_boxes: Array

    def whole(self, blocks: Array) -> Array:
        """Return the box that covers each of these blocks, in lattice cells."""
        return np.column_stack([np.zeros((len(blocks), 2), np.int64), self.cells[blocks]])

    def rings(self, boxes: Array, blocks: Array) -> Array:
        return shapes.box_rings(boxes, self.origin[blocks], self.cell[blocks], self.bend)

    def centres(self, boxes: Array, blocks: Array) -> Array:
        return self.bend(self.origin[blocks] + (boxes[:, :2] + boxes[:, 2:]) / 2 * self.cell[blocks])

    def spots(self, random: np.random.Generator, count: int) -> Array:
        """Return random points, each in the middle of a field."""
        chosen = random.integers(len(self.field_block), size=count)
        return self.centres(self.field_boxes[chosen], self.field_block[chosen])

    def cover(self, cell: float) -> tuple[Array, Array]:
        """Return the origin of a lattice that covers all the land, and its bounding box in cells."""
        return self.corner - MARGIN, np.array([[0, 0, *np.ceil((self.size + 2 * MARGIN) / cell)]], np.int64)

    def holes(self, random: np.random.Generator, boxes: Array, blocks: Array) -> Array:
        """Return a hole, such as a pond, inside each box. A box must be at least three cells each way."""
        sides = boxes[:, 2:] - boxes[:, :2]
        shift = random.uniform(-0.3, 0.3, sides.shape) * (sides - 3)
        radii = (sides * self.cell[blocks]).min(1) * random.uniform(0.05, 0.14, len(boxes))
        centres = self.centres(boxes + np.tile(shift, 2), blocks)
        return shapes.blob_rings(random, centres, radii, random.integers(8, 24, len(boxes)))


def land(world: "World") -> Land:
    """Build the world's landscape."""
    random = world.random("land")
    counts = apportion(world.fields, random.gamma(2, size=world.fields // 5))
    farmland, _ = runs(counts)
    # Fields in one block have similar sizes.
    typical = random.lognormal(np.log(22_500), 0.79, len(counts))
    areas = typical[farmland] * random.lognormal(0, 0.88, world.fields)
    areas = areas[np.lexsort((areas, farmland))]

    use = _uses(world, random, len(counts))
    wanted = random.lognormal(np.log(200_000), 0.7, len(use))
    wanted[use == TOWN] = PLOTS_PER_TOWN_BLOCK * PLOT_SIDE**2
    wanted[use == FARMLAND] = np.bincount(farmland, areas)
    wanted = (np.sqrt(wanted) + ROAD_WIDTH) ** 2
    grid = np.ceil(np.sqrt(wanted.sum() * np.array([1.25, 0.8])) / BLOCK_CELL).astype(np.int64)
    blocks = shapes.divide(np.array([[0, 0, *grid]]), np.array([len(use)]), wanted) * BLOCK_CELL
    corner = np.maximum(MID_JUTLAND - grid * BLOCK_CELL // 2, [WESTMOST, 0])

    step = np.where(use == TOWN, PLOT_SIDE, 40.0)
    step[use == FARMLAND] = (16 * (typical / 22_000) ** 0.2 * random.lognormal(0, 0.35, len(counts))).clip(4, 40)
    field_counts = np.zeros(len(use), np.int64)
    field_counts[use == FARMLAND] = counts
    sides = blocks[:, 2:] - blocks[:, :2] - ROAD_WIDTH
    cells = np.maximum(np.round(sides / step[:, None]), np.sqrt(field_counts)[:, None] + 1).astype(np.int64)
    whole = np.column_stack([np.zeros_like(cells), cells])
    return Land(
        corner=corner,
        size=grid * BLOCK_CELL,
        bend=shapes.Bend(shapes.phases(random)),
        use=use,
        origin=corner + blocks[:, :2] + ROAD_WIDTH / 2,
        cell=sides / cells,
        cells=cells,
        field_counts=field_counts,
        field_block=runs(field_counts)[0],
        field_boxes=shapes.divide(whole[use == FARMLAND], counts, areas),
    )


def _uses(world: "World", random: np.random.Generator, farmland: int) -> Array:
    """Return the use of each block. The blocks of a town are consecutive, and so lie together."""
    woods = max(2, farmland * 2 // 5)
    town_blocks = world.scaled(1_720_000 // PLOTS_PER_TOWN_BLOCK)
    towns = apportion(town_blocks, random.lognormal(0, 1, max(1, town_blocks // 25)))
    use = np.repeat([FARMLAND, WOOD, TOWN], [farmland, woods, len(towns)])
    order = random.permutation(len(use))
    return np.repeat(use[order], np.r_[np.ones(farmland + woods, np.int64), towns][order])
