from pathlib import Path

from landbruget.denmark.gold import zones
from landbruget.denmark.gold.zones import area, share
from landbruget.geometry.overlay import Areas, Overlay, Zones
from landbruget.schema.columns import YEAR, Code, Column, Flag
from landbruget.schema.forms import OWN
from landbruget.schema.models import Model
from landbruget.schema.tables import Table

ORGANIC = Zones(
    "silver.organic_areas",
    "row_id",
    # The register does not say whether its date starts or ends the conversion, so a date after 1 January leaves the
    # year undecided.
    by="""CASE WHEN deregistered_on < make_date(year, 12, 31) THEN 'left'
        WHEN conversion_on <= make_date(year, 1, 1) AND has_unreadable_date IS NOT TRUE THEN 'all_year'
        ELSE 'undecided' END""",
    precedence=("all_year", "undecided", "left"),
    where="coalesce(deregistered_on >= make_date(year, 1, 1), true)",
)
STATUS = (
    Flag("is_organic", doc="Most of it was organic or in conversion all year. Null if that is unknown."),
    Code(
        "organic_basis",
        doc="What that rests on: `registered` (true), `not_registered` (false), `changing` (registered, but not "
        "known to be organic all year), `no_layer` (the lake has no complete organic layer of the year, or a "
        "rejected area may lie here).",
        form=OWN,
    ),
)
ORGANIC_AREA = area("organic_m2", "In areas that were organic or in conversion all year. Null if that is unknown.")

MODEL = Model(
    Table(
        "gold.field_organic",
        "Whether each field is organic, by its overlap with the same year's organic areas.",
        columns=(
            YEAR,
            *zones.FIELD,
            *STATUS,
            ORGANIC_AREA,
            share("organic_share_of_field", "`organic_m2` divided by the field's area."),
            Column("_organic_areas", "VARCHAR[]", "The `row_id` of each organic area that overlaps."),
        ),
        key=("year", "field_id"),
        partition="year",
        expect=(
            zones.EVERY_FIELD,
            zones.within("organic_share_of_field", "1"),
        ),
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("silver.fields",),
    optional=(ORGANIC.table,),
    steps=(Overlay(zones.FIELDS, (Areas("organic_overlaps", ORGANIC),)),),
    uses={
        "silver.fields": zones.SAME_FIELD,
        ORGANIC.table: "that.year = this.year AND list_contains(this._organic_areas, that.row_id)",
    },
    incremental=zones.by_field(ORGANIC.table),
)
