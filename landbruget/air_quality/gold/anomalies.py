from pathlib import Path

from landbruget.air_quality.gold.shared import STATION
from landbruget.air_quality.moepp.network import POLLUTANTS
from landbruget.air_quality.moepp.tables import DAY, Flag, Value
from landbruget.schema.columns import Code
from landbruget.schema.forms import OWN
from landbruget.schema.models import Model
from landbruget.schema.tables import Agrees, Table

Z = "The z-score of the mean of {} among the month's days: 0 if they do not vary, null if it was not measured."

MODEL = Model(
    Table(
        "gold.anomalies",
        "How far each measured day lies from the other days of that station and month.",
        columns=(
            *STATION,
            DAY,
            Flag("is_complete", doc="At least 20 hours have a value. The mean of fewer strays more easily."),
            *(Value(f"{each.column}_z", doc=Z.format(each.label)) for each in POLLUTANTS),
            Value("largest_z", doc="The largest of them, without its sign."),
            Flag("is_anomaly", doc="`largest_z` is over 2."),
            Code("severity", doc="High over 3, Moderate over 2, and otherwise Normal.", form=OWN),
            Code("primary_pollutant", doc="The one with the largest, if the day is an anomaly.", form=OWN),
        ),
        key=("station_id", "day"),
        partition="year",
        expect=(
            Agrees(
                "SELECT count(largest_z) FROM this",
                "SELECT count(*) FROM gold.daily WHERE hours > 0",
                "every measured day is judged",
            ),
        ),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("gold.daily",),
    uses={
        "gold.daily": "that.station_id = this.station_id "
        "AND date_trunc('month', that.day) = date_trunc('month', this.day)"
    },
)
