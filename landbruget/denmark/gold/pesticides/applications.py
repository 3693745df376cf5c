from pathlib import Path

from landbruget.denmark.gold.pesticides import columns
from landbruget.denmark.gold.pesticides.columns import SAME_ROW, TOTALS, as_estimates
from landbruget.denmark.gold.pesticides.matches import CONFIDENCE, RULE
from landbruget.denmark.gold.zones import BLOCK_ID, EXTRACT, SAME_FIELD
from landbruget.schema.columns import Flag, Number
from landbruget.schema.models import Model
from landbruget.schema.tables import Table

MODEL = Model(
    Table(
        "gold.pesticide_applications",
        "Estimates: each journal row spread evenly over the fields that fit it. Journals name no field and no date, "
        "so a row here is a field's share of a year's total, and not a recorded spraying.",
        columns=(
            *columns.ROW,
            columns.MAP_YEAR,
            columns.FIELD_ID,
            BLOCK_ID,
            Number("quantity", doc="An estimate. The field's share of the year's total, in `unit`."),
            columns.UNIT,
            Number("allocated_area_ha", doc="Its share of the reported area. It repeats for each product.", unit="ha"),
            Number("quantity_per_ha", doc="An estimate. In `unit` for each allocated hectare."),
            RULE,
            CONFIDENCE,
            Flag("is_partial", doc="Only a part of the field was treated, and which part is unknown."),
            EXTRACT,
            *as_estimates(*TOTALS),
        ),
        key=(*columns.ROW_KEY, "field_id"),
        partition="plan_year",
        expect=(
            columns.same_total(
                "estimated_load FROM this",
                "load FROM gold.pesticide_use SEMI JOIN (FROM gold.pesticide_matches WHERE rule IS NOT NULL) "
                "USING (file_id, row_id)",
                "the fields' shares add up to the load of the matched rows",
            ),
        ),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("gold.pesticide_matches", "gold.pesticide_use", "silver.fields"),
    optional=("gold.field_organic",),
    years_later={"silver.fields": 1, "gold.field_organic": 1},
    uses={
        "gold.pesticide_matches": SAME_ROW,
        "gold.pesticide_use": SAME_ROW,
        "silver.fields": SAME_FIELD,
        "gold.field_organic": SAME_FIELD,
    },
)
