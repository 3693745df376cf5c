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
from landbruget.air_quality.moepp.tables import Day, Value, Whole
from landbruget.schema.models import Model
from landbruget.schema.tables import Holds, Table

MODEL = Model(
    Table(
        "gold.monthly",
        "Every fetched month of each station that measured in that year, from its hourly values. A silent one is kept.",
        columns=(
            *STATION,
            Day("month", doc="The month's first day."),
            HOURS,
            Whole("hours_expected", doc="The hours of its fetched days by the local clock. Never less than `hours`."),
            Value("pm10_completeness", doc="`pm10_hours` divided by `hours_expected`, from 0 to 1."),
            *statistics("mean", "stddev", "min", "max"),
        ),
        key=("station_id", "month"),
        partition="year",
        expect=(EVERY_VALUE_COUNTS, Holds("pm10_completeness BETWEEN 0 AND 1", "completeness is a fraction")),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("silver.hourly",),
    optional=("silver.requests",),
    steps=(VALID, EXPECTED),
    uses={
        "silver.hourly": "that.station_id = this.station_id AND date_trunc('month', that.day) = this.month",
        "silver.requests": f"{ITS_STATION} AND date_trunc('month', that.first_day) = this.month",
    },
)
