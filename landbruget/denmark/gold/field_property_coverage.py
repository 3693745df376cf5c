from dataclasses import replace
from pathlib import Path

from landbruget.denmark.gold import zones
from landbruget.denmark.gold.zones import PROPERTIES, area
from landbruget.geometry.overlay import TOUCH_M2, Coverage, Overlay
from landbruget.schema.columns import YEAR, Column, Flag, Integer
from landbruget.schema.models import Model
from landbruget.schema.tables import Holds, Table

PIECES = "gold.field_properties"
# The terms are computed independently: the pieces by the overlay, the rest by a second algorithm, and the field's area
# by a third.
ACCOUNTED = "coalesce(pieces_m2, 0) + dropped_m2 + uncovered_m2 - counted_twice_m2"

MODEL = Model(
    Table(
        "gold.field_property_coverage",
        "How each field's rows in `gold.field_properties` add up to its area: "
        "pieces, plus dropped, plus uncovered, less what is counted twice.",
        columns=(
            YEAR,
            *zones.FIELD,
            area("area_m2", "Area of the field."),
            Integer("properties", doc="Its rows in `gold.field_properties`. Null if that is unknown."),
            area("pieces_m2", "The sum of their areas."),
            area("dropped_m2", f"In pieces of at most {TOUCH_M2} m², which count as touching."),
            area("uncovered_m2", "On none of the properties that the lake holds."),
            area("counted_twice_m2", "In several pieces, because the properties overlap each other."),
            Flag("cadastre_is_extract", doc="Uncovered land may then lie on properties that the lake lacks."),
            Column("_properties", "BIGINT[]", "The `bfe` of each of its pieces."),
        ),
        key=("year", "field_id"),
        partition="year",
        expect=(
            zones.EVERY_FIELD,
            Holds(
                f"abs({ACCOUNTED} - area_m2) <= {TOUCH_M2} + 0.00005 * coalesce(properties, 0)",
                "pieces, dropped and uncovered land add up to the field",
            ),
        ),
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("silver.fields", PROPERTIES.table, PIECES),
    steps=(Overlay(zones.FIELDS, (Coverage("coverage", PROPERTIES),)),),
    uses={
        "silver.fields": zones.SAME_FIELD,
        PROPERTIES.table: "list_contains(this._properties, that.bfe)",
        PIECES: zones.SAME_FIELD,
    },
    incremental=replace(zones.by_field(PROPERTIES.table, keyed=(PIECES,)), columns={PIECES: ("area_m2",)}),
)
