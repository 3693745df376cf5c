from pathlib import Path

from landbruget.denmark.gold import zones
from landbruget.denmark.gold.exposure import drift
from landbruget.denmark.gold.exposure.sites import SITE
from landbruget.denmark.gold.pesticides.columns import PLAN_YEAR
from landbruget.geometry.overlay import Zones
from landbruget.geometry.proximity import Near, Reach
from landbruget.schema.columns import Column, Integer, Number, Text
from landbruget.schema.forms import OWN
from landbruget.schema.models import Model
from landbruget.schema.tables import Agrees, Holds, Table

SITES = Zones("gold.childrens_sites", "site_id")
BANDS_M = (10, 30, 50, 250, 500)

MODEL = Model(
    Table(
        "gold.childrens_site_drift",
        "Estimates of the spraying round each site in `gold.childrens_sites`, measured from its edge. A sprayed field "
        "is one to which any use was allocated. No field is 0 if the field map is complete there, and otherwise null.",
        columns=(
            PLAN_YEAR,
            *SITE,
            zones.MAY_LACK_FIELDS,
            Number("nearest_field_m", doc=f"To the nearest sprayed field within {drift.RADIUS_M} m.", unit="m"),
            *(Integer(f"sprayed_fields_{metres}m", doc=f"Sprayed fields within {metres} m.") for metres in BANDS_M),
            *(
                Number(f"sprayed_ha_{metres}m", doc=f"The whole declared area of those within {metres} m.", unit="ha")
                for metres in BANDS_M[-2:]
            ),
            Integer("unknown_fields_500m", doc="Fields within 500 m of which it is unknown if they were sprayed."),
            Integer("products", doc="The different products on the sprayed fields."),
            Text(
                "top_products", doc="The five registration numbers on most of those fields, joined by `; `.", form=OWN
            ),
            *drift.DEPOSITS,
            Column("_fields", "VARCHAR[]", f"The `field_id` of each field within {drift.RADIUS_M} m."),
        ),
        key=("plan_year", "site_id"),
        partition="plan_year",
        expect=(
            Agrees(
                "SELECT count(*) FROM this",
                f"SELECT count(*) FROM {SITES.table} WHERE EXISTS (FROM gold.field_pesticides)",
                "one row for each site",
            ),
            Holds(
                "(coalesce(sprayed_fields_500m, 0) > 0) = (nearest_field_m IS NOT NULL)",
                "there is a nearest field exactly where there are some",
            ),
        ),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("gold.field_pesticides", "gold.pesticide_applications", "silver.fields", SITES.table),
    steps=(
        Near("pairs", SITES, zones.FIELDS, drift.RADIUS_M),
        Reach("reached", SITES, drift.SPRAYED, drift.RADIUS_M, drift.RAUTMANN),
        drift.gaps_round(SITES),
    ),
    years_later={"silver.fields": 1},
    uses={
        **dict.fromkeys(("gold.field_pesticides", "gold.pesticide_applications", "silver.fields"), drift.LISTED_FIELD),
        SITES.table: "that.site_id = this.site_id",
    },
)
