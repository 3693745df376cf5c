from pathlib import Path

from landbruget.denmark.gold.production.field_production import BASIS, CROP_NAME
from landbruget.denmark.gold.sums import WHOLE_SUM, sum_gate
from landbruget.schema.columns import YEAR, Code, Integer, Number
from landbruget.schema.forms import OWN
from landbruget.schema.models import Model
from landbruget.schema.tables import Table

CROP = Code("crop", doc="The agency's crop code, or `unknown`.", form=OWN)
SAME_CROP = "that.year = this.year AND coalesce(that.crop_code::VARCHAR, 'unknown') = this.crop"

MODEL = Model(
    Table(
        "gold.production_coverage",
        "How much of each crop has an estimate of production, and why the rest has none.",
        columns=(
            YEAR,
            BASIS,
            CROP,
            CROP_NAME,
            Integer("fields", doc="The fields."),
            Number("area_ha", doc="Their area.", unit="ha"),
            Number("share_of_area", doc="Their share of the area of all the year's fields.", unit="0 to 1"),
        ),
        key=("year", "basis", "crop"),
        partition="year",
        expect=(sum_gate("fields", "1", "gold.field_production"),),
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("gold.field_production",),
    steps=(WHOLE_SUM,),
    uses={"gold.field_production": f"{SAME_CROP} AND that.basis = this.basis"},
)
