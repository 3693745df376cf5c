from pathlib import Path

from landbruget.denmark.gold.pesticides.columns import CROP_CODE, PLAN_YEAR
from landbruget.denmark.gold.spraying import shared
from landbruget.denmark.gold.spraying.shared import FIELDS, IS_OURS, IS_THEIRS, SAME_YEAR, YEARS
from landbruget.schema.columns import POLYGON, Code, Integer, Number
from landbruget.schema.models import Model
from landbruget.schema.tables import Table

USES = "gold.sprayed_field_products"
OUTLINED = f"""{USES} SEMI JOIN (
    SELECT 'spray journals' AS basis, field_id AS field_key FROM silver.fields
    UNION ALL SELECT 'Landbruget.dk', field_uuid FROM {FIELDS}) USING (basis, field_key)"""

MODEL = Model(
    Table(
        "gold.sprayed_fields",
        "The fields to which any pesticide use was allocated, with their outlines. The amounts are estimates, by us or "
        "by Landbruget.dk as `basis` says. A field that is absent is not known to be unsprayed.",
        columns=(
            PLAN_YEAR,
            shared.FIELD_KEY,
            *shared.LABELS,
            CROP_CODE,
            Number("area_ha", doc="The declared area, or that of the outline if none is.", unit="ha"),
            Integer("products", doc="The products allocated to it. Those without a number count as one."),
            Integer("rows_without_load", doc="Its allocations whose load is unknown or doubtful."),
            *shared.AMOUNTS,
            Number("estimated_load_at_least_per_ha", doc="The known load divided by `area_ha`.", unit="B/ha"),
            Code("_municipality", doc="The municipality that the dataset states."),
            POLYGON,
        ),
        key=("plan_year", "field_key"),
        partition="plan_year",
        expect=(shared.ONE_BASIS, *shared.adds_up_to(OUTLINED, "")),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=(USES,),
    optional=("silver.fields", "gold.pesticide_coverage", FIELDS, YEARS),
    years_later={"silver.fields": 1},
    uses={
        USES: f"{SAME_YEAR} AND that.field_key = this.field_key",
        "silver.fields": f"{IS_OURS} AND that.year = this.plan_year + 1 AND that.field_id = this.field_key",
        "gold.pesticide_coverage": "false",
        FIELDS: f"{IS_THEIRS} AND {SAME_YEAR} AND that.field_uuid = this.field_key",
        YEARS: f"{IS_THEIRS} AND {SAME_YEAR}",
    },
    order_by="ST_YMin(geometry)",
)
