"""The environmental register: a searched list, a page for each site and a page for each record.

The real pages' labels and headers are not known. These are made up, so a reader must carry any through.
"""

from html import escape
from math import ceil
from typing import Any
from urllib.parse import parse_qs

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.demo.service import BadRequestError, Layer, Request, Response, Service
from landbruget.demo.store import View
from landbruget.demo.values import padded, runs, text
from landbruget.demo.world import World

SITES, RECORDS = "dma:sites", "dma:records"
HOST = "dma.mst.dk"
NATIONAL_SITES = 20_000
"""A guess."""
TABLES = {"inspection": "tilsyn-tabel", "enforcement": "haandhaevelse-tabel", "decision": "afgoerelser-tabel"}
CARDS = (
    "Aktiviteter/anlæg og miljøkategorier",
    "Myndighed",
    "IED-oplysninger (Direktivet om industrielle emissioner)",
)


def build(world: World) -> pa.Table:
    """Return the livestock sites. Each takes a few requests, so a small world has fewer than its share."""
    herds = world.layer("chr")
    wanted = world.scaled(NATIONAL_SITES) if world.fields > 20_000 else max(6, world.fields // 250)
    sites = herds.take(np.sort(np.unique(herds["chr"], return_index=True)[1])[:wanted])
    number, farms = np.arange(len(sites)), world.farms.take(sites["farm"])
    return pa.table(
        {
            "site": number,
            "site_url": text(f"https://{HOST}/demo/site/", number),
            "name": text("Demo Stald & Mark ", padded(number + 1, 5)),
            **{name: farms[name] for name in ("stated_cvr", "cvr")},
            **{name: sites[name] for name in ("chr", "farm", "easting", "northing")},
            "needs_permit": number % 2 == 0,
            "records": (number + 3) % 5,
        }
    )


def records(world: World) -> pa.Table:
    sites = world.layer("environmental_permits")
    site, place = runs(sites["records"].to_numpy())
    days = np.datetime64("2020-01-01") + world.random("environmental_records").integers(2000, size=len(site))
    return pa.table(
        {
            "site": site,
            "site_url": sites["site_url"].take(site),
            "record": np.arange(len(site)),
            "record_url": text(f"https://{HOST}/demo/record/", np.arange(len(site))),
            "kind": np.array(list(TABLES))[place % 3],
            "day": days,
        }
    )


def _list_entry(site: dict[str, Any]) -> dict[str, Any]:
    supervised = site["site"] % 4 != 3
    return {
        "miljoeaktoerUrl": site["site_url"],
        "myndighedUrl": f"https://{HOST}/demo/authority/901",
        "fuldAdresse": f"Demovej {site['site'] + 1}, 1000 Demo By",
        "miljoeaktoer": {
            "navn": site["name"],
            "cvr": site["stated_cvr"] or "",
            "pnr": "",
            "chr": str(site["chr"]),
            "mstNoegle": f"DEMO{site['site']}",
            "vejnavn": "Demovej",
            "husNummer": str(site["site"] + 1),
            "postNummer": "1000",
            "bynavn": "Demo By",
            "hovedaktivitetKode": "VL20000112",
            "hovedaktivitetTekst": "Demo husdyrbrug",
            "miljoeaktoerGruppeKode": "DEMO",
            "miljoeaktoerGruppeTekst": "Demogruppe",
            "godkendelsespligtig": site["needs_permit"],
            "risikovirksomhed": False,
            "stedfaestelse": f"POINT({site['easting']} {site['northing']})" if supervised else None,
            "ansvarligeMyndigheder": [{"navn": "Demo Kommune 1", "knr": "901"}] * supervised,
        },
    }


def _page(body: str) -> Response:
    page = f'<!DOCTYPE html><html><head><meta charset="utf-8"></head><body>{body}</body></html>'
    return Response(page.encode(), "text/html;charset=UTF-8")


def _facts(facts: dict[str, Any]) -> str:
    pairs = (f"<dt>{label}</dt>\n<dd> {escape(str(value or ''))} </dd>" for label, value in facts.items())
    return f"<dl>{''.join(pairs)}</dl>"


def _site_page(site: dict[str, Any], listed: list[dict[str, Any]]) -> Response:
    cards = {
        "Grunddata": {"Navn:": site["name"], "CVR-nummer:": site["stated_cvr"]},
        "Adresse": {"Vej": f"Demovej {site['site'] + 1}"},
        **{heading: {"Demo:": "Ja"} for heading in CARDS},
    }
    body = f'<div class="row dma-content-header"><h1><span>{escape(site["name"])}</span></h1></div>'
    for heading, facts in cards.items():
        body += f'<div class="card"><div>{heading}</div>\n<div class="card-body">{_facts(facts)}</div></div>'
    for kind, name in TABLES.items():
        rows = "".join(
            f"<tr><td>{record['day']:%d-%m-%Y}</td><td>Demo<br>{kind}</td>"
            f'<td><a href="{record["record_url"].removeprefix(f"https://{HOST}")}">Vis</a></td></tr>'
            for record in listed
            if record["kind"] == kind
        )
        head = "<thead><tr><th>Dato</th><th>Type</th><th></th></tr></thead>"
        body += f'<table id="{name}">{head}<tbody>{rows}</tbody></table>' if rows else ""
    return _page(body)


def _where(view: View, layer: str, column: str, number: int) -> list[dict[str, Any]]:
    rows = view.store.rows(layer).table
    return rows.filter(pc.equal(rows[column], number)).to_pylist()


def _search(request: Request, view: View) -> Response:
    form = parse_qs(request.body.decode(), keep_blank_values=True)
    if len(set(form.get("aktiviteter", ()))) != 20 or form.get("valgtSoegning") != ["prae_Alle husdyrbrug"]:
        raise BadRequestError("Only the search for all livestock farms is served.")
    rows, number = view.store.rows(SITES).table, request.number("page", 1)
    size = min(50, max(3, len(rows) // 10))
    shifted = number > 1 and any(fault.kind == "shift" for fault in view.faults)
    sites = rows.slice((number - 1) * size - shifted, size).to_pylist()
    return Response.json(
        {"resultater": list(map(_list_entry, sites)), "pagination": {"antalSider": ceil(len(rows) / size)}}
    )


class Register(Service):
    def subject(self, request: Request) -> tuple[str, str | None]:
        asks = "index" if request.address.endswith("/soeg/page") else "page"
        return asks, RECORDS if "/record/" in request.address else SITES

    def answer(self, request: Request, view: View) -> Response:
        match request.address.split("/")[1:]:
            case ["soeg", "page"]:
                return _search(request, view)
            case ["demo", "site", key] if key.isdecimal() and (found := _where(view, SITES, "site", int(key))):
                return _site_page(found[0], _where(view, RECORDS, "site", int(key)))
            case ["demo", "record", key] if key.isdecimal() and (found := _where(view, RECORDS, "record", int(key))):
                (site,) = _where(view, SITES, "site", found[0]["site"])
                facts = _facts({"CVR-nummer:": site["stated_cvr"], "CHR-nummer:": site["chr"]})
                return _page(f'{facts}<a id="hent-0" href="/demo/document/{key}">Hent</a>')
        return Response(b"", status=404)


LAYERS = [
    Layer(Register(HOST), SITES, lambda world: world.layer("environmental_permits")),
    Layer(Register(HOST), RECORDS, lambda world: world.once(records)),
]
