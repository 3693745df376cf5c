"""Where municipal plans want forest or do not, from Plandata. No real value has been seen."""

import pyarrow as pa
import pyarrow.compute as pc

from landbruget.demo import shapes
from landbruget.demo.service import Layer, wire
from landbruget.demo.values import constant, draw, moments, text, uuids
from landbruget.demo.wfs import GeoServer
from landbruget.demo.world import World
from landbruget.demo.zones import zones

DESIGNATIONS = (("Ønsket", "wanted", 12), ("Uønsket", "unwanted", 12), ("Neutralt", None, 1))


def build(world: World) -> pa.Table:
    random = world.random("afforestation")
    count = world.scaled(10_000, floor=8)
    texts, meanings, weights = zip(*DESIGNATIONS, strict=True)
    kind = draw(random, weights, count)
    return pa.table(
        {
            "uuid": uuids(random, count),
            "object_id": text(random.permutation(count) + 9_000_000),
            "designation_text": pa.array(texts).take(kind),
            "designation": pa.array(meanings).take(kind),
            "municipality_name": text("Demo Kommune ", random.integers(1, 15, count)),
            "plan_number": text("Demo ", random.integers(1, 99, count)),
            "adopted_on": moments(random, "2013-01-01", "2026-01-01", count).cast(pa.date32()),
            "geometry": shapes.wkb(zones(world, random, count, 450)),
        }
    )


def skovrejsning(world: World) -> pa.Table:
    """Return the served layer. Its date is an integer, as in the register's other layers."""
    truth = world.layer("afforestation")
    return wire(
        truth,
        {
            "uuid": "uuid",
            "objekt_id": truth["object_id"].cast(pa.int64()),
            "omraadenavn": "designation_text",
            "komnavn": "municipality_name",
            "plangrund": constant("Demo kommuneplan", len(truth)),
            "plannr": "plan_number",
            "temanavn": constant("Demo skovrejsning", len(truth)),
            "datovedt": pc.strftime(truth["adopted_on"], "%Y%m%d").cast(pa.int32()),
        },
    )


LAYERS = [
    # Plandata's other layers end in `_v`, so this one may.
    Layer(
        GeoServer("geoserver.plandata.dk/geoserver/wfs"), "pdk:theme_pdk_skovrejsningsomraade_vedtaget_v", skovrejsning
    )
]
