from pathlib import Path

from landbruget.denmark.gold.companies.keys import FIRM, SAME_FIRM
from landbruget.denmark.gold.sums import WHOLE_SUM, conserved
from landbruget.schema.columns import Column, Integer, Number
from landbruget.schema.models import Model
from landbruget.schema.tables import Holds, Table

ITS_SITES = "list_contains(this._sites, that.site_url)"
SUPERVISION = ("silver.environmental_sites", "silver.environmental_site_pages", "silver.environmental_records")

MODEL = Model(
    Table(
        "gold.company_records",
        "What is known of a company without a year: environmental supervision, and project grants so far. "
        "A site that states no valid CVR goes to the firm that keeps the animals at its CHR number now.",
        columns=(
            FIRM,
            Integer("supervised_sites", doc="Its livestock farms under environmental supervision.", unit="sites"),
            Integer("environmental_inspections", doc="Listed for them. Null if a page is unread.", unit="records"),
            Integer("environmental_enforcements", doc="Acts of enforcement, likewise.", unit="records"),
            Integer("environmental_decisions", doc="Permits and other decisions, likewise.", unit="records"),
            Number("project_grants_so_far_dkk", doc="Paid on projects that state no year of payment.", unit="DKK"),
            Column("_sites", "VARCHAR[]", "The `site_url` of each site."),
            Column("_chr", "VARCHAR[]", "The `chr` of each site that was joined on it."),
        ),
        key=("cvr",),
        expect=(
            Holds("supervised_sites = list_unique(_sites)", "each site counts once"),
            conserved(
                "project_grants_so_far_dkk", "amount_dkk", "silver.project_grants WHERE cvr_valid AND year ISNULL"
            ),
        ),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=(),
    optional=(*SUPERVISION, "gold.livestock_sites", "silver.project_grants"),
    steps=(WHOLE_SUM,),
    uses={
        **dict.fromkeys(SUPERVISION, ITS_SITES),
        "gold.livestock_sites": "list_contains(this._chr, that.chr)",
        "silver.project_grants": f"{SAME_FIRM} AND that.year IS NULL",
    },
)
