"""Fields under organic, grassland and other commitments: three layers a year."""

import re
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.demo.service import Layer, wire
from landbruget.demo.sources.fields import FVM
from landbruget.demo.sources.organic_areas import organic_farms
from landbruget.demo.values import draw, pick, some, text, with_gaps
from landbruget.demo.world import World

YEARS = range(2019, 2025)
SCHEMES = {
    "organic": ("Tilsagn_til_oekologiske_arealtilskud_2015-2020", YEARS, 0.065),
    "grassland": ("Tilsagn_til_pleje_af_graes_2015-2020", YEARS, 0.049),
    "environmental": ("Miljoetilsagn_oevrige_typer", range(2019, 2024), 0.002),
}
"""Each scheme's layer, its years, and its share of all fields."""
ORGANIC, GRASS = "Økologisk arealtilskud", "Pleje af græs- og naturarealer"
MEASURES: dict[str, tuple[tuple[Any, ...], ...]] = {
    "organic": (
        (36, "36 Basistilskud", f"{ORGANIC} (2014-)"),
        (37, "37 Basis med omlægning", f"{ORGANIC} med nedsat N (2014-)"),
    ),
    "grassland": (
        (66, "66 Afgræsning uden grundbetaling", f"{GRASS}  uden grundbetaling, 5 år (2014-)"),
        (67, "67 Slæt med grundbetaling", f"{GRASS} med grundbetaling, 5 år (2014-)"),
    ),
    "environmental": ((None, "Miljøvenlig drift af", "4"), (None, "Miljøvenlig drift af", "7")),
}
LETTERS_LOST = {("grassland", 2022), ("environmental", 2020), ("environmental", 2021)}
PERMANENT_GRASS = (252, 276)


def build(world: World, year: int) -> pa.Table:
    schemes = [commitments(world, scheme, year) for scheme, (_, years, _) in SCHEMES.items() if year in years]
    return pa.concat_tables(schemes, promote_options="default")


def commitments(world: World, scheme: str, year: int) -> pa.Table:
    """Return a scheme's commitments. Each has a field's outline, but a fifth have an outdated field number."""
    random, fields = world.random(f"{scheme} commitments {year}"), world.layer("fields", year)
    eligible = {
        "organic": world.once(organic_farms)[fields["farm"].to_numpy()],
        "grassland": np.isin(fields["crop_code"], PERMANENT_GRASS),
        "environmental": np.ones(len(fields), bool),
    }
    held = fields.filter(some(random, eligible[scheme], SCHEMES[scheme][2], floor=4))
    count, area = len(held), held["declared_area_ha"].to_numpy()
    codes, measures, kinds = zip(*MEASURES[scheme], strict=True)
    if (scheme, year) in LETTERS_LOST:
        measures = tuple(re.sub("[æøå]", "?", measure) for measure in measures)
    measure, first_year = draw(random, [1, 1], count), year - random.integers(1, 5, count)
    renumbered = some(random, np.ones(count, bool), 0.2)
    own = {
        "grassland": {"grazing_pressure": pick(random, {0.0: 1, 0.3: 1, 1.2: 3}, count)},
        "environmental": {"journal_number": text("DEMO-", held["farm"])} if year == 2021 else {},
    }
    return pa.table(
        {
            "scheme": [scheme] * count,
            **{name: held[name] for name in ("stated_cvr", "cvr", "cvr_valid", "declared_area_ha")},
            "field_number": pc.if_else(renumbered, text(held["field_number"], "a"), held["field_number"]),
            "measure_code": pa.array(codes, pa.int64()).take(measure),
            "measure": pa.array(measures).take(measure),
            "commitment_type": pa.array(kinds).take(measure),
            "starts_on": text(first_year, "-09-01").cast(pa.date32()),
            "ends_on": with_gaps(random, text(first_year + 5, "-08-31"), 0.02).cast(pa.date32()),
            "committed_area_ha": (area * random.choice([1, 1, 0.9], count)).round(2),
            **own.get(scheme, {}),
            "geometry": held["geometry"],
        }
    )


def tilsagn(scheme: str, year: int, world: World) -> pa.Table:
    truth = commitments(world, scheme, year)
    form = "%d-%m-%Y" if year >= 2022 else "%Y-%m-%dT00:00:00Z"
    own = {"Graesnings": "grazing_pressure", "Journalnr": "journal_number"}
    return wire(
        truth,
        {
            "CVR": truth["stated_cvr"].fill_null("0" if scheme == "grassland" else ""),
            "Marknr": "field_number",
            "Foranstalt": "measure",
            "Tilsagnsty": "commitment_type",
            "Startdato": pc.strftime(truth["starts_on"], form),
            "Slutdato": pc.strftime(truth["ends_on"], form).fill_null(""),
            "Tilsagnsar": "committed_area_ha",
            "AREAL_HA" if scheme == "environmental" else "Geometrisk": "declared_area_ha",
            **{name: column for name, column in own.items() if column in truth.column_names},
        },
    )


LAYERS = [
    Layer(FVM, f"Miljoe_og_oekologitilsagn:{name}_{year}", partial(tilsagn, scheme, year), latin1=("json",))
    for scheme, (name, years, _) in SCHEMES.items()
    for year in years
]
