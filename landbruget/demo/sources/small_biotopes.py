"""Small uncropped patches inside fields, a layer a year."""

from functools import partial

import numpy as np
import pyarrow as pa
import shapely

from landbruget.demo import shapes
from landbruget.demo.service import Layer, wire
from landbruget.demo.sources.fields import FVM
from landbruget.demo.values import pick, some
from landbruget.demo.world import World

YEARS = range(2023, 2026)
SCHEMES = {"Grundbetaling": 5, "Biodiversitet og bæredygtighed": 3, "4 % ikke-produktive arealer (GLM8)": 2}


def build(world: World, year: int) -> pa.Table:
    random, fields = world.random(f"small_biotopes {year}"), world.layer("fields", year)
    hosts = fields.filter(some(random, fields["area_ha"].to_numpy() > 1, 0.028, floor=3))
    count = len(hosts)
    inner = shapely.point_on_surface(shapely.from_wkb(hosts["geometry"].to_numpy()))
    rings = shapes.blob_rings(random, shapely.get_coordinates(inner), random.uniform(10, 25, count), np.full(count, 16))
    patches = shapely.polygons(rings)
    named = {"stated_cvr": hosts["stated_cvr"], "cvr": hosts["cvr"], "scheme": pick(random, SCHEMES, count)}
    measured = {"declared_area_ha": (shapely.area(patches) / 10_000).round(2), "geometry": shapes.wkb(patches)}
    return pa.table({**(named if year >= 2025 else {}), **measured})


def smaabiotoper(year: int, world: World) -> pa.Table:
    truth = world.layer("small_biotopes", year)
    named = {"CVR": truth["stated_cvr"].fill_null(""), "Kategori": "scheme"} if year >= 2025 else {}
    return wire(truth, {"IMK_areal": "declared_area_ha", **named})


LAYERS = [Layer(FVM, f"Marker:Smaabiotoper_{year}", partial(smaabiotoper, year), latin1=("json",)) for year in YEARS]
