"""Carbon-rich lowland soil: a 10 m raster turned into polygons, from MiljøGIS."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from landbruget.demo import shapes
from landbruget.demo.land import land
from landbruget.demo.service import Layer, wire
from landbruget.demo.values import Array, runs
from landbruget.demo.wfs import GeoServer
from landbruget.demo.world import World

CELL = 10
BOG_CELLS = 64
BOG_SIDE = CELL * BOG_CELLS
PATTERNS = 16
POLYGONS_PER_BOG = 70
CORNER_TO_CORNER = shapely.Polygon([(0, 0), (1, 0), (1, 1), (2, 1), (2, 2), (1, 2), (1, 1), (0, 1)])
"""Two cells traced as one ring, which touches itself and so is invalid."""


def build(world: World) -> pa.Table:
    """Return the peat polygons. Tracing a raster is slow, so a few traced bogs are mirrored and repeated."""
    random, centres = world.random("wetlands"), world.once(bogs)
    # Enough of them that a large world's number of polygons depends little on the seed.
    patterns = min(max(PATTERNS, len(centres) // 100), len(centres))
    traced = [_trace(random, flawed=number % 8 == 0) for number in range(patterns)]
    outlines, core = (np.concatenate(each) for each in zip(*traced, strict=True))
    sizes = np.array([len(each) for each, _ in traced])
    pattern = np.arange(len(centres)) % len(traced)
    bog, place = runs(sizes[pattern])
    original = (np.cumsum(sizes) - sizes)[pattern][bog] + place
    mirror = random.choice([-CELL, CELL], (len(centres), 2))

    def placed(batch: Array) -> pa.Table:
        copies = outlines[original[batch]]
        owner = bog[batch].repeat(shapely.get_num_coordinates(copies))
        moved = shapely.transform(copies, lambda cells: (cells - BOG_CELLS // 2) * mirror[owner] + centres[owner])
        return pa.table({"peat_class": pc.if_else(core[original[batch]], ">12", "6-12"), "geometry": shapes.wkb(moved)})

    return shapes.in_batches(np.arange(len(bog)), placed)


def bogs(world: World) -> Array:
    """Return the centre of each bog. Each lies in its own square, so none overlap."""
    ground = world.once(land)
    across, up = np.maximum(ground.size // BOG_SIDE, 2)
    count = min(across * up, world.scaled(1_702_000 // POLYGONS_PER_BOG, floor=2))
    square = np.sort(world.random("bogs").choice(across * up, count, replace=False))
    return ground.corner // CELL * CELL + np.column_stack(np.divmod(square, up)) * BOG_SIDE + BOG_SIDE // 2


def _trace(random: np.random.Generator, *, flawed: bool) -> tuple[Array, Array]:
    """Return the polygons of one bog, in cells, and a mask of its carbon-rich cores."""
    y, x = np.mgrid[-1 : 1 : BOG_CELLS * 1j, -1 : 1 : BOG_CELLS * 1j]
    carbon = 1 - 1.5 * np.hypot(x, y) + random.normal(0, 0.095, x.shape)
    for a, b, phase in random.normal(0, 4, (5, 3)):
        carbon += 0.12 * np.sin(a * x + b * y + phase)
    carbon[np.hypot(x, y) > 0.97] = 0
    rim, cores = _polygons((carbon > 0.15) & (carbon <= 0.6)), _polygons(carbon > 0.6)
    outlines = np.r_[cores, rim, np.array([CORNER_TO_CORNER] * flawed, object)]
    return outlines, np.arange(len(outlines)) < len(cores)


def _polygons(cells: Array) -> Array:
    row, edge = np.nonzero(np.diff(cells, prepend=False, append=False))
    strips = shapely.box(edge[::2], row[::2], edge[1::2], row[::2] + 1)
    return shapely.simplify(shapely.get_parts(shapely.union_all(strips)), 0)


def kulstof(world: World) -> pa.Table:
    truth = world.layer("wetlands")
    gridcode = pc.if_else(pc.equal(truth["peat_class"], ">12"), 60, 12).cast(pa.int32())
    return wire(truth, {"gridcode": gridcode, "toerv_pct": "peat_class"})


LAYERS = [
    Layer(
        GeoServer("wfs2-miljoegis.mim.dk/natur/wfs"),
        "natur:kulstof2022",
        kulstof,
        geometry_name="wkb_geometry",
        namespace="http://wfs2-miljoegis.mim.dk/natur",
    )
]
