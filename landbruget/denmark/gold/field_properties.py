from pathlib import Path

from landbruget.denmark.gold import zones
from landbruget.denmark.gold.zones import PROPERTIES, area, share
from landbruget.geometry.overlay import Areas, Overlay
from landbruget.schema.columns import YEAR
from landbruget.schema.identifiers import BFE, CVR_VALID, PUBLIC_CVR
from landbruget.schema.models import Model
from landbruget.schema.tables import Holds, Table

MODEL = Model(
    Table(
        "gold.field_properties",
        "The piece of each field that lies on each property, and its area in each kind of zone. "
        "The CVR is the farmer's, not the owner's. Where the two maps disagree on a border, slivers result.",
        columns=(
            YEAR,
            *zones.FIELD,
            BFE,
            PUBLIC_CVR,
            CVR_VALID,
            area("area_m2", "Area of the piece."),
            share("share_of_field", "`area_m2` divided by the field's area."),
            *zones.ZONE_AREAS,
            *zones.ZONE_LINEAGE,
        ),
        key=("year", "field_id", "bfe"),
        partition="year",
        expect=(
            Holds("area_m2 > 0 AND share_of_field <= 1", "a piece has an area, and at most its field's"),
            *zones.ZONE_GATES,
        ),
        # A layer that was imported as complete may still miss every field.
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("silver.fields", PROPERTIES.table),
    optional=zones.ZONE_TABLES,
    steps=(
        Overlay(zones.FIELDS, (Areas("property_areas", PROPERTIES), *zones.zone_areas(split=PROPERTIES))),
        zones.WITH_ZONES,
    ),
    uses={"silver.fields": zones.SAME_FIELD, PROPERTIES.table: "that.bfe = this.bfe", **zones.ZONE_USES},
    incremental=zones.by_field(PROPERTIES.table, *zones.ZONE_TABLES),
)
