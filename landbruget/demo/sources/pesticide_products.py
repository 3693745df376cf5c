"""The pesticide and biocide register, exported as a workbook in three steps that share a cookie."""

import hashlib
import io
import uuid
from datetime import date
from typing import Any

import pyarrow as pa
import xlsxwriter

from landbruget.demo.service import BadRequestError, Layer, Request, Response, Service
from landbruget.demo.store import View
from landbruget.demo.world import World

NAME = "bmd:products"
APPROVED, WITHDRAWN = "Produkt godkendt", "Produkt afmeldt"
NO_CAS = "Ikke tildelt - Not allocated"
SUBSTANCES = {
    "glyphosat": "1071-83-6",
    "diflufenican": "83164-33-4",
    "Fluopyram": "658066-35-4",
    "diquat dibromid": "85-00-7",
    "prosulfocarb": "52888-80-9",
    "tebuconazol": "107534-96-3",
    "2,4-D": "94-75-7",
    "fedtsyre, umættede kaliumsalte": NO_CAS,
}
PFAS = {"diflufenican", "Fluopyram"}
PLANTED = (
    ("1-10", "l", ["glyphosat"], None),
    ("998-1", "l", ["diflufenican"], None),
    ("998-2", "kg", ["tebuconazol", "Fluopyram"], None),
    ("998-3", "l", ["diquat dibromid"], date(2020, 2, 4)),
    ("998-4", "kg", ["2,4-D", "fedtsyre, umættede kaliumsalte"], None),
    *((f"997-{year - 2000}", "l", ["prosulfocarb"], date(year, 3, 31)) for year in range(2022, 2027)),
)
"""Number, unit, substances and last day of use. The 997s lose their approval in the middle of a spray year."""
UNEVEN = "998-4"
"""States one concentration for its two substances."""
UNASSESSED = "998-3"
"""Has 0 in every load column."""
OLD_NUMBER = "997-22"
"""Has the name of the last planted product, which took its place."""


def build(world: World) -> pa.Table:
    """Return the products: first the test cases in `PLANTED`, then ordinary ones and biocides, which no farm sprays."""
    random = world.random("pesticide_products")
    listed = list(PLANTED)
    for number in range(world.scaled(10_400, floor=36) - len(PLANTED)):
        substances = random.choice(list(SUBSTANCES)[4:], random.integers(1, 3), replace=False).tolist()
        deadline = date(2005 + number % 15, 6, 30) if number % 6 == 5 else None
        listed.append((f"{980 + number % 10}-{number // 10 + 1}", "l" if number % 3 else "kg", substances, deadline))
    rows = []
    for number, (product_id, unit, substances, deadline) in enumerate(listed):
        biocide = number >= len(PLANTED) and number % 5 == 4
        loads = (random.lognormal(-2, 1, 3).round(4) * (product_id != UNASSESSED and not biocide)).tolist()
        stated = 1 if product_id == UNEVEN else len(substances)
        rows.append(
            {
                "product_id": product_id,
                "name": f"Demo Middel {len(PLANTED) if product_id == OLD_NUMBER else number + 1}",
                "unit": unit,
                "product_type": "Biocid" if biocide else "Pesticid",
                "status": WITHDRAWN if deadline else APPROVED,
                "holder": f"Demo Kemi {product_id.partition('-')[0]}",
                "substances": substances,
                "concentrations": random.uniform(1, 450, stated).round(3).tolist(),
                "approved_on": date(1990 + number % 14, 1 + number % 12, 2),
                "sale_deadline": deadline and deadline.replace(year=deadline.year - 1),
                "use_deadline": deadline,
                "pfas": bool(PFAS.intersection(substances)),
                "glyphosate": "glyphosat" in substances,
                "diquat": "diquat dibromid" in substances,
                **dict(zip(("load_toxicity", "load_fate", "load_health"), loads, strict=True)),
                "load_total": round(sum(loads), 4),
            }
        )
    return pa.Table.from_pylist(rows)


def _row(product: dict[str, Any]) -> dict[str, Any]:
    pesticide, amounts = product["product_type"] == "Pesticid", product["concentrations"]
    minor, approved = product["product_id"] == "998-1", product["approved_on"]
    return {
        "Produktnavn": product["name"],
        "Registrerings-nr.": product["product_id"],
        "UFI-kode": "DEMO-0000-0000-0001" if minor else None,
        "EU-registrerings-nr.": None if pesticide else f"DK-DEMO-{product['product_id']}",
        "Yderligere handelsnavne": "Demo Ekstra" if minor else None,
        "Bekæmpelsesmiddeltype": product["product_type"],
        "Bruger (pesticid)": "Professionel" if pesticide else "Ukendt",
        "Bruger (biocid)": None if pesticide else "Industriel; Professionel",
        "Produktstatus": product["status"],
        "Godkendelsestype (pesticid)": "Almindelig" if pesticide else None,
        "Godkendelsestype (biocid)": None if pesticide else "Parallelimport",
        "Produktgruppe (biocid)": None if pesticide else "Demogruppe",
        "Produktgruppe (pesticid)": "Herbicider" if pesticide else None,
        "Formulering": "Andet",
        "Produktformuleringstype": "Vandopløseligt pulver" if product["unit"] == "kg" else None,
        "Aktivstoftype": "Kemisk",
        "Aktivstofnavn(e)": " ; ".join(product["substances"]),
        "CAS-nr.": "; ".join(SUBSTANCES[name] for name in product["substances"]),
        "Koncentration(er)": "; ".join(map(str, amounts)).replace(".", ","),
        "Enhed(er)": "; ".join([f"g/{product['unit']}"] * len(amounts)),
        "Frist for salg i detailled": product["sale_deadline"],
        "Frist for anvendelse og besiddelse": product["use_deadline"],
        "Godkendelsesindehaver": product["holder"],
        "Anvendelse": "Må kun anvendes i demonstrationer.\nFindes ikke.",
        "Mindre anvendelse nr.": "998-1-1; 998-1-2" if minor else None,
        "Mindre anvendelse godkendelsesindehaver": "Demo Frø; Demo Frugt" if minor else None,
        "Mindre anvendelse beskrivelse": "I demoafgrøder." if minor else None,
        # Whether dates are date cells or text is not known, so both are served.
        "Godkendelsesdato": f"{approved:%d-%m-%Y}",
        "Udløbsdato": product["sale_deadline"],
        "Godkendelses udløbsdato": None if product["use_deadline"] else date(2039, 1, 31),
        "Risikosætninger": "Farlig ved indtagelse (R22); Irriterer huden (R38)" if product["diquat"] else None,
        "Farebetegnelse ild": "Meget brandfarlig (F)" if product["diquat"] else None,
        "Farebetegnelse sundhed": "Sundhedsskadelig (Xn)" if product["diquat"] else None,
        "Farebetegnelse miljø": "Miljøfarlig (N)" if product["diquat"] else None,
        "GHS farepiktogrammer": "GHS09 - Miljø",
        "Signalord": "Advarsel",
        "H-sætninger": "Meget giftig for vandlevende organismer (H410); Følg brugsanvisningen (EUH 401)",
        "Belastning (miljøeffekt)": product["load_toxicity"],
        "Belastning (miljøadfærd)": product["load_fate"],
        "Belastning (sundhed)": product["load_health"],
        "Samlet belastning": product["load_total"],
        "Belastning (koncentration)": round(sum(amounts) / 1000, 4) if product["load_total"] else 0.0,
        "Belastningsafgift": float(round(140 * product["load_total"])),
        "Belastningsafgiftdato": date(2023, 4, 1) if minor else None,
    }


def export(world: World) -> pa.Table:
    """Return the rows of the export. The last product is listed twice."""
    rows = [_row(product) for product in world.layer("pesticide_products").to_pylist()]
    return pa.Table.from_pylist([*rows, rows[-1]])


def workbook(view: View) -> bytes:
    rows, file = view.store.rows(NAME).table, io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "default_date_format": "dd-mm-yyyy"}) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "Demo af Bekæmpelsesmiddeldatabasen")
        sheet.write_row(3, 0, view.attributes(view.store.layer(NAME)))
        for number, row in enumerate(rows.to_pylist(), 4):
            sheet.write_row(number, 0, row.values())
    return file.getvalue()


def _cookie(token: str) -> str:
    return f"__RequestVerificationToken={hashlib.sha256(token.encode()).hexdigest()}"


class Register(Service):
    def subject(self, request: Request) -> tuple[str, str | None]:
        step = request.address.rpartition("/")[2]
        return {"ExportDialog": "index", "GenerateDocument": "schema"}.get(step, "page"), NAME

    def answer(self, request: Request, view: View) -> Response:
        path, cookies = request.address.partition("/")[2], request.headers.get("cookie", "")
        if path == "External/Entry/ExportDialog":
            token = uuid.uuid4().hex
            page = f'<form><input name="__RequestVerificationToken" type="hidden" value="{token}" /></form>'
            return Response(page.encode(), "text/html", headers={"Set-Cookie": f"{_cookie(token)}; Path=/"})
        if path == "External/Entry/GenerateDocument":
            token = request.query.get("__requestverificationtoken", "")
            if _cookie(token) not in cookies or request.query.get("exportformat") != "3":
                raise BadRequestError("The token or the format is wrong.")
            return Response.json({"Validated": True, "Url": f"/Demo/Export?id={token}"})
        if path == "Demo/Export" and _cookie(request.query.get("id", "")) in cookies:
            return Response(workbook(view), "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet")
        return Response(b"", status=404)

    def error(self, error: BadRequestError) -> Response:
        return Response.json({"Validated": False, "Url": None})


LAYERS = [Layer(Register("bmd.mst.dk"), NAME, export)]
