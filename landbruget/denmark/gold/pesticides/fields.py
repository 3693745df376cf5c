from pathlib import Path

from landbruget.denmark.gold.pesticides import columns
from landbruget.denmark.gold.pesticides.columns import SAME_COMPANY, as_estimates, one_of, same_total
from landbruget.denmark.gold.zones import BLOCK_ID, EXTRACT, SAME_FIELD
from landbruget.schema.columns import Code, Integer, Number
from landbruget.schema.forms import OWN
from landbruget.schema.identifiers import CVR_VALID, PUBLIC_CVR
from landbruget.schema.models import Model
from landbruget.schema.tables import Agrees, Holds, Table

STATUSES = {
    "allocated": "it has a share of the company's use on the crop, and none of that use is left over",
    "partly_allocated": "some is left over, doubtful or rejected, so only the lower bounds are known",
    "reported_unsprayed": "the company reported that it used no pesticides, and the amounts are 0",
    "not_allocated": "the company reported use on the crop or has a rejected row, but none was placed here",
    "crop_not_reported": "the company reported other crops only",
    "no_report": "the company is not in the journals, or the field names none",
}

MODEL = Model(
    Table(
        "gold.field_pesticides",
        "Estimates for every field of the next year's map, from `gold.pesticide_applications`. "
        "Null means unknown, never unsprayed. Rates are for each declared hectare of the whole field.",
        columns=(
            columns.PLAN_YEAR,
            columns.MAP_YEAR,
            columns.FIELD_ID,
            BLOCK_ID,
            PUBLIC_CVR,
            CVR_VALID,
            columns.CROP_CODE,
            Number("declared_area_ha", doc="The field's declared area.", unit="ha"),
            Code("status", doc=one_of(STATUSES), form=OWN),
            Integer("products", doc="The products allocated to it. Those without a number count as one."),
            Number("confidence", doc="The lowest score among its allocations, from 0 to 1."),
            EXTRACT,
            *as_estimates(*columns.TOTALS, *columns.LOWER_BOUNDS, *columns.RATES),
        ),
        key=("plan_year", "field_id"),
        partition="plan_year",
        expect=(
            Agrees("SELECT count(*) FROM this", "SELECT count(*) FROM silver.fields", "one row for each field"),
            Holds("estimated_load IS NULL OR status IN ('allocated', 'reported_unsprayed')", "unknown is not zero"),
            *(
                same_total(
                    f"estimated_{name}_at_least FROM this",
                    f"estimated_{name} FROM gold.pesticide_applications",
                    f"the fields add up to the allocated {name}",
                )
                for name in ("product_kg", "product_l", "load", "active_ingredient_kg")
            ),
        ),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("gold.pesticide_applications", "gold.pesticide_matches", "gold.pesticide_use", "silver.fields"),
    optional=("silver.spray_journals",),
    years_later={"silver.fields": 1},
    uses={
        "gold.pesticide_applications": SAME_FIELD,
        "gold.pesticide_matches": f"{SAME_COMPANY} AND that.crop_code = this.crop_code",
        "gold.pesticide_use": f"{SAME_COMPANY} AND (that.crop_code IS NULL OR this.status = 'crop_not_reported')",
        "silver.fields": SAME_FIELD,
        "silver.spray_journals": "false",
    },
)
