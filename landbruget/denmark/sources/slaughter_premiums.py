from landbruget.denmark.publishers import AGRICULTURAL_AGENCY
from landbruget.denmark.regulatory import (
    APPLICANT_ID,
    COMPANY,
    NO_MARKETING,
    Year,
    file_source,
    file_table,
)
from landbruget.engine.spreadsheets import Spreadsheets
from landbruget.schema.columns import Date, Integer, Number, Text
from landbruget.schema.layouts import Layout
from landbruget.schema.sources import Evidence
from landbruget.schema.tables import Filled

TABLE = file_table(
    "slaughter_premiums",
    "The premiums paid for slaughtered heifers, bulls and steers.",
    (
        Year("year", "PROD_AAR", doc="The year of slaughter.", required=True),
        *COMPANY,
        APPLICANT_ID,
        NO_MARKETING,
        Text("applicant_name", "Navn", doc="Who was paid.", personal=True),
        Text("scheme", "ORDNING", doc="Always SLP."),
        Integer("animals", "AntalDyr", doc="The animals that the premium is for."),
        Number("amount_dkk", "Beløb_DKK (SUMDKK)", "Beløb_DKK", doc="Paid for them all.", unit="DKK"),
        Date("paid_on", "PAYMENT_DATE", doc="The day of payment."),
    ),
    known_by=("year", "cvr", "applicant_id"),
    expect=(Filled("cvr", 0.5), Filled("amount_dkk", 0.8)),
    national_rows=20_500,
)

SOURCE = file_source(
    Spreadsheets(TABLE, (Layout(("cvr", "animals", "amount_dkk")),)),
    "Slaughter premiums",
    AGRICULTURAL_AGENCY,
    Evidence.REAL_FILE,
)
