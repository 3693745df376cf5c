from pathlib import Path

from landbruget.denmark.gold import zones
from landbruget.denmark.gold.water import places
from landbruget.schema.columns import Code, Column, Integer, Number
from landbruget.schema.forms import OWN, REGISTERED
from landbruget.schema.models import Model
from landbruget.schema.tables import Agrees, Holds, Table

RESULTS = "silver.surface_water_chemistry"

MODEL = Model(
    Table(
        "gold.surface_water_findings",
        "How often each substance was found in streams and lakes, and at what level, by municipality and year. "
        "Stations change between years, and the water may come from another municipality.",
        columns=(
            Integer("year", doc="The year of the samples."),
            *places.MUNICIPALITY,
            Code("medium", doc="`Vandløb` (stream) or `Sø` (lake).", form=OWN),
            Code("substance", doc="What was measured.", form=REGISTERED),
            Code("fraction", doc="The fraction that was analysed, or `unknown`.", form=REGISTERED),
            Code("unit", doc="The unit of the levels, or `unknown`. Units are never converted.", form=REGISTERED),
            Integer("stations", doc="The stations that were sampled."),
            Integer("results", doc="Their results."),
            Integer("found", doc="The results that state a level, or that it was above the measuring range."),
            Integer("below_detection", doc="Those that only state a limit that it was below."),
            Number("median_found", doc="The median of the stated levels. It is too high if many are below detection."),
            Number("highest_found", doc="The highest stated level. Both are null if the unit is unknown."),
            places.IS_EXTRACT,
            Column("_stations", "VARCHAR[]", "The `station_id` of each station."),
        ),
        key=("year", "municipality_code", "medium", "substance", "fraction", "unit"),
        expect=(
            Agrees("SELECT sum(results) FROM this", f"SELECT count(*) FROM {RESULTS}", "every result counts once"),
            Holds("found + below_detection <= results", "no result is both found and below detection"),
        ),
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=(RESULTS, "silver.dagi"),
    steps=places.placed(RESULTS),
    uses={
        RESULTS: "year(that.sampled_at_local) = this.year AND that.substance = this.substance "
        "AND that.medium = this.medium AND coalesce(that.fraction, 'unknown') = this.fraction "
        "AND coalesce(that.unit, 'unknown') = this.unit AND list_contains(this._stations, that.station_id)",
        "silver.dagi": zones.SAME_MUNICIPALITY,
    },
)
