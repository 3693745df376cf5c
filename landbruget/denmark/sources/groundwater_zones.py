from landbruget.clients.wfs import Wfs
from landbruget.denmark.publishers import ENVIRONMENT_AGENCY, MILJOEGIS
from landbruget.engine.feeds import ByTable
from landbruget.schema.columns import AREA_HA, POLYGON, Code, Integer, Text, row_id
from landbruget.schema.identifiers import MUNICIPALITY_CODE
from landbruget.schema.placeholders import null_for
from landbruget.schema.sources import UNKNOWN_LICENCE, Cadence, Evidence, Source
from landbruget.schema.tables import Filled, Table

URL = f"{MILJOEGIS}/grukos/wfs"
REGISTER_ID = null_for("0", Integer("register_id", "id", doc="The agency's id, which some zones lack."))
DESIGNATED = Integer("designated_year", "aar_udpeget", doc="The year of designation, or perhaps of reissue.")
CATEGORY = Code("category", "kategori", doc="`NFI`, sensitive to nitrate, or `SFI`, to pesticides.", required=True)

ACTION_AREAS = Table(
    "silver.groundwater_action_areas",
    "Where groundwater needs protecting from nitrate or from pesticides. The two kinds can cover the same ground.",
    columns=(
        row_id(REGISTER_ID, CATEGORY, POLYGON),
        REGISTER_ID,
        CATEGORY,
        null_for("Mangler kortnavn", Text("mapping_area_name", "kortnavn", doc="The survey that it comes from.")),
        DESIGNATED,
        AREA_HA,
        POLYGON,
    ),
    key=("row_id",),
    number_repeats=True,
    national_rows=3_323,
)

CATCHMENTS = Table(
    "silver.groundwater_catchments",
    "The land that each waterworks draws its water from. Catchments overlap.",
    columns=(
        row_id(REGISTER_ID, POLYGON),
        REGISTER_ID,
        Integer("waterworks_id", "anl_id", doc="The waterworks in the well database Jupiter."),
        Text("waterworks_name", "anl_navn", doc="Its name."),
        Code("waterworks_url", "anlaeg_url", doc="Its page in Jupiter."),
        null_for("-1", Integer("mapping_area_number", "omr_nr", doc="The survey that it comes from.")),
        Text("mapping_area_name", "omr_navn", doc="Its name."),
        MUNICIPALITY_CODE.read_from("kommunenr"),
        Text("municipality_name", "kommunenavn", doc="The municipality."),
        Text("placement", "placering", doc="Inside or outside special drinking-water areas (OSD).", required=True),
        Code("municipality_url", "kom_mst_url", doc="The agency's page on the municipality."),
        null_for("0", Code("report_url", "rapport_url", doc="The survey's report.")),
        DESIGNATED,
        AREA_HA,
        POLYGON,
    ),
    key=("row_id",),
    number_repeats=True,
    ignore=("omr_kode", "bemaerk", "fejl"),
    expect=(Filled("waterworks_id", 0.5),),
    national_rows=2_503,
)

SOURCE = Source(
    name="groundwater_zones",
    title="Groundwater action areas and catchments (GRUKOS)",
    publisher=ENVIRONMENT_AGENCY,
    licence=UNKNOWN_LICENCE,
    evidence=Evidence.PROFILE,
    cadence=Cadence.MONTHLY,
    feed=ByTable(
        {
            ACTION_AREAS: Wfs(URL, "grukos:indsatsomraader", page_size=1000),
            CATCHMENTS: Wfs(URL, "grukos:indvindingsoplande_alle", page_size=1000),
        }
    ),
    tables=(ACTION_AREAS, CATCHMENTS),
    unconfirmed="Whether the catchments are served at /grukos/wfs as well as /grukos/ows.",
)
