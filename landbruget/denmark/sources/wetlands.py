from landbruget.clients.wfs import Wfs
from landbruget.denmark.publishers import ENVIRONMENT_AGENCY, MILJOEGIS
from landbruget.engine.feeds import Layers
from landbruget.schema.columns import AREA_HA, POLYGON, Code, Integer, Text
from landbruget.schema.sources import UNKNOWN_LICENCE, Cadence, Evidence, Source
from landbruget.schema.tables import MaxShrink, Table

WETLANDS = Table(
    "silver.wetlands",
    "Carbon-rich lowland soil, from a 10 m grid. It maps peat, not land that is wet today.",
    columns=(
        Code.derived("polygon_id", "outline_id(geometry)", doc="A hash of the outline. Repeats end in ~2, ~3."),
        Text("peat_class", "toerv_pct", doc="`6-12` or `>12`, per cent organic carbon.", required=True),
        Integer("grid_code", "gridcode", doc="12 for the lower class, 60 for the higher."),
        AREA_HA,
        POLYGON,
    ),
    key=("polygon_id",),
    number_repeats=True,
    expect=(MaxShrink(0.01),),
    national_rows=1_702_479,
)

SOURCE = Source(
    name="wetlands",
    title="Carbon-rich lowland soils (Kulstof 2022)",
    publisher=ENVIRONMENT_AGENCY,
    licence=UNKNOWN_LICENCE,
    evidence=Evidence.PROFILE,
    cadence=Cadence.STATIC,
    feed=Layers.one(Wfs(f"{MILJOEGIS}/natur/wfs", "natur:kulstof2022", page_size=25_000)),
    tables=(WETLANDS,),
    unconfirmed="The server's page cap, and that the classes mean per cent organic carbon.",
)
