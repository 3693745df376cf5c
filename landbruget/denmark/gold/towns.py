from pathlib import Path

from landbruget.schema.columns import Code, Integer, Text, geometry
from landbruget.schema.forms import OWN, REGISTERED
from landbruget.schema.models import Model
from landbruget.schema.tables import Agrees, Table

MODEL = Model(
    Table(
        "gold.towns",
        "The towns that postcodes are named after, to search for and to label maps with. A town's point is the "
        "centre of the 500 m square with the most homes in its postcodes, or else a point on their land.",
        columns=(
            Code("postcode", doc="The lowest postcode of that name.", form=OWN),
            Text("name", doc="The postcodes' name.", form=REGISTERED),
            Integer("homes", doc="About how many buildings with homes they hold. Null if none is known."),
            geometry("point"),
        ),
        key=("postcode",),
        expect=(
            Agrees(
                "SELECT count(*) FROM this",
                "SELECT count(DISTINCT name) FROM silver.dagi WHERE layer = 'postcode'",
                "one row for each name",
            ),
        ),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("silver.dagi",),
    optional=("silver.buildings",),
    uses={"silver.dagi": "that.layer = 'postcode' AND that.name = this.name", "silver.buildings": "false"},
)
