"""The pig health scheme's look-up, one herd a request."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.demo.service import Layer, Request, Response, Service
from landbruget.demo.store import View
from landbruget.demo.values import text
from landbruget.demo.world import World

NAME = "spf:herds"
PIGS = 15
UNKNOWN = "Ukendt"
STATUSES = (("Blå SPF + Myc + Ap6", "blue"), (UNKNOWN, "unknown"), ("Rød SPF", "red"))
DISEASES = ("Ap2", "Ap6", "Ap12", "Myc", "PRRS")


def build(world: World) -> pa.Table:
    """Return the pig herds' health statuses. Every third herd is unknown to the scheme, and has no row."""
    herds = world.layer("chr")
    pigs = herds.filter(pc.equal(herds["species_code"], PIGS))
    known = pigs.filter(np.arange(len(pigs)) % 3 != 2)
    status, colour = np.array(STATUSES)[np.arange(len(known)) % len(STATUSES)].T
    days = np.datetime64("2026-01-01") + world.random("spf_health").integers(180, size=len(known))
    return pa.table(
        {
            **{name: known[name] for name in ("herd_number", "chr", "farm")},
            "health_status": status,
            "colour": colour,
            "certified_on": pa.array(days, mask=status == UNKNOWN),
        }
    )


def herds(world: World) -> pa.Table:
    truth = world.layer("spf_health")
    return pa.table(
        {
            "herdNumber": text(truth["herd_number"]),
            "chrNumber": text(truth["chr"]),
            "name": world.farms["name"].take(truth["farm"]),
            "healthStatus": truth["health_status"],
            "healthStatusColor": truth["colour"],
            "date": text(truth["certified_on"], "T00:00:00.0000000"),
        }
    )


def _reply(herd: dict[str, Any]) -> dict[str, Any]:
    number, day = herd["herdNumber"], herd["date"]
    dates = {"date": day, "expiryDate": day.replace("2026", "2029")} if day else {}
    return {
        "ownerDetailInfo": {
            "chrNumber": herd["chrNumber"],
            "herdNumber": number,
            "ownerNumber": 0,
            "name": herd["name"],
            "address": {"farmName": number, "line1": "Demovej 1", "postalCode": "1000", "city": "Demo By", "name": ""},
            "danishCertificate": {
                "approved": bool(day),
                "isExpired": False,
                "pdfFileName": f"demo-{number}.pdf" if day else "Ingen data fundet",
                **dates,
            },
            "healthData": {
                "healthStatus": herd["healthStatus"],
                "healthStatusColor": herd["healthStatusColor"],
                "conditionalStatus": "Nej",
                "supplementaryStatus": "",
            },
            "salmonellaData": {
                "salmonellaDate": day or "0001-01-01T00:00:00.0000000",
                "salmonellaStatus": "",
                **{name: [] for name in ("salmonellaLevel", "salmonellaIndexes", "salmonellaTestResults")},
                "hasIndexDetails": False,
                "showData": bool(day),
            },
        },
        "healthStatus": {
            "healthControlInfo": [{"disease": disease} for disease in DISEASES],
            "deliveryOptions": ["Direkte"],
            "receptionOptions": ["Direkte"],
            **({"activeConditionalStatus": [], "susCoRunningFarms": [], "veterinarians": ["Demo Vet"]} if day else {}),
        },
        "hasAccessToDetails": False,
        "googleAnalytics": "<script>demo()</script>",
    }


class Lookup(Service):
    def subject(self, request: Request) -> tuple[str, str | None]:
        return "page", NAME

    def answer(self, request: Request, view: View) -> Response:
        number, _, rest = request.address.removeprefix(f"{self.address}/").partition("/")
        rows = view.store.rows(NAME).table
        found = rows.filter(pc.equal(rows["herdNumber"], number)).to_pylist()
        if not found or rest != "da/false/0/0/false" or request.query.get("format") != "json":
            return Response(b"", status=404)
        return Response.json(_reply(found[0]))


LAYERS = [Layer(Lookup("spfsus.dk/api/farm"), NAME, herds)]
