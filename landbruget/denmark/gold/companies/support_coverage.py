from pathlib import Path

from landbruget.denmark.gold.companies import support
from landbruget.denmark.gold.companies.subsidies import kroner
from landbruget.denmark.gold.doubts import FIELDS
from landbruget.denmark.gold.sums import sum_gate
from landbruget.schema.models import Model
from landbruget.schema.tables import Holds, Table

IN_SILVER = " UNION ALL ".join(
    f"SELECT try_cast(amount_dkk AS DECIMAL(18, 4)) AS paid FROM {t}" for t in support.SOURCES
)

MODEL = Model(
    Table(
        "gold.support_coverage",
        "Where the support that each source reports for a year has gone. Quote it beside a total by firm.",
        columns=(
            *support.KEY,
            kroner("reported_dkk", "All the payments in the source. The next four columns add up to it."),
            kroner("attributed_dkk", "In `gold.company_support`."),
            kroner("in_eu_list_dkk", "Slaughter premiums that are counted through the EU's list instead."),
            kroner("without_cvr_dkk", "Paid to recipients without a valid CVR."),
            kroner("left_out_dkk", "Doubtful rows, and claims on payments from before the ledger begins."),
        ),
        key=("source", "period"),
        expect=(
            sum_gate("reported_dkk", "paid", f"({IN_SILVER})", tolerance=1),
            Holds(
                "abs(reported_dkk - attributed_dkk - in_eu_list_dkk - without_cvr_dkk - left_out_dkk) < 1",
                "each payment is counted once",
            ),
        ),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("gold.company_support",),
    optional=(*support.SOURCES, FIELDS),
    steps=support.STEPS,
    uses=support.USES | dict.fromkeys(("gold.company_support", FIELDS), "false"),
)
