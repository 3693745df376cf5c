from pathlib import Path

from landbruget.denmark.gold import zones
from landbruget.denmark.gold.pesticides.columns import PLAN_YEAR, one_of
from landbruget.denmark.gold.spraying import shared
from landbruget.denmark.gold.spraying.shared import ALLOCATIONS, APPLICATIONS, FIELDS, PRODUCTS, YEARS
from landbruget.geometry.overlay import Areas, Overlay, Zones
from landbruget.schema.columns import Code, Number
from landbruget.schema.forms import OWN
from landbruget.schema.models import Model
from landbruget.schema.tables import Holds, Table

MEASURES = {
    "fields": "the number of sprayed fields",
    "product_kg": "kilograms of product",
    "product_l": "litres of product",
    "load": "the known load, by each side's own copy of the register",
}
OURS = Zones("silver.fields", "field_id", where=f"field_id IN (SELECT field_id FROM {APPLICATIONS})")

MODEL = Model(
    Table(
        "gold.pesticide_dataset_comparison",
        "Our estimate beside Landbruget.dk's, for the years that have both. Two outlines are the same field if each "
        "covers 95% of the other. Both sides spread the same journals by like rules, so agreement is no proof.",
        columns=(
            PLAN_YEAR,
            Code("measure", doc=one_of(MEASURES), form=OWN),
            zones.EXTRACT,
            Number("reported", doc="The sound rows of the journals in the lake, placed or not. Null for `fields`."),
            Number("ours", doc="What we place on fields."),
            Number("theirs", doc="What the dataset places on fields, less its doubtful doses."),
            Number("ours_on_shared_fields", doc="The part of `ours` on the fields that both call sprayed."),
            Number("theirs_on_shared_fields", doc="The part of `theirs` on those fields."),
            zones.share("agreeing_share", "Of the shared fields with any of the measure, those that agree within 5%."),
        ),
        key=("plan_year", "measure"),
        partition="plan_year",
        expect=(
            Holds(
                "ours_on_shared_fields <= ours * 1.000001 AND theirs_on_shared_fields <= theirs * 1.000001",
                "no field is counted twice",
            ),
        ),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=(APPLICATIONS, "gold.pesticide_use", "silver.fields", YEARS, ALLOCATIONS, FIELDS),
    optional=(PRODUCTS,),
    steps=(*shared.DATASET_USE, Overlay(OURS, (Areas("overlaps", Zones(FIELDS, "field_uuid", by="field_uuid")),))),
    # A year that only the dataset has is not waiting for journals.
    years_later={"silver.fields": 1, YEARS: 0, ALLOCATIONS: 0, FIELDS: 0},
    uses={
        **dict.fromkeys((YEARS, "gold.pesticide_use"), shared.SAME_YEAR),
        **dict.fromkeys((APPLICATIONS, "silver.fields", ALLOCATIONS, FIELDS, PRODUCTS), "false"),
    },
)
