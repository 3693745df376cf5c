"""Builds the table `entries`: the rows of every source of public support in one shape, each in its year."""

from dataclasses import dataclass

from landbruget.denmark import forms
from landbruget.denmark.gold.companies import checks
from landbruget.denmark.gold.companies.subsidies import DE_MINIMIS_PAID, ENTRY, WITH_UNDATED_AID, kroner
from landbruget.denmark.gold.companies.totals import Checked
from landbruget.denmark.gold.doubts import DOUBT_MACROS
from landbruget.denmark.gold.sums import WHOLE_SUM
from landbruget.runtime.duck import literal
from landbruget.schema.columns import Code, Column, in_form
from landbruget.schema.forms import OWN
from landbruget.schema.models import Sql

EU_LIST, PREMIUMS = "silver.cap_payments", "silver.slaughter_premiums"
# 77 days after 16 October is New Year's Day. A premium is paid in the spring after the year of slaughter.
PREMIUM_YEAR = "coalesce(year({0}paid_on + 77), {0}year + 1)"
KEY = (
    Code("source", doc="The silver table.", form=OWN),
    Code("period", doc="The year, or `undated`.", form=OWN),
    Column(
        "year",
        "INTEGER",
        "For EU payments and slaughter premiums, the financial year of payment, which ends on 15 October. For project "
        "grants, the year of payment, and for de minimis aid, the year that it is for. Null if the source states none.",
    ),
)


@dataclass(frozen=True)
class Ledger:
    """A source of support. The SQL is over one of its rows."""

    source: Checked
    other_scheme: str
    """The name of a scheme whose own is missing or may not be public."""
    scheme: str = "scheme"
    paid: str = "amount_dkk"
    granted: str = "NULL"
    year: str = "year"
    delay: int = 0
    """The years from a rejected row's own year to its payment."""

    @property
    def entries(self) -> str:
        """SQL for its rows, and for a row of unknown size in each firm and year that a rejected row names."""
        table = self.source.table
        return f"""
            SELECT {literal(table)} AS source, if(cvr_valid, cvr, NULL) AS cvr, {self.year} AS paid_in,
                coalesce({in_form(self.scheme, forms.SCHEME)}, {literal(self.other_scheme)}) AS scheme,
                amount_dkk AS stated, if(doubt_reason IS NULL, {self.paid}, NULL) AS paid,
                if(doubt_reason IS NULL, {self.granted}, NULL) AS granted,
                may_lack({literal(table)}, 'cvr', cvr, in_year := coalesce(year, 0)) AS may_lack_rows
            FROM ({self.source.query})
            UNION ALL
            SELECT {literal(table)}, cvr, year + {self.delay}, {literal(self.other_scheme)}, NULL, NULL, NULL, true
            FROM {table.replace("silver.", "lost.")} WHERE cvr <> ''"""


LEDGERS = (
    Ledger(Checked(EU_LIST), "Other EU measures"),
    Ledger(checks.SLAUGHTER_PREMIUMS, "Slaughter premium", "NULL", year=PREMIUM_YEAR.format(""), delay=1),
    Ledger(checks.DE_MINIMIS, "Other de minimis aid", paid=f"if(year IS NULL, {ENTRY}, {DE_MINIMIS_PAID})"),
    Ledger(checks.PROJECT_GRANTS, "Other project grants", granted="granted_dkk"),
)
SOURCES = tuple(ledger.source.table for ledger in LEDGERS)
USES = {
    table: f"this.source = {literal(table)} AND this.year IS NOT DISTINCT FROM {year}"
    for table, year in (dict.fromkeys(SOURCES, "that.year") | {PREMIUMS: PREMIUM_YEAR.format("that.")}).items()
} | {"silver.de_minimis": "this.source = 'silver.de_minimis' AND (that.year IS NULL OR that.year = this.year)"}
"""For `trace`: where a source's row is of the same source and year."""
STEPS = (
    WHOLE_SUM,
    DOUBT_MACROS,
    Sql(f"""
        CREATE TEMP TABLE entries AS
        SELECT
            source, cvr, paid_in AS year, coalesce(paid_in::VARCHAR, 'undated') AS period, scheme,
            try_cast(COLUMNS('^(stated|paid|granted)$') AS DECIMAL(18, 4)),
            may_lack_rows OR source = 'silver.de_minimis' AND paid_in IS NOT NULL AND cvr IN ({WITH_UNDATED_AID})
                AS may_lack_rows,
            -- The EU pays the premiums, so they are taken to be among the payments that its list gives the firm.
            -- Those that name no firm are taken to be anywhere in it.
            source = '{PREMIUMS}' AND (
                EXISTS (FROM {EU_LIST} AS listed WHERE listed.cvr = entry.cvr AND listed.year = entry.paid_in)
                OR entry.cvr IS NULL AND coalesce(is_complete('{EU_LIST}', paid_in), false)
            ) AS is_in_eu_list
        FROM ({" UNION ALL ".join(ledger.entries for ledger in LEDGERS)}) AS entry"""),
)
TOTAL = kroner("support_dkk", "All public support paid, as in `gold.company_support`. Null without the year's EU list.")
SUPPORT_BY_YEAR = Sql("""
    CREATE TEMP VIEW support_by_year AS
    SELECT
        cvr,
        year,
        bool_or(has_eu_list) AS has_eu_list,
        sum(paid_dkk_at_least::DECIMAL(18, 4)) AS support_dkk_at_least,
        if(bool_and(has_eu_list AND paid_dkk IS NOT NULL), support_dkk_at_least, NULL) AS support_dkk
    FROM gold.company_support WHERE year IS NOT NULL GROUP BY cvr, year""")
"""For the models that read `gold.company_support`: all that a firm was paid in a year."""
