from dataclasses import replace
from pathlib import Path

from landbruget.denmark.gold import zones
from landbruget.denmark.gold.areas import sums
from landbruget.geometry.overlay import Areas, Overlay
from landbruget.schema.columns import YEAR, Code
from landbruget.schema.forms import OWN
from landbruget.schema.identifiers import CVR_VALID, PUBLIC_CVR
from landbruget.schema.models import Model
from landbruget.schema.tables import Table

MUNICIPALITY = Code(
    "municipality_code",
    doc="Where the land lies, and not where the company is registered. Land in no municipality has `outside`, "
    "or `unknown` if the lake has only an extract of the borders, or a rejected municipality may lie there.",
    form=OWN,
)

MODEL = Model(
    Table(
        "gold.field_municipalities",
        "The piece of each field that lies in each municipality, by the borders of the latest fetch.",
        columns=(YEAR, *zones.FIELD, MUNICIPALITY, PUBLIC_CVR, CVR_VALID, *sums.PIECE),
        key=("year", "field_id", "municipality_code"),
        partition="year",
        expect=(sums.whole_fields(),),
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("silver.fields", "silver.dagi"),
    steps=(Overlay(zones.FIELDS, (Areas("inside", replace(zones.MUNICIPALITIES, precedence=())),)),),
    uses={"silver.fields": zones.SAME_FIELD, "silver.dagi": zones.SAME_MUNICIPALITY},
    incremental=zones.by_field("silver.dagi"),
)
