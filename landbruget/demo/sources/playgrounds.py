"""Playgrounds and other outdoor facilities, from GeoFA. It answers one request for the whole layer."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import shapely

from landbruget.demo import shapes
from landbruget.demo.land import land
from landbruget.demo.service import BadRequestError, Layer, Request, Response, Service, wire
from landbruget.demo.store import View
from landbruget.demo.values import constant, draw, pick, text, uuids
from landbruget.demo.world import World

LAYER = "fkg:fkg.t_5800_fac_pkt"
KINDS = {1031: "Legeplads", 1041: "Naturlegeplads", 9999: "Demo-facilitet"}


def build(world: World) -> pa.Table:
    random, count = world.random("playgrounds"), world.scaled(10_000, floor=12)
    kind = draw(random, [4, 1, 5], count)
    return pa.table(
        {
            "facility_id": uuids(random, count),
            "type_code": np.array(list(KINDS))[kind],
            "type_name": pa.array(list(KINDS.values())).take(kind),
            "status_code": pick(random, {3: 9, 4: 1}, count),
            "geometry": shapes.wkb(shapely.points(world.once(land).spots(random, count).round(2))),
        }
    )


def facilities(world: World) -> pa.Table:
    truth = world.layer("playgrounds")
    return wire(
        truth,
        {
            "objekt_id": "facility_id",
            "kommunekode": constant(999, len(truth)),
            "statuskode": "status_code",
            "status": constant("Demo", len(truth)),
            "off_kode": constant(1, len(truth)),
            "facil_ty_k": "type_code",
            "facil_ty": "type_name",
            "navn": text(" Demo Plads ", np.arange(len(truth))),
        },
    )


@dataclass(frozen=True)
class GeoFa(Service):
    def subject(self, request: Request) -> tuple[str, str | None]:
        return "page", LAYER

    def answer(self, request: Request, view: View) -> Response:
        if request.query.get("typename") not in view.layers or request.query.get("version") != "1.1.0":
            raise BadRequestError("Only WFS 1.1.0 requests for the layer of facilities are replicated.")
        rows, names = view.store.rows(LAYER).table, list(view.attributes(view.layers[LAYER]))
        features = [_feature(names, row) for row in rows.slice(0, request.number("maxfeatures", len(rows))).to_pylist()]
        return Response.json({"type": "FeatureCollection", "features": features})


def _feature(names: list[str], row: dict[str, Any]) -> dict[str, Any]:
    shape = {"type": "MultiPoint", "coordinates": list(shapely.from_wkb(row.pop("geometry")).coords)}
    return {"type": "Feature", "geometry": shape, "properties": dict(zip(names, row.values(), strict=False))}


LAYERS = [Layer(GeoFa("geofa.geodanmark.dk/ows/fkg/fkg"), LAYER, facilities, geometry_type="Point")]
