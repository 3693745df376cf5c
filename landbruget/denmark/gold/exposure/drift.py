"""Spray drift by Rautmann's curve for arable crops (90th percentile), as if the wind blew from every field."""

from landbruget.denmark.gold.pesticides.columns import TOTALS
from landbruget.geometry.overlay import Zones
from landbruget.geometry.proximity import Falloff
from landbruget.schema.columns import Number
from landbruget.schema.models import Sql

RADIUS_M = 500
RAUTMANN = Falloff(at_one_metre=0.027593, exponent=-0.9778)
DRIFTING = [total for total in TOTALS if total.name == "load" or not total.name.endswith("_load")]
DEPOSITS = tuple(
    Number(
        f"drift_{total.name}_per_ha",
        doc=f"An estimate, from the use that is known. {total.doc}",
        unit=f"{total.unit}/ha",
    )
    for total in DRIFTING
)
_DOSES = ", ".join(
    f"drift_{total.name}_per_ha := estimated_{total.name}_at_least / nullif(declared_area_ha, 0)" for total in DRIFTING
)
SPRAYED = Zones(
    "(SELECT used.*, geometry FROM gold.field_pesticides used JOIN silver.fields USING (field_id))",
    "field_id",
    by=f"struct_pack({_DOSES})",
    where="products > 0",
)
LISTED_FIELD = "that.year = this.plan_year + 1 AND list_contains(this._fields, that.field_id)"


def gaps_round(places: Zones) -> Sql:
    """Return the step that makes `gaps_in_reach`: the `gaps` within the radius of each place."""
    return Sql(
        f"CREATE TEMP TABLE gaps_in_reach AS FROM gaps_near('{places.table}', '{places.key}', metres := {RADIUS_M})"
    )
