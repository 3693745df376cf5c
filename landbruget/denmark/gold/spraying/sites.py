from pathlib import Path

from landbruget.denmark.gold.exposure import drift
from landbruget.denmark.gold.exposure.site_drift import SITES
from landbruget.denmark.gold.exposure.sites import SITE
from landbruget.denmark.gold.pesticides.columns import PLAN_YEAR
from landbruget.denmark.gold.spraying import shared
from landbruget.geometry.overlay import Zones
from landbruget.geometry.proximity import Reach
from landbruget.schema.columns import Column, Integer, Number
from landbruget.schema.models import Model
from landbruget.schema.tables import Holds, Table

SPRAYED = Zones(
    "gold.sprayed_fields", "field_key", by="struct_pack(drift_load_per_ha := estimated_load_at_least_per_ha)"
)

MODEL = Model(
    Table(
        "gold.spraying_near_childrens_sites",
        f"The sites in `gold.childrens_sites` with a sprayed field within {drift.RADIUS_M} m, by our estimate or "
        "Landbruget.dk's as `basis` says. Use that fits no field is missing, so no row does not mean no drift.",
        columns=(
            PLAN_YEAR,
            *(column for column in SITE if column.name != "basis"),
            *shared.LABELS,
            Integer("sprayed_fields", doc=f"The fields within {drift.RADIUS_M} m to which any use was allocated."),
            Number("nearest_field_m", doc="From the site's edge to the nearest of them.", unit="m"),
            *(column for column in drift.DEPOSITS if column.name == "drift_load_per_ha"),
            Column("_fields", "VARCHAR[]", "The `field_key` of each of those fields."),
        ),
        key=("plan_year", "site_id"),
        partition="plan_year",
        expect=(Holds(f"sprayed_fields > 0 AND nearest_field_m <= {drift.RADIUS_M}", "a sprayed field is in reach"),),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=(SPRAYED.table, SITES.table),
    steps=(Reach("reached", SITES, SPRAYED, drift.RADIUS_M, drift.RAUTMANN),),
    uses={SPRAYED.table: shared.LISTED_FIELD, SITES.table: "that.site_id = this.site_id"},
)
