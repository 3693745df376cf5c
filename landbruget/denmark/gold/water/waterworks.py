from pathlib import Path

from landbruget.denmark.gold.water import places
from landbruget.schema.columns import Column, Date, Integer, Text
from landbruget.schema.forms import REGISTERED
from landbruget.schema.models import Model
from landbruget.schema.tables import Agrees, Holds, Table

ANALYSES = "silver.waterworks_analyses"

MODEL = Model(
    Table(
        "gold.waterworks_findings",
        "What the latest analysis of each waterworks' water showed, as GEUS classes it, by municipality and substance. "
        "Not all substances are pesticides. An analysis may be old, and the waterworks may have closed since.",
        columns=(
            Text("municipality_name", doc="As the register states it, or `unknown`.", form=REGISTERED),
            Integer("substance_code", doc="The substance's number in Jupiter."),
            Text("substance_name", doc="In Danish.", form=REGISTERED),
            Integer("waterworks", doc="The waterworks that have had it analysed. The next five add up to this."),
            Integer("above_limit", doc="It is above the limit for drinking water."),
            Integer("found_below_limit", doc="It is found, and is below the limit."),
            Integer("found_earlier", doc="It is not found, but has been."),
            Integer("never_found", doc="It has never been found."),
            Integer("unclassed", doc="The analysis has no class that is known here."),
            Date("oldest_sample_on", doc="The oldest of these analyses."),
            Date("newest_sample_on", doc="The newest of them."),
            Date("newest_above_limit_on", doc="The newest of those above the limit."),
            places.IS_EXTRACT,
            Column("_rows", "VARCHAR[]", "The `row_id` of each analysis."),
        ),
        key=("municipality_name", "substance_code"),
        expect=(
            Agrees(
                "SELECT sum(waterworks) FROM this",
                f"SELECT count(DISTINCT (waterworks_id, substance_code)) FROM {ANALYSES}",
                "each waterworks counts once for a substance",
            ),
            Holds(
                "above_limit + found_below_limit + found_earlier + never_found + unclassed = waterworks",
                "the classes add up",
            ),
        ),
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=(ANALYSES,),
    uses={ANALYSES: "list_contains(this._rows, that.row_id)"},
)
