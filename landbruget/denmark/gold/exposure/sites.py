from dataclasses import replace
from pathlib import Path

from landbruget.denmark.gold.exposure.receptors import BUILDINGS, KIND
from landbruget.denmark.gold.zones import PROPERTIES
from landbruget.geometry.proximity import Near
from landbruget.schema.columns import Code, Column, Integer, geometry
from landbruget.schema.forms import OWN, REGISTERED
from landbruget.schema.identifiers import BFE
from landbruget.schema.models import Model, Sql
from landbruget.schema.tables import Agrees, Table

FOR_CHILDREN = replace(BUILDINGS, where=f"is_standing AND {KIND} IN ('school', 'day_care')")
SITE = (
    Code("site_id", doc="`<bfe>/<part>` for grounds, and otherwise the `building_id`.", form=REGISTERED),
    Code("basis", doc="`grounds`, `point` (no parcel of at most 5 ha is known to hold it) or `unlocated`.", form=OWN),
    Integer("school_buildings", doc="Its buildings of primary schools (BBR 420 and 421)."),
    Integer("day_care_buildings", doc="Its buildings for day care (BBR 440 and 441)."),
)

MODEL = Model(
    Table(
        "gold.childrens_sites",
        "Schools and day care centres. A site is the smallest parcel that holds the building, if that is at most "
        "5 ha, and otherwise the building's point. Buildings on one parcel are one site.",
        columns=(
            *SITE,
            BFE,
            Column("_buildings", "VARCHAR[]", "The `building_id` of each of its buildings."),
            geometry("any", required=False),
        ),
        key=("site_id",),
        expect=(
            Agrees(
                "SELECT coalesce(sum(school_buildings + day_care_buildings), 0) FROM this",
                "SELECT count(*) FROM for_children",
                "every building is on one site",
            ),
        ),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=(BUILDINGS.table,),
    optional=(PROPERTIES.table,),
    steps=(
        Sql(f"CREATE TEMP TABLE for_children AS FROM {BUILDINGS.table} WHERE {FOR_CHILDREN.where}"),
        Near("holders", FOR_CHILDREN, PROPERTIES, radius_m=0),
    ),
    uses={BUILDINGS.table: "list_contains(this._buildings, that.building_id)", PROPERTIES.table: "that.bfe = this.bfe"},
)
