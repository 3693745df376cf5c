from landbruget.clients.wfs import Wfs
from landbruget.denmark.publishers import ENVIRONMENT_PORTAL, PORTAL_WFS
from landbruget.engine.feeds import Layers
from landbruget.schema.columns import AREA_HA, POLYGON, Integer, Text
from landbruget.schema.sources import UNKNOWN_LICENCE, Cadence, Evidence, Source
from landbruget.schema.tables import Filled, Table

SOIL_TYPES = Table(
    "silver.soil_types",
    "Topsoil texture classes.",
    columns=(
        Integer("polygon_id", "KODE", doc="A serial number, not a soil class.", required=True),
        Integer("soil_class", "JORDHT", doc="The class; not the JB number of the fertiliser rules.", required=True),
        Text("soil_name", "JORD_TEKST", doc="The class in Danish."),
        AREA_HA,
        POLYGON,
    ),
    key=("polygon_id",),
    ignore=("TEMANAVN",),
    expect=(Filled("soil_name", 0.95),),
    national_rows=13_520,
)

SOURCE = Source(
    name="soil_types",
    title="Topsoil classification",
    publisher=ENVIRONMENT_PORTAL,
    licence=UNKNOWN_LICENCE,
    evidence=Evidence.PROFILE,
    cadence=Cadence.MONTHLY,
    feed=Layers.one(Wfs(PORTAL_WFS, "landbrugsdrift:DJF_FGJOR", "geojson", sort_by="KODE", page_size=2000)),
    tables=(SOIL_TYPES,),
    unconfirmed="The letter case of the attributes, and the names of two of the nine classes.",
)
