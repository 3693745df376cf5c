"""Municipalities, regions, provinces and postcodes, through Datafordeler."""

from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from landbruget.demo import shapes
from landbruget.demo.land import land
from landbruget.demo.service import Layer, wire
from landbruget.demo.values import Array, apportion, padded, runs, text
from landbruget.demo.wfs import Datafordeler
from landbruget.demo.world import World

PROVINCES_PER_REGION = np.array([1, 2, 2, 4, 2])
BORDER_STEP = 25
POSTCODE_STEP = 60
OPEN_SEA = 380_000
"""The easting that the western postcodes reach, far outside the land."""


def build(world: World) -> pa.Table:
    """Return all four kinds of area in one table. Municipalities make up provinces, and provinces regions."""
    random, ground = world.random("dagi"), world.once(land)
    bend = shapes.Bend(shapes.phases(random))
    origin, country = ground.cover(BORDER_STEP)

    def cut(boxes: Array, counts: Any) -> Array:
        return shapes.divide(boxes, np.array(counts), random.lognormal(0, 0.4, np.sum(counts)))

    def outlines(boxes: Array, step: int = BORDER_STEP) -> Array:
        return shapely.polygons(shapes.box_rings(boxes, origin, step, bend))

    regions = cut(country, [len(PROVINCES_PER_REGION)])
    provinces = cut(regions, PROVINCES_PER_REGION)
    per_province = apportion(world.scaled(98, floor=14), random.uniform(1, 2, len(provinces)))
    # The last is an islet that belongs to no municipality, as Christiansø does.
    islet = country[:, [2, 3, 2, 3]] + [20, 20, 30, 30]
    municipalities = np.vstack([cut(provinces, per_province), islet])
    region_of = runs(PROVINCES_PER_REGION)[0][np.r_[runs(per_province)[0], -1]]
    postcodes = cut(ground.cover(POSTCODE_STEP)[1], [world.scaled(1_089, floor=12)])
    postcodes[postcodes[:, 0] == 0, 0] = (OPEN_SEA - origin[0]) // POSTCODE_STEP

    def kind(name: str, label: str, first_code: int, shape: Array, prefix: str = "", **more: Any) -> pa.Table:
        number = np.arange(len(shape))
        code = text(prefix, padded(first_code + number, 3 if prefix else 4))
        columns = {"kind": [name] * len(shape), "code": code, "name": text(f"Demo {label} ", number + 1)}
        return pa.table({**columns, **more, "geometry": shapes.wkb(shape)})

    table = pa.concat_tables(
        [
            kind(
                "municipality",
                "Kommune",
                901,
                outlines(municipalities),
                region_code=text(9081 + region_of),
                outside_municipalities=np.arange(len(municipalities)) == len(municipalities) - 1,
            ),
            kind("region", "Region", 9081, outlines(regions)),
            kind("province", "Landsdel", 901, outlines(provinces), "DK"),
            kind(
                "postcode",
                "By",
                1000,
                outlines(postcodes, POSTCODE_STEP),
                street_level=np.arange(len(postcodes)) % 7 == 6,
            ),
        ],
        promote_options="default",
    )
    return table.append_column("dagi_id", text(900_000 + np.arange(len(table))))


def _rows(kind: str, attributes: dict[str, str], world: World) -> pa.Table:
    everything = world.layer("dagi")
    truth = everything.filter(pc.equal(everything["kind"], kind))
    return wire(truth, {"id.lokalId": "dagi_id", "navn": "name", **attributes})


def _layer(name: str, kind: str, **attributes: str) -> Layer:
    return Layer(
        Datafordeler("wfs.datafordeler.dk/DAGIM/DAGI_10MULTIGEOM_GMLSFP/1.0.0/WFS"),
        f"dagi10:{name}",
        partial(_rows, kind, attributes),
        geometry_name="geometri",
        namespace="http://data.gov.dk/schemas/dagi/2/gml3sfp/dagi10",
    )


LAYERS = [
    _layer(
        "Kommuneinddeling",
        "municipality",
        kommunekode="code",
        regionskode="region_code",
        udenforKommuneinddeling="outside_municipalities",
    ),
    _layer("Regionsinddeling", "region", regionskode="code"),
    _layer("Landsdel", "province", NUTS3vaerdi="code"),
    _layer("Postnummerinddeling", "postcode", postnummer="code", erGadepostnummer="street_level"),
]
