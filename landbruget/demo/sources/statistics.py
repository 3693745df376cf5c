"""Harvest statistics, from Statistics Denmark's StatBank. The codes are real and the figures made up."""

from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.demo.service import BadRequestError, Layer, Request, Response, Service
from landbruget.demo.store import View
from landbruget.demo.values import some
from landbruget.demo.world import World

REGIONS = {
    "084": "Region Hovedstaden",
    "085": "Region Sjælland",
    "083": "Region Syddanmark",
    "082": "Region Midtjylland",
    "081": "Region Nordjylland",
}
AREAS = {"000": "Hele landet", **REGIONS, "15": "Demo-landsdele", "04": "Landsdel Bornholm", "07": "Landsdel Fyn"}
CEREALS = {"H110": "Vinterhvede", "H130": "Rug", "H160": "Vårbyg"}
HECTARES = {"10": "Areal (1000 hektar)"}
YIELD = {**HECTARES, "20": "Gennemsnitsudbytte (hkg pr. hektar)"}
YEARS_GIVEN = {"2023": "2023", "2024": "2024", "2025": "2025"}
TABLES = {
    "HST77": {
        "OMRÅDE": AREAS,
        "AFGRØDE": {"H100": "KORN (KERNE) I ALT", **CEREALS},
        "MÆNGDE4": {**YIELD, "30": "Produktion (mio. kg)"},
        "Tid": YEARS_GIVEN,
    },
    "GARTN1": {
        "OMRÅDE": AREAS,
        "TAL": {"500": "Dyrket areal, hektar", "600": "Høstet areal, hektar", "700": "Produktion, tons"},
        "AFGRØDE": {"10": "Blomkål", "15": "Broccoli", "250": "Jordbær"},
        "Tid": YEARS_GIVEN,
    },
    "FRO": {
        "AFGRØDE": {"1100": "FRØ TIL UDSÆD", "1115": "Hvidkløver", "1190": "Engrapgræs"},
        "MÆNGDE4": {**YIELD, "700": "Produktion, tons"},
        "Tid": YEARS_GIVEN,
    },
    "HALM1": {
        "OMRÅDE": AREAS,
        "AFGRØDE": {"H90": "Alle afgrøder", **CEREALS},
        "ENHED": {**HECTARES, "50": "Mængde (mio. kilo)"},
        "ANVENDELSE": {"1010": "Halm i alt", "1020": "Til fyring", "1050": "Ikke bjerget"},
        "Tid": YEARS_GIVEN,
    },
}
TOTALS = ("H100", "H90", "1100", "1010")
AVERAGE = "20"
HKG_PER_HA = {"HST77": (55, 85), "GARTN1": (80, 200), "FRO": (5, 15), "HALM1": (28, 42)}
AMOUNTS = ("30", "50", "700")
"""Million kg on thousands of hectares, or tonnes on hectares."""


def _parts(random: np.random.Generator, table: str) -> np.ndarray:
    """Return a table's cells, in tenths. An amount is its area times a likely yield."""
    axes = TABLES[table]
    (measure,) = (name for name in axes if name in ("MÆNGDE4", "TAL", "ENHED"))
    shape = [len(codes) for name, codes in axes.items() if name != measure]
    area, hkg = random.integers(10, 900, shape), random.integers(*HKG_PER_HA[table], shape)
    parts = [hkg * 10 if code == AVERAGE else area * hkg // 10 if code in AMOUNTS else area for code in axes[measure]]
    return np.stack(parts, list(axes).index(measure))


def build(world: World) -> pa.Table:
    """Return the cells of every table. Totals are the sums of their parts, and some provinces' figures are withheld."""
    random, rows = world.random("statistics"), []
    for table, axes in TABLES.items():
        cube = _parts(random, table)
        averages = cube.copy()
        for axis, codes in enumerate(map(list, axes.values())):
            along = np.moveaxis(cube, axis, 0)
            if codes[0] in ("000", *TOTALS):
                along[0] = along[1 : 1 + len(REGIONS)].sum(0)
        for place, total, average in zip(product(*axes.values()), cube.flat, averages.flat, strict=True):
            cell = dict(zip(axes, place, strict=True))
            value = int(average if cell.get("MÆNGDE4") == AVERAGE else total) / 10
            rows.append({"table": table.lower(), "cell": "/".join(place), "area": cell.get("OMRÅDE"), "value": value})
    truth = pa.Table.from_pylist(rows)
    withheld = some(random, np.array([row["area"] in ("04", "15") for row in rows]), 0.03)
    return truth.set_column(3, "value", pc.if_else(withheld, None, truth["value"]))


def cells(table: str, world: World) -> pa.Table:
    """Return a table's cells with a column for each variable, so that a fault can rename one."""
    truth = world.layer("statistics").filter(pc.field("table") == table.lower())
    codes = pc.split_pattern(truth["cell"], "/")
    return pa.table(
        {name: pc.list_element(codes, n) for n, name in enumerate(TABLES[table])} | {"INDHOLD": truth["value"]}
    )


@dataclass(frozen=True)
class Statbank(Service):
    def subject(self, request: Request) -> tuple[str, str | None]:
        return "page" if request.address.endswith("/data") else "schema", orjson.loads(request.body).get("table")

    def error(self, error: BadRequestError) -> Response:
        return Response.json({"errorTypeCode": "EXTRACT-NOTFOUND", "message": str(error)}, 400)

    def answer(self, request: Request, view: View) -> Response:
        asks, table = self.subject(request)
        if table is None or table not in view.layers:
            raise BadRequestError("Tabellen blev ikke fundet.")
        axes = dict(zip(view.attributes(view.layers[table]), TABLES[table].values(), strict=False))
        if asks == "schema":
            variables = [
                {"id": name, "time": name == "Tid", "values": [{"id": c, "text": t} for c, t in labels.items()]}
                for name, labels in axes.items()
            ]
            return Response.json({"id": table, "unit": "-", "variables": variables})
        asked = {each["code"]: each["values"] for each in orjson.loads(request.body)["variables"]}
        if asked.keys() != axes.keys() or any(set(asked[name]) - {"*", *axes[name]} for name in axes):
            raise BadRequestError("Kan ikke finde værdien.")
        chosen = {n: {c: t for c, t in labels.items() if {"*", c} & set(asked[n])} for n, labels in axes.items()}
        return Response.json({"dataset": _dataset(table, chosen, view.store.rows(table).table)})


def _dataset(table: str, axes: dict[str, dict[str, str]], rows: pa.Table) -> dict[str, Any]:
    held = {tuple(place): value for *place, value in map(dict.values, rows.to_pylist())}
    values = [held[place] for place in product(*axes.values()) if place in held]
    *others, time = axes.items()
    ordered = dict([*others, ("ContentsCode", {table: table}), time])
    dimension: dict[str, Any] = {
        name: {"label": name, "category": {"index": {code: n for n, code in enumerate(labels)}, "label": labels}}
        for name, labels in ordered.items()
    }
    dimension["ContentsCode"]["category"]["unit"] = {table: {"base": "-", "decimals": 1}}
    sizes, role = [len(labels) for labels in ordered.values()], {"metric": ["ContentsCode"], "time": ["Tid"]}
    return {
        "dimension": {**dimension, "id": list(ordered), "size": sizes, "role": role},
        "source": "Danmarks Statistik",
        "updated": "2026-04-23T06:00:00Z",
        "value": values,
        "status": {str(n): ".." for n, value in enumerate(values) if value is None},
    }


LAYERS = [Layer(Statbank("api.statbank.dk/v1"), table, partial(cells, table)) for table in TABLES]
