"""The register's export: a dialog gives a token, the token orders a workbook, and the answer links to it."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from landbruget.clients.pages import own_link
from landbruget.clients.replies import describe, json_object
from landbruget.denmark.sources.pesticide_products.tables import PRODUCTS, SUBSTANCES
from landbruget.runtime.errors import FetchError, RefusedError
from landbruget.schema.feeds import (
    Download,
    Feed,
    FetchContext,
    FetchPart,
    Page,
    Pages,
    ProgressCallback,
    Proof,
    Records,
    Session,
)
from landbruget.schema.layouts import typed_headers
from landbruget.schema.names import plain

TOKEN = "__RequestVerificationToken"
FILTERS = """ProductName RegNo PestControlType ActiveSubstanceType CASNumber ProductGroupPesticide ProductGroupBiocide
    ProductType AuthorizationHolder AuthorizationDateInterval LoadTaxDateInterval MinorUse Use"""
SEARCH = {
    **dict.fromkeys(FILTERS.split(), ""),
    "Page": "0",
    "PageSize": "10",
    "SortingKey": "ProductName",
    "SortingDirection": "Ascending",
}
EXCEL = {"IsIframeOffline": "False", "ExportFormat": "3"}
HEADERS = ("produktnavn", "registrerings_nr", "aktivstofnavn_e")
NUMBER = "registreringsnr"
DISPUTED = "a registration number that differing rows share"
ZERO = re.compile(r"0([.,]0*)?")

Row = Mapping[str, str | None]


@dataclass(frozen=True)
class Export(Download):
    url: str

    def sample(self, session: Session) -> Sequence[Page]:
        """The page size does not limit an export, so this is all of it."""
        entry = f"{self.url.rstrip('/')}/External/Entry"
        token = _token(session.get(f"{entry}/ExportDialog", SEARCH, check=_token))
        form = {**SEARCH, **EXCEL, TOKEN: token}
        path = _ordered(session.post(f"{entry}/GenerateDocument", form=form, check=_ordered))
        if not (link := own_link(self.url, path)):
            raise RefusedError("Expected the export on the register's own host, but it is on another. Import it.")
        return [session.get(link, check=_check_workbook, within=urlsplit(link).hostname or "")]

    def fetch(self, session: Session, pages: Pages, on_progress: ProgressCallback) -> Proof:
        if not pages.begin(""):
            pages.add("export", *self.sample(session))
        return Proof(("export",), None, "one whole workbook, of a search without filters")


def _token(dialog: Page) -> str:
    from landbruget.readers import html

    if dialog.body.strip() and (values := html.parse(dialog.body).xpath("//input[@name=$name]/@value", name=TOKEN)):
        return str(values[0])
    raise FetchError(f"Expected the export dialog, but saw {describe(dialog.body)} with no token. Check the address.")


def _ordered(answer: Page) -> str:
    order = json_object(answer, "Validated")
    if order["Validated"] is not True or not order.get("Url"):
        raise FetchError("The register did not accept the order for an export. Run again later, or import its file.")
    return str(order["Url"])


def _check_workbook(export: Page) -> None:
    # A zip file's index comes last, so one that is cut short has none.
    if not zipfile.is_zipfile(io.BytesIO(export.body)):
        raise FetchError(f"Expected a whole workbook, but saw {describe(export.body)}. Run again later.")


@dataclass(frozen=True)
class Register(Feed):
    """The feed of the pesticide register (BMD), which comes as a workbook."""

    url: str = "https://bmd.mst.dk"

    suffixes = (".xlsx",)

    def parts(self, session: Session, context: FetchContext) -> Sequence[FetchPart]:
        return [FetchPart("", Export(self.url))]

    def read(self, table: str, page: Page) -> Iterable[Records]:
        return _read(table, page.body, page.request)

    def read_file(self, table: str, path: Path) -> Iterable[Records]:
        """A file that has been through a spreadsheet may have its numbers and dates in any form."""
        return _read(table, path, path.name, *typed_headers(PRODUCTS))


def _read(
    table: str, workbook: bytes | Path, name: str, numbers: Collection[str] = (), dates: Collection[str] = ()
) -> Iterator[Records]:
    from landbruget.readers.rows import records
    from landbruget.readers.tables import read_table

    batches = list(read_table(workbook, name, HEADERS, numbers, dates))
    sheets = [batch.rows for batch in batches]
    plainly = [sheet.rename_columns(list(map(plain, sheet.column_names))).to_pylist() for sheet in sheets]
    disputed = _disputed(product for products in plainly for product in products)
    for batch, sheet, products in zip(batches, sheets, plainly, strict=True):
        if table == SUBSTANCES.name:
            yield records(each for p in products if p[NUMBER] not in disputed for each in _substances(p))
        else:
            loads = [each for each in sheet.column_names if "belastning" in plain(each) and "dato" not in plain(each)]
            rows = records(
                {**_without_unassessed(row, loads), **({"_problem": DISPUTED} if product[NUMBER] in disputed else {})}
                for row, product in zip(sheet.to_pylist(), products, strict=True)
            )
            yield replace(rows, unread=batch.unread)


def _disputed(products: Iterable[Row]) -> set[str]:
    """Which of two products a journal means cannot be told, but the others need not wait for that."""
    kinds = Counter(number for number, _ in {(product[NUMBER], tuple(product.values())) for product in products})
    return {number for number, count in kinds.items() if number and count > 1}


def _without_unassessed(product: Row, loads: Sequence[str]) -> Row:
    assessed = any(not ZERO.fullmatch(product[load] or "0") for load in loads)
    return product if assessed else {**product, **dict.fromkeys(loads)}


def _substances(product: Row) -> Iterator[dict[str, object]]:
    def items(header: str) -> list[str]:
        return [item.strip() for item in (product.get(header) or "").split(";")]

    names = items("aktivstofnavne")
    numbers, amounts, units = (
        listed if len(listed) == len(names) else [""] * len(names)
        for listed in map(items, ("casnr", "koncentrationer", "enheder"))
    )
    for position, (name, number, amount, unit) in enumerate(zip(names, numbers, amounts, units, strict=True), 1):
        if name:
            yield {
                "registrerings_nr": product[NUMBER],
                "position": position,
                "aktivstofnavn": name,
                "cas_nr": number if re.search(r"\d", number) else None,
                "koncentration": amount if unit else None,
                "enhed": unit if amount else None,
            }
