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
FACILITIES = "silver.outdoor_facilities"
SITE = (
    Code(
        "site_id", doc="`<bfe>/<part>` for grounds, and otherwise the `building_id` or `facility_id`.", form=REGISTERED
    ),
    Code("basis", doc="`grounds`, `point` (no parcel of at most 5 ha is known to hold it) or `unlocated`.", form=OWN),
    Integer("school_buildings", doc="Its buildings of primary schools (BBR 420 and 421)."),
    Integer("day_care_buildings", doc="Its buildings for day care (BBR 440 and 441)."),
    Integer(
        "playgrounds", doc="Its playgrounds in GeoFA, which lacks many. Null for none, unless all GeoFA is loaded."
    ),
)

MODEL = Model(
    Table(
        "gold.childrens_sites",
        "Schools, day care centres and playgrounds. A site is the smallest parcel that holds the building, if that is "
        "at most 5 ha, and otherwise the building's point. Buildings on one parcel are one site, with the playgrounds "
        "on it. Any other playground is a point.",
        columns=(
            *SITE,
            BFE,
            Column("_buildings", "VARCHAR[]", "The `building_id` of each of its buildings."),
            Column("_playgrounds", "VARCHAR[]", "The `facility_id` of each of its playgrounds."),
            geometry("any", required=False),
        ),
        key=("site_id",),
        expect=(
            Agrees(
                "SELECT coalesce(sum(school_buildings + day_care_buildings), 0) FROM this",
                "SELECT count(*) FROM for_children",
                "every building is on one site",
            ),
            Agrees(
                "SELECT coalesce(sum(playgrounds), 0) FROM this",
                f"SELECT count(*) FROM {FACILITIES} WHERE is_playground",
                "every playground is on one site",
            ),
        ),
        may_be_empty=True,
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=(BUILDINGS.table,),
    optional=(PROPERTIES.table, FACILITIES),
    steps=(
        Sql(f"CREATE TEMP TABLE for_children AS FROM {BUILDINGS.table} WHERE {FOR_CHILDREN.where}"),
        Near("holders", FOR_CHILDREN, PROPERTIES, radius_m=0),
    ),
    uses={
        BUILDINGS.table: "list_contains(this._buildings, that.building_id)",
        PROPERTIES.table: "that.bfe = this.bfe",
        FACILITIES: "list_contains(this._playgrounds, that.facility_id)",
    },
)
