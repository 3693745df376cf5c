"""The sums of the subsidy and grant sources. Amounts are net: what was booked twice or claimed back is taken off."""

from landbruget.denmark.gold.companies import checks
from landbruget.denmark.gold.companies.totals import Sum, Totals, optional
from landbruget.denmark.sources.area_subsidies import SCHEMES
from landbruget.schema.columns import Column, Integer, Number

OTHER_SCHEMES = {f"{code.lower()}_eligible_ha": scheme for code, scheme in SCHEMES.items() if code != "GRUNDBET"}
# A repayment claim of unknown size may cancel its whole application, so none of that application counts towards the
# lower bound.
ENTRY = f"""if(bool_or((amount_dkk IS NULL OR doubt_reason IS NOT NULL) AND entry_type NOT ILIKE 'betalingsudligning')
    OVER {checks.APPLICATION}, NULL, amount_dkk)"""
BALANCE = "sum(try_cast(amount_dkk AS DECIMAL(18, 4))) OVER (PARTITION BY cvr, year)"
DE_MINIMIS_PAID = f"if({BALANCE} < 0, NULL, {ENTRY})"
WITH_UNDATED_AID = f"""SELECT cvr FROM ({checks.DE_MINIMIS.query}) WHERE year IS NULL
    GROUP BY cvr HAVING whole_sum(if(doubt_reason IS NULL, amount_dkk, NULL)) IS DISTINCT FROM 0"""
"""The firms with entries that have no year and do not cancel out. Any of their years may lack those."""


def kroner(name: str, doc: str) -> Column:
    """Declare a column of amounts in DKK."""
    return Number(name, doc=doc, unit="DKK")


def eligible(name: str, source: str, doc: str, stated: str) -> Sum:
    """Return the sum of a scheme's eligible area. An empty cell is 0, or unknown if an area was applied for."""
    applied = source.replace("_eligible_", "_applied_")
    return Sum(Number(name, doc=doc, unit="ha"), f"coalesce({source}, if({applied} > 0, NULL, 0))", stated)


YEARLY = (
    Totals(
        "areas",
        checks.AREA_SUBSIDIES,
        (
            eligible(
                "basic_payment_ha",
                "grundbet_eligible_ha",
                "Found eligible for basic payment. The source has no amounts.",
                "count(grundbet_eligible_ha) OVER (PARTITION BY year) > 0",
            ),
            *(
                eligible(name, name, f"Found eligible for {scheme}. Null if it has no such area.", f"{name} NOTNULL")
                for name, scheme in OTHER_SCHEMES.items()
            ),
        ),
    ),
    Totals(
        "premiums",
        checks.SLAUGHTER_PREMIUMS,
        (
            Sum(kroner("slaughter_premium_dkk", "Premiums paid for the cattle slaughtered in the year."), "amount_dkk"),
            Sum(
                Integer("slaughter_premium_animals", doc="The animals that they were paid for.", unit="head"),
                # A row that takes a premium back may state its animals without a sign.
                "if(amount_dkk < 0, -abs(animals), animals)",
                "animals IS NOT NULL",
            ),
        ),
        lists_every_applicant=True,
    ),
    Totals(
        "aid",
        checks.DE_MINIMIS,
        (
            Sum(
                kroner(
                    "de_minimis_paid_dkk",
                    "De minimis aid paid for the year, net of re-bookings and of what was claimed back. "
                    "Null if the claims are larger, since the payment then lies before the ledger begins.",
                ),
                DE_MINIMIS_PAID,
            ),
            Sum(kroner("de_minimis_net_dkk", "The balance of all its entries for the year, also if below 0."), ENTRY),
        ),
        also_lacking=WITH_UNDATED_AID,
    ),
    Totals(
        "grants",
        checks.PROJECT_GRANTS,
        (
            Sum(kroner("project_grants_dkk", "National project grants paid in the year."), "amount_dkk"),
            optional(kroner("project_grants_granted_dkk", "Granted, where the file says so."), "granted_dkk"),
            optional(kroner("project_grants_lapsed_dkk", "Granted and then lapsed, likewise."), "lapsed_dkk"),
        ),
    ),
)
UNDATED = (
    Totals(
        "grants",
        checks.PROJECT_GRANTS,
        (
            Sum(kroner("project_grants_so_far_dkk", "Paid on projects that state no year of payment."), "amount_dkk"),
            optional(kroner("project_grants_granted_so_far_dkk", "Granted for those projects."), "granted_dkk"),
            optional(kroner("project_grants_lapsed_so_far_dkk", "Granted for them and then lapsed."), "lapsed_dkk"),
        ),
        is_yearly=False,
    ),
    Totals(
        "aid",
        checks.DE_MINIMIS,
        (Sum(kroner("de_minimis_undated_dkk", "The balance of its de minimis entries that have no year."), ENTRY),),
        is_yearly=False,
    ),
)
