from pathlib import Path

from landbruget.denmark.gold.companies.keys import CALENDAR_YEAR, FIRM, SAME_FIRM, SAME_FIRM_AND_YEAR
from landbruget.denmark.gold.sums import WHOLE_SUM, conserved
from landbruget.schema.columns import Code, Date, Number
from landbruget.schema.models import Model
from landbruget.schema.tables import Table

DATED = "WHERE cvr_valid AND year IS NOT NULL"
SUBSIDIES = ("silver.area_subsidies", "silver.slaughter_premiums", "silver.de_minimis", "silver.project_grants")

MODEL = Model(
    Table(
        "gold.company_finances",
        "Each company's accounts and subsidies in a year. The accounts are those of the last period that ended in it.",
        columns=(
            FIRM,
            CALENDAR_YEAR,
            Date("accounts_from", doc="The first day of the financial period."),
            Date("accounts_to", doc="Its last day."),
            Code("currency", doc="That of the accounts; nearly always DKK."),
            Number("revenue", doc="Turnover, which small firms may omit.", unit="currency"),
            Number("gross_profit", doc="Gross profit or loss.", unit="currency"),
            Number("profit", doc="The period's profit or loss.", unit="currency"),
            Number("equity", doc="Equity on the last day.", unit="currency"),
            Number("assets", doc="Total assets on the last day.", unit="currency"),
            Number("basic_payment_ha", doc="Found eligible for basic payment. The source has no amounts.", unit="ha"),
            Number("slaughter_premium_dkk", doc="Premiums for the cattle slaughtered in the year.", unit="DKK"),
            Number("de_minimis_paid_dkk", doc="De minimis payments (Betalingsudligning) for the year.", unit="DKK"),
            Number("de_minimis_net_dkk", doc="All its entries in that ledger, claims and interest too.", unit="DKK"),
            Number("project_grants_dkk", doc="National project grants paid in the year.", unit="DKK"),
        ),
        key=("cvr", "year"),
        expect=(
            conserved("basic_payment_ha", "grundbet_eligible_ha", f"silver.area_subsidies {DATED}", tolerance=0.1),
            conserved("slaughter_premium_dkk", "amount_dkk", f"silver.slaughter_premiums {DATED}", by="cvr, year"),
            conserved("de_minimis_net_dkk", "amount_dkk", f"silver.de_minimis {DATED}", by="cvr, year"),
            conserved("project_grants_dkk", "amount_dkk", f"silver.project_grants {DATED}"),
        ),
        may_be_empty=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=(),
    optional=("silver.annual_reports", *SUBSIDIES),
    steps=(WHOLE_SUM,),
    uses={
        "silver.annual_reports": f"{SAME_FIRM} AND that.period_end = this.accounts_to",
        **dict.fromkeys(SUBSIDIES, SAME_FIRM_AND_YEAR),
    },
)
