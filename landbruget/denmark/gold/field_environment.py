from pathlib import Path

from landbruget.denmark.gold import zones
from landbruget.denmark.gold.zones import area, share
from landbruget.geometry.overlay import Areas, Overlay, Zones
from landbruget.schema.columns import POLYGON, YEAR, Code, Integer, Text
from landbruget.schema.identifiers import CVR, CVR_VALID
from landbruget.schema.models import Model
from landbruget.schema.tables import Agrees, Table

MUNICIPALITIES = Zones("silver.dagi", "code", by="code", where="layer = 'municipality'")

MODEL = Model(
    Table(
        "gold.field_environment",
        "Each field's area in well protection zones, on carbon-rich soil and in water projects. "
        "The zones are those of the latest fetch, whatever the field's year.",
        columns=(
            YEAR,
            zones.FIELD_ID,
            CVR,
            CVR_VALID,
            Integer("crop_code", doc="The agency's crop code."),
            Text("crop_name", doc="The crop in Danish."),
            Code("municipality_code", doc="The municipality that holds most of the field."),
            Text("municipality_name", doc="Its name."),
            area("area_m2", "Area of the outline."),
            *zones.ZONE_AREAS,
            Text("bnbo_statuses", doc="The Danish status texts of the BNBOs that overlap, joined by `; `."),
            share("bnbo_share_of_field", "`bnbo_m2` divided by `area_m2`."),
            share("wetland_share_of_field", "`wetland_m2` divided by `area_m2`."),
            share("project_share_of_bnbo", "`bnbo_in_project_m2` divided by `bnbo_m2`; null without BNBO."),
            share("project_share_of_wetland", "The same for carbon-rich soil."),
            *zones.ZONE_LINEAGE,
            POLYGON,
        ),
        key=("year", "field_id"),
        partition="year",
        expect=(
            Agrees("SELECT count(*) FROM this", "SELECT count(*) FROM silver.fields", "one row for each field"),
            *zones.ZONE_GATES,
        ),
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("silver.fields",),
    optional=(*zones.ZONE_TABLES, "silver.dagi"),
    steps=(
        Overlay(zones.FIELDS, (*zones.zone_areas(), Areas("municipality_areas", MUNICIPALITIES))),
        zones.WITH_ZONES,
    ),
)
