"""Boreholes and their latest analyses, from the MapServer of the well database Jupiter."""

from collections.abc import Callable
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from landbruget.demo import shapes
from landbruget.demo.land import land
from landbruget.demo.service import Layer, wire
from landbruget.demo.values import Array, constant, draw, moments, padded, pick, some, text, with_gaps
from landbruget.demo.wfs import MapServer
from landbruget.demo.world import World

SUBSTANCES = (
    (438, "2,6-Dichlorbenzamid", "µg/l", True),
    (1448, "Desphenyl chloridazon", "µg/l", True),
    (846, "Atrazin", "µg/l", True),
    (846, "Atrazin", "mg/l", False),
    (215, "Benzen", "µg/l", False),
    (322, "Mangan", "mg/l", False),
)
"""Number, name, unit, and whether that makes a pesticide concentration."""
FINDINGS = {
    "Intet nu og intet tidligere": 20,
    "Tidligere fund": 3,
    "Aktuelt fund under kravværdi": 3,
    "Aktuelt over kravværdi": 3,
}
NORTH_SEA = (-45_855, 6_200_000)
PRIVATE_WORKS = "V02 - Private fælles vandforsyningsanlæg"


def build(world: World) -> pa.Table:
    """Return the boreholes. The first are the wells of the protection zones, and the last is far out at sea."""
    random, zones = world.random("boreholes"), world.layer("bnbo")
    count = world.scaled(442_984, floor=len(zones) + 20)
    zone_of = np.array([int(name.partition(".")[2]) for name in zones["well_number"].to_pylist()]).argsort()
    places = world.once(land).spots(random, count) + random.normal(0, 60, (count, 2))
    places[: len(zones)] = shapely.get_coordinates(shapely.centroid(shapely.from_wkb(zones["geometry"])))[zone_of]
    places[-1] = NORTH_SEA
    number = np.arange(count)
    works = zones["waterworks_id"].cast(pa.int64()).take(pa.array(np.resize(zone_of, count), mask=number >= len(zones)))
    municipality = with_gaps(random, random.integers(901, 915, count), 0.03)
    return pa.table(
        {
            "well_number": text("999.", number + 1, np.where((number % 17 == 0) & (number >= len(zones)), "A", "")),
            "waterworks_id": works,
            "municipality_code": padded(municipality, 4),
            "municipality_name": text("Demo Kommune ", pc.subtract(municipality, 900)),
            "depth_m": with_gaps(random, random.lognormal(3, 0.8, count).round(1), 0.1),
            "purpose": pick(random, {"Vandforsyningsboring": 5, "Havevanding": 2, None: 1}, count),
            "borehole_class": pick(random, {"Vandboring": 4, "Miljøboring": 3, "Råstof": 1, "Ukendt": 1}, count),
            "main_type": pick(random, {None: 17, "VVE": 2, "MAR": 2}, count),
            "geometry": shapes.wkb(shapely.points(places.round())),
        }
    )


def well_analyses(world: World) -> pa.Table:
    random, wells = world.random("borehole analyses"), world.layer("boreholes")
    count = world.scaled(469_000, floor=30)
    sampled = wells.take(random.integers(len(wells) // 4, size=count))
    return _add_analyses(random, sampled.select(["well_number", "waterworks_id", "municipality_name", "geometry"]))


def waterworks_analyses(world: World) -> pa.Table:
    random, wells = world.random("waterworks analyses"), world.layer("boreholes")
    supplying = wells.filter(wells["waterworks_id"].is_valid())
    count = world.scaled(176_000, floor=30)
    sampled = supplying.take(random.integers(len(supplying), size=count))
    sampled = sampled.select(["waterworks_id", "municipality_code", "municipality_name", "geometry"])
    return _add_analyses(random, sampled.append_column("finding", pick(random, FINDINGS, count)))


def _add_analyses(random: np.random.Generator, sampled: pa.Table) -> pa.Table:
    count = len(sampled)
    anywhere = np.ones(count, bool)
    substance = draw(random, [3, 3, 3, 0.1, 3, 12], count)
    code, name, unit, pesticide = (pa.array(each).take(substance) for each in zip(*SUBSTANCES, strict=True))
    stated = with_gaps(random, random.lognormal(-3, 1.3, count).round(3), 0.09)
    day = moments(random, "1990-01-01", "2026-01-01", count).cast(pa.date32())
    lacking, impossible = some(random, anywhere, 0.01), some(random, anywhere, 0.001, floor=2)
    value = pc.if_else(lacking, None, stated)
    odd_day = pa.array([date(1, 1, 3), date(2205, 9, 19)]).take(np.cumsum(impossible) % 2)
    results = {
        "waterworks_name": text("Demo Vandværk ", pc.subtract(sampled["waterworks_id"], 899_999)),
        "substance_code": code,
        "substance_name": name,
        "unit": unit,
        "stated_value": pc.if_else(lacking, -9999.0, stated),
        "value": value,
        "pesticide_ug_l": pc.if_else(pesticide, value, None),
        "stated_date": pc.if_else(impossible, odd_day, day),
        "sampled_on": pc.if_else(impossible, None, day),
    }
    return pa.table({**{column: sampled[column] for column in sampled.column_names}, **results})


def _coordinates(truth: pa.Table) -> dict[str, Array]:
    easting, northing = shapely.get_coordinates(shapely.from_wkb(truth["geometry"])).astype(np.int64).T
    return {"xutm32euref89": easting, "yutm32euref89": northing}


def _prefix_number(number: Any, name: Any, width: int) -> pa.Array:
    return text(pc.utf8_lpad(text(number), width), " - ", name)


def boringer(world: World) -> pa.Table:
    truth = world.layer("boreholes")
    return wire(
        truth,
        {
            "dgunr": "well_number",
            "anlaegid": truth["waterworks_id"].fill_null(0),
            "komnr": truth["municipality_code"].cast(pa.int32()).fill_null(0),
            "kommunenavn": "municipality_name",
            "region_tekst": constant("Demo Region 1", len(truth)),
            "dybde": text(text(truth["depth_m"]).fill_null(""), " m."),
            "formaal_tekst": "purpose",
            "kode_tekst": "borehole_class",
            "hovedtype": "main_type",
        },
    )


def anlaegsanalyser(world: World) -> pa.Table:
    truth = waterworks_analyses(world)
    return wire(
        truth,
        {
            "anlaegid_num": "waterworks_id",
            "anlaeg": _prefix_number(truth["waterworks_id"], truth["waterworks_name"], 0),
            "stofnr_num": "substance_code",
            "stof": _prefix_number(truth["substance_code"], truth["substance_name"], 6),
            "maengde_num": "stated_value",
            "enhed": "unit",
            "proevedato": text(truth["stated_date"]),
            "stof_status": "finding",
            "kommune": _prefix_number(truth["municipality_code"].cast(pa.int32()), truth["municipality_name"], 5),
            "virksomhedstype": constant(PRIVATE_WORKS, len(truth)),
            **_coordinates(truth),
        },
    )


def mc_analyse(world: World) -> pa.Table:
    truth = well_analyses(world)
    return wire(
        truth,
        {
            "dgu_nr": text("999.", pc.utf8_lpad(pc.utf8_slice_codeunits(truth["well_number"], 4), 5)),
            "anlaeg_id": "waterworks_id",
            "anlaegs_navn": "waterworks_name",
            "stofnr": "substance_code",
            "stof_tekst": "substance_name",
            "seneste_analysevaerdi": "stated_value",
            "enhed": "unit",
            "dato_seneste_analyse": text(truth["stated_date"]),
            "kommune_navn": "municipality_name",
            "virksomhedstype_tekst": constant(PRIVATE_WORKS, len(truth)),
            **_coordinates(truth),
        },
    )


def _layer(name: str, rows: Callable[[World], pa.Table]) -> Layer:
    jupiter = MapServer("data.geus.dk/geusmap/ows/25832.jsp")
    return Layer(jupiter, f"ms:{name}", rows, "msGeometry", "Point", namespace="http://mapserver.gis.umn.edu/mapserver")


LAYERS = [
    _layer("jupiter_boringer_ws", boringer),
    _layer("jupiter_anlaegsanalyser", anlaegsanalyser),
    _layer("mc_analyse", mc_analyse),
]
