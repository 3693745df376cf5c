from landbruget.clients.wfs import Wfs
from landbruget.engine.feeds import Layers
from landbruget.schema.columns import AREA_HA, OTHER_ATTRIBUTES, POLYGON, Code, Date, Text
from landbruget.schema.sources import UNKNOWN_LICENCE, Cadence, Evidence, Source
from landbruget.schema.tables import Remark, Table

URL = "https://geoserver.plandata.dk/geoserver/wfs"
DESIGNATION = "CASE lower(designation_text) WHEN 'ønsket' THEN 'wanted' WHEN 'uønsket' THEN 'unwanted' END"

AFFORESTATION = Table(
    "silver.afforestation",
    "Where adopted municipal plans want new forest, or do not. It is zoning, not planted forest.",
    columns=(
        Code.derived("zone_id", "coalesce(uuid, object_id, outline_id(geometry))", doc="Repeats end in ~2, ~3."),
        Code("uuid", "uuid", doc="An identifier in the plan register."),
        Code("object_id", "objekt_id", doc="Another."),
        Text("designation_text", "omraadenavn", doc="The designation in Danish.", required=True),
        Code.derived("designation", DESIGNATION, doc="`wanted` or `unwanted`; null for any other text."),
        Text("municipality_name", "komnavn", doc="The municipality."),
        Text("plan_basis", "plangrund", doc="The plan basis."),
        Code("plan_number", "plannr", doc="The plan."),
        Text("theme", "temanavn", doc="The map theme."),
        Date("adopted_on", "datovedt", doc="When the plan was adopted."),
        OTHER_ATTRIBUTES,
        AREA_HA,
        POLYGON,
    ),
    key=("zone_id",),
    number_repeats=True,
    expect=(Remark("designation IS NOT NULL OR designation_text IS NULL", "a text other than Ønsket or Uønsket"),),
)

SOURCE = Source(
    name="afforestation",
    title="Afforestation zones in municipal plans (Skovrejsning)",
    publisher="Plandata.dk",
    licence=UNKNOWN_LICENCE,
    evidence=Evidence.OTHER_CLIENTS,
    cadence=Cadence.MONTHLY,
    feed=Layers.one(Wfs(URL, "pdk:theme_pdk_skovrejsningsomraade_vedtaget", "geojson", sort_by="uuid", page_size=500)),
    tables=(AFFORESTATION,),
    unconfirmed="Nearly everything: no real value, count or response has been seen.",
)
