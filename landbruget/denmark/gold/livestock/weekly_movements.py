from pathlib import Path

from landbruget.denmark.gold.livestock import register
from landbruget.denmark.gold.livestock.animal_movements import DEAD, DESTINATION, LIVE
from landbruget.denmark.gold.sums import WHOLE_SUM, sum_gate, with_bound
from landbruget.schema.columns import Date, Integer
from landbruget.schema.models import Model
from landbruget.schema.tables import Table

# Read only for their rejected rows.
REJECTS = ("silver.svineflytning", "silver.cattle_stays")

MODEL = Model(
    Table(
        "gold.weekly_movements",
        "The pigs and cattle that each firm sent in a week, by kind of destination. "
        "Imports, and moves whose sender is not known to be a firm, are under the holder `none`. "
        "Where a move is doubtful or may have been rejected, only the lower bound is known.",
        columns=(
            Date("week", doc="The week's Monday."),
            register.HOLDER,
            register.SPECIES,
            DESTINATION,
            register.FIRM,
            Integer("moves", doc="The rows of `gold.animal_movements`."),
            *with_bound(LIVE),
            DEAD,
        ),
        key=("week", "holder", "species_code", "destination"),
        expect=(sum_gate("moves", "1", "gold.animal_movements WHERE moved_on IS NOT NULL"),),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("gold.animal_movements",),
    optional=REJECTS,
    steps=(WHOLE_SUM, register.IS_UNANSWERED),
    uses={
        "gold.animal_movements": "coalesce(that.cvr, 'none') = this.holder AND that.species_code = this.species_code "
        "AND date_trunc('week', that.moved_on) = this.week AND that.destination = this.destination",
        **dict.fromkeys(REJECTS, "false"),
    },
)
