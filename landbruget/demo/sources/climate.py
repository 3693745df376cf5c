"""Daily weather on the 10 km grid, from DMI: two winters, or one in a small world."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from itertools import product
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyproj import Transformer

from landbruget.demo.land import land
from landbruget.demo.service import BadRequestError, Layer, Request, Response, Service
from landbruget.demo.store import View
from landbruget.demo.values import with_gaps
from landbruget.demo.world import World

LAYER = "10kmGridValue"
FIRST_DAY, LAST_DAY = date(2025, 12, 1), date(2026, 3, 30)
LEACHING_DAYS = date(2024, 9, 1), date(2026, 3, 31)
"""Leaching in 2025 needs the weather of all these days. A small world does without, to save requests."""
MEANS = {"acc_precip": 2.2, "pot_evaporation_makkink": 0.6, "mean_temp": 4.5, "mean_radiation": 3.5}
NO_RADIATION = date(2026, 2, 1), date(2026, 3, 10)
"""Stands in for 2012 and 2013."""
CELL = 10_000
DANISH = ZoneInfo("Europe/Copenhagen")


def build(world: World) -> pa.Table:
    """Return daily values for the cells that cover the land."""
    random, ground = world.random("climate"), world.once(land)
    (west, south), (east, north) = ground.corner // CELL, (ground.corner + ground.size) // CELL
    cells = [f"10km_{y}_{x}" for y, x in product(range(int(south), int(north) + 1), range(int(west), int(east) + 1))]
    first, last = LEACHING_DAYS if world.fields >= 1000 else (FIRST_DAY, LAST_DAY)
    days = np.arange(np.datetime64(first), np.datetime64(last) + 1)
    day, parameter, cell = np.indices((len(days), len(MEANS), len(cells))).reshape(3, -1)
    weather = random.exponential(list(MEANS.values()), (len(days), len(MEANS)))
    weather[np.isin(days.astype("datetime64[M]").astype(int) % 12 + 1, range(4, 9)), 1:] *= 4
    values = (weather[day, parameter] * random.uniform(0.8, 1.2, len(day))).round(1)
    truth = pa.table(
        {
            "cell_id": pa.array(cells).take(cell),
            "day": days[day],
            "parameter": pa.array(list(MEANS)).take(parameter),
            "value": pc.if_else(parameter < 2, values, with_gaps(random, values, 0.004)),
        }
    )
    unmeasured = (pc.field("day") >= NO_RADIATION[0]) & (pc.field("day") <= NO_RADIATION[1])
    return truth.filter(~(unmeasured & (pc.field("parameter") == "mean_radiation")))


def values(world: World) -> pa.Table:
    return world.layer("climate").rename_columns(["cellId", "from", "parameterId", "value"])


@cache
def _outline(cell: str) -> dict[str, Any]:
    y, x = (int(part) * CELL for part in cell.split("_")[1:])
    corners = [(x, y), (x, y + CELL), (x + CELL, y + CELL), (x + CELL, y), (x, y)]
    return {"type": "Polygon", "coordinates": [np.round(list(_to_degrees().itransform(corners)), 4).tolist()]}


@cache
def _to_degrees() -> Transformer:
    return Transformer.from_crs(25832, 4326, always_xy=True)


@cache
def _period(day: date) -> tuple[str, dict[str, str]]:
    """Return a day's start, a millisecond after midnight, and its other time attributes."""
    start, end = (
        datetime.combine(day, time(0, 0, 0, 1000), DANISH),
        datetime.combine(day + timedelta(1), time(), DANISH),
    )
    made = (end.astimezone(UTC) + timedelta(hours=5)).isoformat()
    others = {"to": end.isoformat(), "timeResolution": "day", "qcStatus": "none", "calculatedAt": made, "created": made}
    return start.isoformat(), others


@dataclass(frozen=True)
class ClimateData(Service):
    def subject(self, request: Request) -> tuple[str, str | None]:
        return "index" if request.query.get("limit") == "1" else "page", LAYER

    def answer(self, request: Request, view: View) -> Response:
        if LAYER not in view.layers or request.query.get("timeresolution") != "day":
            raise BadRequestError("Only daily values of the 10 km grid are replicated.")
        # Only days that the interval encloses are sent.
        start, end = (datetime.fromisoformat(each).astimezone(DANISH) for each in request.query["datetime"].split("/"))
        first = (start - timedelta(microseconds=1)).date() + timedelta(1)
        rows = view.store.rows(LAYER).table
        low, high = np.searchsorted(rows["from"].to_numpy(), np.array([first, end.date()], "datetime64[D]"))
        rows = rows[low:high].filter(pc.field("parameterId") == request.query["parameterid"])
        offset = request.number("offset", 0)
        if 0 < offset < len(rows) and any(fault.kind == "shift" for fault in view.faults):
            offset -= 1
        page = rows.slice(offset, min(request.number("limit", 1000), view.store.cap)).to_pylist()
        names = list(view.attributes(view.layers[LAYER]))
        features = [_feature(names, *row.values()) for row in page]
        return Response.json({"type": "FeatureCollection", "features": features, "numberReturned": len(features)})


def _feature(names: list[str], cell: str, day: date, parameter: str, value: float | None) -> dict[str, Any]:
    start, others = _period(day)
    properties = dict(zip(names, (cell, start, parameter, value), strict=True)) | others
    return {"type": "Feature", "geometry": _outline(cell), "properties": properties}


LAYERS = [Layer(ClimateData("opendataapi.dmi.dk/v2/climateData/collections/10kmGridValue/items"), LAYER, values)]
