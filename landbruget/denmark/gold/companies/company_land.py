from pathlib import Path

from landbruget.denmark import forms
from landbruget.denmark.gold.companies.keys import FIRM, SAME_FIRM_AND_YEAR
from landbruget.denmark.gold.sound_fields import FIELDS, SOUND_FIELDS
from landbruget.denmark.gold.sums import WHOLE_SUM, sum_gate, with_bound
from landbruget.denmark.gold.zones import EXTRACT
from landbruget.schema.columns import YEAR, Code, Integer, Number, Text
from landbruget.schema.forms import OWN
from landbruget.schema.models import Incremental, Model
from landbruget.schema.tables import Table

# Read only for what is missing.
GAPS = ("silver.fields", "gold.field_property_coverage")

MODEL = Model(
    Table(
        "gold.company_land",
        "Where each company's fields lie. A farm in several municipalities is one row. "
        "If one of its fields is doubtful or was rejected, only lower bounds are known.",
        columns=(
            YEAR,
            FIRM,
            *with_bound(Integer("fields", doc="The fields that it declared.", unit="fields")),
            *with_bound(Number("area_ha", doc="The area of their outlines.", unit="ha")),
            Integer("municipalities", doc="Those that hold most of one of its fields.", unit="municipalities"),
            Code("land_municipality_code", doc="The one with most of its land, counting whole fields.", form=OWN),
            Text("land_municipality", doc="Its name.", form=forms.MUNICIPALITY),
            *with_bound(
                Integer(
                    "properties",
                    doc="The properties (BFE) on which it farms 0.1 ha or most of a field. It need not own them.",
                    unit="properties",
                )
            ),
            EXTRACT,
        ),
        key=("year", "cvr"),
        partition="year",
        expect=(sum_gate("fields_at_least", "1", FIELDS), sum_gate("area_ha_at_least", "area_m2 / 10000", FIELDS)),
        may_be_empty=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("gold.field_environment",),
    optional=("gold.field_properties", *GAPS),
    steps=(WHOLE_SUM, SOUND_FIELDS),
    uses={
        **dict.fromkeys(("gold.field_environment", "gold.field_properties"), SAME_FIRM_AND_YEAR),
        **dict.fromkeys(GAPS, "false"),
    },
    incremental=Incremental("cvr", ("gold.field_environment", "gold.field_properties", "silver.fields")),
)
