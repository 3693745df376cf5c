"""The fields of the organic farms, a layer a year."""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.demo.service import Layer, wire
from landbruget.demo.sources.fields import FVM
from landbruget.demo.values import Array, moments, some, text, with_gaps
from landbruget.demo.world import World

YEARS = range(2012, 2025)


def organic_farms(world: World) -> Array:
    """Return a mask of the organic farms in `world.farms`, the same in every year."""
    return some(world.random("organic farms"), world.farms["fields"].to_numpy() > 1, 0.12, floor=2)


def build(world: World, year: int) -> pa.Table:
    random, fields = world.random(f"organic_areas {year}"), world.layer("fields", year)
    organic = fields.filter(world.once(organic_farms)[fields["farm"].to_numpy()])
    count, farm = len(organic), organic["farm"].to_numpy()
    conversions = moments(world.random("conversions"), "1995-01-01", "2016-01-01", len(world.farms))
    converted = conversions.take(farm).cast(pa.date32())
    leaving = some(random, np.ones(count, bool), 0.01)
    return pa.table(
        {
            "farm": farm,
            "authorisation_number": text(farm + 900_000),
            "journal_number": pc.if_else(year >= 2019, organic["journal_number"], None),
            "field_number": with_gaps(random, organic["field_number"], 0.01),
            "conversion_on": converted,
            "deregistered_on": pc.if_else(leaving, pa.scalar(f"{year}-12-31").cast(pa.date32()), None),
            "conversion_code": 1 + (farm % 5 == 0),
            "geometry": organic["geometry"],
        }
    )


def oekologiske_arealer(year: int, world: World) -> pa.Table:
    truth = world.layer("organic_areas", year)
    journal = {"Journalnr" if year == 2019 else "FSjournal": "journal_number"} if year >= 2019 else {}
    return wire(
        truth,
        {
            "Marknr": truth["field_number"].fill_null(""),
            "AutNR_Iden": "authorisation_number",
            "Omlaegning": truth["conversion_on"].cast(pa.timestamp("ms", "UTC")),
            "Afmeldings": truth["deregistered_on"].cast(pa.timestamp("ms", "UTC")),
            "OML": text(truth["conversion_code"]),
            **journal,
        },
    )


LAYERS = [
    Layer(
        FVM,
        f"Miljoe_og_oekologitilsagn:Oekologiske_arealer_{year}",
        partial(oekologiske_arealer, year),
        latin1=("json",),
    )
    for year in YEARS
]
