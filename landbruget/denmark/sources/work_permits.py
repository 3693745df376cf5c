from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from landbruget.denmark.regulatory import (
    COMPANY,
    POOLED,
    Year,
    count_columns,
    file_source,
    file_table,
)
from landbruget.engine.spreadsheets import Spreadsheets
from landbruget.runtime.errors import ReadError
from landbruget.schema.columns import Text
from landbruget.schema.layouts import NOT_A_ROW, Layout, Row
from landbruget.schema.names import plain
from landbruget.schema.sources import Evidence

TABLE = file_table(
    "work_permits",
    "Permits for work in agriculture, by company, nationality and year. Small counts can identify people.",
    (
        Year("year", "År", doc="The year of the permit.", required=True),
        *COMPANY,
        POOLED,
        Text("nationality", "Nationalitet", doc="In Danish.", personal=True),
        *count_columns("permits", "The number given."),
    ),
    known_by=("year", "cvr", "nationality"),
    ignore=("Total", "Hovedtotal", "I alt"),
    national_rows=6_900,
)


@dataclass(frozen=True)
class Groups(Layout):
    """A sheet that names each company once, above or beside its nationalities. Its subtotal rows are skipped."""

    def filled_in(self, rows: Sequence[Row]) -> Iterator[Row]:
        company = None
        for row in rows:
            company = row["cvr"] or company
            if row["nationality"] and row["_problem"] != NOT_A_ROW:
                _check_total(row)
                yield {**row, "cvr": company}


def _check_total(row: Row) -> None:
    """Fail if a row's years do not add up to its total, which means that a figure was lost or misplaced."""
    total = next((cell for name, cell in row.items() if plain(name) in map(plain, TABLE.ignore)), None)
    counts = [cell for name, cell in row.items() if name.isdigit() and cell]
    if total and "".join([total, *counts]).isdigit() and sum(map(int, counts)) != int(total):
        raise ReadError(f"A row's years add up to {sum(map(int, counts))}, but its total is {total}. Check the file.")


SOURCE = file_source(
    Spreadsheets(TABLE, (Groups(("cvr", "nationality"), by_year="stated", marks=(r"20\d\d",)),)),
    "Work permits in agriculture",
    "Styrelsen for International Rekruttering og Integration",
    Evidence.OTHER_CLIENTS,
    "The positions in the real PDF, and its publisher.",
)
