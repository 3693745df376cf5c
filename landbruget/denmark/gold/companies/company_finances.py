from pathlib import Path

from landbruget.denmark import forms
from landbruget.denmark.gold.companies import totals
from landbruget.denmark.gold.companies.keys import CALENDAR_YEAR, FIRM, SAME_FIRM, SAME_FIRM_AND_YEAR
from landbruget.denmark.gold.companies.subsidies import YEARLY
from landbruget.denmark.gold.doubts import FIELDS
from landbruget.schema.columns import Code, Date, Number
from landbruget.schema.models import Model
from landbruget.schema.tables import Table

SUBSIDIES = tuple(each.source.table for each in YEARLY)

MODEL = Model(
    Table(
        "gold.company_finances",
        "Each company's accounts and subsidies in a year. The accounts are those of the last period that ended in it.",
        columns=(
            FIRM,
            CALENDAR_YEAR,
            Date("accounts_from", doc="The first day of the financial period."),
            Date("accounts_to", doc="Its last day."),
            Code("currency", doc="That of the accounts; nearly always DKK.", form=forms.CURRENCY),
            Number("revenue", doc="Turnover, which small firms may omit.", unit="currency"),
            Number("gross_profit", doc="Gross profit or loss.", unit="currency"),
            Number("profit", doc="The period's profit or loss.", unit="currency"),
            Number("equity", doc="Equity on the last day.", unit="currency"),
            Number("assets", doc="Total assets on the last day.", unit="currency"),
            *totals.columns(YEARLY),
        ),
        key=("cvr", "year"),
        expect=totals.gates(YEARLY),
        may_be_empty=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=(),
    optional=("silver.annual_reports", *SUBSIDIES, FIELDS),
    steps=totals.steps(YEARLY),
    uses={
        "silver.annual_reports": f"{SAME_FIRM} AND that.period_end = this.accounts_to",
        **dict.fromkeys(SUBSIDIES, SAME_FIRM_AND_YEAR),
        "silver.de_minimis": f"{SAME_FIRM} AND coalesce(that.year, this.year) = this.year",
        FIELDS: "false",
    },
)
