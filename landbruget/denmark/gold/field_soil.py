from pathlib import Path

from landbruget.denmark import forms
from landbruget.denmark.gold import zones
from landbruget.denmark.gold.zones import area, share
from landbruget.geometry.overlay import TOUCH_M2, Areas, Overlay, Zones
from landbruget.schema.columns import YEAR, Column, Integer, Text
from landbruget.schema.models import Model
from landbruget.schema.tables import Agrees, Holds, Table

SOILS = Zones("silver.soil_types", "polygon_id", by="soil_class", precedence=())
OVERFULL = f"""
    SELECT count(*) FROM (SELECT field_id, sum(area_m2) AS soil_m2 FROM this GROUP BY field_id)
    JOIN silver.fields USING (field_id) WHERE soil_m2 > ST_Area(geometry) + {TOUCH_M2}"""

MODEL = Model(
    Table(
        "gold.field_soil",
        "Each field's area in each topsoil class. Land mapped as two classes counts for the lower number.",
        columns=(
            YEAR,
            *zones.FIELD,
            Integer("soil_class", doc="The class; not the JB number of the fertiliser rules."),
            Text("soil_name", doc="The class in Danish.", form=forms.SOIL),
            area("area_m2", "The field's area in this class. Null if a rejected or classless polygon may add to it."),
            share("share_of_field", "`area_m2` divided by the field's area."),
            Column("_soil_polygons", "BIGINT[]", "The `polygon_id` of each soil polygon that overlaps."),
        ),
        key=("year", "field_id", "soil_class"),
        partition="year",
        expect=(
            Holds("area_m2 > 0 AND share_of_field <= 1", "a class has an area, and at most its field's"),
            Agrees(OVERFULL, "SELECT 0", "no field's classes add up to more than the field"),
        ),
        # A layer that was imported as complete may still miss every field.
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("silver.fields", SOILS.table),
    steps=(Overlay(zones.FIELDS, (Areas("soil_areas", SOILS),)),),
    uses={"silver.fields": zones.SAME_FIELD, SOILS.table: "list_contains(this._soil_polygons, that.polygon_id)"},
    incremental=zones.by_field(SOILS.table),
)
