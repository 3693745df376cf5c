"""Hourly air quality at North Macedonia's stations, through yesterday. The shape is constructed, not recorded."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.demo.service import BadRequestError, Layer, Request, Response, Service
from landbruget.demo.store import View
from landbruget.demo.world import World

LAYER = "measurements-filtered"
ZONE = "Europe/Skopje"
FIRST_MONTH = np.datetime64("2007-01")
FIELDS_A_MONTH = 75
"""The history grows with the world, and is whole from about 20,000 fields."""
LONGEST_SPAN = timedelta(30)
REGIONS = {
    "1": "1 ЦЕНТАР/CENTAR, 31 ГАЗИ БАБА/GAZI BABA, 32 ЛИСИЧЕ/LISICE, 44 РЕКТОРАТ/RECTORATE, "
    "46 МИЛАДИНОВЦИ/MILADINOVCI, 48 КАРПОШ/KARPOSH, 64 МОБИЛНА ЃП/MOBILE GP",
    "2": "36 КИЧЕВО/KICHEVO, 38 БИТОЛА 1/BITOLA 1, 39 БИТОЛА 2/BITOLA 2, 42 ТЕТОВО/TETOVO, "
    "43 ЛАЗАРОПОЛЕ/LAZAROPOLE, 50 ГОСТИВАР/GOSTIVAR, 52 ПРИЛЕП/PRILEP, 58 ОХРИД/OHRID",
    "3": "35 КОЧАНИ/KOCHANI, 37 КУМАНОВО/KUMANOVO, 41 ВЕЛЕС 2/VELES 2, 45 КАВАДАРЦИ/KAVADARCI, "
    "49 СТРУМИЦА/STRUMICA, 51 ГЕВГЕЛИЈА/GEVGELIJA, 53 БЕРОВО/BEROVO",
}
STATIONS = [
    (region, entry.partition(" ")[0], *entry.partition(" ")[2].split("/"))
    for region, entries in REGIONS.items()
    for entry in entries.split(", ")
]
KEYS = {
    "CO": "cO_Value",
    "NO2": "nO2_Value",
    "O3": "o3_Value",
    "PM25": "pM25_Value",
    "PM10": "pM10_Value",
    "SO2": "sO2_Value",
}
TYPICAL = np.array([0.6, 20, 38, 19, 31, 3])
IN_WINTER = np.array([0.7, 0.3, -0.6, 0.85, 0.7, 0.4])
"""How much winter and evenings raise each pollutant."""


def build(world: World) -> pa.Table:
    """Return the hourly values, oldest first. Each month has its own seed, so it is the same on any day."""
    today = np.datetime64(datetime.now(ZoneInfo(ZONE)).date())
    this = today.astype("datetime64[M]")
    months = np.arange(max(FIRST_MONTH, this - max(2, world.fields // FIELDS_A_MONTH)), this + 1)
    rows = pa.concat_tables(_month(world, month) for month in months).combine_chunks()
    return rows.slice(0, np.searchsorted(rows["date"].to_numpy(), today))


def _month(world: World, month: np.datetime64) -> pa.Table:
    """Return a month's values in local time, so that an hour is missing in spring and repeated in autumn."""
    network, random = world.random("moepp"), world.random(f"moepp {month}")
    level, measures = network.lognormal(0, 0.3, (len(STATIONS), 6)), network.random((len(STATIONS), 6)) > 0.12
    level[:, 3], measures[:, 4] = level[:, 4], True
    opened = FIRST_MONTH + (np.arange(len(STATIONS)) * 7 % len(STATIONS) - 7).clip(0) * 14
    around = np.arange(month.astype("datetime64[h]") - 3, (month + 1).astype("datetime64[h]")).astype("datetime64[s]")
    times = pc.local_timestamp(pa.array(around, pa.timestamp("s", ZONE))).to_numpy()
    times = times[times.astype("datetime64[M]") == month]
    day, hour = np.divmod((times - month).astype(int) // 3600, 24)
    winter = np.cos(2 * np.pi * (times.astype(int) / 86400 - 10) / 365.25) + 0.4 * np.cos(2 * np.pi * (hour - 22) / 24)
    weather = np.convolve(random.normal(0, 0.2, 33), np.ones(3), "valid")[:, None, None]
    days = np.exp(weather * np.sign(IN_WINTER) + random.normal(0, 0.1, (31, len(STATIONS), 6)))
    values = TYPICAL * level * days[day] * np.exp(winter[:, None, None] * IN_WINTER)
    values = (values * random.lognormal(0, 0.15, values.shape)).round(3)
    values[..., 3] = np.minimum(values[..., 3], values[..., 4])
    missing = ~measures | (random.random(values.shape) < 0.02)
    fails, lasts = random.integers(0, 200, len(STATIONS)), random.integers(1, 12, len(STATIONS))
    down = (day[:, None] >= fails) & (day[:, None] < fails + lasts)
    moment, station = np.nonzero((opened <= month) & ~down & (random.random(down.shape) > 0.03))
    columns = {
        key: pa.array(values[moment, station, n], mask=missing[moment, station, n])
        for n, key in enumerate(KEYS.values())
    }
    names = (pa.DictionaryArray.from_arrays(station.astype(np.int8), [each[n] for each in STATIONS]) for n in (2, 3))
    return pa.table({"date": times[moment], "stationName": next(names), "stationNameEN": next(names), **columns})


@dataclass(frozen=True)
class Portal(Service):
    def subject(self, request: Request) -> tuple[str, str | None]:
        return "page", LAYER

    def answer(self, request: Request, view: View) -> Response:
        try:
            asked = orjson.loads(request.body)
            first, last = (date.fromisoformat(asked[key]) for key in ("FromDate", "ToDate"))
            hours = {"1": 1, "8": 8, "24": 24}[asked["Aggregation"]]
            regions, ids, parameters = (_texts(asked[key]) for key in ("RegionIds", "StationIds", "Parameters"))
            keys = [KEYS[name] for name in parameters or KEYS]
        except (ValueError, KeyError, TypeError) as error:
            raise BadRequestError(f"The request is invalid: {error}") from None
        if not timedelta(0) <= last - first <= LONGEST_SPAN:
            raise BadRequestError("A request may span one month.")
        names = [en for region, id, _, en in STATIONS if region in (regions or REGIONS) and id in (ids or [id])]
        rows, served = view.store.rows(LAYER), tuple(view.attributes(view.layers[LAYER]))

        def render() -> list[bytes]:
            low, high = np.searchsorted(rows.table["date"].to_numpy(), np.array([first, last + timedelta(1)], "M8[s]"))
            chosen = rows.table[low:high].filter(pc.field("stationNameEN").isin(pa.array(names, pa.string())))
            return [orjson.dumps(_aggregate(chosen, hours, keys).rename_columns(served).to_pylist())]

        return Response(view.store.block((rows, first, last, hours, tuple(names), frozenset(keys), served), render)[0])


def _texts(values: Any) -> list[str]:
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        raise TypeError("expected an array of strings")
    return values


def _aggregate(rows: pa.Table, hours: int, keys: list[str]) -> pa.Table:
    """Return rows as the service sends them: means over `hours`, and a date without a time for daily values."""
    order, station = rows.column_names, ["stationName", "stationNameEN"]
    columns = {name: rows[name].cast(pa.string()) for name in station} | {key: rows[key] for key in keys}
    rows = pa.table({"date": pc.floor_temporal(rows["date"], hours, "hour"), **columns})
    if hours > 1:
        means = rows.group_by(["date", *station], use_threads=False).aggregate([(key, "mean") for key in keys])
        rows = means.rename_columns({f"{key}_mean": key for key in keys})
    stamps = pc.utf8_slice_codeunits(rows["date"].cast(pa.string()), 0, 10 if hours == 24 else 16)
    values = dict(zip(rows.column_names, rows.columns, strict=True)) | {"date": stamps}
    return pa.table({name: values.get(name, pa.nulls(len(rows))) for name in order})


LAYERS = [Layer(Portal("air.moepp.gov.mk/api/data/measurements-filtered"), LAYER, lambda world: world.layer("moepp"))]
