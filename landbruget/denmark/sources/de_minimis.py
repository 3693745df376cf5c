from landbruget.denmark.publishers import AGRICULTURAL_AGENCY
from landbruget.denmark.regulatory import (
    COMPANY,
    Year,
    file_source,
    file_table,
)
from landbruget.engine.spreadsheets import Spreadsheets
from landbruget.schema.columns import Date, Number, Text
from landbruget.schema.layouts import Layout
from landbruget.schema.sources import Evidence
from landbruget.schema.tables import Filled

TABLE = file_table(
    "de_minimis",
    "The ledger of de minimis aid. Payments, claims and interest are entries of their own. A correction books the "
    "payment again beside a claim, so only the sum of all entries is what was paid.",
    (
        Year("year", "Støtteår", doc="The year that the aid is for."),
        *COMPANY,
        Date("booked_on", "Dato", doc="The date of the entry."),
        Date("due_on", "Forfaldsdato", doc="When it fell due."),
        Date("closed_on", "Lukket dato", doc="When it was settled."),
        Text("fund", "Fond", doc="`DK` or `National`."),
        Text("scheme", "Støtteordning", doc="The scheme's code, such as MRDM."),
        Text("journal_number", "Journalnummer", doc="The application."),
        Text("voucher", "Bilag", doc="The voucher's number."),
        Text("payment_number", "DFFE udbetalingsnr", doc="The payment's number."),
        Number("amount_dkk", "Beløb", doc="Negative where money went back.", unit="DKK"),
        Text("entry_type", "Bogføringstype", doc="Such as Betalingsudligning or Rente."),
    ),
    known_by=("cvr", "booked_on", "journal_number", "voucher"),
    # Free text with payment references, which can hold a CPR number among other digits.
    ignore=("Beskrivelse",),
    expect=(Filled("cvr", 0.5), Filled("amount_dkk", 0.8)),
    national_rows=13_500,
)

SOURCE = file_source(
    Spreadsheets(
        TABLE,
        (Layout(("cvr", "scheme", "amount_dkk", "entry_type")),),
        numbered_by=("cvr", "journal_number", "voucher"),
    ),
    "De minimis aid",
    AGRICULTURAL_AGENCY,
    Evidence.REAL_FILE,
)
