from pathlib import Path

from landbruget.denmark.gold.companies import (
    company_animals,
    company_declarations,
    company_finances,
    company_land,
    company_workers,
    support,
)
from landbruget.denmark.gold.companies.figures import PROFILES, columns_of
from landbruget.denmark.gold.companies.keys import FIRM, PROTECTED, REGISTERED_FIRM, SAME_FIRM_AND_YEAR
from landbruget.denmark.gold.companies.topics import FIGURES
from landbruget.denmark.gold.livestock.register import UNLISTED_SPECIES
from landbruget.denmark.gold.pesticides.companies import MODEL as PESTICIDES
from landbruget.denmark.gold.sums import sum_gate, with_bound
from landbruget.denmark.gold.zones import EXTRACT
from landbruget.schema.columns import Column
from landbruget.schema.models import Model
from landbruget.schema.tables import Table

BOUNDS = {figure.at_least for figure in FIGURES.values()}
COLUMNS = {
    **{name: column for name, column in columns_of(company_land.MODEL).items() if column != EXTRACT},
    **{name: figure.column for name, figure in FIGURES.items()},
    **{name: column for name, column in columns_of(PESTICIDES, "pesticide_").items() if name in BOUNDS},
    "livestock_sites_at_least": with_bound(FIGURES["livestock_sites"].column)[1],
    "support_dkk_at_least": with_bound(support.TOTAL)[1],
    "pesticide_doubt_reasons": columns_of(PESTICIDES, "pesticide_")["pesticide_doubt_reasons"],
    "animals_period": company_animals.MODEL.table.column("animals_period"),
    **{
        name: column
        for prefix in ("pig_", "cattle_")
        for name, column in columns_of(company_animals.MODEL, prefix).items()
        if name.endswith(("part_year", "at_least", "doubtful_rows"))
    },
    **columns_of(company_declarations.MODEL),
    **columns_of(company_finances.MODEL),
    **columns_of(company_workers.MODEL),
}
YEARLY = (
    "gold.company_land",
    "gold.company_environment",
    "gold.company_crops",
    "gold.company_animals",
    "gold.herd_sizes",
    "gold.company_finances",
    "gold.company_workers",
    "gold.company_declarations",
)
# Read only for whether they are complete.
COVERAGE = ("silver.water_projects", "silver.livestock_snapshots", "silver.herds", "silver.herd_holders")

MODEL = Model(
    Table(
        PROFILES,
        "Each company's figures from every source, for each year in which it has any. "
        "Null means that the source is absent, does not reach that year, or does not name the firm. "
        "`gold.cvr_coverage` says how much of each source names no firm.",
        columns=(
            FIRM,
            Column("year", "INTEGER", "The calendar year. Financial and plan years count where they end."),
            PROTECTED,
            EXTRACT,
            *COLUMNS.values(),
        ),
        key=("cvr", "year"),
        expect=(
            sum_gate("area_ha", "area_ha", "gold.company_land"),
            sum_gate("bnbo_ha", "bnbo_m2 / 10000", "gold.company_environment"),
            sum_gate("pesticide_load_at_least", "load_at_least", "gold.company_pesticides"),
            sum_gate("pig_animals", "animals", "gold.company_animals WHERE species_code = 15"),
            sum_gate("cattle_animals_sent", "animals_sent", "gold.company_animals WHERE species_code = 12"),
            sum_gate("assets", "assets", "gold.company_finances", tolerance=1),
            sum_gate("slaughter_premium_dkk", "slaughter_premium_dkk", "gold.company_finances"),
            sum_gate(
                "support_dkk_at_least", "paid_dkk_at_least", "gold.company_support WHERE has_eu_list", tolerance=1
            ),
            sum_gate("employees_min", "employees_min", "gold.company_workers"),
            sum_gate("nitrogen_used_kg_n", "nitrogen_used_kg_n", "gold.company_declarations", tolerance=1),
        ),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("gold.companies",),
    optional=(*YEARLY, "gold.company_pesticides", "gold.company_support", *COVERAGE),
    steps=(support.SUPPORT_BY_YEAR, UNLISTED_SPECIES),
    uses={
        "gold.companies": REGISTERED_FIRM,
        "gold.company_pesticides": "that.cvr = this.cvr AND that.plan_year = this.year - 1",
        "gold.company_support": f"{SAME_FIRM_AND_YEAR} AND that.has_eu_list",
        **dict.fromkeys(YEARLY, SAME_FIRM_AND_YEAR),
        **dict.fromkeys(COVERAGE, "false"),
    },
)
