from pathlib import Path

from landbruget.denmark import forms
from landbruget.denmark.gold import zones
from landbruget.denmark.gold.areas.field_municipalities import MUNICIPALITY
from landbruget.denmark.gold.lookups import Lookup
from landbruget.denmark.gold.sums import sum_gate
from landbruget.runtime.duck import literal
from landbruget.schema.columns import Code, Column, Flag, Number, Text
from landbruget.schema.forms import OWN
from landbruget.schema.models import Incremental, Model, Sql
from landbruget.schema.tables import Holds, Table

HERE = Path(__file__).parent
LAND, PIECES = "gold.land_by_municipality", "gold.field_municipalities"
ENVIRONMENT = "gold.field_environment"
FIELDS = (PIECES, ENVIRONMENT, "silver.fields")
DECLARED = ("gold.company_declarations", "silver.field_plans", "silver.catch_crops")
FORMULA = (Lookup.read(HERE / "coefficients.csv"), Sql.read(HERE / "formula.sql"))
ASSUMPTIONS = (
    "A firm's nitrogen is shared among its fields by their quotas, all in spring, and was the same in the two years "
    "before. Two thirds of manure's nitrogen is mineral. Clay and soil nitrogen follow the JB class, and fixation the "
    "crop. Winter cover follows the sequence of crops, and only declared catch crops exist. Percolation is each "
    "month's rain less potential evaporation."
)

MODEL = Model(
    Table(
        "gold.leaching_by_municipality",
        "Nitrate that leaves the root zone from April of the harvest year to March, in the years with field plans. "
        "It is a model estimate (NLES5) for land with these crops, soils and weather, under stated assumptions, and "
        "not what reaches water. The draft regulation for 2027 has another form of the formula, with lower results.",
        columns=(
            Column("year", "INTEGER", "The harvest year."),
            MUNICIPALITY,
            Text("municipality_name", doc="Its name.", form=forms.MUNICIPALITY),
            Flag("field_map_is_extract", doc="It may then hold more fields than are summed here."),
            zones.MAY_LACK_FIELDS,
            Number("farmed_ha", doc="Its farmland in the lake.", unit="ha"),
            Number("covered_ha", doc="The part that has every input.", unit="ha"),
            zones.share("covered_share", "`covered_ha` divided by `farmed_ha`."),
            Number("left_out_ha", doc="The rest.", unit="ha"),
            Code("main_gap", doc="Why most of that is left out, such as `no fertiliser account` or `peat`.", form=OWN),
            Flag("is_withheld", doc="Fewer than five firms farm the covered land, or one farms over half of it."),
            Number("leached_t_n", doc="From the covered land only. Null if there is none, or if withheld.", unit="t N"),
            Number("leached_kg_n_per_ha", doc="The same for each covered hectare.", unit="kg N/ha"),
            zones.share("floored_share", "The part of the covered land whose estimate was below 0, and counts as 0."),
            zones.share("history_assumed_share", "The part whose crop two years back is taken not to be grass."),
            Text("assumptions", doc="What stands in for the inputs that no source has.", form=OWN),
            Column("_fields", "VARCHAR[]", "The `field_id` of each of its fields."),
        ),
        key=("year", "municipality_code"),
        expect=(
            sum_gate(
                "covered_ha + left_out_ha",
                "farmed_ha",
                f"{LAND} WHERE year IN (SELECT year FROM silver.field_plans)",
                says="all farmland is covered or left out",
                tolerance=1,
            ),
            Holds("abs(covered_ha + left_out_ha - farmed_ha) < 0.01", "a municipality's land counts once"),
        ),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=(LAND, *FIELDS, *DECLARED, "silver.climate"),
    steps=(
        *FORMULA,
        Lookup.read(HERE / "crop_classes.csv"),
        Lookup.read(HERE / "soils.csv"),
        Sql.read(HERE / "inputs.sql"),
        Sql(f"CREATE TEMP MACRO assumptions() AS {literal(ASSUMPTIONS)}"),
    ),
    uses={
        LAND: "that.year = this.year AND that.municipality_code = this.municipality_code",
        **dict.fromkeys(FIELDS, "that.year = this.year AND list_contains(this._fields, that.field_id)"),
        # The trace follows the land only.
        **dict.fromkeys((*DECLARED, "silver.climate"), "false"),
    },
    incremental=Incremental(
        "year", (ENVIRONMENT,), columns={ENVIRONMENT: ("area_m2", "wetland_m2", "outline_is_doubtful")}
    ),
)
