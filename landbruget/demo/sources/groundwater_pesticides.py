"""Yearly means of pesticides and PFAS in groundwater, as two R files from GEUS's Dataverse."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.demo.land import land
from landbruget.demo.rds import rds
from landbruget.demo.service import Layer, Request, Response, Service
from landbruget.demo.store import View
from landbruget.demo.values import Array, constant, draw, pick, some, text, with_gaps
from landbruget.demo.world import World

PESTICIDES = [(438, "2,6-Dichlorbenzamid"), (388, "Dichlobenil"), (389, "Diuron")]
PESTICIDES += [(9000 + number, f"Demo-sprøjtestof {number}") for number in range(1, 31)]
PFAS = ["PFOSA", "6:2 FTS", "TFA", "SUM PFAS-4"]
SAMPLED = (2016, 2020, 2023, 2025)
SUBSTITUTES = [0.015, 0.0015, 0.005]
UNSEEN = ("LOOP", "GVMAG", "GVF", "EUNAME", "wellSpring", "chemicalMonitoring", "investigativeMonitoring")
UNSEEN_IN_PFAS = ("surveillanceMonitoring", "quantitativeMonitoring")


def _coded(values: Any, positions: Array) -> pa.Array:
    """Return a dictionary-encoded column, to save memory on the 4.6 million rows at national size."""
    return pa.DictionaryArray.from_arrays(positions, pa.array(values))


def build(world: World) -> pa.Table:
    """Return a mean for every intake, substance and year, pesticides first."""
    random, count = world.random("groundwater_pesticides"), world.scaled(31_200, floor=40)
    shape = (len(PESTICIDES) + len(PFAS), count, len(SAMPLED))
    substance, site, year = np.indices(shape, np.int16 if count < 2**15 else np.int32).reshape(3, -1)
    x, y = world.once(land).spots(random, count).round().T
    unplaced, serial = some(random, np.ones(count, bool), 0.01), np.arange(count) + 1
    year[some(random, year == 0, 0.0005)] = len(SAMPLED)
    means = np.r_[SUBSTITUTES, 0, 88_000_000, random.lognormal(-3, 1.5, 95).round(3)]
    mean = draw(random, [3000, 3000, 2000, 10, 0.1, *[20] * 95], len(site)).astype(np.int8)
    sites = {
        "borehole_id": 900_000 + serial,
        "intake_id": with_gaps(random, random.integers(1, 4, count), 0.01),
        "well_number": text("999.", serial),
        "site_type": pick(random, {"GRUMO": 30, "VF": 55, "DEPOT": 10, "ANDET": 5}, count),
        "depth_m": random.uniform(8, 120, count).round(1),
        "x": pa.array(x, mask=unplaced),
        "y": pa.array(y, mask=unplaced),
    }
    return pa.table(
        {
            "layer": _coded(["pesticides", "pfas"], (substance >= len(PESTICIDES)).astype(np.int8)),
            **{name: _coded(values, site) for name, values in sites.items()},
            "year": _coded([*SAMPLED, 1899], year),
            "substance_code": _coded([code for code, _ in PESTICIDES] + [None] * len(PFAS), substance),
            "substance": _coded([name for _, name in PESTICIDES] + PFAS, substance),
            "mean": _coded(means, mean),
            "unit_code": _coded([20, 1, None], draw(random, [96, 1, 3], len(site)).astype(np.int8)),
        }
    )


def data_frame(layer: str, world: World) -> pa.Table:
    truth, is_pfas = world.layer("groundwater_pesticides"), layer == "pfas"
    split = len(truth) // (len(PESTICIDES) + len(PFAS)) * len(PESTICIDES)
    truth = truth[split:] if is_pfas else truth[:split]
    wells, same = truth["well_number"].chunk(0), partial(constant, count=len(truth))

    def per_well(values: Any) -> pa.Array:
        return _coded(values, wells.indices)

    random, count = world.random("groundwater_pesticides on the wire"), len(wells.dictionary)
    serial, depth = pc.utf8_slice_codeunits(wells.dictionary, 4), truth["depth_m"].chunk(0).dictionary.to_numpy()
    columns = {
        "PROEVEAAR": truth["year"],
        "STOFKODE": truth["substance_code"],
        "STOFNAVN": truth["substance"],
        "KORT_NAVN": truth["substance"],
        "GROUP": same("pfas" if is_pfas else "demo"),
        "CASNUMBER": same(""),
        "AM": truth["mean"],
        "ENHED": truth["unit_code"],
        "BORID": truth["borehole_id"],
        "INDTAGSID": truth["intake_id"],
        "INDTAGSNR": truth["intake_id"],
        "BORID_INDTAGSID": per_well(text("demo_", serial)),
        "DGUNR": per_well(text("999.", pc.utf8_lpad(serial, 5))),
        "XUTM32EUREF89": truth["x"],
        "YUTM32EUREF89": truth["y"],
        "BORINGSDYBDE": truth["depth_m"],
        "TERRAENKOTE": per_well(random.uniform(1, 90, count).round(1)),
        "INDTAG_TOP": per_well(with_gaps(random, (depth - 9).round(1), 0.05)),
        "INDTAG_BUND": per_well((depth - 1).round(1)),
        "DATATYPE": truth["site_type"],
        "REDOXVANDTYPE": per_well(pick(random, {"A": 20, "C": 30, "Y": 4, None: 46}, count)),
        "euProgrammeCode": per_well(pick(random, {"DKGRUMO": 3, "DKVandforsyning": 6, "DKForurening": 1}, count)),
        "euMonitoringSiteCode": per_well(text("DK999-", serial, "-1")),
        "Grundvandsforekomst": per_well(pick(random, {"DK999_demo_1_ks": 8, "": 1, None: 1}, count)),
        "Depth": same("Unknown"),
        **{name: same("Demo") for name in (*UNSEEN, *UNSEEN_IN_PFAS)},
    }
    return pa.table(columns).drop_columns(["STOFKODE", "CASNUMBER", *UNSEEN_IN_PFAS] if is_pfas else [])


DOI = "doi:10.22008/FK2/IHVDXL"
FILES = {"99149": "AM_pest.rds", "99150": "AM_pfas.rds"}


@dataclass(frozen=True)
class Dataverse(Service):
    def subject(self, request: Request) -> tuple[str, str | None]:
        if request.address.endswith("/datasets/:persistentId"):
            return "index", None
        return "page", FILES.get(request.address.partition("/access/datafile/")[2])

    def answer(self, request: Request, view: View) -> Response:
        asks, name = self.subject(request)
        if asks == "index" and request.query.get("persistentid") == DOI:
            files = [{"dataFile": {"id": int(number), "filename": file}} for number, file in FILES.items()]
            return Response.json({"status": "OK", "data": {"latestVersion": {"files": files}}})
        if name is None or name not in view.layers:
            return Response.json({"status": "ERROR", "message": "File not found."}, 404)
        rows = view.store.rows(name).table
        names = list(view.attributes(view.layers[name]))
        return Response(rds(rows.rename_columns(names)), "application/octet-stream")


SERVICE = Dataverse("dataverse.geus.dk/api")
LAYERS = [
    Layer(SERVICE, "AM_pest.rds", partial(data_frame, "pesticides")),
    Layer(SERVICE, "AM_pfas.rds", partial(data_frame, "pfas")),
]
