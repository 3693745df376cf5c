"""The list of recipients of EU farm support, read from a file that the operator has saved.

The list repeats each recipient's total on all its rows and ends with grand totals. Only the payments are loaded, and
only if they add up to those totals.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from landbruget.denmark.publishers import AGRICULTURAL_AGENCY
from landbruget.denmark.regulatory import Year, file_source, file_table
from landbruget.engine.spreadsheets import Spreadsheets
from landbruget.engine.spreadsheets.file_rules import FILE
from landbruget.runtime import duck
from landbruget.runtime.errors import ReadError
from landbruget.schema.columns import Number, Text
from landbruget.schema.feeds import Records
from landbruget.schema.identifiers import CVR, CVR_VALID
from landbruget.schema.layouts import NOT_A_ROW, Layout
from landbruget.schema.names import listed, plain, without_cpr
from landbruget.schema.sources import Evidence

RECIPIENT_TOTAL = "Total for beneficiary"
"""The measure of a row that sums a recipient's other rows. The reader marks it as a row of sums."""

TABLE = file_table(
    "cap_payments",
    "EU farm support that was paid, by recipient and measure. Those who got at most EUR 1,250 in the year have a code "
    "and no CVR. The number may be an SE (tax) number, which the company register does not know.",
    (
        Year("year", "Regnskabsår", doc="The financial year, which ends on 15 October.", required=True),
        CVR.read_from("CVR/SE nr."),
        CVR_VALID,
        Text("recipient", "Navn", doc="A name, or the code of a small recipient.", personal=True),
        Text("postcode", "Postnr", doc="The recipient's postcode.", personal=True),
        Text("region", "Region", doc="Its region, by name."),
        Text("municipality", "Kommune", doc="Its municipality, by name."),
        Text("scheme", "Measure", doc="The measure, in English."),
        Number("eu_dkk", "EU(DKK)", doc="The EU's part.", unit="DKK"),
        Number("national_dkk", "National(DKK)", doc="Denmark's part.", unit="DKK"),
        Number(
            "amount_dkk", "Sum(DKK)", doc="Both parts. Rounding can make it differ from their sum by 1.", unit="DKK"
        ),
        Number(
            "recipient_total_dkk",
            "Totalt(DKK)",
            doc="All that the recipient got. It is repeated on each of its rows, so never add it up.",
            unit="DKK",
        ),
    ),
    known_by=("year", "cvr", "recipient", "postcode", "scheme"),
    partition="year",
    national_rows=159_000,
)
AMOUNTS = ("eu_dkk", "national_dkk", "amount_dkk", "recipient_total_dkk")
TEXTS = ("year", "cvr", "recipient", "postcode", "municipality", "scheme", "_problem")

ROWS = f"""
    CREATE TABLE listed AS
    SELECT {", ".join(TEXTS)}, {", ".join(f"try_cast({name} AS DECIMAL(20, 4)) AS {name}" for name in AMOUNTS)}
    FROM (SELECT {", ".join(f"NULL::VARCHAR AS {name}" for name in (*TEXTS, *AMOUNTS))} WHERE false
        UNION ALL BY NAME FROM file);
    CREATE VIEW payments AS FROM listed WHERE _problem IS NULL;
    CREATE VIEW grand_totals AS FROM listed WHERE _problem = '{NOT_A_ROW}' AND coalesce(cvr, scheme) IS NULL"""
CHECKS = {
    "rows have no amount in kroner and øre": "FROM payments WHERE amount_dkk IS NULL OR amount_dkk % 0.01 <> 0",
    "rows have a sum that is not the EU's part plus the national part": """
        FROM payments WHERE abs(eu_dkk + national_dkk - amount_dkk) > 1""",
    # Namesakes without a CVR who got the same amount cannot be told apart, so a multiple of the total passes.
    "recipients have payments that do not add up to their total": f"""
        SELECT 1 FROM payments WHERE recipient_total_dkk IS NOT NULL
        GROUP BY year, cvr, recipient, postcode, municipality, recipient_total_dkk
        HAVING count(*) < abs(sum(amount_dkk) - recipient_total_dkk
            * if(cvr IS NULL, greatest(round(sum(amount_dkk) / nullif(recipient_total_dkk, 0)), 1), 1))
        UNION ALL
        SELECT 1 FROM listed GROUP BY year, cvr, recipient, postcode, municipality
        HAVING bool_or(scheme = '{RECIPIENT_TOTAL}')
            AND count(*) < abs(sum(if(scheme = '{RECIPIENT_TOTAL}', -amount_dkk, amount_dkk)))""",
}
"""Queries that give a row for each fault."""


@dataclass(frozen=True)
class PaymentList(Spreadsheets):
    """A feed that refuses unknown headers, other currencies than DKK, and payments that miss the list's own totals."""

    def columns(self, layout: Layout, headers: Sequence[str]) -> list[str | None]:
        columns = super().columns(layout, headers)
        if layout.fits(headers, columns):
            pairs, mapped = list(zip(headers, columns, strict=True)), {"", *map(plain, self.given.rule.headers)}
            if unknown := [header for header, name in pairs if not name and plain(header) not in mapped]:
                raise ReadError(
                    without_cpr(f"Expected the list's known headers, but saw {listed(unknown)}. Map them in {FILE}.")
                )
            if other := [header for header, name in pairs if name in AMOUNTS and "dkk" not in plain(header)]:
                raise ReadError(f"Expected amounts under headers that say DKK, but saw {listed(other)}.")
        return columns

    def read_file(self, table: str, path: Path) -> Iterable[Records]:
        import pyarrow as pa
        import pyarrow.compute as pc

        # The list has whole kroner with a dot between thousands, so 78.903 has one reading.
        rule = replace(self.given.rule, decimal=self.given.rule.decimal or ",")
        parts = list(Spreadsheets.read_file(replace(self, given=replace(self.given, rule=rule)), table, path))
        if tables := [part.rows for part in parts if part.rows.num_rows]:
            with duck.connect() as con:
                con.register("file", pa.concat_tables(tables, promote_options="default"))
                _check_totals(con, may_be_part=rule.accept_loss)
        for part in parts:
            if part.rows.num_rows:
                is_total = pc.equal(part.rows["_problem"], NOT_A_ROW).fill_null(False)
                yield replace(part, rows=part.rows.filter(pc.invert(is_total)))
            else:
                yield part


def _check_totals(con: duck.Connection, *, may_be_part: bool) -> None:
    """Refuse the table `file` unless its payments add up to its totals. Rounding may move a sum by 1 for each row."""
    con.execute(ROWS)
    for fault, query in CHECKS.items():
        if count := duck.row(con, f"SELECT count(*) FROM ({query})")[0]:
            raise ReadError(f"{count:,} {fault}. Save the list again, without opening it in a spreadsheet.")
    rows, paid, stated = duck.row(
        con, "SELECT count(*), coalesce(sum(amount_dkk), 0), (SELECT sum(amount_dkk) FROM grand_totals) FROM payments"
    )
    if stated is None and not may_be_part:
        raise ReadError(
            "Expected a last row of grand totals, but there is none, so the list may be cut off. Save it again. If it "
            f"is whole, repeat with --accept-loss, or set accept_loss = true for it in {FILE}."
        )
    if stated is not None and abs(paid - stated) > rows:
        raise ReadError(
            f"Its grand total is {stated:,.0f} DKK, but its payments add up to {paid:,.0f}. Save the whole list again."
        )


def _years_in(name: str) -> set[int]:
    """Return the financial years that a name states as such. A bare year is more likely that of the download."""
    return {int(year) for year in re.findall(r"(?i)(?:regnskabs(?:å|aa)r|financial[ _-]year)[ _-]?(20\d\d)\b", name)}


SOURCE = file_source(
    PaymentList(TABLE, (Layout(("cvr", "recipient", "scheme", "amount_dkk")),), years_in=_years_in),
    "Recipients of EU farm support",
    AGRICULTURAL_AGENCY,
    Evidence.OTHER_CLIENTS,
    "No file has been seen. The layout is that of 2017, known from printed rows. Later lists have other headers, and "
    "their tax number may be the parent company's. That a financial year is named for its end.",
)
