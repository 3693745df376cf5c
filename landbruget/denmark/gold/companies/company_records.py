from pathlib import Path

from landbruget.denmark.gold.companies import totals
from landbruget.denmark.gold.companies.keys import FIRM, SAME_FIRM
from landbruget.denmark.gold.companies.subsidies import UNDATED
from landbruget.denmark.gold.doubts import FIELDS
from landbruget.denmark.gold.livestock.register import IS_UNANSWERED
from landbruget.denmark.gold.sums import with_bound
from landbruget.schema.columns import Column, Integer
from landbruget.schema.models import Model
from landbruget.schema.tables import Holds, Table

ITS_SITES = "list_contains(this._sites, that.site_url)"
SUPERVISION = ("silver.environmental_sites", "silver.environmental_site_pages", "silver.environmental_records")
RECORDS = {
    "environmental_inspections": "Listed for them. Null if a page is unread, or a record may be another firm's.",
    "environmental_enforcements": "Acts of enforcement, likewise.",
    "environmental_decisions": "Permits and other decisions, likewise.",
}
USES = {
    **dict.fromkeys(SUPERVISION, ITS_SITES),
    "silver.environmental_record_pages": SAME_FIRM,
    "gold.livestock_sites": "list_contains(this._chr, that.chr)",
    "silver.water_projects": SAME_FIRM,
    **{each.source.table: f"{SAME_FIRM} AND that.year IS NULL" for each in UNDATED},
    FIELDS: "false",
}

MODEL = Model(
    Table(
        "gold.company_records",
        "What is known of a company without a year: environmental supervision, water projects, and grants so far. "
        "A site that states no valid CVR goes to the firm that keeps the animals at its CHR number now.",
        columns=(
            FIRM,
            *with_bound(
                Integer("supervised_sites", doc="Its livestock farms under environmental supervision.", unit="sites")
            ),
            *(column for name, doc in RECORDS.items() for column in with_bound(Integer(name, doc=doc, unit="records"))),
            *with_bound(
                Integer("water_projects", doc="The water projects that name it, studies included.", unit="projects")
            ),
            *totals.columns(UNDATED),
            Column("_sites", "VARCHAR[]", "The `site_url` of each site."),
            Column("_chr", "VARCHAR[]", "The `chr` of each site that was joined on it."),
        ),
        key=("cvr",),
        expect=(Holds("supervised_sites = list_unique(_sites)", "each site counts once"), *totals.gates(UNDATED)),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=(),
    optional=tuple(USES),
    steps=(*totals.steps(UNDATED), IS_UNANSWERED),
    uses=USES,
)
