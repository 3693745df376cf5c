from dataclasses import replace
from pathlib import Path

from landbruget.denmark.gold import zones
from landbruget.denmark.gold.areas import municipalities
from landbruget.geometry.overlay import Areas, Overlay, Zones
from landbruget.schema.columns import YEAR, Column, Number
from landbruget.schema.models import Model
from landbruget.schema.tables import Agrees, Holds, Table

LAND = municipalities.MODEL.table
PLANS = Zones(
    "silver.afforestation", "zone_id", by="designation", precedence=("unwanted",), where="designation IS NOT NULL"
)
KEPT = ("municipality_code", "municipality_name", "farmed_ha", "field_map_is_extract", "may_lack_fields")

MODEL = Model(
    Table(
        "gold.afforestation_by_municipality",
        "The farmland where the municipal plans want new forest, or do not. It is zoning, and obliges nobody to plant. "
        "The plans are those of the latest fetch, whatever the fields' year. Null where they are not fully known.",
        columns=(
            YEAR,
            *map(LAND.column, KEPT),
            Number("forest_wanted_ha", doc="The part of `farmed_ha` where forest is wanted.", unit="ha"),
            Number("forest_unwanted_ha", doc="The part where it is unwanted, even if a zone also wants it.", unit="ha"),
            zones.share("forest_wanted_share", "`forest_wanted_ha` divided by `farmed_ha`."),
            Column("_fields", "VARCHAR[]", "The `field_id` of each field in a zone."),
            Column("_zones", "VARCHAR[]", "The `zone_id` of each of those zones."),
        ),
        key=("year", "municipality_code"),
        partition="year",
        expect=(
            Agrees("SELECT count(*) FROM this", f"SELECT count(*) FROM {LAND.name}", "no municipality is lost"),
            Holds(
                "forest_wanted_ha + forest_unwanted_ha <= farmed_ha * 1.001", "the zoned land is within the farmland"
            ),
        ),
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=(LAND.name, "silver.fields", "silver.dagi", PLANS.table),
    steps=(Overlay(zones.FIELDS, (Areas("zoned", PLANS, split=replace(zones.MUNICIPALITIES, by=None)),)),),
    uses={
        LAND.name: "that.year = this.year AND that.municipality_code = this.municipality_code",
        "silver.fields": "that.year = this.year AND list_contains(this._fields, that.field_id)",
        "silver.dagi": zones.SAME_MUNICIPALITY,
        PLANS.table: "list_contains(this._zones, that.zone_id)",
    },
)
