"""Rounded areas that lie among the fields."""

import numpy as np
import shapely

from landbruget.demo import shapes
from landbruget.demo.land import land
from landbruget.demo.values import Array
from landbruget.demo.world import World


def zones(world: World, random: np.random.Generator, count: int, radius: float) -> Array:
    """Return rounded polygons, each centred on a field and about `radius` metres in radius. Every fourth has a hole."""
    centres = world.once(land).spots(random, count)
    radii = random.lognormal(np.log(radius), 0.4, count)
    holed = np.arange(count)[::4]
    shells = shapes.blob_rings(random, centres, radii, random.integers(40, 300, count), 0.6)
    holes = shapes.blob_rings(random, centres[holed], radii[holed] * 0.2, np.full(len(holed), 12))
    return shapely.multipolygons(shapes.polygons(shells, holes, holed)[:, None])
