"""Properties from Matriklen, through Datafordeler."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from landbruget.demo import shapes
from landbruget.demo.land import FARMLAND, TOWN, Land, land
from landbruget.demo.service import Layer, wire
from landbruget.demo.values import Array, constant, moments, pick, runs, some, text
from landbruget.demo.wfs import Datafordeler
from landbruget.demo.world import World

YEAR_ONE = pa.scalar(-62_135_596_800_000, pa.timestamp("ms", "UTC"))
PROCESSES = {
    "Matrikulær sag": 80,
    "Landbrug": 8,
    "Anden sagskategori": 6,
    "Jordfordeling": 3,
    "Ekspropriation": 3,
}


def build(world: World) -> pa.Table:
    random, ground = world.random("cadastre"), world.once(land)
    rural, urban = _rural(random, ground), _urban(ground)
    count = len(rural) + len(urban)
    noted = np.r_[random.random(len(rural)) < 0.35, np.zeros(len(urban), bool)]
    since = moments(random, "1970-01-01", "2026-01-01", count)
    return pa.table(
        {
            # Only roughly in order, so that sorting on it matters and is still cheap to serve.
            "bfe": 1_000_000 + 3 * np.argsort(np.arange(count) + random.normal(0, 2000, count)),
            "business_process": pick(random, PROCESSES, count),
            "registered_at": moments(random, "2018-06-02", "2026-01-01", count),
            "effective_at": pc.if_else(random.random(count) < 0.2, YEAR_ONE, since),
            "workers_dwelling": random.random(count) < 0.002,
            "common_lot": random.random(count) < 0.004,
            "divided_into_flats": random.random(count) < 0.015,
            "separate_road": random.random(count) < 0.01,
            "agricultural_notation": pc.if_else(
                noted, pick(random, {"Landbrug": 4, "Landbrug uden bygning": 1}, count), None
            ),
            "geometry": pa.concat_tables([rural, urban])["geometry"],
        }
    )


def _rural(random: np.random.Generator, ground: Land) -> pa.Table:
    """Return the rural properties. In some blocks each field is one; the others are divided across their fields."""
    follows = (ground.use == FARMLAND) & (random.random(len(ground.use)) < 0.2)
    own = np.flatnonzero((ground.use != TOWN) & ~follows)
    counts = np.minimum(1 + random.poisson(0.4 * ground.field_counts[own]), ground.cells[own].prod(1))
    across = shapes.divide(ground.whole(own), counts, random.lognormal(0, 0.6, counts.sum()))
    same = follows[ground.field_block]
    boxes, blocks = (
        np.vstack([ground.field_boxes[same], across]),
        np.r_[ground.field_block[same], own.repeat(counts)],
    )

    def outlines(batch: Array) -> pa.Table:
        box, block = boxes[batch], blocks[batch]
        holed = some(random, (box[:, 2:] - box[:, :2]).min(1) >= 3, 0.02)
        holes = ground.holes(random, box[holed], block[holed])
        parcels = shapes.polygons(ground.rings(box, block), holes, np.flatnonzero(holed))
        # Some properties have a second parcel across the road.
        first = np.flatnonzero((np.diff(block) != 0) & (np.arange(len(batch) - 1) % 12 == 0))
        return pa.table(
            {"geometry": shapes.wkb(np.delete(shapes.with_parts(parcels, parcels[first + 1], first), first + 1))}
        )

    return shapes.in_batches(np.argsort(blocks, kind="stable"), outlines)


def _urban(ground: Land) -> pa.Table:
    """Return a house plot for each cell of a town."""
    towns = np.flatnonzero(ground.use == TOWN)
    town, place = runs(ground.cells[towns].prod(1))

    def plots(batch: Array) -> pa.Table:
        block = towns[town[batch]]
        corner = np.column_stack(np.divmod(place[batch], ground.cells[block, 1]))
        return pa.table(
            {"geometry": shapes.wkb(shapely.polygons(ground.rings(np.hstack([corner, corner + 1]), block)))}
        )

    return shapes.in_batches(np.arange(len(town)), plots)


def properties(world: World) -> pa.Table:
    truth = world.layer("cadastre")
    count = len(truth)
    return wire(
        truth,
        {
            # These two names are unconfirmed, and follow DAGI's.
            "id.namespace": constant("http://data.gov.dk/Matriklen", count),
            "id.lokalId": text(truth["bfe"]),
            "BFEnummer": "bfe",
            "forretningshaendelse": constant("Afledt ændring", count),
            "forretningsproces": "business_process",
            "senesteSagLokalId": text(pc.add(truth["bfe"], 100_000_000)),
            "registreringFra": "registered_at",
            "virkningFra": "effective_at",
            "virkningsaktoer": constant("Geodatastyrelsen", count),
            "arbejderbolig": "workers_dwelling",
            "erFaelleslod": "common_lot",
            "hovedejendomOpdeltIEjerlejligheder": "divided_into_flats",
            "udskiltVej": "separate_road",
            "landbrugsnotering": "agricultural_notation",
        },
    )


LAYERS = [
    Layer(
        Datafordeler("wfs.datafordeler.dk/MATRIKLEN2/MatGaeldendeOgForeloebigWFS/1.0.0/WFS"),
        "mat:SamletFastEjendom_Gaeldende",
        properties,
        geometry_name="geometri",
        dimensions=3,
        namespace="http://data.gov.dk/schemas/matrikel/1",
    )
]
