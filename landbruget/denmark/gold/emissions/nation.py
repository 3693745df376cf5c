from pathlib import Path

from landbruget.denmark.gold import zones
from landbruget.denmark.gold.companies.keys import CALENDAR_YEAR
from landbruget.denmark.gold.emissions import factors
from landbruget.denmark.gold.lookups import Lookup
from landbruget.denmark.gold.sums import sum_gate
from landbruget.schema.columns import Code, Flag, Number, Text
from landbruget.schema.forms import OWN
from landbruget.schema.models import Model
from landbruget.schema.tables import Table

PLACES = "gold.emissions_by_municipality"
COMPARED = (
    "coalesce(peat_co2_t_at_least + co2e(ch4 := peat_ch4_t_at_least), 0) "
    "+ coalesce(livestock_co2e_t_at_least, 0) + coalesce(fertiliser_co2e_t_at_least, 0)"
)

MODEL = Model(
    Table(
        "gold.national_emissions",
        "Our sums of greenhouse gases beside the climate ministry's national inventory (KF25). The factors are the "
        "inventory's own, so the real check is on the activity. A source that has no estimate for a year has no row.",
        columns=(
            CALENDAR_YEAR,
            Code("source", doc="`peat`, `livestock` or `fertiliser`.", form=OWN),
            factors.FACTOR_YEAR,
            Number("co2e_t_at_least", doc="Our sum. Peat is without N2O, which the inventory books apart.", unit="t"),
            Number("inventory_co2e_t", doc="The inventory's for `factor_year`, with all species.", unit="t"),
            zones.share("share_of_inventory", "Ours divided by that. It can be above 1."),
            Number("activity_at_least", doc="Our hectares with an estimate, dairy cows or nitrogen.", unit="unit"),
            Number("inventory_activity", doc="The inventory's.", unit="unit"),
            Text("unit", doc="`ha`, `dairy cows` or `kg N`.", form=OWN),
            Flag("activity_differs", doc="The two are over 10% apart, as when the lake holds a part of the country."),
        ),
        key=("year", "source"),
        expect=(sum_gate("co2e_t_at_least", COMPARED, PLACES, tolerance=1),),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=(PLACES,),
    steps=(
        factors.MACROS,
        factors.PEAT_FACTORS,
        factors.NATIONAL_LIVESTOCK,
        Lookup.read(factors.HERE / "national_nitrogen.csv"),
    ),
    uses={PLACES: "that.year = this.year"},
)
