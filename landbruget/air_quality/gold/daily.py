from pathlib import Path

from landbruget.air_quality.gold.shared import (
    EVERY_VALUE_COUNTS,
    EXPECTED,
    HOURS,
    ITS_STATION,
    STATION,
    VALID,
    statistics,
)
from landbruget.air_quality.moepp.tables import DAY, Flag, Whole
from landbruget.schema.models import Model
from landbruget.schema.tables import Table

MODEL = Model(
    Table(
        "gold.daily",
        "Every fetched day of each station that measured in that year. A silent day has no hours and null values.",
        columns=(
            *STATION,
            DAY,
            HOURS,
            Whole("hours_expected", doc="24, or 23 and 25 when the clock changes. Never less than `hours`."),
            Flag("is_complete", doc="At least 20 hours have a value."),
            *statistics("mean", "min", "max"),
        ),
        key=("station_id", "day"),
        partition="year",
        expect=(EVERY_VALUE_COUNTS,),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("silver.hourly",),
    optional=("silver.requests",),
    steps=(VALID, EXPECTED),
    uses={
        "silver.hourly": "that.station_id = this.station_id AND that.day = this.day",
        "silver.requests": f"{ITS_STATION} AND this.day BETWEEN that.first_day AND that.last_day",
    },
)
