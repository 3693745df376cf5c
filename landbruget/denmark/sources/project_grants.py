from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from landbruget.denmark.publishers import AGRICULTURAL_AGENCY
from landbruget.denmark.regulatory import (
    COMPANY,
    Year,
    file_source,
    file_table,
)
from landbruget.engine.spreadsheets import Spreadsheets
from landbruget.runtime.errors import ReadError
from landbruget.schema.columns import Number, Text
from landbruget.schema.layouts import Layout, Row
from landbruget.schema.sources import Evidence
from landbruget.schema.tables import Table

TABLE = file_table(
    "project_grants",
    "National project grants: what was paid in a year, or for GUDP and Plantefonden what was granted for a project "
    "and paid so far.",
    (
        Year("year", "År", doc="The year of payment. Null where the amount is a project's total."),
        *COMPANY,
        Text("scheme", "ordning", "tekst", doc="The scheme or round, such as GUDP 2020."),
        Text("recipient", "virksomhed", "ansoeger", doc="A company, institution or person.", personal=True),
        Text("journal_number", "journal_nr", doc="The project."),
        Text("project_title", "projekttitel", doc="As the applicant wrote it.", personal=True),
        Number("amount_dkk", "udbt", doc="Paid.", unit="DKK"),
        Number("granted_dkk", "tilsagn", doc="Granted.", unit="DKK"),
        Number("lapsed_dkk", "bortfald", doc="Granted and then lapsed.", unit="DKK"),
        Number("outstanding_dkk", "udestaaentotal", doc="Not yet paid.", unit="DKK"),
    ),
    known_by=("year", "scheme", "recipient", "journal_number"),
    ignore=("tilsagnfor", "SUM"),
    national_rows=2_000,
)


@dataclass(frozen=True)
class Sections(Layout):
    """A sheet in which only the year columns have headers.

    The two columns before them hold a CVR and a recipient, or a scheme's name as a section heading.
    """

    def columns(self, table: Table, headers: Sequence[str]) -> list[str | None]:
        first, columns = min(self.years(headers), default=0), super().columns(table, headers)
        if first >= 2 and len(self.years(headers)) > 1 and not any(headers[:first]):
            columns[first - 2 : first] = "cvr", "recipient"
        return columns

    def fits(self, headers: Sequence[str], columns: Sequence[str | None]) -> bool:
        return super().fits(headers, columns) and not any(headers[: min(self.years(headers))])

    def filled_in(self, rows: Sequence[Row]) -> Iterator[Row]:
        scheme = None
        for row in rows:
            if row["recipient"] is None and row["cvr"] and not row["cvr"][-1].isdigit():
                if any(cell not in (None, year) for year, cell in row.items() if year.isdigit()):
                    raise ReadError("A scheme's heading has other figures than the years above. Give it its own sheet.")
                scheme = row["cvr"]
            elif scheme is None:
                raise ReadError("Expected a scheme as a heading above the first recipient. Check that it lists grants.")
            else:
                yield {**row, "scheme": scheme}


SOURCE = file_source(
    Spreadsheets(
        TABLE,
        (
            Layout(("journal_number", "recipient", "granted_dkk", "amount_dkk")),
            Layout(("scheme", "recipient"), by_year="amount_dkk"),
            Sections(("cvr", "recipient"), by_year="amount_dkk"),
        ),
        numbered_by=("year", "journal_number"),
    ),
    "Project grants",
    AGRICULTURAL_AGENCY,
    Evidence.REAL_FILE,
    "What `tilsagnfor` means, so it is left in bronze. That the workbook with a column for each year holds payments: "
    "it has no legend, and a later extract calls the same column paid.",
)
