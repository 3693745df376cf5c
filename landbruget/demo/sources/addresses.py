"""Adressevælgeren, which finds one address at a time. Each school and day care building is on Demovej."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.demo.service import Layer, Request, Response, Service
from landbruget.demo.store import View
from landbruget.demo.values import padded, text
from landbruget.demo.world import World

LAYER = "husnumre"
TOWNS = ("9998 Demoby", "9999 Prøvested")


def build(world: World) -> pa.Table:
    """Return the addresses. Each number is in both towns, and further buildings make up at least 24."""
    buildings = world.layer("buildings")
    for_children = pc.is_in(buildings["use_code"], pa.array([421, 441])).to_numpy()
    chosen = buildings.take(np.argsort(~for_children, kind="stable")[: max(for_children.sum(), 24)])
    serial = np.arange(len(chosen))
    return pa.table(
        {
            "id": text("ad000000-0000-4000-8000-", padded(serial, 12)),
            "titel": text("Demovej ", serial // 2 + 1, ", ", pa.array(TOWNS).take(serial % 2)),
            "x": chosen["easting"],
            "y": chosen["northing"],
        }
    )


@dataclass(frozen=True)
class AddressPicker(Service):
    def subject(self, request: Request) -> tuple[str, str | None]:
        return "index" if request.address.endswith("/soeg") else "page", LAYER

    def answer(self, request: Request, view: View) -> Response:
        if len(token := request.query.get("token", "")) < 10:
            problem = f"Ugyldigt token ({token})" if token else "Mangler nødvendig queryparameter: token"
            return Response(problem.encode(), "text/plain", 400)
        rows, last = view.store.rows(LAYER).table.to_pylist(), request.address.rpartition("/")[2]
        if last == "soeg":
            words = re.findall(r"\w+", request.query.get("tekst", ""))
            hits = [
                {"type": "husnummer", "id": row["id"], "titel": row["titel"]}
                for row in rows
                # By prefix, so that 1 also finds 10 and 11.
                if all(re.search(rf"(?i)\b{word}", row["titel"]) for word in words)
            ]
            return Response.json({"status": "ok", "beskrivelse": "", "fund": hits[: request.number("maksimum", 100)]})
        if not (row := next((row for row in rows if row["id"] == last), None)):
            return Response(b"", "text/plain", 404)
        entrance = {"id_lokalid": last, "adgangsadressebetegnelse": row["titel"], "status": "3"}
        point = {"koordinater": {"x": row["x"], "y": row["y"]}}
        return Response.json({"status": "ok", "husnummer": {**entrance, "adgangspunkt": point}})


LAYERS = [Layer(AddressPicker("adressevaelger.dk/husnumre"), LAYER, lambda world: world.layer("addresses"))]
