from pathlib import Path

from landbruget.denmark.gold.companies.keys import FIRM, SAME_FIRM
from landbruget.denmark.gold.production.field_production import CROP_NAME, ESTIMATE
from landbruget.denmark.gold.production.production_coverage import CROP, SAME_CROP
from landbruget.denmark.gold.sound_fields import FIELDS, SOUND_FIELDS
from landbruget.denmark.gold.sums import WHOLE_SUM, sum_gate, with_bound
from landbruget.denmark.gold.zones import EXTRACT
from landbruget.schema.columns import YEAR, Flag, Integer, Number
from landbruget.schema.models import Incremental, Model
from landbruget.schema.tables import Table

MODEL = Model(
    Table(
        "gold.company_crops",
        "Each company's land use and estimated production by crop, in whatever municipalities its fields lie.",
        columns=(
            YEAR,
            FIRM,
            CROP,
            CROP_NAME,
            EXTRACT,
            Flag("is_cereal", doc="It is mapped to a cereal grown for grain. Null without the statistics."),
            *with_bound(Integer("fields", doc="Its fields with the crop. Null if any field is doubtful or rejected.")),
            *with_bound(Number("crop_area_ha", doc="Their area.", unit="ha")),
            *with_bound(Number("production_t", doc=f"{ESTIMATE} Null unless all the fields have one.", unit="t")),
            Number("straw_t", doc="Straw, likewise. It is a by-product: never add it to the crop.", unit="t"),
        ),
        key=("year", "cvr", "crop"),
        partition="year",
        expect=(
            sum_gate("fields_at_least", "1", FIELDS),
            sum_gate("crop_area_ha_at_least", "area_m2 / 10000", FIELDS),
            sum_gate(
                "production_t_at_least", "production_t", f"gold.field_production SEMI JOIN {FIELDS} USING (field_id)"
            ),
        ),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("gold.field_environment",),
    optional=("gold.field_production", "silver.fields"),
    steps=(WHOLE_SUM, SOUND_FIELDS),
    uses=dict.fromkeys(("gold.field_environment", "gold.field_production"), f"{SAME_FIRM} AND {SAME_CROP}")
    | {"silver.fields": "false"},
    incremental=Incremental("cvr", ("gold.field_environment", "gold.field_production", "silver.fields")),
)
