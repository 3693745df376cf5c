from pathlib import Path

from landbruget.air_quality.gold.shared import STATION, VALID
from landbruget.air_quality.moepp.tables import LOCAL_TIME, OCCURRENCE, Value, Whole
from landbruget.schema.columns import Code
from landbruget.schema.forms import OWN
from landbruget.schema.models import Model
from landbruget.schema.tables import Agrees, Table

MODEL = Model(
    Table(
        "gold.hourly_index",
        "Each hour's category, by the worse of PM10 and PM2.5. The bands are not an official index.",
        columns=(
            *STATION,
            LOCAL_TIME,
            OCCURRENCE,
            Value("pm10", doc="PM10. Its bands end at 20, 50, 100 and 200, inclusive.", unit="µg/m³"),
            Value("pm25", doc="PM2.5. Its bands end at 10, 25, 50 and 100, inclusive.", unit="µg/m³"),
            Whole("level", doc="The band, from 1 to 5. Null if neither pollutant was measured."),
            Code("category", doc="Good, Fair, Moderate, Poor or Very Poor.", form=OWN),
            Code(
                "dominant_pollutant", doc="The one in the higher band: `PM10`, which wins a tie, or `PM2.5`.", form=OWN
            ),
            Code("advice", doc="General guidance for the category.", form=OWN),
        ),
        key=("station_id", "local_time", "occurrence"),
        partition="year",
        expect=(
            Agrees(
                "SELECT count(level) FROM this",
                "SELECT count(*) FROM silver.hourly WHERE pm10 >= 0 OR pm25 >= 0",
                "every hour with particles has a category",
            ),
        ),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("silver.hourly",),
    steps=(VALID,),
    uses={
        "silver.hourly": "that.station_id = this.station_id AND that.local_time = this.local_time "
        "AND that.occurrence = this.occurrence"
    },
)
