from pathlib import Path

from landbruget.denmark.gold.companies.keys import CALENDAR_YEAR, FIRM, SAME_FIRM_AND_YEAR
from landbruget.denmark.gold.emissions import factors
from landbruget.denmark.gold.emissions.factors import ACCOUNTS, FIELDS, HERDS, LIVESTOCK, PEAT
from landbruget.schema.models import Model
from landbruget.schema.tables import Table

MODEL = Model(
    Table(
        "gold.company_emissions",
        f"Greenhouse gases from each company's peat, livestock and fertiliser in a year. {factors.AVERAGES} They are "
        "not its footprint or its tax base. A source is null if any part of it is unknown or has no factor.",
        columns=(
            FIRM,
            CALENDAR_YEAR,
            factors.FACTOR_YEAR,
            *PEAT,
            factors.at_least(PEAT[-1]),
            factors.IN_PROJECT,
            *LIVESTOCK,
            factors.at_least(LIVESTOCK[-1]),
            *factors.FERTILISER,
        ),
        key=("cvr", "year"),
        expect=factors.conserved(
            fields="cvr_valid AND outline_is_doubtful IS NOT TRUE", herds="cvr NOTNULL", fertiliser="fertiliser_co2e_t"
        ),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=(),
    optional=(FIELDS, HERDS, ACCOUNTS, "silver.fields"),
    steps=factors.ACTIVITY,
    # Only the rejects of the field map are read.
    uses={**dict.fromkeys((FIELDS, HERDS, ACCOUNTS), SAME_FIRM_AND_YEAR), "silver.fields": "false"},
)
