from dataclasses import replace
from pathlib import Path

from landbruget.denmark import forms
from landbruget.denmark.gold import zones
from landbruget.denmark.gold.pesticides.columns import PLAN_YEAR
from landbruget.denmark.gold.spraying import shared
from landbruget.denmark.municipalities import municipalities
from landbruget.geometry.overlay import Areas, Overlay, Zones
from landbruget.runtime.duck import literal
from landbruget.schema.columns import Code, Column, Integer, Number, Text
from landbruget.schema.forms import OWN
from landbruget.schema.models import Model, Sql
from landbruget.schema.tables import Table

FIELDS = Zones("gold.sprayed_fields", "field_key")
_NAMED = ", ".join(f"('{code}', {literal(area.name)})" for code, area in municipalities().items())
NAMES = Sql(f"CREATE TEMP TABLE known_names AS FROM (VALUES {_NAMED}) names(code, name)")

MODEL = Model(
    Table(
        "gold.spraying_by_municipality",
        "Estimated pesticide use in each municipality, by us or by Landbruget.dk as `basis` says. Use that was placed "
        "on no field is missing, so a trend over the years partly shows `placed_share_of_rows`.",
        columns=(
            PLAN_YEAR,
            Code(
                "municipality_code",
                doc="Where the land lies, by the lake's borders or else as the dataset states. It may be `unknown`.",
                form=OWN,
            ),
            Text("municipality_name", doc="Its name.", form=forms.MUNICIPALITY),
            *shared.LABELS,
            Integer("sprayed_fields", doc="Those that lie partly or wholly in it. These counts do not add up."),
            Number("sprayed_ha", doc="The area of those parts.", unit="ha"),
            *shared.AMOUNTS,
            Number("load_at_least_per_sprayed_ha", doc="The known load divided by `sprayed_ha`.", unit="B/ha"),
            Column("_fields", "VARCHAR[]", "The `field_key` of each of its sprayed fields."),
        ),
        key=("plan_year", "municipality_code"),
        partition="plan_year",
        expect=shared.adds_up_to(FIELDS.table, "_at_least"),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=(FIELDS.table,),
    optional=("silver.dagi",),
    steps=(NAMES, Overlay(FIELDS, (Areas("inside", replace(zones.MUNICIPALITIES, precedence=())),))),
    uses={FIELDS.table: shared.LISTED_FIELD, "silver.dagi": zones.SAME_MUNICIPALITY},
)
