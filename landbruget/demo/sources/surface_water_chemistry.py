"""Measurements in streams and lakes, from Danmarks Miljøportal's Kemidata."""

import io
import zipfile
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from landbruget.demo.land import land
from landbruget.demo.service import Layer, Request, Response, Service
from landbruget.demo.store import View
from landbruget.demo.values import constant, draw, pick, text
from landbruget.demo.world import World

LAYER = "Kemi.csv"
SUBSTANCES = ["Nitrogen,total N", *(f"Demo-stof {number}" for number in range(1, 230))]
SIGNS = {"\N{NO-BREAK SPACE}=": 45, None: 20, "<": 30, "<=": 3, ">": 2}
ZIPPED_FROM = 300


def build(world: World) -> pa.Table:
    """Return the measurements. Nitrogen alone exceeds one download, and the last row repeats the first."""
    random = world.random("surface_water_chemistry")
    count, stations = world.scaled(2_670_000, floor=200), world.scaled(10_000, floor=6)
    x, y = world.once(land).spots(random, stations).round().astype(np.int32).T
    station = random.integers(stations, size=count, dtype=np.int32)
    substance = draw(random, [250, *[1] * (len(SUBSTANCES) - 1)], count).astype(np.int16)
    days = np.datetime64("1975-01-01") + random.integers(0, 51 * 365, count)
    truth = pa.table(
        {
            "station": station + 99_000_000,
            "medium": pa.DictionaryArray.from_arrays((station % 3 == 0).astype(np.int8), ["Vandløb", "Sø"]),
            "sampled_at": days.astype("datetime64[s]") + random.integers(7 * 60, 17 * 60, count) * 60,
            "substance": pa.DictionaryArray.from_arrays(substance, SUBSTANCES),
            "sign": pick(random, SIGNS, count).dictionary_encode(),
            "value": random.lognormal(0, 1, count).round(3),
            "x": x[station],
            "y": y[station],
        }
    )
    return pa.concat_tables([truth, truth[:1]])


def results(world: World) -> pa.Table:
    """Return the served rows. Dates and numbers get their Danish format when they are sent."""
    truth = world.layer("surface_water_chemistry").combine_chunks()
    substance, station = truth["substance"].chunk(0).indices.to_numpy(), truth["station"].to_numpy()

    def same(value: Any) -> pa.Array:
        return constant(value, len(truth))

    return pa.table(
        {
            "Stedtype": same("Station"),
            "StedID": station,
            "Stedtekst": pa.DictionaryArray.from_arrays(station % 4, text("DEMO Å, BRO ", np.arange(4))),
            "x-koordinat": truth["x"],
            "y-koordinat": truth["y"],
            "Medie": truth["medium"],
            "Vandområde": same("Demo Å"),
            "Dataejer": same("Demo Kommune"),
            "Dato": truth["sampled_at"],
            "Prøvetype": same("Enkeltprøve"),
            "Delprøve": same(1),
            "Dybde (m)": same("0,2"),
            "Faktiske dybder (m)": same("0,2; 1"),
            "Analysefraktion": same("Total"),
            "ScKode": np.where(substance, 9000 + substance, 253),
            "Stofparameter": truth["substance"],
            "Resultat-attribut": truth["sign"],
            "Resultat": truth["value"],
            "Enhed": pa.DictionaryArray.from_arrays((substance > 0).astype(np.int8), ["mg/l", "µg/l"]),
            "Detektionsgrænse LD": same("0,01"),
            "Kvantifikationsgrænse LQ": same("0,03"),
            "Kvalitetsmærke": same(3),
            "Link": same("https://kemidata.example/demo"),
        }
    )


@dataclass(frozen=True)
class Kemidata(Service):
    def subject(self, request: Request) -> tuple[str, str | None]:
        return {"search": "count", "download": "page"}.get(request.address.rpartition("/")[2], "index"), LAYER

    def answer(self, request: Request, view: View) -> Response:
        if LAYER not in view.layers:
            return Response(b"", status=404)
        if request.address.endswith("/metadata"):
            return Response.json({"substanceParameters": [{"name": name} for name in SUBSTANCES]})
        body = orjson.loads(request.body)
        if not body["searchParameters"]:
            return Response(b"", status=500)
        rows = view.store.rows(LAYER).table
        chosen = _matching_rows(rows, body)
        if request.address.endswith("/search"):
            # Nothing promises that a search counts just the rows of its download.
            count = len(chosen) + len(chosen) // 100
            return Response.json({"stations": [], "results": [{"resultCount": count}], "errors": []})
        # The limit shrinks with the page cap, so that a small world has to split too.
        if len(chosen) > view.store.cap * 200_000 // 30_000:
            return Response.json({"message": "The download is limited to 200000 records."}, 400)
        return _file(rows.take(chosen), list(view.attributes(view.layers[LAYER])))


def _matching_rows(rows: pa.Table, body: dict[str, Any]) -> Any:
    names, period = pa.array([each["name"] for each in body["searchParameters"]]), body["period"]
    chosen = np.flatnonzero(pc.is_in(rows["Stofparameter"], names))
    days = rows["Dato"].to_numpy()[chosen].astype("datetime64[D]")
    first, last = np.array([period["fromDate"] or date.min, period["toDate"] or date.max], "datetime64[D]")
    return chosen[(days >= first) & (days <= last)]


def _file(rows: pa.Table, names: list[str]) -> Response:
    danish = {
        "Dato": pc.strftime(rows["Dato"], "%d-%m-%Y %H:%M:%S"),
        "Resultat": pc.replace_substring(text(rows["Resultat"]), ".", ","),
    }
    file = io.BytesIO()
    file.write("\N{BYTE ORDER MARK}".encode())
    columns = [danish.get(name, rows[name]) for name in rows.column_names]
    pyarrow.csv.write_csv(pa.table(columns, names), file, pyarrow.csv.WriteOptions(delimiter=";"))
    if len(rows) < ZIPPED_FROM:
        return Response(file.getvalue(), "text/csv")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(LAYER, file.getvalue())
    return Response(packed.getvalue(), "application/zip")


LAYERS = [Layer(Kemidata("kemidata.miljoeportal.dk/api"), LAYER, results)]
