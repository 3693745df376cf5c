"""Field blocks from the agricultural agency, and the Road Directorate's ArcGIS copy of blocks and fields."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from landbruget.demo import shapes
from landbruget.demo.arcgis import ArcGis
from landbruget.demo.land import TOWN, WOOD, land
from landbruget.demo.service import Layer, wire
from landbruget.demo.sources.fields import FVM, block_ids, marker
from landbruget.demo.values import Array, constant, pick, with_gaps
from landbruget.demo.world import World

YEARS = range(2005, World.years[-1] + 1)
ATTRIBUTES = {
    "MARKBLOKNR": ("block_id", YEARS),
    "GEOMETRISK": ("gross_area_ha", YEARS),
    "TARAAREAL": ("tare_area_ha", range(2016, 2025)),
    "STOETPROC": ("support_pct", range(2016, 2025)),
    "GB_FRADRAG": ("deducted_area_ha", range(2016, YEARS.stop)),
    "GB_AREAL": ("eligible_area_ha", range(2016, YEARS.stop)),
    "MB_TYPE": ("block_type", range(2016, YEARS.stop)),
}
FIELD_COPIES = {2025: 13, 2024: 21, 2023: 20, 2022: 14, 2021: 15, 2020: 16}
BLOCK_COPIES = {2024: 6, 2023: 7, 2022: 8, 2021: 9, 2020: 10}
# The ids have been seen, but not the names.
ROAD_DIRECTORATE = ArcGis(
    "kort.vd.dk/server/rest/services/Grunddata/Marker_og_Markblokke/MapServer",
    (
        *((number, f"Marker {year}") for year, number in FIELD_COPIES.items()),
        *((number, f"Markblokke {year}") for year, number in BLOCK_COPIES.items()),
    ),
    large=True,
)


def build(world: World, year: int) -> pa.Table:
    """Return a year's field blocks. A wood is a block without fields, and none of it is eligible."""
    random, blocks = world.random(f"field_blocks {year}"), world.once(_outlines)
    count, gross, wood = len(blocks), blocks["area_ha"].to_numpy().round(2), blocks["wood"].to_numpy()
    deducted = np.where(wood, gross, (gross * random.choice([0, 0, 0.03], count)).round(2))
    kinds = {"BAS" if year < 2018 else "OMD": 7, "PGR": 2, "LDP": 1}
    columns = {
        "block_id": blocks["block_id"],
        "gross_area_ha": gross,
        "tare_area_ha": deducted,
        "support_pct": with_gaps(random, np.where(wood, 0, 100), 0.71 if year == 2021 else 0),
        "deducted_area_ha": deducted,
        "eligible_area_ha": with_gaps(random, (gross - deducted).round(2), 0.001),
        "block_type": pc.if_else(wood, "ING", pick(random, kinds, count)),
    }
    present = {column: columns[column] for column, years in ATTRIBUTES.values() if year in years}
    return pa.table({**present, "geometry": blocks["geometry"]})


def _outlines(world: World) -> pa.Table:
    ground = world.once(land)

    def some_blocks(blocks: Array) -> pa.Table:
        outlines = shapely.polygons(ground.rings(ground.whole(blocks), blocks))
        facts = {"block_id": block_ids(blocks), "wood": ground.use[blocks] == WOOD}
        return pa.table({**facts, "area_ha": shapely.area(outlines) / 10_000, "geometry": shapes.wkb(outlines)})

    return shapes.in_batches(np.flatnonzero(ground.use != TOWN), some_blocks)


def markblokke(year: int, world: World) -> pa.Table:
    names = {name: column for name, (column, years) in ATTRIBUTES.items() if year in years}
    return wire(world.layer("field_blocks", year), names)


def _copy(original: Callable[[int, World], pa.Table], year: int, world: World) -> pa.Table:
    """Return the Road Directorate's copy of a layer, with null for missing text and its own extra columns."""
    rows = original(year, world)
    for place, column in enumerate(rows.schema):
        if column.type == pa.string():
            rows = rows.set_column(place, column, pc.if_else(pc.equal(rows[place], ""), None, rows[place]))
    closed = {
        **dict.fromkeys(("dato_oprettet", "dato_ophav"), "20240621"),
        "dato_redigeret": "20250206114621.3925086",
        **dict.fromkeys(("initialer_oprettet", "initialer_redigeret"), "DEMO"),
        "slet": "",
        "opdateringsfrekvens": "Statisk",
    }
    current = {"DatoForHentning": pa.scalar(datetime(2026, 1, 3, tzinfo=UTC), pa.timestamp("ms", "UTC"))}
    for name, value in (current if year == max(FIELD_COPIES) else closed).items():
        rows = rows.append_column(name, constant(value, len(rows)))
    return rows.add_column(0, "OBJECTID", pa.array(np.arange(len(rows)) + 1))


LAYERS = [
    *(Layer(FVM, f"Markblokke:Markblokke_{year}", partial(markblokke, year)) for year in YEARS),
    *(Layer(ROAD_DIRECTORATE, f"Marker {year}", partial(_copy, marker, year)) for year in FIELD_COPIES),
    *(Layer(ROAD_DIRECTORATE, f"Markblokke {year}", partial(_copy, markblokke, year)) for year in BLOCK_COPIES),
]
