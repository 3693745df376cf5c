from pathlib import Path

from landbruget.denmark import forms
from landbruget.denmark.gold import zones
from landbruget.denmark.gold.areas import sums
from landbruget.denmark.gold.areas.field_municipalities import MUNICIPALITY
from landbruget.schema.columns import YEAR, Code, Integer, Number, Text
from landbruget.schema.forms import OWN
from landbruget.schema.models import Model
from landbruget.schema.tables import Table

PIECES = "gold.field_municipalities"

MODEL = Model(
    Table(
        "gold.land_by_municipality",
        "Farmland, crops and estimated pesticide use in each municipality that has any farmland. A field's use is "
        "spread evenly over it. The rows add up to the nation.",
        columns=(
            YEAR,
            MUNICIPALITY,
            Text("municipality_name", doc="Its name.", form=forms.MUNICIPALITY),
            Code("region_code", doc="Its region.", form=OWN),
            Number("municipality_ha", doc="Its whole area.", unit="ha"),
            zones.share("farmed_share", "`farmed_ha` divided by that."),
            Integer("companies", doc="The valid CVR numbers that farm there."),
            *sums.COLUMNS,
        ),
        key=("year", "municipality_code"),
        partition="year",
        expect=sums.national_totals(),
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=(PIECES, "silver.fields", "silver.dagi"),
    optional=(sums.PESTICIDES,),
    steps=(sums.SUM_UP,),
    years_later={sums.PESTICIDES: -1},
    uses={
        PIECES: "that.year = this.year AND that.municipality_code = this.municipality_code",
        "silver.dagi": zones.SAME_MUNICIPALITY,
        **sums.USES,
    },
)
