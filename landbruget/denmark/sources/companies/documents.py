"""Turns the register's JSON documents into rows. Nearly every field in them is a list of dated values."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from landbruget.denmark.sources.companies import ownership
from landbruget.denmark.sources.companies.tables import COMPANIES, FILINGS, PERIOD_END, PERIOD_START, UNITS
from landbruget.schema.tables import Table

Document = dict[str, Any]

COMPANY, UNIT = "Vrvirksomhed", "VrproduktionsEnhed"
SUMMARIES = {
    "navne": "nyesteNavn",
    "beliggenhedsadresse": "nyesteBeliggenhedsadresse",
    "hovedbranche": "nyesteHovedbranche",
    "virksomhedsform": "nyesteVirksomhedsform",
}
SECONDARY = ("bibranche1", "bibranche2", "bibranche3")
# The two monthly series may overlap. The one listed last is newer, and wins.
SERIES = {
    "aarsbeskaeftigelse": ("year", ""),
    "kvartalsbeskaeftigelse": ("quarter", "kvartal"),
    "maanedsbeskaeftigelse": ("month", "maaned"),
    "erstMaanedsbeskaeftigelse": ("month", "maaned"),
}
OF_REPORT = ("urn", "cvrNummer", "dokumentUrl", *PERIOD_START.wire, *PERIOD_END.wire)
"""What the row of a report takes from its filing."""
COUNTS = ("aar", "antalAnsatte", "antalAarsvaerk", "intervalKodeAntalAnsatte", "intervalKodeAntalAarsvaerk")


def paths(root: str) -> tuple[str, ...]:
    """Return the fields to request. Persons' names and all contact details are left out, and never reach bronze."""
    wires = [wire for column in (COMPANIES if root == COMPANY else UNITS).columns for wire in column.wire]
    names = [wire if wire.startswith("virksomhedMetadata") else wire.partition(".")[0] for wire in wires]
    if root == COMPANY:
        names.remove(ownership.RELATIONS)
        names += ["penheder", *(f"virksomhedMetadata.{name}" for name in SUMMARIES.values()), *ownership.PATHS]
    return tuple(f"{root}.{name}" for name in dict.fromkeys([*names, *SERIES]))


def under(root: str, hits: Iterable[Document]) -> list[Document]:
    """Return the document under the key `root` in each search hit that has one."""
    return [document for hit in hits if (document := dig(hit, f"_source.{root}"))]


def dig(value: Any, path: str) -> Any:
    """Return the value at a dotted path, or None."""
    for name in path.split("."):
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _pick_columns(table: Table, state: Document) -> Document:
    values = ((wire, dig(state, wire)) for column in table.columns for wire in column.wire)
    return {wire: value for wire, value in values if value is not None}


def _period(entry: Document) -> tuple[str, str]:
    return dig(entry, "periode.gyldigTil") or "9999", dig(entry, "periode.gyldigFra") or ""


def _latest(history: Iterable[Document] | None) -> Document | None:
    """Return the entry that ends last. Entries are unordered, and a closed firm has no open one."""
    return max(history or (), key=_period, default=None)


def newest(document: Document) -> Document:
    """Return the document with each history replaced by one entry: the register's summary, or else the latest."""
    state = dict(document)
    for name in (*SUMMARIES, "virksomhedsstatus", "livsforloeb", "virksomhedsrelation"):
        summary = dig(document, f"virksomhedMetadata.{SUMMARIES[name]}") if name in SUMMARIES else None
        state[name] = summary or _latest(document.get(name))
    for name in SECONDARY:
        state[name] = _latest(entry for entry in document.get(name) or () if not dig(entry, "periode.gyldigTil"))
    attributes = document.get("attributter") or ()
    state["attributter"] = {each.get("type"): dig(_latest(each.get("vaerdier")), "vaerdi") for each in attributes}
    return state


def company(document: Document) -> Document:
    """Return a company's row, with its newest values and its legal owners."""
    return _pick_columns(COMPANIES, newest(document) | {ownership.RELATIONS: ownership.legal_owners(document)})


def unit(document: Document, forms: Mapping[str, str]) -> Document:
    """Return a production unit's row. It has no legal form of its own, so it takes its owner's."""
    state = newest(document)
    state["virksomhedsform"] = {"virksomhedsformkode": forms.get(str(dig(state, "virksomhedsrelation.cvrNummer")))}
    return _pick_columns(UNITS, state)


def owners(document: Document) -> Iterator[Document]:
    """Yield a row for each period in which a company owned a production unit."""
    for relation in document.get("virksomhedsrelation") or ():
        dated = {path: dig(relation, path) for path in ("cvrNummer", "periode.gyldigFra", "periode.gyldigTil")}
        yield {"pNummer": document.get("pNummer"), **dated}


def employment(document: Document, key: str) -> Iterator[Document]:
    """Yield the latest count of employees for each period."""
    entries = {
        (period, entry.get("aar"), entry.get(number) if number else 1): entry
        for series, (period, number) in SERIES.items()
        for entry in sorted(document.get(series) or (), key=lambda entry: entry.get("sidstOpdateret") or "")
    }
    for (period, _, number), entry in entries.items():
        yield {key: document.get(key), "serie": period, "nummer": number} | {name: entry.get(name) for name in COUNTS}


def _annual_reports(hit: Document) -> list[Document]:
    return [each for each in dig(hit, "_source.dokumenter") or () if each.get("dokumentType") == "AARSRAPPORT"]


def filing(hit: Document) -> Document:
    """Return a filing's row, with the address of its annual report in XBRL."""
    urls = (
        each.get("dokumentUrl") for each in _annual_reports(hit) if each.get("dokumentMimeType") == "application/xml"
    )
    return _pick_columns(FILINGS, hit["_source"] | {"urn": hit.get("_id"), "dokumentUrl": next(urls, None)})


def current_reports(hits: Iterable[Document]) -> list[Document]:
    """Return the most recently published annual report for each firm and period."""
    filings = [filing(hit) for hit in hits if _annual_reports(hit)]
    filings.sort(key=lambda each: (each.get("offentliggoerelsesTidspunkt", ""), each.get("omgoerelse", False)))
    end = PERIOD_END.wire[0]
    return list({(each.get("cvrNummer"), each[end]): each for each in filings if end in each}.values())
