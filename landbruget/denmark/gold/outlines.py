from pathlib import Path

from landbruget.denmark import forms
from landbruget.denmark.gold.zones import SAME_MUNICIPALITY
from landbruget.schema.columns import POLYGON, Code, Text
from landbruget.schema.forms import OWN
from landbruget.schema.models import Model
from landbruget.schema.tables import Table

MODEL = Model(
    Table(
        "gold.municipality_outlines",
        "Each municipality's outline, to draw maps with.",
        columns=(
            Code("municipality_code", doc="The municipality, 4 digits.", form=OWN),
            Text("municipality_name", doc="Its name.", form=forms.MUNICIPALITY),
            POLYGON,
        ),
        key=("municipality_code",),
        # The boundaries may have come without the layer of municipalities.
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("silver.dagi",),
    uses={"silver.dagi": SAME_MUNICIPALITY},
)
