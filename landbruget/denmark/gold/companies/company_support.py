from pathlib import Path

from landbruget.denmark.gold.companies import support
from landbruget.denmark.gold.companies.keys import FIRM, SAME_FIRM
from landbruget.denmark.gold.companies.subsidies import kroner
from landbruget.denmark.gold.doubts import FIELDS
from landbruget.denmark.gold.sums import sum_gate, with_bound
from landbruget.schema.columns import Flag, Text
from landbruget.schema.forms import OWN
from landbruget.schema.models import Model
from landbruget.schema.tables import Table

COUNTED = "entries WHERE cvr IS NOT NULL AND NOT is_in_eu_list"

MODEL = Model(
    Table(
        "gold.company_support",
        "The public support of each company by year and scheme. Each payment is in one row, so a column can be added "
        "up, but never add granted to paid. Slaughter premiums are left out where the EU's list names the firm in the "
        "year of payment. `gold.support_coverage` says what belongs to no firm.",
        columns=(
            FIRM,
            *support.KEY,
            Text("scheme", doc="As the source names it. Names that may not be public are pooled as other.", form=OWN),
            kroner("granted_dkk", "Granted, whether or not it was paid. Null if the source does not say."),
            *with_bound(kroner("paid_dkk", "Paid, net of what was claimed back. Null if a part is unknown.")),
            Flag("has_eu_list", doc="The year's EU list is loaded. Without it, most of a farm's support is missing."),
        ),
        key=("cvr", "period", "source", "scheme"),
        expect=(
            sum_gate("paid_dkk_at_least", "paid", COUNTED, tolerance=1),
            sum_gate(
                "granted_dkk",
                "if(may_lack_rows, NULL, granted)",
                COUNTED,
                by="cvr, period, source, scheme",
                tolerance=1,
            ),
        ),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=(),
    optional=(*support.SOURCES, FIELDS),
    steps=support.STEPS,
    uses={name: f"{SAME_FIRM} AND {rows}" for name, rows in support.USES.items()} | {FIELDS: "false"},
    order_by="cvr",
)
