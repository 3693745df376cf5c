from pathlib import Path

from landbruget.denmark.gold.exposure import drift
from landbruget.denmark.gold.exposure.receptors import BUILDINGS
from landbruget.denmark.gold.pesticides.columns import PLAN_YEAR
from landbruget.denmark.gold.zones import MAY_LACK_FIELDS
from landbruget.geometry.proximity import Reach
from landbruget.schema.columns import Code, Column, Integer, Number
from landbruget.schema.models import Model
from landbruget.schema.tables import Holds, Table

MODEL = Model(
    Table(
        "gold.building_drift",
        "Estimates of the spray that settles at each home, school and day care centre with a sprayed field within "
        f"{drift.RADIUS_M} m. Use that could not be placed on a field is missing, so no row does not mean no drift. "
        "It identifies homes, so it stays in the lake.",
        columns=(
            PLAN_YEAR,
            Code("building_id", doc="The building in `silver.buildings`.", personal=True),
            Code("kind", doc="`home`, `school`, `day_care` or `other_education`."),
            MAY_LACK_FIELDS,
            Integer("sprayed_fields", doc=f"The fields within {drift.RADIUS_M} m to which any use was allocated."),
            Number("nearest_field_m", doc="To the edge of the nearest of them.", unit="m"),
            Number("largest_drift_percent", doc="The part of that field's dose that settles here.", unit="%"),
            *drift.DEPOSITS,
            Number(
                "load_percentile",
                doc="The share of the year's rows with a lower `drift_load_per_ha`, among those that have one. "
                "Null if the fields were fetched by area.",
                unit="%",
            ),
            Column("_fields", "VARCHAR[]", "The `field_id` of each of the sprayed fields."),
        ),
        key=("plan_year", "building_id"),
        partition="plan_year",
        expect=(
            Holds(f"sprayed_fields > 0 AND nearest_field_m <= {drift.RADIUS_M}", "a sprayed field is within reach"),
            Holds(
                "drift_load_per_ha <= sprayed_fields * largest_drift_percent / 100 * 1.000001 * "
                "(SELECT max(estimated_load_at_least / nullif(declared_area_ha, 0)) FROM gold.field_pesticides)",
                "no more settles than the fields could give",
            ),
        ),
        may_be_empty=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("gold.field_pesticides", "silver.fields", BUILDINGS.table),
    steps=(Reach("reached", BUILDINGS, drift.SPRAYED, drift.RADIUS_M, drift.RAUTMANN), drift.gaps_round(BUILDINGS)),
    years_later={"silver.fields": 1},
    uses={
        "gold.field_pesticides": drift.LISTED_FIELD,
        "silver.fields": drift.LISTED_FIELD,
        BUILDINGS.table: "that.building_id = this.building_id",
    },
)
