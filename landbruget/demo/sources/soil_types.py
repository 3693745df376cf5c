"""Topsoil classes, from Danmarks Miljøportal."""

import numpy as np
import pyarrow as pa
import shapely

from landbruget.demo import shapes
from landbruget.demo.land import land
from landbruget.demo.service import Layer, wire
from landbruget.demo.values import draw, runs
from landbruget.demo.wfs import GeoServer
from landbruget.demo.world import World

CLASSES = (
    (1, "Grovsandet jord", 24),
    (2, "Finsandet jord", 10),
    (3, "Lerblandet sandjord", 28),
    (4, "Sandblandet lerjord", 24),
    (5, "Lerjord", 6),
    (6, "Svær lerjord", 1),
    (7, "Humusjord", 6),
    # The real name of class 20 is not known. A reader must carry it through, whatever it is.
    (20, "Demo jordtype", 1),
)
SQUARE = 800
STEPS_PER_SQUARE = 20
WAVES = ((450, 25), (1700, 170), (4100, 350))


def build(world: World) -> pa.Table:
    """Return soil polygons that tile the land. A few are vast, and some have holes filled with another soil."""
    random = world.random("soil_types")
    bend = shapes.Bend(shapes.phases(random), WAVES)
    origin, everything = world.once(land).cover(SQUARE)
    count = min(world.scaled(13_500, floor=40), everything[0, 2:].prod())
    tracts = shapes.divide(everything, np.array([count // 3]), random.lognormal(0, 2, count // 3))

    sides = tracts[:, 2:] - tracts[:, :2]
    tract, place = runs(sides.prod(1))
    chosen = random.choice(len(tract), count - len(tracts), replace=False)
    host = tract[chosen]
    centres = origin + (tracts[host, :2] + np.column_stack(np.divmod(place[chosen], sides[host, 1])) + 0.5) * SQUARE
    radii = random.uniform(0.2, 0.46, len(host)) * SQUARE
    points, island = shapes.blob_points(random, centres, radii, random.integers(40, 90, len(host)))
    islands = shapely.linearrings(bend(points), indices=island)
    shells = shapes.box_rings(tracts * STEPS_PER_SQUARE, origin, SQUARE / STEPS_PER_SQUARE, bend)

    codes, names, weights = zip(*CLASSES, strict=True)
    soil = draw(random, weights, count)
    return pa.table(
        {
            "serial": np.arange(1, count + 1, dtype=np.int32),
            "soil_code": np.array(codes, np.int32)[soil],
            "soil_name": pa.array(names).take(soil),
            "geometry": shapes.wkb(np.r_[shapes.polygons(shells, islands, host), shapely.polygons(islands)]),
        }
    )


def djf_fgjor(world: World) -> pa.Table:
    truth = world.layer("soil_types")
    theme = pa.nulls(len(truth), pa.string())
    return wire(truth, {"KODE": "serial", "JORDHT": "soil_code", "JORD_TEKST": "soil_name", "TEMANAVN": theme})


LAYERS = [Layer(GeoServer("arld-extgeo.miljoeportal.dk/geoserver/wfs"), "landbrugsdrift:DJF_FGJOR", djf_fgjor)]
