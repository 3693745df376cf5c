"""Which numbers to look up, and which rows a reply or a file gives each table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import orjson

from landbruget.clients.elasticsearch import asked, hits, paging
from landbruget.clients.replies import notes
from landbruget.denmark.sources.companies import documents, tables
from landbruget.denmark.sources.companies.documents import COMPANY, UNIT, Document, dig, under
from landbruget.denmark.sources.companies.downloads import LARGEST_REPORT, Numbers, Register, Reports
from landbruget.readers.row_feed import Row, RowFeed
from landbruget.runtime.errors import ReadError
from landbruget.runtime.text import decode
from landbruget.schema.feeds import FetchContext, FetchPart, NothingToFetch, Page, Records, Session
from landbruget.schema.tables import Table

INSPECTIONS = "silver.work_inspections"
FILLS = {
    "companies": (tables.COMPANIES, tables.EMPLOYEES, tables.LOOKUPS),
    # A firm that only owns others gets no figures, or a pension fund would lead the rankings of farms.
    "parents": (tables.COMPANIES,),
    "units": (tables.UNITS, tables.OWNERS, tables.UNIT_EMPLOYEES, tables.LOOKUPS),
    "filings": tables.REPORT_TABLES,
}
KEYS = {"companies": ("cvr", COMPANY, "cvrNummer"), "units": ("p_number", UNIT, "pNummer")}


@dataclass(frozen=True)
class Virk(RowFeed):
    """The feed of the company register (CVR) and the annual reports."""

    url: str
    page_size: int = 100

    suffixes = (".json", ".xml", ".xbrl")
    has_independent_parts = True

    def parts(self, session: Session, context: FetchContext) -> Sequence[FetchPart]:
        def values(query: str) -> set[str]:
            return {value for (value,) in context.lake.execute(query).fetchall()}

        def having(column: str) -> set[str]:
            return values(
                f"SELECT schema_name || '.' || table_name FROM duckdb_columns() WHERE column_name = '{column}'"
            )

        others = having("cvr_valid") - set(_names(tables.TABLES))
        cvrs = {cvr for table in others for cvr in values(f"SELECT DISTINCT cvr FROM {table} WHERE cvr_valid")}
        units = set()
        if INSPECTIONS in having("p_number"):
            units = values(
                f"SELECT DISTINCT p_number::VARCHAR AS p FROM {INSPECTIONS} WHERE p SIMILAR TO '[1-9]\\d{{9}}'"
            )
        if not (cvrs or units or context.sampling):
            raise NothingToFetch("the lake holds no valid CVR to look up; run a source that has some, such as fields")

        # A firm that has left the other sources stays, since their earlier versions still name it.
        known = values(f"SELECT number FROM {tables.LOOKUPS.name} WHERE kind = 'cvr'")
        known_units = values(f"SELECT number FROM {tables.LOOKUPS.name} WHERE kind = 'p_number'")
        held = values(
            f"SELECT filing_id FROM {tables.REPORTS.name} WHERE filing_id <> '' AND reading = '{tables.READ}'"
        )

        def asking(cvrs: set[str], units: set[str], settled: Iterable[str] = ()) -> list[FetchPart]:
            search = (self.url, self.page_size, Numbers(sorted(cvrs)), Numbers(sorted(units)), context.secrets)
            return [
                FetchPart(
                    "register", Register(*search, Numbers(sorted(settled))), tables=_names(tables.REGISTER_TABLES)
                ),
                FetchPart("reports", Reports(*search, Numbers(sorted(held))), tables=_names(tables.REPORT_TABLES)),
            ]

        parts, new = asking(cvrs | known, units), (cvrs - known, units - known_units)
        if (known or known_units) and any(new):
            parts += [replace(p, name=f"{p.name}_additions", due=True, adds=True) for p in asking(*new, known_units)]
        return parts

    def rows(self, table: str, page: Page) -> Iterable[Row]:
        if page.format in ("xbrl", "gone"):
            return [_report(page)] if table == tables.REPORTS.name else []
        if table not in _names(FILLS.get(page.format, ())):
            return []
        if table == tables.LOOKUPS.name:
            kind, root, key = KEYS[page.format]
            found = {str(document.get(key)) for document in under(root, hits(page))}
            return [{"kind": kind, "number": number, "found": number in found} for number in asked(page)]
        return _listed(_rows(table, hits(page), notes(page)))

    def read_file(self, table: str, path: Path) -> Iterable[Records]:
        from landbruget.denmark.sources.companies.accounts import figures

        if path.stat().st_size > LARGEST_REPORT:
            raise ReadError(f"Expected at most {LARGEST_REPORT >> 20} MB. Save the search in smaller pages.")
        if path.suffix.lower() != ".json":
            return _records([figures(path.read_bytes(), {})] if table == tables.REPORTS.name else [])
        try:
            found = dig(reply := orjson.loads(decode(path.read_bytes())), "hits.hits")
            if not isinstance(found, list) or not all(isinstance(hit, dict) for hit in found):
                raise ReadError("Expected a reply of the register's search, with `hits.hits`, but saw other JSON.")
        except orjson.JSONDecodeError as error:
            raise ReadError(f"Expected JSON, but it is damaged at line {error.lineno}. Get a new copy.") from None
        # A list of filings says nothing of the figures that the lake may have for them.
        read = _records(_rows(table, found, {}) if table != tables.REPORTS.name else [])
        return [replace(each, paging=paging(reply)) for each in read]


def _names(some: Iterable[Table]) -> tuple[str, ...]:
    return tuple(table.name for table in some)


def _records(rows: Iterable[Row]) -> list[Records]:
    from landbruget.readers.rows import records

    read = records(_listed(rows))
    return [read] if read.rows.num_rows else []


def _listed(rows: Iterable[Row]) -> list[Row]:
    try:
        return list(rows)
    except (AttributeError, TypeError):
        raise ReadError("Expected the register's histories as lists of objects, but saw another layout.") from None


def _rows(table: str, found: Sequence[Document], forms: Mapping[str, str]) -> Iterable[Document]:
    filings = (hit for hit in found if dig(hit, "_source.cvrNummer"))
    match table:
        case tables.COMPANIES.name:
            yield from map(documents.company, under(COMPANY, found))
        case tables.EMPLOYEES.name:
            yield from (row for each in under(COMPANY, found) for row in documents.employment(each, "cvrNummer"))
        case tables.UNITS.name:
            yield from (documents.unit(each, forms) for each in under(UNIT, found))
        case tables.OWNERS.name:
            yield from (row for each in under(UNIT, found) for row in documents.owners(each))
        case tables.UNIT_EMPLOYEES.name:
            yield from (row for each in under(UNIT, found) for row in documents.employment(each, "pNummer"))
        case tables.FILINGS.name:
            yield from map(documents.filing, filings)
        case tables.REPORTS.name:
            for filing in documents.current_reports(filings):
                if "dokumentUrl" not in filing:
                    yield {name: filing.get(name) for name in documents.OF_REPORT} | {"reading": "It is not in XBRL."}


def _report(page: Page) -> Mapping[str, object]:
    from landbruget.denmark.sources.companies.accounts import figures

    filed = notes(page)
    if page.format == "gone":
        return filed | {"reading": "The server did not send it."}
    try:
        return figures(page.body, filed) | filed
    except ReadError as error:
        return filed | {"reading": str(error)}
