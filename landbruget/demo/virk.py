"""Replicas of the company register's Elasticsearch, and of the server of annual reports."""

import gzip
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import orjson
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.demo import API_KEY
from landbruget.demo.service import BadRequestError, Request, Response, Service
from landbruget.demo.store import View

Row = dict[str, Any]

LOGIN = "Basic " + b64encode(f"{API_KEY}:{API_KEY}".encode()).decode()
UPDATED = "2025-09-08T17:56:31.000+02:00"
PERSON = "Demo Ejer"
"""The name used wherever the register names a person. It must never get past bronze."""
WINDOW = 3000
CONTRACTOR = "99599995"
"""A firm without fields, which only its unit leads to."""
STAND_INS = {"33070691": CONTRACTOR}
"""The demo firm that is returned for each real CVR that `doctor` looks up."""


@dataclass(frozen=True)
class Index(Service):
    """The base of the replicas of the search indexes. A subclass turns a row into a search hit."""

    field: ClassVar[str]
    column: ClassVar[str] = "cvr"
    is_open: ClassVar[bool] = False

    def subject(self, request: Request) -> tuple[str, str | None]:
        return "page", self.address.rpartition("/")[2]

    def answer(self, request: Request, view: View) -> Response:
        if not self.is_open and request.headers.get("authorization") != LOGIN:
            return Response(b"<html><body>401 Authorization Required</body></html>", "text/html", 401)
        search = orjson.loads(request.body)
        if not view.layers or search.get("size", 10) > WINDOW:
            raise BadRequestError("No such index, or the result window is too large")
        table = view.store.rows(next(iter(view.layers))).table
        asked = map(str, search["query"]["terms"].get(self.field, ()))
        keys = pa.array((STAND_INS.get(key, key) for key in asked), pa.string())
        rows = table.filter(pc.is_in(table[self.column], keys))
        hits = [self.hit(row) for row in rows[: search.get("size", 10)].to_pylist()]
        if isinstance(paths := search.get("_source"), list):
            hits = [hit | {"_source": _only(hit["_source"], paths)} for hit in hits]
        shards = {"total": 6, "successful": 6, "failed": 0}
        return Response.json({"timed_out": False, "_shards": shards, "hits": {"total": len(rows), "hits": hits}})

    def hit(self, row: Row) -> Row:
        raise NotImplementedError


def _only(document: Any, paths: Sequence[str]) -> Any:
    if isinstance(document, list):
        return [_only(each, paths) for each in document]
    kept = {}
    for name, value in document.items():
        if name in paths:
            kept[name] = value
        elif value and (below := [path.partition(".")[2] for path in paths if path.startswith(f"{name}.")]):
            kept[name] = _only(value, below)
    return kept


def _during(first: str, last: str | None, **values: Any) -> Row:
    return {**values, "periode": {"gyldigFra": first, "gyldigTil": last}, "sidstOpdateret": UPDATED}


def _shared_fields(row: Row) -> Row:
    """Return the fields that firms and units share.

    In each history the current entry is neither first nor last, and a closed firm has no open entry.
    """

    def history(present: Row, **past: Any) -> list[Row]:
        old = present | past
        return [
            _during("2001-01-01", "2007-12-31", **old),
            _during("2015-01-01", row["ended_on"], **present),
            _during("2008-01-01", "2014-12-31", **old),
        ]

    def staff(count: int | None, **when: int) -> list[Row]:
        band = "ANTAL_2_4" if row["employees"] < 5 else "ANTAL_5_9"
        counts = {"antalAnsatte": count, "antalAarsvaerk": count and count * 0.75, "intervalKodeAntalAnsatte": band}
        return [{**when, **counts, "sidstOpdateret": UPDATED}] if row["employees"] else []

    municipality = {"kommuneKode": 101, "kommuneNavn": "DEMO KOMMUNE"}
    address = {"vejnavn": row["street"], "husnummerFra": 1, "postnummer": 9999, "conavn": PERSON, "landekode": "DK"}
    return {
        "reklamebeskyttet": row["advertising_protected"],
        "navne": history({"navn": row["name"]}, navn="Demo Tidligere Navn"),
        "beliggenhedsadresse": history(address | {"kommune": municipality}, vejnavn="Gammel Demovej"),
        "hovedbranche": history({"branchekode": row["industry_code"], "branchetekst": "Demo"}, branchekode="011110"),
        "bibranche1": [_during("2001-01-01", "2007-12-31", branchekode="682040")],
        "livsforloeb": [_during("2001-01-01", row["ended_on"])],
        "telefonNummer": [_during("2001-01-01", None, kontaktoplysning="00000000", hemmelig=True)],
        "aarsbeskaeftigelse": staff(None, aar=2014),
        "kvartalsbeskaeftigelse": staff(row["employees"], aar=2019, kvartal=3),
        "maanedsbeskaeftigelse": staff(row["employees"] + 1, aar=2019, maaned=9),
        "erstMaanedsbeskaeftigelse": [
            *staff(row["employees"], aar=2019, maaned=9),
            *(month for year in (2024, 2025) for month in staff(row["employees"], aar=year, maaned=12)),
        ],
        "sidstOpdateret": UPDATED,
        "sidstIndlaest": UPDATED,
    }


def _participants(row: Row) -> list[Row]:
    """Return a firm's legal owners, and beside them a beneficial owner and an auditor, who must not pass for such."""

    def participant(cvr: str | None, kind: str, name: str, *values: Row) -> Row:
        who = {"enhedstype": "VIRKSOMHED" if cvr else "PERSON", "forretningsnoegle": cvr and int(cvr)}
        shares = [{"type": each, "vaerdier": values} for each in ("EJERANDEL_PROCENT", "EJERANDEL_STEMMERET_PROCENT")]
        role = {"hovedtype": kind, "organisationsNavn": [{"navn": name}], "medlemsData": [{"attributter": shares}]}
        return {"deltager": who | {"navne": [{"navn": PERSON}]}, "organisationer": [role]}

    if row["is_personal"]:
        return [participant(None, "FULDT_ANSVARLIG_DELTAGERE", "Interessenter")]
    return [
        participant(CONTRACTOR, "REVISION", "Revision"),
        participant(None, "REGISTER", "Reelle ejere", _during("2017-05-23", None, vaerdi="0.2372")),
        *(
            participant(cvr, "REGISTER", "EJERREGISTER", _during(first, last, vaerdi=share))
            for cvr, share, first, last in orjson.loads(row["owners"])
        ),
    ]


@dataclass(frozen=True)
class Companies(Index):
    """The replica of the index of companies."""

    field = "Vrvirksomhed.cvrNummer"

    def hit(self, row: Row) -> Row:
        place, is_open = _shared_fields(row), not row["ended_on"]
        form = {"virksomhedsformkode": row["legal_form_code"], "kortBeskrivelse": row["legal_form"]}
        capital = [
            _during("2001-01-01", "2014-12-31", vaerdi="80000.00"),
            _during("2015-01-01", None, vaerdi="125000.00"),
        ]
        firm = {
            "cvrNummer": int(row["cvr"]),
            "virksomhedsform": [_during("2001-01-01", row["ended_on"], **form)],
            "penheder": [_during("2001-01-01", row["ended_on"], pNummer=int(row["p_number"]))],
            "attributter": [] if row["is_personal"] else [{"type": "KAPITAL", "vaerdier": capital}],
            "deltagerRelation": _participants(row),
            "virksomhedMetadata": {
                "nyesteNavn": place["navne"][1] if is_open else None,
                "nyesteKontaktoplysninger": ["00000000"],
                "sammensatStatus": ("Aktiv" if row["is_personal"] else "Normal") if is_open else "Ophørt",
                "stiftelsesDato": "2001-01-01",
                "antalPenheder": int(is_open),
            },
        }
        return {"_id": row["cvr"], "_source": {"Vrvirksomhed": firm | place}}


@dataclass(frozen=True)
class Units(Index):
    """The replica of the index of production units."""

    field = "VrproduktionsEnhed.pNummer"
    column = "p_number"

    def hit(self, row: Row) -> Row:
        owners = [_during("2022-07-01" if row["seller"] else "2001-01-01", row["ended_on"], cvrNummer=int(row["cvr"]))]
        if row["seller"]:
            owners.append(_during("2001-01-01", row["sold_on"], cvrNummer=int(row["seller"])))
        unit = {"pNummer": int(row["p_number"]), "virksomhedsrelation": owners, **_shared_fields(row)}
        return {"_id": row["p_number"], "_source": {"VrproduktionsEnhed": unit}}


@dataclass(frozen=True)
class Filings(Index):
    """The replica of the index of filings, which needs no login."""

    field = "cvrNummer"
    is_open = True

    def hit(self, row: Row) -> Row:
        forms = {"application/pdf": "report.pdf", "application/xml": row["document"]}
        filing = {
            "cvrNummer": int(row["cvr"]),
            "sagsNummer": f"DEMO-{row['year']}",
            "offentliggoerelsestype": "regnskab",
            "offentliggoerelsesTidspunkt": f"{row['year'] + 1}-0{5 + row['is_refiled']}-20T08:00:00.000Z",
            "omgoerelse": row["is_refiled"],
            "regnskab": {"regnskabsperiode": {"startDato": f"{row['year']}-01-01", "slutDato": f"{row['year']}-12-31"}},
            "dokumenter": [
                {
                    "dokumentType": "AARSRAPPORT",
                    "dokumentMimeType": form,
                    "dokumentUrl": f"http://regnskaber.virk.dk/{name}",
                }
                for form, name in forms.items()
                if name
            ],
        }
        return {"_id": row["filing_id"], "_source": filing}


@dataclass(frozen=True)
class Reports(Service):
    """The replica of the server of annual reports."""

    def subject(self, request: Request) -> tuple[str, str | None]:
        return "page", "regnskaber"

    def answer(self, request: Request, view: View) -> Response:
        if "authorization" in request.headers:
            raise BadRequestError("This server must never be sent a login.")
        table = view.store.rows("regnskaber").table
        position = pc.index(table["document"], request.address.rpartition("/")[2]).as_py()
        if position < 0:
            return Response(b"<html><body>Not found</body></html>", "text/html", 404)
        body = _xbrl(table.slice(position, 1).to_pylist()[0], prefix=("fsa", "d")[position % 2])
        return Response(gzip.compress(body.encode(), 1), "text/xml", headers={"Content-Encoding": "gzip"})


def _xbrl(row: Row, prefix: str) -> str:
    """Return an annual report in XBRL. Last year's figures come first, and the group's last."""
    member = '<i:explicitMember dimension="c:ConsolidatedSoloDimension">c:ConsolidatedMember</i:explicitMember>'
    group = f"<scenario>{member}</scenario>"
    names = {"Revenue": "revenue", "GrossProfitLoss": "gross_profit", "ProfitLoss": "profit"}
    names |= {"Equity": "equity", "Assets": "assets"}
    parts = []
    for times, year, scenario in ((2, row["year"] - 1, ""), (1, row["year"], ""), (3, row["year"], group)):
        periods = (
            f"<startDate>{year}-01-01</startDate><endDate>{year}-12-31</endDate>",
            f"<instant>{year}-12-31</instant>",
        )
        entity = f'<entity><identifier scheme="http://www.dcca.dk/cvr">{row["cvr"]}</identifier></entity>'
        parts += [
            f'<context id="c{times}{kind}">{entity}<period>{period}</period>{scenario}</context>'
            for kind, period in enumerate(periods)
        ]
        parts += [
            f'<{prefix}:{name} contextRef="c{times}{int(name in ("Equity", "Assets"))}" unitRef="u" decimals="0">'
            f"{row[column] * times}</{prefix}:{name}>"
            for name, column in names.items()
            if row[column] is not None
        ]
    return (
        f'<xbrl xmlns="http://www.xbrl.org/2003/instance" xmlns:{prefix}="http://xbrl.dcca.dk/fsa" '
        'xmlns:c="http://xbrl.dcca.dk/cmn" xmlns:i="http://xbrl.org/2006/xbrldi" '
        'xmlns:iso4217="http://www.xbrl.org/2003/iso4217">'
        f'<unit id="u"><measure>iso4217:DKK</measure></unit>{"".join(parts)}</xbrl>'
    )
