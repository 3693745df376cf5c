from pathlib import Path

from landbruget.denmark.gold.pesticides import columns
from landbruget.denmark.gold.pesticides.columns import one_of
from landbruget.denmark.gold.zones import EXTRACT
from landbruget.schema.columns import Code, Column, Flag, Number
from landbruget.schema.forms import OWN
from landbruget.schema.models import Model
from landbruget.schema.tables import Holds, Table

RULE = Code(
    "rule",
    doc=one_of(
        {
            "mixed_all_fields": "the crop has organic and conventional fields, and all of them fit best",
            "mixed_conventional_fields": "it has both, and the conventional ones fit best",
            "all_fields": "all the company's fields of the crop fit",
            "conventional_fields": "those known to be conventional fit",
            "part_of_one_field": "the only field is larger than the reported area",
        }
    ),
    form=OWN,
)
REASON = Code(
    "reason",
    doc=one_of(
        {
            "doubtful": "it cannot be true, for the `doubt_reason` in `gold.pesticide_use`",
            "no_pesticides": "the row says that none were used",
            "no_valid_cvr": "it names no company",
            "no_crop": "it has no crop code",
            "no_area": "it has no area above 0",
            "no_quantity": "it has no usable quantity",
            "fields_beyond_area": "the field map was fetched for an area, and the company may farm outside it",
            "map_names_no_companies": "no field of that year has a CVR",
            "company_has_no_fields": "none with an area",
            "crop_has_no_fields": "the company declared other crops only",
            "area_above_fields": "by more than 2%",
            "area_below_fields": "by more than 2%",
            "organic_status_unknown": "it is below, and leaving out organic fields could not be tried in full",
        }
    ),
    form=OWN,
)
CONFIDENCE = Number("confidence", doc="A score from 0 to 1 for the fit. It is not a probability.")
CROP_AREA = Number("crop_area_ha", doc="The declared area of all the company's fields of the crop.", unit="ha")
SAME_CROP = "that.year = this.year AND that.cvr = this.cvr AND that.crop_code = this.crop_code"

MODEL = Model(
    Table(
        "gold.pesticide_matches",
        "For each journal row, the rule that fits it to fields of the next year's map, or the reason why none does.",
        columns=(
            *columns.ROW,
            columns.MAP_YEAR,
            columns.IS_USE,
            columns.REPORTED_AREA,
            CROP_AREA,
            Number("matched_area_ha", doc="The declared area of the fields that were chosen.", unit="ha"),
            RULE,
            Flag("conventional_only", doc="The rule chose only the fields that are known to be conventional."),
            CONFIDENCE,
            REASON,
            EXTRACT,
            Column("_organic_fields", "VARCHAR[]", "The `field_id` of each of the crop's organic fields."),
        ),
        key=columns.ROW_KEY,
        partition="plan_year",
        expect=(Holds("(rule IS NULL) <> (reason IS NULL)", "each row has a rule or a reason"),),
        may_be_empty=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("gold.pesticide_use", "silver.fields"),
    optional=("gold.field_organic",),
    years_later={"silver.fields": 1, "gold.field_organic": 1},
    uses={
        "gold.pesticide_use": columns.SAME_ROW,
        "silver.fields": SAME_CROP,
        "gold.field_organic": "that.year = this.year AND list_contains(this._organic_fields, that.field_id)",
    },
)
