from pathlib import Path

from landbruget.denmark.gold import zones
from landbruget.denmark.gold.water import places
from landbruget.schema.columns import Column, Integer, Text
from landbruget.schema.forms import REGISTERED
from landbruget.schema.models import Model
from landbruget.schema.tables import Agrees, Holds, Table

MEANS = "silver.groundwater_pesticides"

MODEL = Model(
    Table(
        "gold.groundwater_findings",
        "The well intakes where the year's mean of a pesticide or a breakdown product was above the limit of 0.1 µg/l, "
        "by municipality and year. No row means no sample. The wells are no random sample, and no cause is shown.",
        columns=(
            Integer("year", doc="The year of the samples."),
            *places.MUNICIPALITY,
            Integer("intakes", doc="The intakes with a mean in µg/l, those at contaminated sites left out."),
            Integer("intakes_above_limit", doc="Those of them with a substance above the limit. Null without any."),
            zones.share("share_above_limit", "The second divided by the first."),
            Integer("supply_intakes", doc="The part of `intakes` that belongs to water supplies."),
            Integer("supply_intakes_above_limit", doc="Those of them above the limit. Null without any."),
            Integer("depot_intakes", doc="The intakes at contaminated sites, which are in no column above."),
            Integer("depot_intakes_above_limit", doc="Those of them above the limit. Null without any."),
            Integer("substances", doc="The substances that were looked for in any of `intakes`."),
            Text("main_substance", doc="The one that is above the limit in most of them.", form=REGISTERED),
            Integer("means", doc="The rows of the source that were compared with the limit."),
            Integer("means_left_out", doc="Its other rows: sums, TFA, and means that are not known in µg/l."),
            places.IS_EXTRACT,
            Column("_boreholes", "BIGINT[]", "The `borehole_id` of each well."),
        ),
        key=("year", "municipality_code"),
        expect=(
            Agrees(
                "SELECT coalesce(sum(means + means_left_out), 0) FROM this",
                f"SELECT count(*) FROM {MEANS} WHERE layer = 'pesticides'",
                "every mean is counted once",
            ),
            Holds("supply_intakes_above_limit <= intakes_above_limit", "the water supplies are a part of the whole"),
        ),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=(MEANS, "silver.dagi"),
    steps=places.placed(MEANS),
    uses={
        MEANS: "that.layer = 'pesticides' AND that.year = this.year "
        "AND list_contains(this._boreholes, that.borehole_id)",
        "silver.dagi": zones.SAME_MUNICIPALITY,
    },
)
