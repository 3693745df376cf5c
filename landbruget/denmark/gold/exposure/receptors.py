from pathlib import Path

from landbruget.denmark.gold import zones
from landbruget.geometry.overlay import Zones
from landbruget.geometry.proximity import Near
from landbruget.schema.columns import YEAR, Code, Number
from landbruget.schema.forms import OWN
from landbruget.schema.models import Model, Sql
from landbruget.schema.tables import Holds, Table

RADIUS_M = 100
# BBR's teaching group also holds universities and research, which are no places for children.
KIND = "CASE WHEN use_code IN (422, 429) THEN 'other_education' ELSE use_group END"
BUILDINGS = Zones(
    "silver.buildings", "building_id", by=KIND, where="is_standing AND use_group IN ('home', 'school', 'day_care')"
)
FOOTPRINTS = "silver.building_footprints"
LOCATED = Sql(f"""
    CREATE TEMP TABLE footprint_points AS
    SELECT building_id, ST_PointOnSurface(first(geometry ORDER BY area_m2 DESC, footprint_id)) AS point
    FROM {FOOTPRINTS} SEMI JOIN (FROM {BUILDINGS.table} WHERE geometry IS NULL) USING (building_id)
    GROUP BY building_id;
    CREATE TEMP VIEW counted_buildings AS
    SELECT building_id, municipality_code, {KIND} AS kind, coalesce(geometry, point) AS geometry
    FROM {BUILDINGS.table} LEFT JOIN footprint_points USING (building_id)
    WHERE {BUILDINGS.where}""")
"""The buildings that are counted. One without a point in the register is placed in its largest footprint."""
WATERS = {"lake": "silver.lakes", "stream": "silver.streams", "coast": "silver.coastal_waters"}
LAYERS = {**dict.fromkeys(("home", "school", "day_care", "other_education"), BUILDINGS.table), **WATERS}
_ROWS = (
    "SELECT building_id AS id, kind, geometry FROM counted_buildings",
    *(f"SELECT water_body_id, '{kind}', geometry FROM {table}" for kind, table in WATERS.items()),
)
RECEPTORS = Zones(f"({' UNION ALL '.join(_ROWS)})", "id", by="kind")

MODEL = Model(
    Table(
        "gold.field_receptors",
        f"Each home, school, day care centre and body of water within {RADIUS_M} m of each field. "
        "It identifies homes, so it stays in the lake. They are those of the latest fetch, whatever the field's year.",
        columns=(
            YEAR,
            zones.FIELD_ID,
            Code("kind", doc=f"One of {', '.join(f'`{kind}`' for kind in LAYERS)}.", form=OWN),
            Code("receptor_id", doc="The `building_id` or `water_body_id`.", personal=True),
            Number("distance_m", doc="From the field's edge to the building's point or the water. 0 inside.", unit="m"),
        ),
        key=("year", "field_id", "kind", "receptor_id"),
        partition="year",
        expect=(Holds(f"distance_m BETWEEN 0 AND {RADIUS_M}", "every pair is within the radius"),),
        may_be_empty=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("silver.fields",),
    optional=(BUILDINGS.table, FOOTPRINTS, *WATERS.values()),
    steps=(
        LOCATED,
        Near("pairs", zones.FIELDS, RECEPTORS, RADIUS_M),
    ),
    uses={
        "silver.fields": zones.SAME_FIELD,
        BUILDINGS.table: "that.building_id = this.receptor_id",
        FOOTPRINTS: "false",
        **{table: f"this.kind = '{kind}' AND that.water_body_id = this.receptor_id" for kind, table in WATERS.items()},
    },
    incremental=zones.by_field(BUILDINGS.table, *WATERS.values(), metres=RADIUS_M),
)
