from dataclasses import replace
from pathlib import Path

from landbruget.denmark.gold.companies.keys import FIRM, PROTECTED, REGISTERED_FIRM, SAME_FIRM_AND_YEAR
from landbruget.denmark.gold.companies.topics import FIGURES, FINANCES, LAND, TOPICS, WORKERS
from landbruget.denmark.gold.sums import WHOLE_SUM, conserved
from landbruget.schema.columns import Column, Flag
from landbruget.schema.models import Model
from landbruget.schema.tables import Table

NAME = "gold.company_profiles"
CARRIED = [column for model in (LAND, FINANCES, WORKERS) for column in model.table.columns]
OF_TOPICS = [figure.column for topic in TOPICS if topic.table == NAME for figure in topic.figures]
BOUNDS = [
    replace(figure.column, name=figure.at_least, doc=f"The part of `{figure.name}` that is known.")
    for figure in FIGURES.values()
    if figure.at_least and not figure.at_most
]
COLUMNS = {
    c.name: c for c in (*CARRIED, *OF_TOPICS, *BOUNDS) if c.name not in ("cvr", "year") and not c.name.startswith("_")
}
YEARLY = (
    "gold.company_land",
    "gold.company_environment",
    "gold.company_finances",
    "gold.company_workers",
    "silver.fertiliser_accounts",
)

MODEL = Model(
    Table(
        NAME,
        "Each company's figures from every source, for each year in which it has any. "
        "Null means that the source is absent, does not reach that year, or does not name the firm.",
        columns=(
            FIRM,
            Column("year", "INTEGER", "The calendar year. Financial and plan years count where they end."),
            PROTECTED,
            Flag("field_map_is_extract", doc="The company may then have more fields than are summed here."),
            *COLUMNS.values(),
        ),
        key=("cvr", "year"),
        expect=(
            conserved("area_ha", "area_m2 / 10000", "gold.company_environment"),
            conserved("bnbo_ha", "bnbo_m2 / 10000", "gold.company_environment"),
            conserved("pesticide_load_at_least", "load_at_least", "gold.company_pesticides"),
            conserved("assets", "assets", "gold.company_finances", tolerance=1),
            conserved("slaughter_premium_dkk", "slaughter_premium_dkk", "gold.company_finances"),
            conserved("employees_min", "employees_min", "gold.company_workers"),
            conserved(
                "nitrogen_used_kg_n",
                "used_kg_n",
                "silver.fertiliser_accounts WHERE cvr_valid",
                by="cvr, year",
                tolerance=1,
            ),
        ),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("gold.companies",),
    optional=(*YEARLY, "gold.company_pesticides"),
    steps=(WHOLE_SUM,),
    uses={
        "gold.companies": REGISTERED_FIRM,
        "gold.company_pesticides": "that.cvr = this.cvr AND that.plan_year = this.year - 1",
        **dict.fromkeys(YEARLY, SAME_FIRM_AND_YEAR),
    },
)
