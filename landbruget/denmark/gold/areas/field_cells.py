from pathlib import Path

from landbruget.denmark.gold import zones
from landbruget.denmark.gold.areas import sums
from landbruget.geometry.cells import Cells
from landbruget.schema.columns import YEAR, Code, Integer
from landbruget.schema.forms import OWN
from landbruget.schema.models import Model
from landbruget.schema.tables import Table

RESOLUTIONS = (7, 8, 9, 10)
CELL = (
    Integer("resolution", doc="7, 8, 9 or 10. Each covers all the land, so always choose one."),
    Code("h3_cell", doc="The cell's H3 index, in hexadecimal.", form=OWN),
)

MODEL = Model(
    Table(
        "gold.field_cells",
        "The piece of each field that lies in each H3 cell. A cell's children do not cover exactly its ground, so "
        "each resolution is measured on its own. It has a dozen rows for each field, and stays in the lake.",
        columns=(YEAR, zones.FIELD_ID, *CELL, *sums.PIECE),
        key=("year", "field_id", "h3_cell"),
        partition="year",
        expect=(sums.whole_fields(len(RESOLUTIONS), "resolution"),),
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("silver.fields",),
    steps=(Cells("pieces", zones.FIELDS, RESOLUTIONS),),
    uses={"silver.fields": zones.SAME_FIELD},
    incremental=zones.by_field(),
)
